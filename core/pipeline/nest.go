package pipeline

// This file bounds what interchange and a wavefront would give an inner loop. Both only choose
// another direction through the nest, and so another set of dependences for the inner loop to carry.

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/percolate/support"
	"github.com/headroom/headroom/core/vliw"
)

// maxSkew is the steepest wavefront.
const maxSkew = 64

// A Direction is what the recurrences allow along another way through a nest. Without a Rate, Why says what forbids it.
type Direction struct {
	Rate *Rate
	Why  string
}

// Nests judges the inner loops of one sequential graph, which it spoils.
type Nests struct {
	analysis *disambiguate.Analysis
	opener   *support.Opener
	bodies   map[*ir.Loop][]*vliw.Node
	// imperfect has the loops with stores or calls of their own, or with more than one loop inside.
	imperfect map[*ir.Loop]bool
}

// NewNests takes an analysis that may be nil.
func NewNests(g *vliw.Graph, analysis *disambiguate.Analysis) *Nests {
	ns := &Nests{analysis, support.NewOpener(g, analysis), g.Bodies(), map[*ir.Loop]bool{}}
	for _, n := range g.Nodes() {
		if slices.ContainsFunc(n.Ops, func(op *vliw.Op) bool { return op.Kind > vliw.Load }) {
			ns.imperfect[n.Loop] = true
		}
	}
	hasChild := map[*ir.Loop]bool{}
	for _, loop := range g.Function.Loops {
		if hasChild[loop.Parent] {
			ns.imperfect[loop.Parent] = true
		}
		hasChild[loop.Parent] = true
	}
	return ns
}

// Directions judges interchange and a wavefront for an innermost loop that can be pipelined.
func (ns *Nests) Directions(inner *ir.Loop) (interchange, wavefront Direction) {
	b, why := ns.open(inner)
	if b == nil {
		return Direction{Why: why}, Direction{Why: why}
	}
	carried := slices.DeleteFunc(b.dependences, func(d Dependence) bool { return d.Distance > 0 || d.Kind == Control })
	stepOf := func(v *ir.Value) int {
		return slices.IndexFunc(b.steps, func(s step) bool { return s.IsAccess() && s.Source == v })
	}
	skew := int64(0)
	for _, d := range ns.analysis.Dependences(b.Source.Parent) {
		from, to, outer, inner := stepOf(d.From), stepOf(d.To), d.Vector[0], d.Vector[len(d.Vector)-1]
		if from < 0 || to < 0 {
			continue
		}
		pair := fmt.Sprintf("%s → %s", ns.analysis.Text(d.From), ns.analysis.Text(d.To))
		if inner.Least < 0 {
			interchange.Why = "it could reverse " + pair
		}
		if inner.Least < -maxSkew {
			wavefront.Why = "no slope is known to clear " + pair
		} else if outer.Least > 0 {
			skew = max(skew, -inner.Least/outer.Least+1)
		}
		if outer.Least == 0 || inner.Least > 0 || inner.Most < 0 {
			continue
		}
		edge := Dependence{from, to, 1, int(min(outer.Least, maxSkew*maxSkew)), Output}
		if _, exact := d.Constant(); b.steps[from].Kind == vliw.Load {
			edge.Latency = 0
		} else if exact && b.steps[to].Kind == vliw.Load { // the value would be forwarded
			edge.Latency = -b.latency(to)
		}
		carried = append(carried, edge)
	}
	if interchange.Why == "" {
		rate, cycle := slowestCycle(len(b.steps), carried)
		if interchange = (Direction{&rate, "the outer loop carries no recurrence"}); cycle != nil {
			interchange.Why = fmt.Sprintf("the outer loop carries a recurrence of %s over %s", counted(rate.Cycles, "cycle"), counted(rate.Iterations, "iteration"))
		}
	}
	if wavefront.Why == "" {
		wavefront = Direction{&Rate{0, 1}, fmt.Sprintf("no dependence lies along a front of %d × outer + inner", max(skew, 1))}
	}
	return interchange, wavefront
}

func (ns *Nests) open(inner *ir.Loop) (b *body, why string) {
	switch {
	case inner.Parent == nil:
		return nil, "no loop lies around it"
	case ns.analysis == nil:
		return nil, "it needs disambiguation"
	case ns.imperfect[inner.Parent]:
		return nil, "the outer loop holds stores, calls or loops of its own"
	}
	l := ns.opener.Open(ns.bodies[inner])
	l.ShareExpressions()
	b = convert(l)
	b.findDependences()
	for _, d := range b.dependences {
		if d.Kind == Register && d.Distance > 0 && !b.isInduction(d.From) {
			return nil, fmt.Sprintf("line %d passes a scalar from one iteration to the next", b.steps[d.From].Line())
		}
	}
	if len(l.Exits) > 1 || slices.ContainsFunc(b.phases()[1], func(op int) bool { return b.steps[op].exit != nil }) {
		return nil, "the inner loop can leave early"
	}
	return b, ""
}
