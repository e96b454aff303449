package command

// This file has the programs command.

import (
	"context"
	"fmt"
	"strings"

	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/notebooks/programs"
	"github.com/headroom/headroom/reports/doc"
)

var programsCommand = Command{
	Name: "programs", Operands: "[GROUP]", Summary: "List the bundled programs", Example: "programs\nprograms kernels",
	Help:  "The groups are `larus`, the stand-ins for the 1990 paper's six programs; `kernels`, the twenty of the 1989 paper's Table 2; and `examples`.",
	Names: programs.Groups, Setup: withoutFlags(listPrograms),
}

func listPrograms(_ context.Context, call *Call) (*Result, error) {
	listed := programs.All()
	if group := strings.Join(call.Operands, " "); group != "" {
		if listed = programs.Group(group).Programs(); len(listed) == 0 {
			return nil, fmt.Errorf("there is no group of programs %q%s", group, spell.Hint(group, programs.Groups()))
		}
	}
	type entry struct {
		Name      string         `json:"name"`
		Summary   string         `json:"summary"`
		Argument  string         `json:"argument"`
		StandsFor string         `json:"stands_for,omitempty"`
		Group     programs.Group `json:"group"`
		Kernels   []string       `json:"kernels,omitempty"`
	}
	var entries []entry
	for _, p := range listed {
		entries = append(entries, entry{p.Name, p.Summary, p.Argument, p.StandsFor, p.Group, p.AllKernels()})
	}
	return &Result{JSON: map[string][]entry{"programs": entries}, Document: func(brief bool) *doc.Document {
		return describePrograms(listed, brief && len(call.Operands) == 0)
	}}, nil
}

// describePrograms gives each program a row; or if folded, only names the twenty kernels.
func describePrograms(listed []programs.Program, folded bool) *doc.Document {
	table := doc.NewTable(doc.CodeColumn("name"), doc.TextColumn("what it does"), doc.TextColumn("argument").IfRoom(),
		doc.TextColumn("stands in for").IfRoom(), doc.CodeColumn("functions to schedule").IfRoom())
	var named []string
	for _, p := range listed {
		if folded && p.Group == programs.Kernels {
			named = append(named, p.Name)
			continue
		}
		kernels := p.AllKernels()
		if len(kernels) > 5 {
			kernels = []string{p.Kernel + " … " + kernels[len(kernels)-1]}
		}
		table.Add(doc.Str(p.Name), doc.Str(p.Summary), doc.Str(p.Argument), doc.Str(p.StandsFor), doc.Str(strings.Join(kernels, ", ")))
	}
	if !folded {
		return doc.New("", table)
	}
	return doc.New("", table, doc.Plainf("\"programs kernels\" describes the rest: %s.", strings.Join(named, ", ")))
}
