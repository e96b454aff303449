package command

// This file lets a notebook's command go without a program, and mean the last one named.

import (
	"cmp"
	"fmt"
	"slices"
)

// An invocation is a program, how it is built, and its input.
type invocation struct {
	operands []string
	// args is nil if there was no "--".
	args  []string
	build buildFlags
	stdin string
}

func (i invocation) key() string { return fmt.Sprintf("%q", i) }

func (c *Call) invocation() invocation {
	return invocation{c.Operands, c.Args, c.program.buildFlags, c.program.stdin}
}

// after completes an invocation that names no program, with whatever of the last one it does not give itself.
func (i invocation) after(last invocation) invocation {
	if len(i.operands) > 0 {
		return i
	}
	if i.operands, i.stdin = last.operands, cmp.Or(i.stdin, last.stdin); i.args == nil {
		i.args = last.args
	}
	for flag, own := range i.build {
		if own == nil {
			i.build[flag] = last.build[flag]
		}
	}
	return i
}

// orLast gives the program that a command means, and remembers one that the user named.
func (c *Call) orLast(program, args []string) ([]string, []string) {
	n, meant := c.Session.notebook, c.invocation()
	if n == nil || len(program) > 0 && !slices.Contains(c.Operands, program[0]) {
		return program, args
	}
	if !slices.Equal(args, c.Args) {
		meant.args = nil // they are the command's own, such as one size of a sweep
	}
	if meant.operands = program; len(program) == 0 {
		if len(c.Operands) > 0 {
			c.watch.Doubt() // the question does not say which program it was about
		}
		meant, c.defaulted = meant.after(n.last), true
		if c.program.buildFlags, c.program.stdin = meant.build, meant.stdin; args == nil {
			args = meant.args
		}
	}
	n.last, c.named = meant, meant
	return meant.operands, args
}

// words are the invocation as the end of a command line.
func (i invocation) words() []string {
	words := slices.Clone(i.operands)
	for flag := range i.build {
		words = append(words, i.build.words(flag)...)
	}
	if i.stdin != "" {
		words = append(words, "--stdin", i.stdin)
	}
	if len(i.args) > 0 {
		words = append(append(words, "--"), i.args...)
	}
	return words
}
