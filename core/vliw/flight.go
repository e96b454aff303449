package vliw

// This file follows the machine's state along a path: results on their way, and units still held.

import (
	"cmp"
	"slices"
)

// A Flight is the state in one cycle. The zero value has nothing in flight.
type Flight struct {
	// results are sorted by register.
	results []pending
	// held has, for each unit, the cycles left to each operation in it, longest first.
	held   [][]int
	issued []*Op
	slots  int
}

// A pending result may be used in so many cycles from now.
type pending struct {
	Reg    Reg
	Cycles int
}

func byReg(p pending, r Reg) int { return cmp.Compare(p.Reg, r) }

// Held gives, for each unit, the cycles left to each operation in it.
func (f *Flight) Held() [][]int { return f.held }

// Wait gives the cycles until all the operands are ready.
func (f *Flight) Wait(operands ...Operand) (cycles int) {
	for _, o := range operands {
		if at, found := slices.BinarySearchFunc(f.results, o.Reg, byReg); found {
			cycles = max(cycles, f.results[at].Cycles)
		}
	}
	return cycles
}

// Lacks names what the operation would need in this cycle and cannot have, or gives "".
func (f *Flight) Lacks(t Target, op *Op) string {
	if t.Procs > 0 && f.slots+op.Slots() > t.Procs {
		return "processor"
	}
	if unit := t.UnitOf(op.Class); unit >= 0 && unit < len(f.held) && len(f.held[unit]) >= t.Units[unit].Count {
		return t.Units[unit].Name + " unit"
	}
	return ""
}

// IsFull reports whether every processor has issued in this cycle.
func (f *Flight) IsFull(t Target) bool { return t.Procs > 0 && f.slots >= t.Procs }

// Issue starts an operation in this cycle.
func (f *Flight) Issue(t Target, op *Op) {
	f.slots, f.issued = f.slots+op.Slots(), append(f.issued, op)
	if unit := t.UnitOf(op.Class); unit >= 0 {
		if f.held == nil {
			f.held = make([][]int, len(t.Units))
		}
		f.held[unit] = slices.Insert(slices.Clip(f.held[unit]), 0, t.Units[unit].Busy)
	}
}

// Next gives the state in the next cycle, along a leaf with these copies.
func (f *Flight) Next(t Target, copies []Copy) *Flight {
	next := f.Later(1)
	if len(f.issued) > 0 {
		next.results = slices.DeleteFunc(next.results, func(p pending) bool {
			return slices.ContainsFunc(f.issued, func(op *Op) bool { return op.Dest == p.Reg })
		})
	}
	for _, op := range f.issued {
		if cycles := t.LatencyOf(op) - 1; cycles > 0 && op.Dest != 0 {
			next.results = append(next.results, pending{op.Dest, cycles})
		}
	}
	next.sort()
	return next.copied(copies)
}

// copied gives the state after copies, at the start of the same cycle.
func (f *Flight) copied(copies []Copy) *Flight {
	if len(copies) == 0 || len(f.results) == 0 {
		return f
	}
	after := &Flight{held: f.held, results: make([]pending, 0, len(f.results)+len(copies))}
	for _, p := range f.results {
		if !slices.ContainsFunc(copies, func(c Copy) bool { return c.Dest == p.Reg }) {
			after.results = append(after.results, p)
		}
	}
	for _, c := range copies {
		if cycles := f.Wait(c.Source); cycles > 0 {
			after.results = append(after.results, pending{c.Dest, cycles})
		}
	}
	after.sort()
	return after
}

func (f *Flight) sort() {
	slices.SortFunc(f.results, func(a, b pending) int { return byReg(a, b.Reg) })
}

// Later gives the state after so many empty cycles. With 0 it is a copy.
func (f *Flight) Later(cycles int) *Flight {
	later := &Flight{results: make([]pending, 0, len(f.results)+len(f.issued))}
	for _, p := range f.results {
		if p.Cycles > cycles {
			later.results = append(later.results, pending{p.Reg, p.Cycles - cycles})
		}
	}
	for _, holders := range f.held {
		var left []int
		for _, busy := range holders {
			if busy > cycles {
				left = append(left, busy-cycles)
			}
		}
		later.held = append(later.held, left)
	}
	return later
}

// Merge makes the state as bad as another in every respect, and reports whether that changed it.
func (f *Flight) Merge(other *Flight) (changed bool) {
	for _, p := range other.results {
		if at, found := slices.BinarySearchFunc(f.results, p.Reg, byReg); !found {
			f.results, changed = slices.Insert(f.results, at, p), true
		} else if f.results[at].Cycles < p.Cycles {
			f.results[at], changed = p, true
		}
	}
	for unit, holders := range other.held {
		if unit == len(f.held) {
			f.held = append(f.held, nil)
		}
		for i, busy := range holders {
			if i == len(f.held[unit]) {
				f.held[unit], changed = append(f.held[unit], busy), true
			} else if f.held[unit][i] < busy {
				f.held[unit][i], changed = busy, true
			}
		}
	}
	return changed
}

// flights gives the worst state in which each node can begin. Enter may change what an edge brings to its node.
func (g *Graph) flights(enter func(*Edge, *Flight) *Flight) map[*Node]*Flight {
	nodes := g.Nodes()
	states, dirty := make(map[*Node]*Flight, len(nodes)), map[*Node]bool{nodes[0]: true}
	states[nodes[0]] = &Flight{}
	for len(dirty) > 0 {
		for _, n := range nodes {
			if !dirty[n] {
				continue
			}
			delete(dirty, n)
			state := states[n].Later(0)
			for _, op := range n.Issued() {
				state.Issue(g.Target, op)
			}
			for _, e := range n.Leaves() {
				if next := enter(e, state.Next(g.Target, e.Copies)); states[e.To] == nil {
					states[e.To], dirty[e.To] = next.Later(0), true
				} else if states[e.To].Merge(next) {
					dirty[e.To] = true
				}
			}
		}
	}
	return states
}
