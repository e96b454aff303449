package command

// This file reads what a sweep varies. Each quantity has the flag that simulate
// gives it, but takes a list, and a list makes it vary.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
)

// sweptByDefault is indexed by analysis.Quantity. No size suits every program.
var sweptByDefault = [][]uint64{
	analysis.Procs:    {1, 2, 4, 8, 16, 32, 64},
	analysis.TaskCost: {0, 10, 100, 1000, 10000},
	analysis.SyncCost: {0, 10, 100, 1000, 10000},
	analysis.Assign:   {uint64(sim.Dynamic), uint64(sim.Cyclic), uint64(sim.Block)},
	analysis.Size:     nil,
}

// assignedProcs is the machine on which assignments are compared, unless --procs says otherwise.
const assignedProcs = 8

// A numberList is a flag of numbers and ranges. It is kept sorted, without repeats.
type numberList []uint64

func (l *numberList) String() string { return "" }
func (l *numberList) Type() string   { return "LIST" }

func (l *numberList) Set(text string) error {
	for item := range strings.SplitSeq(text, ",") {
		if err := l.add(strings.TrimSpace(item)); err != nil {
			return err
		}
	}
	slices.Sort(*l)
	*l = slices.Compact(*l)
	return nil
}

// add takes N, or FIRST..LAST, which doubles, or FIRST..LAST:STEP. A range ends with LAST.
func (l *numberList) add(item string) error {
	bounds, stepText, stepped := strings.Cut(item, ":")
	firstText, lastText, isRange := strings.Cut(bounds, "..")
	if !isRange {
		lastText = firstText
	}
	first, errFirst := strconv.ParseUint(firstText, 10, 62)
	last, errLast := strconv.ParseUint(lastText, 10, 62)
	step, errStep := strconv.ParseUint(stepText, 10, 62)
	switch {
	case errFirst != nil || errLast != nil || stepped && (errStep != nil || step == 0 || !isRange):
		return errors.New("give whole numbers such as 1,2,6, a range that doubles such as 1..64, or one with a step such as 10..50:10")
	case first > last:
		return fmt.Errorf("a range goes upward, as in %d..%d", last, first)
	}
	for value := first; value < last; value += step {
		if *l = append(*l, value); len(*l) > analysis.MaxSweepPoints {
			return fmt.Errorf("a sweep has at most %d points, so take a longer step", analysis.MaxSweepPoints)
		}
		if !stepped {
			step = max(value, 1)
		}
	}
	*l = append(*l, last)
	return nil
}

type sweepFlags struct {
	flags  *pflag.FlagSet
	base   *analysis.Question
	over   analysis.Quantity
	values [analysis.Size + 1]numberList
}

func declareSweep(flags *pflag.FlagSet) *sweepFlags {
	simulates := newFlags()
	f := &sweepFlags{flags: flags, base: questionFlags(simulates)}
	flags.Var(&f.values[analysis.Procs], "procs", "counts of processors, as a `LIST` such as 1,2,6 or 1..64 (doubling) or 2..16:2")
	flags.Var(&f.values[analysis.TaskCost], "task-cost", "a `LIST` of ticks that delay the start of each parallel iteration")
	flags.Var(&f.values[analysis.SyncCost], "sync-cost", "a `LIST` of ticks that delay each flow that a parallel loop carries")
	anyOf(flags, "assign", "", sim.AssignmentNames, "how iterations go to processors", func(indexes []int) {
		f.values[analysis.Assign] = nil
		for _, index := range slices.Compact(slices.Sorted(slices.Values(indexes))) {
			f.values[analysis.Assign] = append(f.values[analysis.Assign], uint64(index))
		}
	})
	flags.Var(&f.values[analysis.Size], "size", "a `LIST` of sizes, each of which takes the place of "+sizePlaceholder+" in a run's arguments")
	oneOf(flags, &f.over, "over", analysis.QuantityNames, "what to sweep, if no list says so")
	flags.AddFlagSet(simulates) // all but those declared above
	return f
}

// swept is the quantity on the horizontal axis.
func (f *sweepFlags) swept() analysis.Quantity {
	switch {
	case f.flags.Changed("over"):
		return f.over
	case len(f.values[analysis.Size]) > 0:
		return analysis.Size
	}
	for q, values := range f.values {
		// Assignments differ only on limited processors.
		if len(values) > 1 && (analysis.Quantity(q) != analysis.Assign || len(f.values[analysis.Procs]) > 0) {
			return analysis.Quantity(q)
		}
	}
	return analysis.Procs
}

func (f *sweepFlags) sweep() (*analysis.Sweep, error) {
	over := f.swept()
	w := &analysis.Sweep{Base: *f.base, Over: analysis.Range{Quantity: over, Values: f.values[over]}}
	if procs := f.values[analysis.Procs]; slices.Contains(procs, 0) && (over == analysis.Procs || len(procs) > 1) {
		return nil, errors.New("--procs must be 1 or more in a sweep; simulate gives the speedup on unlimited processors")
	}
	switch given := w.Over.Values; {
	case over == analysis.Size && len(given) == 0:
		return nil, errors.New("name the sizes, as in --size 16..256")
	case over != analysis.Size && len(f.values[analysis.Size]) > 0:
		return nil, errors.New("--size is always what is swept; drop --over, and any other list gives a curve for each of its values")
	case len(given) == 0:
		w.Over.Values = sweptByDefault[over]
	case len(given) == 1 && over == analysis.Procs:
		var upTo numberList
		_ = upTo.add(fmt.Sprintf("1..%d", given[0])) // a sound range
		w.Over.Values = upTo
	}
	for i, values := range f.values {
		switch q := analysis.Quantity(i); {
		case q == over || len(values) == 0:
		case len(values) == 1:
			w.Base = w.Base.With(q, values[0])
		case len(w.By.Values) > 0:
			return nil, fmt.Errorf("a sweep varies at most two quantities; give --%s or --%s one value", analysis.QuantityNames[w.By.Quantity], analysis.QuantityNames[q])
		default:
			w.By = analysis.Range{Quantity: q, Values: values}
		}
	}
	if assigns := over == analysis.Assign || len(f.values[analysis.Assign]) > 1; assigns && w.Base.Strategy != sim.Doacross {
		return nil, errors.New("only plain doacross assigns iterations to processors; drop --strategy to compare assignments")
	} else if assigns && w.Base.Procs == 0 && over != analysis.Procs && len(f.values[analysis.Procs]) < 2 {
		w.Base.Procs = assignedProcs
	}
	return w, nil
}
