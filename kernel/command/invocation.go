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
	either := func(own, inherited []string) []string {
		if own != nil {
			return own
		}
		return inherited
	}
	b, was := i.build, last.build
	return invocation{
		operands: last.operands, args: either(i.args, last.args), stdin: cmp.Or(i.stdin, last.stdin),
		build: buildFlags{
			either(b.includes, was.includes), either(b.defines, was.defines), either(b.libraries, was.libraries),
			either(b.libraryFolders, was.libraryFolders), either(b.cflags, was.cflags),
			either(b.passes, was.passes), either(b.plugins, was.plugins),
		},
	}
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
	b := i.build
	words := slices.Concat(i.operands, prefixed("-I", b.includes), prefixed("-D", b.defines), prefixed("-L", b.libraryFolders),
		prefixed("-l", b.libraries), prefixed("--cflags", b.cflags), prefixed("--passes", b.passes), prefixed("--pass-plugin", b.plugins))
	if i.stdin != "" {
		words = append(words, "--stdin", i.stdin)
	}
	if len(i.args) > 0 {
		words = append(append(words, "--"), i.args...)
	}
	return words
}
