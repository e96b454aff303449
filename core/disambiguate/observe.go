package disambiguate

// This file traces a program, and tells how often its references really met.

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/headroom/headroom/core/instrument"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
)

// An Observation is what one run saw of the pairs within each function, at least one of them a store.
// Two instances meet if they touch one byte of one object, in one call of their function.
type Observation struct {
	trace.Outcome
	// Partial says that memory ran short, so some meetings far apart in time were missed.
	Partial bool

	watched map[*ir.Value]*watched
	// bySite has the same, by the trace's sites.
	bySite []*watched
}

// Observe builds a program for tracing, runs it once with the run's input, and watches these functions, or all if none is given.
func Observe(ctx context.Context, c *tracer.Compiled, run tracer.Run, functions ...*ir.Function) (*Observation, error) {
	traced, err := Trace(ctx, c)
	if err != nil {
		return nil, err
	}
	defer traced.Executable.Close()
	run.Executable = traced.Executable
	sink, seen := traced.Watch(functions...)
	seen.Outcome, err = run.Play(ctx, sink)
	return seen, err
}

// Traced is a program's description for a trace, tied to its modules.
type Traced struct {
	Program *trace.Program
	*instrument.Links
	// Executable must be closed, unless it is nil.
	Executable *tracer.Executable
}

// Trace builds a program so that each load and store can be watched.
func Trace(ctx context.Context, c *tracer.Compiled) (*Traced, error) {
	instrumenter := instrument.New(c.Recipe.Name, c.Modules)
	links := instrumenter.Link()
	executable, err := tracer.BuildWith(ctx, c, instrumenter)
	if err != nil {
		return nil, err
	}
	return &Traced{executable.Program, links, executable}, nil
}

// Describe names the functions and loops of a program that is not to run.
func Describe(c *tracer.Compiled) (*Traced, error) {
	instrumenter := instrument.New(c.Recipe.Name, c.Modules)
	links := instrumenter.Link()
	for _, m := range c.Modules {
		instrumenter.Module(m)
	}
	program, err := instrumenter.Program()
	return &Traced{Program: program, Links: links}, err
}

// Watch gives a sink for one run, and the observation that it fills.
func (t *Traced) Watch(functions ...*ir.Function) (trace.Sink, *Observation) {
	wanted := map[*ir.Function]bool{}
	for _, f := range functions {
		wanted[f] = true
	}
	w := newWatcher(t.Program, t.Links, func(f *ir.Function) bool { return len(wanted) == 0 || wanted[f] })
	return w, w.Observation
}

// Runs tells how often a load or store ran. Those of constants are not traced, and have 0.
func (o *Observation) Runs(a *ir.Value) uint64 {
	if s := o.watched[a]; s != nil {
		return s.runs
	}
	return 0
}

// Met gives b's meetings with earlier instances of a, or nil if there were none.
func (o *Observation) Met(a, b *ir.Value) *Meetings {
	if o.watched[a] == nil || o.watched[b] == nil {
		return nil
	}
	return o.watched[b].after[o.watched[a].site]
}

// Rate is the share of b's runs that met an a at most so many iterations earlier, in the innermost
// loop around both; 0 iterations is the same one. Above 64 they are rounded up to a power of two.
func (o *Observation) Rate(a, b *ir.Value, within int) float64 {
	m := o.Met(a, b)
	if m == nil {
		return 0
	}
	return float64(m.within(within)) / float64(o.Runs(b))
}

// Refutation describes a pair that met in a run though the rules of the language keep its objects apart, or gives "".
func (an *Analysis) Refutation(o *Observation) string {
	for _, b := range accessesOf(an.function.Reachable) {
		if o.watched[b] == nil {
			continue
		}
		for _, site := range slices.Sorted(maps.Keys(o.watched[b].after)) {
			a := o.bySite[site].access
			x, y := an.placeOf(a), an.placeOf(b)
			if why := an.apart(x, y); why != unproved {
				return fmt.Sprintf("%s on line %d and %s on line %d met in the run, though %s", an.Text(a), a.Location().Line, an.Text(b), b.Location().Line, an.whyApart(x, y, why))
			}
		}
	}
	return ""
}
