package command

// This file opens PROGRAM for the commands that run it with scheduled code in place.

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/janitor"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/vliw/native"
	"github.com/headroom/headroom/notebooks/programs"
)

const (
	maxPipedBytes = 256 << 20
	stderrBytes   = 2000
)

// A scheduledProgram is a program's code, and an input that it can run on as often as needed.
type scheduledProgram struct {
	call     *Call
	compiled *tracer.Compiled
	input    native.Input
	// kernel is the function to schedule of a bundled program that has one.
	kernel string
}

func (c *Call) scheduled(ctx context.Context, program, args []string) (*scheduledProgram, error) {
	compiled, args, err := c.Sources(ctx, program, args)
	if err != nil {
		return nil, err
	}
	if !compiled.HasMain() && (len(args) > 0 || c.program.stdin != "" || c.program.stdout != "") {
		return nil, fmt.Errorf("%s has no main and cannot run, so it takes no arguments, --stdin or --stdout", compiled.Recipe.Name)
	}
	if mayReadFiles(compiled) {
		c.watch.Doubt() // a native run does not list the files that it opens
	}
	if c.program.stdin != "" {
		c.watch.Files(c.program.stdin)
	}
	stdin, err := c.rereadable(ctx, c.program.stdin)
	if err != nil {
		return nil, fmt.Errorf("cannot feed the program: %w", err)
	}
	p := &scheduledProgram{call: c, compiled: compiled, input: native.Input{Args: args, Stdin: stdin}}
	if bundled, found := programs.Lookup(compiled.Recipe.Name); found {
		if file, text := bundled.Source(); compiled.Recipe.Texts[file] == text {
			p.kernel = bundled.Kernel
		}
	}
	return p, nil
}

var (
	declaredFunction = regexp.MustCompile(`^declare [^@]*@"?([^"(]+)`)
	// selfContained are common library functions that read nothing but their arguments and the standard input.
	selfContained = regexp.MustCompile(`^(llvm\..*|(__isoc\d+_)?(f|s|sn)?(printf|scanf)|f?put[sc]|putchar|f?get[sc]|getchar|fwrite|fflush|(m|c|re)alloc|free|exit|abort|s?rand|qsort|` +
		`mem(set|cpy|move|cmp)|(__isoc\d+_)?str(len|n?cmp|n?cpy|chr|tol|toul|tod)|ato[ifl]|l?abs|(a?sin|a?cos|a?tan|atan2|exp|log|log2|log10|pow|sqrt|hypot|fmod)f?)$`)
)

// mayReadFiles errs on the side of yes.
func mayReadFiles(compiled *tracer.Compiled) bool {
	defined := map[string]bool{}
	for _, m := range compiled.Modules {
		for _, f := range m.Functions {
			defined[f.Symbol] = defined[f.Symbol] || !f.IsLocal()
			for _, b := range f.Reachable {
				if slices.ContainsFunc(b.Instrs, func(v *ir.Value) bool { return v.IsCall() && v.Callee.Op == ir.OpAsm }) {
					return true
				}
			}
		}
	}
	return len(compiled.Recipe.LinkFlags) > 0 || slices.ContainsFunc(compiled.Modules, func(m *ir.Module) bool {
		return slices.ContainsFunc(m.Preamble, func(line string) bool {
			name := declaredFunction.FindStringSubmatch(line)
			return name != nil && !defined[name[1]] && !selfContained.MatchString(name[1]) || strings.HasPrefix(line, "module asm")
		})
	})
}

// rereadable copies a pipe, which could be read only once.
func (c *Call) rereadable(ctx context.Context, name string) (string, error) {
	if info, err := os.Stat(name); name == "" || err == nil && info.Mode().IsRegular() {
		return name, nil
	}
	pipe, err := tracer.OpenInput(ctx, name)
	if err != nil {
		return "", err
	}
	defer pipe.Close()
	file, err := janitor.File()
	if err != nil {
		return "", err
	}
	c.cleanUps = append(c.cleanUps, func() { _, _ = file.Close(), os.Remove(file.Name()) })
	size, err := io.Copy(file, io.LimitReader(pipe, maxPipedBytes+1))
	if size > maxPipedBytes {
		return "", fmt.Errorf("more than %d MiB must come from a file", maxPipedBytes>>20)
	}
	return file.Name(), err
}

// function finds the function that the user named, or else a bundled program's kernel, or else the hottest.
func (p *scheduledProgram) function(ctx context.Context, name string, m *machine.Machine) (*ir.Function, error) {
	if name = cmp.Or(name, p.kernel); name != "" {
		return schedule.Find(p.compiled, name)
	}
	p.call.Screen.Progress(p.compiled.Recipe.Name + ": finding the hottest function")
	return schedule.Hottest(ctx, p.compiled, p.input, m)
}

// inline changes the program to one with a function's small callees inlined, and gives the function there and their names.
func (p *scheduledProgram) inline(ctx context.Context, f *ir.Function) (*ir.Function, []string, error) {
	compiled, inlined, symbols, err := schedule.Inline(ctx, p.compiled, f)
	if err != nil {
		return nil, nil, err
	}
	names := []string{}
	for _, callee := range f.Module.Functions {
		if slices.Contains(symbols, callee.Symbol) {
			names = append(names, callee.Name())
		}
	}
	p.compiled = compiled
	return inlined, names, nil
}

// outcomeOf says how the run with a result in place ended.
func outcomeOf(r *schedule.Result) trace.Outcome {
	if r.Run == nil || r.Run.Failure == "" {
		return trace.Outcome{}
	}
	stderr := r.Run.Stderr
	if len(stderr) > stderrBytes {
		stderr = stderr[len(stderr)-stderrBytes:]
		if _, whole, found := strings.Cut(stderr, "\n"); found && whole != "" {
			stderr = whole
		}
	}
	return trace.Outcome{Failure: r.Run.Failure, Stderr: strings.TrimSpace(strings.ToValidUTF8(stderr, "\uFFFD"))}
}
