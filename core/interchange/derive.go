package interchange

// This file derives the program that a swapped run belongs to. An op can span
// the boundary of an iteration, so ops are cut until each boundary is an op of
// its own. Events of the derived program can then be reordered freely.

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/trace"
)

// A part is one of the up to three nests that a nest becomes.
type part uint8

const (
	before part = iota
	swapped
	after
	partCount
)

// CopySuffixes end the names of the loops that take the statements before and after the inner loop.
var CopySuffixes = [2]string{" (before)", " (after)"}

type derived struct {
	*trace.Program
	// cuts gives the ops that replace each op of the original.
	cuts [][]uint32
	ops  map[trace.Step]uint32
	// begins has the op that begins each level of each part.
	begins [partCount][]uint32

	iterate, end, endAfterTest uint32
}

func isMove(kind trace.Kind) bool { return kind == trace.Copy || kind == trace.Clear }

func isBoundary(kind trace.Kind) bool {
	return kind == trace.Loop || kind == trace.Iter || kind == trace.End
}

func derive(n *Nest) (*derived, error) {
	program := *n.Program
	program.Ops, program.Loops = slices.Clone(program.Ops), slices.Clone(program.Loops)
	d := &derived{Program: &program, cuts: make([][]uint32, len(program.Ops)), ops: map[trace.Step]uint32{}}
	for op, steps := range n.Program.Ops {
		d.cuts[op] = d.cut(uint32(op), steps)
	}
	d.cuts[0] = nil
	d.iterate, d.end = d.opOf(trace.Step{Kind: trace.Iter}), d.opOf(trace.Step{Kind: trace.End})
	d.endAfterTest = d.opOf(trace.Step{Kind: trace.End, A: trace.FailedTest})
	for level, loop := range n.Loops {
		d.begins[swapped] = append(d.begins[swapped], d.opOf(trace.Step{Kind: trace.Loop, A: loop}))
		for i, p := range []part{before, after} {
			// As a child of its original, a copy keeps that loop's reductions.
			twin := *n.info(level)
			twin.Name, twin.Parent = twin.Name+CopySuffixes[i], loop+1
			d.begins[p] = append(d.begins[p], d.opOf(trace.Step{Kind: trace.Loop, A: uint32(len(d.Loops))}))
			d.Loops = append(d.Loops, twin)
		}
	}
	if len(d.Ops) > trace.MaxOps || len(d.Loops) > trace.MaxLoops {
		return nil, fmt.Errorf("%s is too large for an interchange; trace fewer source files and link the rest as a library", d.Name)
	}
	return d, nil
}

// cut also sets apart the moves of registers just before a boundary, which a loop needs even without its statements.
func (d *derived) cut(op uint32, steps []trace.Step) (ops []uint32) {
	if len(steps) == 1 || !slices.ContainsFunc(steps, func(s trace.Step) bool { return isBoundary(s.Kind) }) {
		return []uint32{op}
	}
	start := 0
	for i, step := range steps {
		if !isBoundary(step.Kind) {
			continue
		}
		moves := i
		for moves > start && isMove(steps[moves-1].Kind) {
			moves--
		}
		ops = append(d.add(d.add(ops, steps[start:moves]), steps[moves:i]), d.opOf(step))
		start = i + 1
	}
	return d.add(ops, steps[start:])
}

func (d *derived) add(ops []uint32, steps []trace.Step) []uint32 {
	if len(steps) == 0 {
		return ops
	}
	d.Ops = append(d.Ops, steps)
	return append(ops, uint32(len(d.Ops)-1))
}

func (d *derived) opOf(step trace.Step) uint32 {
	if _, known := d.ops[step]; !known {
		d.ops[step] = d.add(nil, []trace.Step{step})[0]
	}
	return d.ops[step]
}

func (d *derived) onlyMoves(e trace.Event) bool {
	return !slices.ContainsFunc(d.Ops[e.Op()], func(s trace.Step) bool { return !isMove(s.Kind) })
}
