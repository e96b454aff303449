package larus

// This file measures programs, and sets the results beside the paper's.

import (
	"context"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/trace"
)

// Questions lists what a table needs to know, under both models.
func (t Table) Questions() (questions []analysis.Question) {
	for _, model := range []trace.Model{trace.Larus1990, trace.Exact} {
		for _, column := range t.Columns {
			questions = append(questions, under(model, column.Question))
		}
		if t.Base != nil {
			questions = append(questions, under(model, *t.Base))
		}
	}
	return questions
}

func under(model trace.Model, q analysis.Question) analysis.Question {
	q.Model = model
	return q
}

// A scenario is the part of a question that the tables vary.
type scenario struct {
	model            trace.Model
	strategy, ignore string
}

func scenarioOf(q analysis.Question) scenario {
	return scenario{q.Model, q.Strategy.String(), strings.Join(q.Ignore, ",")}
}

// A Run is what one run of a program gave.
type Run struct {
	Program string
	// StandsFor names one of Programs, or is empty.
	StandsFor string
	// Lines counts the source files that hold traced code.
	Lines int
	Ticks uint64

	speedups map[scenario]float64
}

// Measure answers the questions from one run, each once however often it is listed.
func Measure(ctx context.Context, subject *analysis.Subject, standsFor string, questions []analysis.Question) (*Run, error) {
	run := &Run{Program: subject.Program.Name, StandsFor: standsFor, speedups: map[scenario]float64{}}
	if len(questions) == 0 { // any clock counts the ticks, and this is the cheapest
		questions = []analysis.Question{under(trace.Larus1990, doacross)}
	}
	var distinct []analysis.Question
	for _, q := range questions {
		if !slices.ContainsFunc(distinct, func(other analysis.Question) bool { return scenarioOf(other) == scenarioOf(q) }) {
			distinct = append(distinct, q)
		}
	}
	answers, err := subject.Simulate(ctx, distinct...)
	if err != nil {
		return nil, err
	}
	for i, answer := range answers {
		run.Ticks, run.speedups[scenarioOf(distinct[i])] = answer.Sequential, answer.Speedup
	}
	for _, source := range subject.Program.Sources {
		for range strings.Lines(source.Text) {
			run.Lines++
		}
	}
	return run, nil
}

// A pair is one of our runs, one of the paper's programs, or the one standing in for the other.
type pair struct {
	run   *Run
	paper int // indexes Programs, or is -1
}

// pairUp follows runs that stand in for nothing with all of the paper's programs, for comparison.
func pairUp(runs []*Run) (pairs []pair) {
	for _, run := range runs {
		pairs = append(pairs, pair{run, slices.IndexFunc(Programs, func(p Program) bool { return p.Name == run.StandsFor })})
	}
	if !slices.ContainsFunc(pairs, func(p pair) bool { return p.paper >= 0 }) {
		for i := range Programs {
			pairs = append(pairs, pair{nil, i})
		}
	}
	return pairs
}

// A Size is a row of Table 1. Either half may be missing.
type Size struct {
	Program string   `json:"program,omitempty"`
	Lines   int      `json:"lines,omitempty"`
	Ticks   uint64   `json:"ticks,omitempty"`
	Paper   *Program `json:"paper,omitempty"`
}

// Sizes fills Table 1.
func Sizes(runs []*Run) (sizes []Size) {
	for _, p := range pairUp(runs) {
		var size Size
		if p.run != nil {
			size = Size{Program: p.run.Program, Lines: p.run.Lines, Ticks: p.run.Ticks}
		}
		if p.paper >= 0 {
			size.Paper = &Programs[p.paper]
		}
		sizes = append(sizes, size)
	}
	return sizes
}

// A Gain is a speedup, and its ratio to that of the table's Base if there is one.
type Gain struct {
	Speedup     float64 `json:"speedup"`
	Improvement float64 `json:"improvement,omitempty"`
}

// A Row is one program in one scenario. A Gain that nobody measured is zero.
type Row struct {
	Program      string `json:"program,omitempty"`
	PaperProgram string `json:"paper_program,omitempty"`
	Strategy     string `json:"strategy"`
	Ignore       string `json:"ignore"`
	Paper        Gain   `json:"paper,omitzero"`
	Larus1990    Gain   `json:"1990,omitzero"`
	Exact        Gain   `json:"exact,omitzero"`
}

// Rows fills the table, column by column, from runs that answered its Questions.
func (t Table) Rows(runs []*Run) (rows []Row) {
	for _, column := range t.Columns {
		for _, p := range pairUp(runs) {
			if p.run != nil || column.Speedups != nil {
				rows = append(rows, t.row(column, p))
			}
		}
	}
	return rows
}

func (t Table) row(column Column, p pair) Row {
	s := scenarioOf(column.Question)
	row := Row{Strategy: s.strategy, Ignore: s.ignore}
	if p.run != nil {
		row.Program, row.Larus1990, row.Exact = p.run.Program, t.gain(p.run, trace.Larus1990, column), t.gain(p.run, trace.Exact, column)
	}
	if p.paper >= 0 {
		row.PaperProgram = Programs[p.paper].Name
		if column.Speedups != nil {
			row.Paper.Speedup = column.Speedups[p.paper]
		}
		if column.Improvements != nil {
			row.Paper.Improvement = column.Improvements[p.paper]
		}
	}
	return row
}

func (t Table) gain(run *Run, model trace.Model, column Column) Gain {
	gain := Gain{Speedup: run.speedups[scenarioOf(under(model, column.Question))]}
	if t.Base != nil {
		gain.Improvement = gain.Speedup / run.speedups[scenarioOf(under(model, *t.Base))]
	}
	return gain
}
