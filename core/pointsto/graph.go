package pointsto

// This file is the solver: sets that only grow, and rules that each addition sets off.

import "slices"

// A node is a set of regions: mostly those that a value or a word of memory may point to.
type node struct {
	regions Regions
	rules   []func(Region)
}

type object struct {
	words   [Period / wordBytes]node
	escaped bool
	// body is set for a function.
	body *body
}

type addition struct {
	to *node
	Region
}

type graph struct {
	objects []*object // by half their numbers
	// unknown points outside, and whatever reaches escaped becomes part of the outside.
	unknown, escaped *node
	pending          []addition
	edges            map[[2]*node]bool
	// budget is how many more times a rule may be applied.
	budget int
}

func (g *graph) start(budget int) {
	*g = graph{objects: []*object{{escaped: true}}, unknown: &node{regions: Regions{anywhereOutside}}, escaped: &node{}, edges: map[[2]*node]bool{}, budget: budget}
}

// solve reports whether the budget was enough.
func (g *graph) solve() bool {
	for len(g.pending) > 0 && g.budget > 0 {
		next := g.pending[len(g.pending)-1]
		g.pending = g.pending[:len(g.pending)-1]
		g.budget -= len(next.to.rules)
		for _, rule := range next.to.rules {
			rule(next.Region)
		}
	}
	return g.budget > 0
}

func (g *graph) giveUp() { g.budget = 0 }

func (g *graph) objectAt(o Object) *object { return g.objects[o/2] }

// allocate makes an object, and returns a pointer to it.
func (g *graph) allocate(o *object) *node {
	g.objects = append(g.objects, o)
	return &node{regions: Regions{{Object(2 * (len(g.objects) - 1)), atStart}}}
}

// current gives the outside for an object that has escaped, which keeps sets small.
func (g *graph) current(r Region) Region {
	if g.objectAt(r.Object).escaped {
		return Region{outside | r.Object&distance, anyOffsets}
	}
	return r
}

func (g *graph) add(to *node, r Region) {
	r = g.current(r)
	if r.Offsets = to.regions.add(r); r.Offsets != 0 && len(to.rules) > 0 {
		g.pending = append(g.pending, addition{to, r})
	}
}

// watch applies a rule to all that a node has or gets, perhaps more than once.
func (g *graph) watch(n *node, rule func(Region)) {
	if g.budget -= 1 + len(n.regions); g.budget <= 0 {
		return
	}
	n.rules = append(n.rules, rule)
	for _, r := range slices.Clone(n.regions) {
		rule(r)
	}
}

func (g *graph) flow(from, to *node) { g.watch(from, func(r Region) { g.add(to, r) }) }

func (g *graph) flowOnce(from, to *node) {
	const lookUp = 4 // steps that the map costs
	if g.budget -= lookUp; !g.edges[[2]*node{from, to}] {
		g.edges[[2]*node{from, to}] = true
		g.flow(from, to)
	}
}

// shifted gives a pointer into the same objects, at other offsets.
func (g *graph) shifted(pointer *node, shift func(Offsets) Offsets) *node {
	to := &node{}
	g.watch(pointer, func(r Region) { g.add(to, Region{r.Object, shift(r.Offsets)}) })
	return to
}

func (g *graph) blurred(pointer *node) *node {
	return g.shifted(pointer, func(Offsets) Offsets { return anyOffsets })
}

// eachWord visits the words that an access may cover. One node stands for those of the outside.
func (g *graph) eachWord(pointer *node, size uint64, ofOutside *node, visit func(word *node)) {
	g.watch(pointer, func(r Region) {
		o, covered := g.objectAt(r.Object), r.Offsets.spread(size)
		if o.escaped {
			visit(ofOutside)
			return
		}
		for i := range o.words {
			if uint8(covered>>(i*wordBytes)) != 0 {
				visit(&o.words[i])
			}
		}
	})
}

func (g *graph) load(pointer *node, size uint64) *node {
	to := &node{}
	g.eachWord(pointer, size, g.unknown, func(word *node) { g.flowOnce(word, to) })
	return to
}

func (g *graph) store(value, pointer *node, size uint64) {
	g.eachWord(pointer, size, g.escaped, func(word *node) { g.flowOnce(value, word) })
}

// copy keeps the words apart. A size of 0 is any.
func (g *graph) copy(to, from *node, size uint64) {
	if size == 0 || size > Period {
		size = Period
	}
	for at := uint64(0); at < size; at += wordBytes {
		shift, part := func(o Offsets) Offsets { return o.moved(int64(at)) }, min(size-at, wordBytes)
		g.store(g.load(g.shifted(from, shift), part), g.shifted(to, shift), part)
	}
}
