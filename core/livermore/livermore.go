// Package livermore measures Table 3 of Nicolau 1989: the Mflops that OPT reaches on the Livermore loops.
package livermore

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/vliw"
)

// Widths are the numbers of processors that are tried. 0 is the ideal schedule.
var Widths = []int{1, 2, 4, 8, 0}

// ErrNoFlops says that a table would have no row.
var ErrNoFlops = errors.New("no innermost loop that ran does floating-point work without a call, so there are no Mflops to give; headroom schedule --method opt gives cycles")

// A Table has a row for each function, and two of means.
type Table struct {
	Machine string `json:"machine"`
	Rows    []Row  `json:"rows"`
	Means   []Row  `json:"means"`
}

// A Row is a function's innermost loops together.
type Row struct {
	Name  string   `json:"name"`
	Paper *Printed `json:"paper,omitempty"`
	// Original is the Mflops of a run with list scheduling on one processor.
	Original float64 `json:"original_mflops"`
	// Mappings parallels Widths.
	Mappings []Mapping `json:"mappings"`
}

// A Mapping is what OPT made of a function for so many processors.
type Mapping struct {
	Procs int `json:"procs"`
	// Mflops is the rate of the kernels, and Bound the most that their lower bounds allow. Run includes prologs and postlogs.
	Mflops     float64 `json:"mflops"`
	Bound      float64 `json:"bound_mflops,omitempty"`
	Run        float64 `json:"run_mflops"`
	Processors int     `json:"processors,omitempty"`
	Registers  int     `json:"registers,omitempty"`
	// Loops counts the schedules, and Optimal those that meet their bound. Limit is what bounds the costliest.
	Loops   int    `json:"loops,omitempty"`
	Optimal int    `json:"optimal,omitempty"`
	Limit   string `json:"limit,omitempty"`
}

// Measure schedules and runs the functions. It leaves out those with no floating-point work in a pipelined loop.
func Measure(ctx context.Context, subject *schedule.Subject, functions []*ir.Function, m *machine.Machine) (*Table, error) {
	options := []schedule.Options{{Target: vliw.Target{Machine: m, Procs: 1}, Method: schedule.List}}
	for _, procs := range Widths {
		options = append(options, schedule.Options{Target: vliw.Target{Machine: m, Procs: procs}, Method: schedule.Opt})
	}
	versions := make([][]*schedule.Result, len(options))
	for i, o := range options {
		for _, f := range functions {
			r, err := subject.Schedule(ctx, f, o)
			if err != nil {
				return nil, err
			}
			versions[i] = append(versions[i], r)
		}
	}
	if err := subject.Run(ctx, versions...); err != nil {
		return nil, err
	}
	t := &Table{Machine: m.Name}
	for i, original := range versions[0] {
		row := Row{Name: original.Name}
		for _, version := range versions[1:] {
			row.Mappings = append(row.Mappings, mapping(version[i]))
		}
		if !slices.ContainsFunc(row.Mappings, func(m Mapping) bool { return !(m.Mflops > 0) }) {
			row.Original = counted(versions[1][i], original)
			t.Rows = append(t.Rows, row)
		}
	}
	if len(t.Rows) == 0 {
		return nil, ErrNoFlops
	}
	t.Means = []Row{t.mean("Average", 1), t.mean("Harmonic mean", -1)}
	return t, nil
}

func isMeasured(l schedule.Loop) bool {
	return l.Pipeline != nil && l.Pipeline.Pattern != nil && l.Iterations > 0
}

// counted gives the Mflops of a run, in the loops that a pipelined result of the same function has taken.
func counted(pipelined, r *schedule.Result) float64 {
	var flops, cycles uint64
	for i, l := range r.Loops {
		if isMeasured(pipelined.Loops[i]) {
			flops, cycles = flops+l.Flops, cycles+l.Cycles
		}
	}
	return r.Options.Megahertz * float64(flops) / float64(cycles)
}

func mapping(r *schedule.Result) Mapping {
	m := Mapping{Procs: r.Options.Procs, Run: counted(r, r)}
	var work, cycles, least, costliest float64
	for _, l := range r.Loops {
		if !isMeasured(l) {
			continue
		}
		p, trips := l.Pipeline, float64(l.Iterations)
		work, cycles, least = work+r.Options.Megahertz*trips*p.Flops, cycles+trips*p.CyclesPerIteration, least+trips*p.LowerBound
		m.Processors, m.Registers = max(m.Processors, p.Processors), max(m.Registers, p.Registers)
		if m.Loops++; p.Optimal {
			m.Optimal++
		}
		if trips*p.LowerBound > costliest {
			costliest, m.Limit = trips*p.LowerBound, p.Limits[0].Text
		}
	}
	m.Mflops, m.Bound = work/cycles, work/least
	return m
}

// mean is the power mean of each column of Mflops.
func (t *Table) mean(name string, power float64) Row {
	of := func(column func(Row) float64) float64 {
		sum := 0.0
		for _, row := range t.Rows {
			sum += math.Pow(column(row), power)
		}
		return math.Pow(sum/float64(len(t.Rows)), 1/power)
	}
	mean := Row{Name: name, Original: of(func(r Row) float64 { return r.Original })}
	for i, procs := range Widths {
		mean.Mappings = append(mean.Mappings, Mapping{Procs: procs,
			Mflops: of(func(r Row) float64 { return r.Mappings[i].Mflops }), Run: of(func(r Row) float64 { return r.Mappings[i].Run })})
	}
	return mean
}
