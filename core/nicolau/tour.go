package nicolau

// This file finds a place for each core transformation in a function, and applies them in turn, for Figure 5.

import (
	"context"
	"slices"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/vliw"
)

// Every trial copies the graph, so the search may look at so many operations in all.
const tourSteps, tourEffort = 60, 2_000_000

// A Tour is a sequence of steps from a function's sequential graph, whose end has run and been verified.
type Tour struct {
	*schedule.Result
	Stops []Stop
	// Missing are the transformations for which no place was found.
	Missing []string

	effort int
}

// A Stop is a step, and the graphs on its two sides.
type Stop struct {
	Step          percolate.Step
	Before, After *vliw.Graph
	// Node is the one of Before that is deleted, or that something leaves.
	Node *vliw.Node
	// Shown marks the first step of its kind. The others prepare for a later one.
	Shown bool
}

// Tour applies each of the four core transformations to a function.
func (w Workload) Tour(ctx context.Context, f *ir.Function) (*Tour, error) {
	subject, err := w.open(ctx, f)
	if err != nil {
		return nil, err
	}
	defer subject.Close()
	t := &Tour{Missing: []string{percolate.MoveOp, percolate.Delete, percolate.MoveJump, percolate.Unify}}
	if t.Result, err = subject.Sequential(f, schedule.Options{Target: w.Target, Steps: tourSteps}); err != nil {
		return nil, err
	}
	for len(t.Missing) > 0 && len(t.Stops) < tourSteps {
		if kind := slices.IndexFunc(t.Missing, t.take); kind >= 0 {
			t.Stops[len(t.Stops)-1].Shown, t.Missing = true, slices.Delete(t.Missing, kind, kind+1)
		} else if !t.take(percolate.Delete) && !t.take(percolate.MoveOp) {
			break
		}
	}
	for len(t.Stops) > 0 && !t.Stops[len(t.Stops)-1].Shown { // it prepared for nothing
		t.Graph, t.Stops = t.Stops[len(t.Stops)-1].Before, t.Stops[:len(t.Stops)-1]
	}
	return t, w.verify(ctx, subject, []*schedule.Result{t.Result})
}

// take applies a transformation at the first place where it is legal. It passes over joins, which make a picture hard to read.
func (t *Tour) take(transformation string) bool {
	for _, n := range t.Graph.Nodes() {
		if n.IsRoot() {
			continue
		}
		for _, id := range candidates(transformation, n) {
			if t.effort += t.Graph.Size; t.effort > tourEffort {
				return false
			}
			step, log := percolate.Step{Transformation: transformation, ID: id}, &percolate.Log{}
			// A move-op that meets its twin is logged as unify.
			if after, err := percolate.Apply(t.Graph, step, log); err == nil && log.Counts[transformation] == 1 {
				t.Stops, t.Graph = append(t.Stops, Stop{Step: step, Before: t.Graph, After: after, Node: n}), after
				return true
			}
		}
	}
	return false
}

func candidates(transformation string, n *vliw.Node) (ids []int32) {
	above := n.Preds[0].From
	switch {
	case transformation == percolate.Delete && n.IsEmpty():
		return []int32{n.ID}
	case transformation == percolate.MoveJump && n.Tree.Then != nil && !above.IsEmpty():
		return []int32{n.Tree.Jump.ID}
	case transformation == percolate.MoveOp || transformation == percolate.Unify && above.Tree.Then != nil:
		for _, op := range n.Ops {
			ids = append(ids, op.ID)
		}
	}
	return ids
}

// Surroundings gives the nodes that a step touched and those next below them, on each side of it, in reverse postorder.
func (s Stop) Surroundings() (before, after []*vliw.Node) {
	above := s.Node.Preds[0].From
	near, existed := map[int32]bool{above.ID: true}, map[int32]bool{}
	for _, e := range above.Leaves() {
		near[e.To.ID] = true
	}
	if s.Step.Transformation == percolate.Delete || s.Step.Transformation == percolate.MoveJump {
		for _, e := range s.Node.Leaves() {
			near[e.To.ID] = true
		}
	}
	for _, n := range s.Before.Nodes() {
		if existed[n.ID] = true; near[n.ID] {
			before = append(before, n)
		}
	}
	return before, slices.DeleteFunc(s.After.Nodes(), func(n *vliw.Node) bool { return existed[n.ID] && !near[n.ID] })
}
