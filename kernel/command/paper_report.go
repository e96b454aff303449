package command

// This file answers report paper.

import (
	"context"
	"errors"

	"github.com/headroom/headroom/reports/doc"
)

// paperReport is the answer of "report paper".
func paperReport(ctx context.Context, call *Call) (*Result, error) {
	if len(call.Operands) > 1 || call.givesInput() {
		return nil, errors.New("report paper runs the bundled programs; for your own, use table larus PROGRAM, table nicolau PROGRAM or figure")
	}
	return (&bench{call: call, asked: exhibits}).report(ctx)
}

// papers are in the order of their exhibits.
var papers = []struct {
	name, heading string
	citation      doc.Text
}{
	{larusPaper, "Larus 1990", doc.Plain("Every table and figure of James R. Larus, ").Emphasis("Predicting the Effects of Optimization on Parallel Programs").
		Plain(" (University of Wisconsin–Madison, Technical Report 953, 1990), from one run of each program.")},
	{"nicolau", "Nicolau 1989", doc.Plain("The tables and figures of Alexandru Nicolau, ").Emphasis("Hierarchical Parallelism Exploitation").
		Plain(" (University of California, Irvine, Technical Report 89-32, 1989), from scheduled code that ran.")},
}

// report gives each paper a section, since both number their exhibits from 1.
func (b *bench) report(ctx context.Context) (*Result, error) {
	result, err := b.result(ctx, "")
	if err != nil {
		return nil, err
	}
	result.Document = func(brief bool) *doc.Document {
		d := doc.New("Two papers, measured again", doc.Plain("Add your own program to any command below."))
		for _, p := range papers {
			d.Add(doc.NewSection(p.heading, append([]doc.Block{p.citation}, b.sections(p.name, brief)...)...))
		}
		return d
	}
	return result, nil
}
