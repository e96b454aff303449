package disambiguate

// This file traces a program, and tells how often its references really met.

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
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
	sites   map[*ir.Value]uint32
}

// Meetings counts the runs of one reference that met an earlier instance of another.
type Meetings struct {
	// Count is how many did at all, and Together how many within one iteration of every loop around both.
	Count, Together uint64
	// Carried has those loops, the outermost first.
	Carried []Carried

	// closest counts the runs by their least distance in the innermost loop.
	closest []uint64
	// The rest is about the current access.
	nearest          []int64
	listed, together bool
}

// Carried counts the runs that met an instance from an earlier iteration of a loop. The range is that of each run's nearest.
type Carried struct {
	Count uint64
	Range
	// Inside counts the runs that met one from the same iteration, and Either those that did one or the other.
	Inside, Either uint64
}

// bucket keeps small distances apart, and larger ones by their power of two.
func bucket(distance int64) int {
	const exact = 64
	if distance <= exact {
		return int(distance)
	}
	return exact + bits.Len64(uint64(distance-1)/exact)
}

func (m *Meetings) note(depth int, distance int64) {
	if m.nearest[depth] == 0 || distance < m.nearest[depth] {
		m.nearest[depth] = distance
	}
}

// count ends one run of the second reference.
func (m *Meetings) count() {
	closest := -1
	if n := len(m.nearest); m.together {
		m.Together, closest = m.Together+1, 0
	} else if n > 0 && m.nearest[n-1] != 0 {
		closest = bucket(m.nearest[n-1])
	}
	if closest >= len(m.closest) {
		m.closest = append(m.closest, make([]uint64, closest+1-len(m.closest))...)
	}
	if closest >= 0 {
		m.closest[closest]++
	}
	deeper := m.together
	for i, distance := range slices.Backward(m.nearest) {
		c := &m.Carried[i]
		if deeper {
			c.Inside++
		}
		if distance != 0 {
			c.Count, c.Least, c.Most = c.Count+1, min(cmp.Or(c.Least, distance), distance), max(c.Most, distance)
			deeper, m.nearest[i] = true, 0
		}
		if deeper {
			c.Either++
		}
	}
	m.Count, m.listed, m.together = m.Count+1, false, false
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
	return o.watched[b].after[int32(o.sites[a])]
}

// Rate is the share of b's runs that met an a at most so many iterations earlier, in the innermost
// loop around both; 0 iterations is the same one. Above 64 they are rounded up to a power of two.
func (o *Observation) Rate(a, b *ir.Value, within int) float64 {
	m := o.Met(a, b)
	if m == nil {
		return 0
	}
	var count uint64
	for _, runs := range m.closest[:min(bucket(int64(max(within, 0)))+1, len(m.closest))] {
		count += runs
	}
	return float64(count) / float64(o.Runs(b))
}

// Refutation describes a pair that met in a run though the rules of the language keep its objects apart, or gives "".
func (an *Analysis) Refutation(o *Observation) string {
	accesses := accessesOf(an.function.Reachable)
	for _, b := range accesses {
		for _, a := range accesses {
			if o.Met(a, b) == nil {
				continue
			}
			x, y := an.placeOf(a), an.placeOf(b)
			if why := an.apart(x, y); why != unproved {
				return fmt.Sprintf("%s on line %d and %s on line %d met in the run, though %s", an.Text(a), a.Location().Line, an.Text(b), b.Location().Line, an.whyApart(x, y, why))
			}
		}
	}
	return ""
}
