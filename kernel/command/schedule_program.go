package command

// This file opens PROGRAM for the commands that run it with scheduled code in place.

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/vliw/native"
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
}

func (c *Call) scheduled(ctx context.Context, program, args []string) (*scheduledProgram, error) {
	compiled, args, err := c.Sources(ctx, program, args)
	if err != nil {
		return nil, err
	}
	if !compiled.HasMain() && (len(args) > 0 || c.program.stdin != "" || c.program.stdout != "") {
		return nil, fmt.Errorf("%s has no main and cannot run, so it takes no arguments, --stdin or --stdout", compiled.Recipe.Name)
	}
	c.watch.Doubt() // a native run does not list the files that it opens
	stdin, err := c.rereadable(ctx, c.program.stdin)
	if err != nil {
		return nil, fmt.Errorf("cannot feed the program: %w", err)
	}
	return &scheduledProgram{c, compiled, native.Input{Args: args, Stdin: stdin}}, nil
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
	file, err := os.CreateTemp("", "headroom-stdin-")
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

// function finds the function that the user named, or else the hottest.
func (p *scheduledProgram) function(ctx context.Context, name string, m *machine.Machine) (*ir.Function, error) {
	if name != "" {
		return schedule.Find(p.compiled, name)
	}
	p.call.Screen.Progress(p.compiled.Recipe.Name + ": finding the hottest function")
	return schedule.Hottest(ctx, p.compiled, p.input, m)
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
