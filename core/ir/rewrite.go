package ir

// This file gives a function a new body, and keeps the module's debug information.

import (
	"cmp"
	"strings"
)

// A Line of a new body is an instruction, or else a label or debug records.
type Line struct {
	Text string
	// Origin is the instruction that this one copies or serves, and whose metadata it gets. Other lines have none.
	Origin *Value
}

// Records gives the debug records that come before an instruction, a line each.
func (v *Value) Records() string { return strings.Join(v.debug, "\n") }

// Lines gives the block as it is.
func (b *Block) Lines() []Line {
	lines := []Line{{Text: b.Label()}}
	for _, v := range b.Instrs {
		lines = append(lines, Line{Text: v.Records()}, Line{v.Text, v})
	}
	return lines
}

// Rewritten gives the function with another body, in a copy of its module. The body must keep the names of all its values and blocks.
func (f *Function) Rewritten(body []Line) (*Function, error) {
	var origins []*Value
	m := f.Module
	copied, err := Parse(m.print(m.Preamble, func(g *Function) (string, []Line) {
		lines := body
		if g != f {
			lines = nil
			for _, b := range g.Blocks {
				lines = append(lines, b.Lines()...)
			}
		}
		for _, line := range lines {
			if line.Origin != nil {
				origins = append(origins, line.Origin)
			}
		}
		return g.Header, lines
	}))
	if err != nil {
		return nil, err
	}
	copied.Folder = m.Folder
	for i, g := range copied.Functions {
		if g.Origin = m.Functions[i].Origin; m.Functions[i] == f {
			g.Origin = cmp.Or(f.Origin, f)
		}
		for _, b := range g.Blocks {
			for _, v := range b.Instrs {
				if g.Origin != nil {
					v.Origin = cmp.Or(origins[0].Origin, origins[0])
				}
				origins = origins[1:]
			}
		}
	}
	return copied.globals[f.Symbol].Definition, nil
}
