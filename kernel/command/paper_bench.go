package command

// This file makes the exhibits that were asked for, and lays them out.

import (
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/larus"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/notebooks/programs"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

// A bench makes exhibits, and shares the runs of programs among them.
type bench struct {
	call  *Call
	asked []exhibit
	// program is the user's, or empty for the bundled ones.
	program []string
	// bundledArgs gives a bundled program other arguments than its defaults. If there are any, the tables leave out the kernels that have none.
	bundledArgs map[string][]string
	figureFlags
	wideBench

	// contents are those of the exhibits that were asked for.
	contents []*content
	opened   []*analysis.Subject
	runs     []*larus.Run
	// speedups are the rows of all the tables made so far.
	speedups []larus.Row
	drawn    *analysis.Subject
}

// bundled describes the user's program if it is a bundled one, and is else empty.
func (b *bench) bundled() (program programs.Program) {
	if _, isCell := b.call.defined(b.program[0]); !isCell {
		program, _ = programs.Lookup(b.program[0])
	}
	return program
}

// programOr gives the user's program, or else the bundled one.
func (b *bench) programOr(bundled string) (program, args []string, err error) {
	if len(b.program) > 0 {
		return b.program, b.call.Args, nil
	}
	return []string{bundled}, b.bundledArgs[bundled], b.call.checkUnhidden(bundled)
}

func (c *Call) checkUnhidden(bundled string) error {
	if _, hidden := c.defined(bundled); hidden {
		return fmt.Errorf("a cell named %s hides the bundled program that this needs; rename it and restart the kernel", bundled)
	}
	return nil
}

// open opens the user's program, or else the bundled one.
func (b *bench) open(ctx context.Context, bundled string) (*analysis.Subject, error) {
	program, args, err := b.programOr(bundled)
	if err != nil {
		return nil, err
	}
	subject, err := b.call.SubjectOf(ctx, program, args)
	if err == nil {
		b.opened = append(b.opened, subject)
	}
	return subject, err
}

type exhibitsJSON struct {
	Tables  []exhibitJSON `json:"tables,omitempty"`
	Figures []exhibitJSON `json:"figures,omitempty"`
	Runs    []runJSON     `json:"runs"`
}

type exhibitJSON struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	Data  any    `json:"data"`
}

type runJSON struct {
	Program string `json:"program"`
	trace.Outcome
}

// result makes every exhibit that was asked for. Several stand under a title, each with its command.
func (b *bench) result(ctx context.Context, title string) (*Result, error) {
	var all exhibitsJSON
	for _, e := range b.asked {
		made, err := e.make(ctx, b)
		if err != nil {
			return nil, err
		}
		b.contents = append(b.contents, made)
		list := &all.Tables
		if e.command == "figure" {
			list = &all.Figures
		}
		*list = append(*list, exhibitJSON{e.name, e.title, made.json})
	}
	for _, subject := range b.opened {
		all.Runs = append(all.Runs, runJSON{subject.Program.Name, subject.Outcome})
	}
	all.Runs = append(all.Runs, b.native...)
	result := &Result{JSON: all, native: b.native, Document: func(brief bool) *doc.Document { return b.document(title, brief) }}
	if len(b.opened) == 0 {
		result.machine = b.target.Machine
	}
	return result, nil
}

func (b *bench) document(title string, brief bool) *doc.Document {
	first := &b.asked[0]
	if len(b.asked) == 1 {
		return doc.New(first.title, append(b.blocks(0, brief), b.caveat(first.paper())...)...)
	}
	return doc.New(title, b.sections(first.paper(), brief)...)
}

func (b *bench) caveat(paper string) []doc.Block {
	if paper != larusPaper || len(b.runs) == 0 {
		return nil
	}
	return []doc.Block{reports.LarusCaveat(b.runs)}
}

func (b *bench) blocks(exhibit int, brief bool) []doc.Block {
	blocks := slices.Concat([]doc.Block{doc.Plain(b.asked[exhibit].reading)}, b.contents[exhibit].blocks)
	if brief {
		return blocks
	}
	return append(blocks, b.contents[exhibit].extra...)
}

// sections has one for each of a paper's exhibits.
func (b *bench) sections(paper string, brief bool) []doc.Block {
	sections := b.caveat(paper)
	for i, e := range b.asked {
		if e.paper() != paper {
			continue
		}
		blocks := b.blocks(i, brief)
		if len(b.program) == 0 {
			blocks = append(blocks, doc.Plain("Made by ").Code(e.line()).Plain("."))
		}
		sections = append(sections, doc.NewSection(e.title, blocks...))
	}
	return sections
}
