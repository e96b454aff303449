package command

// This file opens PROGRAM for the commands that work on its code, and not only on a trace of it.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/tracer"
)

// Sources compiles a program with the call's flags, and gives the arguments that it is to run with.
// In a notebook, no program means the last one named.
func (c *Call) Sources(ctx context.Context, program, args []string) (*tracer.Compiled, []string, error) {
	program, args = c.orLast(program, args)
	if len(program) == 0 {
		return nil, nil, errors.New("name a program: source files, or a bundled program such as tour")
	}
	if i := slices.IndexFunc(program, c.namesTrace); i >= 0 {
		return nil, nil, fmt.Errorf("%s is a trace, which holds no code; name the program's sources", program[i])
	}
	recipe, err := c.recipe(program)
	if err != nil {
		return nil, nil, err
	}
	b, err := c.compile(ctx, recipe)
	if err != nil {
		return nil, nil, err
	}
	return b.compiled, args, nil
}
