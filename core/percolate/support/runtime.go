package support

// This file has run-time disambiguation. Before an access that may touch what an
// earlier store wrote, a test compares their addresses and jumps to a conservative
// copy of the code if they overlap. Below the test the two are known to be apart.

import (
	"slices"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/vliw"
)

// failingShare is how often a test is expected to fail.
const failingShare = 0.002

// Tests says which run-time tests to make.
type Tests struct {
	Analysis *disambiguate.Analysis
	// Wanted says whether a store and a later access are worth a test.
	Wanted func(store, later *ir.Value) bool
	// Merged makes one test of the whole range that a store covers in earlier iterations.
	Merged bool
	// HotOnly tests along each region's likeliest path alone.
	HotOnly bool
	// No test is made where less than LeastFlow passes, or once the graph has reached Limit.
	LeastFlow float64
	Limit     int
}

// A Conservative copy of a graph has no tests, and leads back into the graph at the head of each loop.
type Conservative map[int32]*vliw.Node

// Conserve copies a sequential graph, before it is unwound. What no test comes to use is forgotten.
func Conserve(g *vliw.Graph) Conservative {
	byPlace := Conservative{}
	nodes := slices.DeleteFunc(g.Nodes(), func(n *vliw.Node) bool { return n.Final })
	for _, n := range nodes {
		for _, op := range n.Ops {
			op.Place = op.ID
		}
	}
	for _, clone := range g.CloneAll(nodes, func(e *vliw.Edge) bool { return !e.To.Head }) {
		clone.Head, clone.Flow = false, clone.Flow*failingShare
		for _, op := range clone.Ops {
			byPlace[op.Place] = clone
		}
	}
	g.Recount()
	return byPlace
}

type tester struct {
	Tests
	g            *vliw.Graph
	conservative Conservative
	// addresses keep each tested store's address, whose own register may be written again.
	addresses map[*vliw.Op]vliw.Operand
	failures  map[*vliw.Edge]*vliw.Node
	count     int
}

// Insert adds the tests, after CountTrips and before any register is renamed. It gives how many there are.
func (tests Tests) Insert(g *vliw.Graph, conservative Conservative) int {
	t := tester{Tests: tests, g: g, conservative: conservative, addresses: map[*vliw.Op]vliw.Operand{}, failures: map[*vliw.Edge]*vliw.Node{}}
	roots := g.Roots()
	slices.SortStableFunc(roots, vliw.HotterFirst)
	for _, root := range roots {
		if !root.Final {
			t.visit(root, nil)
		}
	}
	for e, to := range t.failures {
		e.To = to
	}
	g.Recount()
	return t.count
}

func (t *tester) visit(n *vliw.Node, stores *access) {
	if n.Flow < t.LeastFlow {
		return
	}
	if len(n.Ops) > 0 {
		switch op := n.Ops[0]; {
		case op.Kind == vliw.Call:
			stores = nil
		case op.IsAccess() && !op.Vague && !op.Adrift:
			if n = t.guard(n, op, stores); op.Kind == vliw.Store {
				stores = &access{op: op, node: n, earlier: stores}
			}
		}
	}
	leaves := n.Leaves()
	if len(leaves) == 2 && n.Tree.Jump.Taken < 0.5 {
		slices.Reverse(leaves)
	}
	for i, e := range leaves {
		switch {
		case e.To.IsRoot() || t.HotOnly && i > 0:
		case e.Seam:
			t.visit(e.To, nil)
		default:
			t.visit(e.To, stores)
		}
	}
}

// guard puts tests before an access, and gives the node that holds it then.
func (t *tester) guard(n *vliw.Node, op *vliw.Op, stores *access) *vliw.Node {
	var doubtful []*access
	for seen := 0; stores != nil && seen < lookBack; stores, seen = stores.earlier, seen+1 {
		if relate(t.Analysis, stores.op, op, false) == disambiguate.Maybe && t.Wanted(stores.op.Source, op.Source) {
			doubtful = append(doubtful, stores)
		}
	}
	if len(doubtful) == 0 || t.g.Size > t.Limit || t.conservative[op.Place] == nil {
		return n
	}
	var conditions []vliw.Operand
	for len(doubtful) > 0 {
		test := t.test(op, &doubtful)
		below := t.g.Vacate(n)
		t.g.Add(n, test)
		n, conditions = below, append(conditions, test.Dest.Use())
		t.count++
	}
	width := len(conditions)
	if t.g.Procs > 0 {
		width = t.g.Procs
	}
	for some := range slices.Chunk(conditions, width) {
		below := t.g.Vacate(n)
		fails := &vliw.Edge{From: n, Seam: true}
		n.Tree = &vliw.Edge{From: n, Jump: t.g.NewJump(op.Source, failingShare, some...), Then: fails, Else: n.Tree}
		n.Tree.Jump.Guards = true
		t.failures[fails], n = t.conservative[op.Place], below
	}
	return n
}

// test compares an access with the first doubtful store, and takes those that the comparison covers off the list.
func (t *tester) test(op *vliw.Op, doubtful *[]*access) *vliw.Op {
	latest := (*doubtful)[0]
	var stride, low, high int64
	var strided bool
	own := latest.op.Source.Block.Loop
	if t.Merged && t.Analysis != nil && own != nil {
		stride, strided = t.Analysis.Stride(latest.op.Source, own)
	}
	*doubtful = slices.DeleteFunc(*doubtful, func(a *access) bool {
		loop, back := between(a.op, latest.op)
		if a != latest && (!strided || a.op.Source != latest.op.Source || loop != own) {
			return false
		}
		low, high = min(low, -stride*int64(back)), max(high, -stride*int64(back))
		a.op.Mark, op.Apart = a.op.ID, append(slices.Clip(op.Apart), a.op.ID)
		return true
	})
	covered := high - low + latest.op.Bytes
	test := t.g.NewOp(t.g.OverlapForm(covered+op.Bytes-1), op.Source, t.addressOf(latest), op.Args[0])
	test.Offset = latest.op.Offset + low + covered - 1 - op.Offset
	return test
}

func (t *tester) addressOf(store *access) vliw.Operand {
	address, kept := t.addresses[store.op]
	if !kept {
		address = t.g.NewReg("", "ptr").Use()
		out := store.node.Tree
		t.g.SetCopies(out, vliw.Compose([]vliw.Copy{{Dest: address.Reg, Source: store.op.Args[0]}}, out.Copies))
		t.addresses[store.op] = address
	}
	return address
}
