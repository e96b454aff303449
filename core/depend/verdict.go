package depend

// This file turns what the profiler saw into each loop's verdict.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/stats"
	"github.com/headroom/headroom/core/trace"
)

// A Verdict says what stands between a loop and running in parallel.
type Verdict string

// The verdicts.
const (
	Unknown   Verdict = "unknown"   // no invocation made two trips
	Doall     Verdict = "doall"     // it carried nothing
	Rename    Verdict = "rename"    // only anti- and output dependences
	Reduction Verdict = "reduction" // flows only within associative updates
	Doacross  Verdict = "doacross"  // some other flow
)

// A Dependence is carried by one loop, from one line to another.
type Dependence struct {
	Kind         trace.Dependence
	Variable     string
	Register     bool
	Source, Sink trace.Position
	Count        uint64
	// Distances is empty for an anti-dependence whose read was never the latest.
	Distances *stats.Histogram
	// Operator is set where the dependence lies within a reduction.
	Operator trace.Operator

	exposed bool
	links   []link
}

// Blocks reports whether the dependence is a flow that no reduction explains.
func (d *Dependence) Blocks() bool { return d.Kind == trace.Flow && d.Operator == "" }

// Sinks lists the sites of the second accesses.
func (d *Dependence) Sinks() []uint32 {
	sinks := make([]uint32, len(d.links))
	for i, l := range d.links {
		sinks[i] = l.sink
	}
	return sinks
}

// A Finding is what a run showed about one loop.
type Finding struct {
	Verdict Verdict
	// Dependences has those that block the loop first, then the most frequent.
	Dependences []Dependence
	Needs       []trace.Need
	Unmodelled  []string
}

// judge holds the links, indexed for the questions that verdicts ask.
type judge struct {
	program  *trace.Program
	census   *census.Census
	carried  map[uint32][]link // by loop
	updates  map[uint32][]link // by each site that is an update of memory
	flowsOut map[uint32][]link // by source
	// readsIn has the reads of each variable, with the innermost loop that also holds the write that they saw.
	readsIn map[string][]link
	// intruders has the links between a position's store and any other access.
	intruders map[string][]link
}

// Findings gives each loop's finding, in the program's order.
func (d *Profiler) Findings(c *census.Census) []Finding {
	j := judge{d.program, c, map[uint32][]link{}, map[uint32][]link{}, map[uint32][]link{}, map[string][]link{}, map[string][]link{}}
	for l := range d.links {
		j.index(l)
	}
	findings := make([]Finding, len(d.program.Loops))
	for i := range findings {
		if loop := uint32(i); c.Loops[i].Invocations > 0 {
			within := c.Within(loop)
			f := &findings[i]
			f.Dependences = d.dependences(&j, loop, within)
			f.Verdict = verdict(&c.Loops[i], f.Dependences)
			f.Needs = j.needs(loop, within, f.Dependences)
			f.Unmodelled = c.Unmodelled(within)
		}
	}
	return findings
}

func (j *judge) index(l link) {
	sink := &j.program.Sites[l.sink]
	if l.kind == trace.Flow && !sink.Register {
		j.readsIn[sink.Variable] = append(j.readsIn[sink.Variable], l)
	}
	if l.source == neverWritten {
		return
	}
	if source := &j.program.Sites[l.source]; source.IsPosition != sink.IsPosition && l.label != 0 {
		position := source
		if sink.IsPosition {
			position = sink
		}
		name := cmp.Or(position.Variable, "?")
		j.intruders[name] = append(j.intruders[name], l)
	}
	if l.label.carried() {
		j.carried[l.label.loop()] = append(j.carried[l.label.loop()], l)
	}
	if l.kind == trace.Flow {
		j.flowsOut[l.source] = append(j.flowsOut[l.source], l)
	}
	for _, id := range [2]uint32{l.source, l.sink} {
		if site := &j.program.Sites[id]; site.Update != "" && !site.Register && l.label != 0 {
			j.updates[id] = append(j.updates[id], l)
		}
	}
}

func (d *Profiler) dependences(j *judge, loop uint32, within map[uint32]bool) []Dependence {
	byRow := map[rowKey][]link{}
	for _, l := range j.carried[loop] {
		key := d.rowOf(l)
		byRow[key] = append(byRow[key], l)
	}
	var all []Dependence
	for key, links := range byRow {
		r := d.rows[key]
		slices.SortFunc(links, func(a, b link) int { return cmp.Or(cmp.Compare(a.sink, b.sink), cmp.Compare(a.source, b.source)) })
		dependence := Dependence{
			Kind: key.kind, Variable: key.variable, Register: key.register, Source: key.source, Sink: key.sink,
			Count: r.distances.Count() + r.unmeasured, Distances: &r.distances, exposed: r.exposed, links: links,
		}
		if !slices.ContainsFunc(links, func(l link) bool { return !j.reduces(l, within) }) {
			dependence.Operator = d.program.Sites[links[0].sink].Update
		}
		all = append(all, dependence)
	}
	slices.SortFunc(all, func(a, b Dependence) int {
		return cmp.Or(cmp.Compare(rank(&a), rank(&b)), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Kind, b.Kind),
			a.Sink.Compare(b.Sink), a.Source.Compare(b.Source), cmp.Compare(a.Variable, b.Variable), cmp.Compare(a.links[0].sink, b.links[0].sink))
	})
	return all
}

func rank(d *Dependence) int {
	switch {
	case d.Blocks():
		return 0
	case d.Kind == trace.Flow:
		return 1
	}
	return 2
}

// reduces reports whether a carried link lies within a reduction. For memory,
// everything in the loop that shares a location with the update, directly or
// through other updates, must be an update with the same operator.
func (j *judge) reduces(l link, within map[uint32]bool) bool {
	sink := &j.program.Sites[l.sink]
	if sink.Update == "" {
		return false
	}
	if sink.Within != 0 && !j.program.Encloses(sink.Within-1, l.label.loop()) {
		return false
	}
	for name := range strings.SplitSeq(sink.Keeps, ", ") {
		if slices.ContainsFunc(j.intruders[name], func(l link) bool { return within[l.label.loop()] }) {
			return false
		}
	}
	seen := map[uint32]bool{l.sink: true}
	for queue := []uint32{l.sink}; len(queue) > 0; queue = queue[1:] {
		for _, shared := range j.updates[queue[0]] {
			other := shared.source + shared.sink - queue[0]
			if seen[other] || !within[shared.label.loop()] {
				continue
			}
			if site := &j.program.Sites[other]; site.Update != sink.Update || site.Arithmetic != sink.Arithmetic {
				return false
			}
			seen[other], queue = true, append(queue, other)
		}
	}
	return true
}

func verdict(counts *census.Loop, dependences []Dependence) Verdict {
	_, mostTrips, _ := counts.Trips.Range()
	switch {
	case mostTrips < 2:
		return Unknown
	case len(dependences) == 0:
		return Doall
	}
	return [...]Verdict{Doacross, Reduction, Rename}[rank(&dependences[0])]
}
