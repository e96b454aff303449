package command

import (
	"context"
	"errors"
)

var errUnfinished = errors.New("this command is not built yet")

func unfinished(name string) Command {
	return Command{Name: name, Summary: "Not built yet", Setup: withoutFlags(func(context.Context, *Call) (*Result, error) { return nil, errUnfinished })}
}

var _ = paperReport
