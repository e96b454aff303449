package pipeline

// This file turns a pattern into nodes. The prolog is the pattern's start, up to where
// no iteration before the first would have anything left to issue. The kernel is the next
// period, and copies round its back edge whatever outlives it. Every exit test in either
// has a postlog, which finishes what the source does before that test and drops the rest.

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/core/vliw"
)

// maxEmitted bounds the nodes and operations of one loop.
const maxEmitted = 200_000

// A dated value belongs to an iteration.
type dated struct {
	value
	iteration int
}

// A reader gives the operand that holds a value.
type reader func(dated) vliw.Operand

type emitter struct {
	*body
	pattern *Pattern
	slots   [][]Instance
	// steady is the cycle at which the kernel first begins.
	steady int
	// results has the registers of the prolog and of the kernel's first pass.
	results map[dated]vliw.Reg
	// kept has the registers in which the kernel finds what was made before it began.
	kept      map[dated]vliw.Reg
	keptOrder []dated
	sizes     Sizes
	emitted   int
}

// Sizes are the lengths of a pipelined loop's parts, in cycles.
type Sizes struct {
	Prolog int `json:"prolog"`
	Kernel int `json:"kernel"`
	// Postlog is the longest of the kernel's.
	Postlog int `json:"postlog"`
}

// emit replaces the loop, unless the code would be too large.
func (b *body) emit(p *Pattern) (sizes Sizes, ok bool) {
	e := &emitter{body: b, pattern: p, slots: p.Slots(), results: map[dated]vliw.Reg{}, kept: map[dated]vliw.Reg{}}
	for op, s := range b.steps {
		for i := range p.Iterations {
			e.steady = max(e.steady, p.Time(op, -1-i)+1)
		}
		// A unit that the code before the loop still holds must not make the kernel wait.
		if unit := b.Graph.UnitOf(s.Class); unit >= 0 {
			e.steady = max(e.steady, b.Graph.Units[unit].Busy-1)
		}
	}
	start := &vliw.Edge{}
	entry := e.cycles(start, 0, e.steady, b.Entry.From.Flow, e.inProlog)
	e.sizes = Sizes{Prolog: e.steady, Kernel: p.Cycles}
	latch := e.cycles(entry, e.steady, e.steady+p.Cycles, b.Nodes[0].Flow/float64(p.Iterations), e.inKernel)
	if e.emitted > maxEmitted {
		return e.sizes, false
	}
	for i := 0; i < len(e.keptOrder); i++ { // the list grows
		d := e.keptOrder[i]
		entry.Copies = append(entry.Copies, vliw.Copy{Dest: e.kept[d], Source: e.inProlog(d)})
		if next := e.inKernel(dated{d.value, d.iteration + p.Iterations}); next.Reg != e.kept[d] {
			latch.Copies = append(latch.Copies, vliw.Copy{Dest: e.kept[d], Source: next})
		}
	}
	head := entry.To
	head.Head, entry.Seam = true, true
	latch.To, latch.Seam, latch.Closes = head, true, b.Latches[0].Closes
	b.Entry.To, b.Entry.Seam, b.Entry.Copies = start.To, true, slices.Clone(vliw.Compose(b.Entry.Copies, start.Copies))
	return e.sizes, true
}

// origin follows a value back through the carried registers, as far as the first iteration.
func (e *emitter) origin(d dated) dated {
	for d.carried > 0 && d.iteration > 0 {
		d = dated{e.carried[d.carried-1].next, d.iteration - 1}
	}
	return d
}

func (e *emitter) time(d dated) int { return e.pattern.Time(d.step-1, d.iteration) }

func (e *emitter) inProlog(d dated) vliw.Operand {
	switch d = e.origin(d); {
	case d.carried > 0:
		return e.carried[d.carried-1].reg.Use()
	case d.step > 0:
		return e.resultOf(d, e.results).Use()
	}
	return d.fixed
}

func (e *emitter) inKernel(d dated) vliw.Operand {
	if d = e.origin(d); d.carried == 0 && (d.step == 0 || e.time(d) >= e.steady) {
		return e.inProlog(d)
	}
	if e.kept[d] == 0 {
		e.kept[d], e.keptOrder = e.Graph.Like(e.inProlog(d).Reg), append(e.keptOrder, d)
	}
	return e.kept[d].Use()
}

func (e *emitter) resultOf(d dated, results map[dated]vliw.Reg) vliw.Reg {
	if dest := e.steps[d.step-1].Dest; dest != 0 && results[d] == 0 {
		results[d] = e.Graph.Like(dest)
	}
	return results[d]
}

// node adds a node on a leaf.
func (e *emitter) node(leaf *vliw.Edge, flow float64) *vliw.Node {
	n := e.Graph.NewNode(&vliw.Node{Loop: e.Source, Flow: flow})
	n.Final, leaf.To = true, n
	e.emitted++
	return n
}

func (e *emitter) operation(d dated, read reader, results map[dated]vliw.Reg) *vliw.Op {
	s := e.steps[d.step-1]
	op := e.Graph.CloneOp(s.Op)
	op.Dest, op.Args, op.Adrift = e.resultOf(d, results), nil, true
	for _, arg := range s.args {
		op.Args = append(op.Args, read(dated{arg, d.iteration}))
	}
	if jump, distance := e.jumpBefore(d.step - 1); op.Kind == vliw.Load || op.Kind == vliw.Divide {
		op.Speculative = op.Speculative || s.conditional || jump >= 0 && e.time(d) <= e.pattern.Time(jump, d.iteration-distance)
	}
	e.emitted++
	return op
}

func inSourceOrder(a, b dated) int { return cmp.Or(a.iteration-b.iteration, a.step-b.step) }

// cycles adds the pattern's cycles in a range, and gives the leaf that goes on.
func (e *emitter) cycles(leaf *vliw.Edge, from, to int, flow float64, read reader) *vliw.Edge {
	p := e.pattern
	for time := from; time < to && e.emitted <= maxEmitted; time++ {
		var due []dated
		for _, in := range e.slots[time%p.Cycles] {
			if late := time - p.Times[in.Iteration][in.Op]; late >= 0 {
				due = append(due, dated{value{step: in.Op + 1}, in.Iteration + late/p.Cycles*p.Iterations})
			}
		}
		slices.SortFunc(due, inSourceOrder)
		n := e.node(leaf, flow)
		leaf = n.Tree
		for _, d := range due {
			op, x := e.operation(d, read, e.results), e.steps[d.step-1].exit
			if x == nil {
				n.Ops = append(n.Ops, op)
				continue
			}
			out, on := &vliw.Edge{}, &vliw.Edge{}
			if leaf.Jump, leaf.Then, leaf.Else = op, out, on; !x.ifTrue {
				leaf.Then, leaf.Else = on, out
			}
			e.postlog(out, d, flow*x.edge.Share(), read)
			leaf = on
		}
	}
	return leaf
}

func (e *emitter) postlog(leaf *vliw.Edge, test dated, flow float64, before reader) {
	x, now := e.steps[test.step-1].exit, e.time(test)
	last, results, ops := now, map[dated]vliw.Reg{}, map[int][]*vliw.Op{}
	var read reader
	read = func(d dated) vliw.Operand {
		if d = e.origin(d); d.step == 0 || e.time(d) <= now {
			return before(d)
		}
		if results[d] == 0 {
			op, time := e.operation(d, read, results), e.time(d)
			ops[time], last = append(ops[time], op), max(last, time)
		}
		return results[d].Use()
	}
	// Once a whole kernel's worth of iterations has finished, so have all before.
	for i, finished := test.iteration, 0; i >= 0 && finished <= e.pattern.Iterations; i, finished = i-1, finished+1 {
		for index, s := range e.steps {
			if d := (dated{value{step: index + 1}, i}); s.exit == nil && !s.MaySpeculate() && e.time(d) > now {
				if finished = 0; inSourceOrder(d, test) < 0 {
					read(d)
				}
			}
		}
	}
	var copies []vliw.Copy
	for i, v := range x.values {
		if source := read(dated{v, test.iteration}); source.Reg != x.regs[i] {
			copies = append(copies, vliw.Copy{Dest: x.regs[i], Source: source})
		}
		// Results are waited for here, or else the kernel would have to wait for them.
		if from, distance := e.producer(v); from >= 0 {
			last = max(last, e.pattern.Time(from, test.iteration-distance)+e.latency(from)-1)
		}
	}
	for time := now + 1; time <= last; time++ {
		leaf.Seam = true
		n := e.node(leaf, flow)
		n.Ops, leaf = ops[time], n.Tree
	}
	leaf.To, leaf.Seam, leaf.Closes, leaf.Copies = x.edge.To, true, x.edge.Closes, slices.Clone(vliw.Compose(copies, x.edge.Copies))
	e.sizes.Postlog = max(e.sizes.Postlog, last-now)
}
