package command

// This file runs a notebook's cells, and holds what they leave for later ones.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/kernel/cells"
	"github.com/headroom/headroom/kernel/jupyter"
	"github.com/headroom/headroom/reports/doc/display"
)

// A notebook is a session's jupyter.Handler.
type notebook struct {
	session     *Session
	variables   cells.Variables
	definitions map[string]definition
	last        invocation
	answers     answers
	shown       gallery
}

func newNotebook(s *Session) *notebook {
	s.notebook = &notebook{session: s, variables: cells.Variables{}, definitions: map[string]definition{}}
	return s.notebook
}

// Execute implements jupyter.Handler. A cell stops at its first line that fails.
func (n *notebook) Execute(ctx context.Context, code string, out *jupyter.Output) error {
	screen := &cellScreen{out: out}
	defer screen.close()
	return n.run(ctx, code, screen)
}

func (n *notebook) run(ctx context.Context, code string, screen notebookScreen) error {
	cell, err := cells.Parse(code)
	if err != nil {
		return cellError(err, "")
	}
	for _, line := range cell.Lines {
		if err := n.runLine(ctx, line, cell.Body, screen); err != nil {
			if len(cell.Lines) == 1 {
				return cellError(err, "")
			}
			return cellError(err, fmt.Sprintf("line %d: %s", line.Number, strings.TrimSpace(code[line.Start:line.End])))
		}
	}
	return nil
}

var errLateMagic = errors.New("a definition takes a whole cell, so put it in one of its own")

func (n *notebook) runLine(ctx context.Context, line cells.Line, body *cells.Body, screen notebookScreen) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	words, err := n.variables.Expand(line.Words)
	switch {
	case err != nil:
		return err
	case line.Variable != "":
		n.variables[line.Variable] = words
	case body != nil:
		return n.define(ctx, words, body.Text, screen)
	case line.IsMagic():
		return errLateMagic
	case len(line.Words) == 1 && line.Words[0].Variable() != "":
		screen.value(strings.Join(words, " "))
	default:
		return n.session.Execute(ctx, commandLine(words), screen)
	}
	return nil
}

// commandLine forgives a line pasted from a shell, and takes "loops?" for "help loops".
func commandLine(words []string) []string {
	if len(words) > 0 && words[0] == kernelName {
		words = words[1:]
	}
	if len(words) == 1 && strings.Trim(words[0], "?") != words[0] {
		return append([]string{"help"}, strings.Fields(strings.Trim(words[0], "?"))...)
	}
	return words
}

func cellError(err error, place string) error {
	name, message := "Error", err.Error()
	if failure, ok := errors.AsType[*toolchain.Failure](err); ok && failure.Error() == message {
		name, message = "CompileError", failure.Message
	}
	lines := display.Lines(message)
	traceback := slices.Clone(lines)
	if heading := "\x1b[1;31m" + name + "\x1b[0m:"; name == "Error" && len(lines) > 0 {
		traceback[0] = heading + " " + lines[0]
	} else {
		traceback = slices.Insert(traceback, 0, heading)
	}
	if place != "" {
		traceback = slices.Insert(traceback, 0, "\x1b[1m"+display.Line(place)+"\x1b[0m")
	}
	return &jupyter.Error{Name: name, Value: strings.Join(lines, "\n"), Traceback: traceback}
}

// IsComplete implements jupyter.Handler. In a console, an empty line ends a definition once its braces are closed.
func (n *notebook) IsComplete(_ context.Context, code string) jupyter.Completeness {
	cell, err := cells.Parse(code)
	switch {
	case err != nil:
		return jupyter.Incomplete
	case cell.Body == nil && slices.ContainsFunc(cell.Lines, cells.Line.IsMagic):
		return jupyter.Invalid
	case cell.Body == nil:
		return jupyter.Complete
	}
	if _, err := findMagic(cell.Lines[0].Words[0].Raw); err != nil {
		return jupyter.Invalid
	}
	text := strings.TrimRight(cell.Body.Text, " \t")
	if strings.TrimSpace(text) == "" || !strings.HasSuffix(text, "\n") || strings.Count(text, "{") > strings.Count(text, "}") {
		return jupyter.Incomplete
	}
	return jupyter.Complete
}
