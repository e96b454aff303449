package command

// This file makes the 1990 paper's tables.

import (
	"context"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/larus"
	"github.com/headroom/headroom/notebooks/programs"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

var sizeTable = maker{make: func(ctx context.Context, b *bench) (*content, error) {
	if err := b.measure(ctx); err != nil {
		return nil, err
	}
	sizes := larus.Sizes(b.runs)
	return &content{json: sizes, blocks: []doc.Block{reports.LarusSizes(sizes)}}, nil
}}

func speedupTable(table larus.Table) maker {
	return maker{questions: table.Questions(), make: func(ctx context.Context, b *bench) (*content, error) {
		if err := b.measure(ctx); err != nil {
			return nil, err
		}
		rows := table.Rows(b.runs)
		b.speedups = append(b.speedups, rows...)
		return &content{json: rows, blocks: []doc.Block{reports.LarusSpeedups(rows)}, extra: reports.LarusCharts(rows)}, nil
	}}
}

// measure runs the programs, unless an earlier table has.
func (b *bench) measure(ctx context.Context) error {
	if b.runs != nil {
		return nil
	}
	var questions []analysis.Question
	for _, e := range b.asked {
		questions = append(questions, e.questions...)
	}
	for _, program := range b.measured() {
		subject, err := b.open(ctx, program.Name)
		if err != nil {
			return err
		}
		run, err := larus.Measure(ctx, subject, program.StandsFor, questions)
		if err != nil {
			return err
		}
		b.runs = append(b.runs, run)
	}
	return nil
}

// measured lists the stand-ins, or else has one entry for the user's program.
func (b *bench) measured() (list []programs.Program) {
	if len(b.program) > 0 {
		return []programs.Program{b.bundled()}
	}
	for _, program := range programs.All() {
		if program.StandsFor != "" {
			list = append(list, program)
		}
	}
	return list
}
