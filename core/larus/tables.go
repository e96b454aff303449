// Package larus holds the tables of "Predicting the Effects of Optimization on
// Parallel Programs" (Larus, 1990): the scenario behind each column, and the
// figures that the paper prints for it. Those are for comparison only, and no
// result is computed from them.
package larus

import (
	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
)

// A Program is a row of the paper's Table 1.
type Program struct {
	Name    string `json:"program"`
	Purpose string `json:"purpose"`
	Lines   int    `json:"lines"`
	Ticks   uint64 `json:"ticks"`
}

// Programs are those that the paper measured, in its order.
var Programs = []Program{
	{"gcc", "C compiler", 87_838, 24_522_714},
	{"xlisp", "Lisp interpreter", 7_741, 20_220_999},
	{"espresso", "PLA minimization", 14_838, 30_794_533},
	{"sgefa", "Gaussian elimination", 1_219, 18_255_659},
	{"dcgc", "Conjugate gradient", 1_060, 19_295_194},
	{"costScale", "Feasible flows in networks", 2_128, 79_998_720},
}

// A Column is one scenario of a table.
type Column struct {
	// Question leaves the model open, since both are run.
	Question analysis.Question
	// Speedups and Improvements are as printed, in the order of Programs, or nil if the paper has none.
	Speedups, Improvements []float64
}

// A Table is one or more scenarios.
type Table struct {
	Columns []Column
	// Base is what improvements are measured against, or nil if the table has none.
	Base *analysis.Question
}

var (
	doacross = analysis.Question{Strategy: sim.Doacross}
	dataflow = analysis.Question{Strategy: sim.Dataflow}
)

// The tables of speedups.
var (
	Table2 = Table{Columns: []Column{
		{doacross, []float64{2.4, 1.4, 4.5, 108.3, 308.5, 5.8}, nil},
	}}
	Table3 = Table{Base: &doacross, Columns: []Column{
		{doacross.Ignoring("all"), []float64{219.1, 3.7, 17.3, 6419.2, 3386.5, 39043.0}, []float64{91.3, 2.6, 3.8, 59.2, 11.0, 6708.4}},
	}}
	Table4 = Table{Base: &doacross, Columns: []Column{
		{doacross.Ignoring("flow"), []float64{2.9, 1.6, 5.0, 227.3, 322.0, 98.1}, []float64{1.2, 1.1, 1.1, 2.1, 1.0, 16.9}},
		{doacross.Ignoring("anti"), []float64{3.0, 1.4, 5.0, 109.4, 308.5, 5.8}, []float64{1.3, 1.0, 1.1, 1.0, 1.0, 1.0}},
		{doacross.Ignoring("output"), []float64{2.5, 1.4, 4.6, 119.9, 312.4, 5.8}, []float64{1.0, 1.0, 1.0, 1.1, 1.0, 1.0}},
	}}
	Table5 = Table{Base: &doacross, Columns: []Column{
		{doacross.Ignoring("anti", "output"), []float64{4.0, 1.4, 5.5, 646.1, 354.6, 5.8}, []float64{1.7, 1.0, 1.2, 6.0, 1.1, 1.0}},
	}}
	Table6 = Table{Base: &doacross, Columns: []Column{
		{doacross.Ignoring("variable"), []float64{3.6, 2.4, 5.0, 277.0, 2362.1, 5.8}, []float64{1.5, 1.6, 1.1, 2.6, 7.7, 1.0}},
		{doacross.Ignoring("element"), []float64{2.8, 1.4, 5.8, 132.9, 308.5, 17178.3}, []float64{1.2, 1.0, 1.3, 1.2, 1.0, 2951.6}},
	}}
	Table7 = Table{Base: &doacross, Columns: []Column{
		{doacross.Ignoring("dynamic"), []float64{3.8, 1.5, 8.1, 6419.2, 3386.5, 39043.0}, []float64{1.6, 1.1, 1.8, 59.2, 11.0, 6708.4}},
		{doacross.Ignoring("static"), []float64{2.8, 1.6, 4.7, 108.3, 308.5, 5.8}, []float64{1.2, 1.1, 1.0, 1.0, 1.0, 1.0}},
	}}
	Table8 = Table{Base: &doacross, Columns: []Column{
		{analysis.Question{Strategy: sim.Doacross | sim.Recursive}, []float64{2.4, 1.4, 4.6, 108.3, 308.5, 5.8}, []float64{1.0, 1.0, 1.0, 1.0, 1.0, 1.0}},
	}}
	Table9 = Table{Base: &doacross, Columns: []Column{
		{dataflow, []float64{3.9, 8.3, 8.8, 988.4, 1104.0, 10.9}, []float64{1.6, 5.8, 1.9, 9.1, 3.6, 1.9}},
	}}
	Table10 = Table{Columns: []Column{
		{analysis.Question{Strategy: sim.Calls}, []float64{5.6, 590.8, 3.5, 15.4, 1.2, 1.0}, nil},
	}}
	// Renaming is the measurement that ends section 5.1.1, for which the paper gives no figures.
	Renaming = Table{Base: &dataflow, Columns: []Column{
		{dataflow.Ignoring("anti", "output"), nil, nil},
	}}
)
