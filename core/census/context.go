package census

// This file builds the tree of loops as they ran inside each other.

// A Context is a loop as it ran inside one chain of others. A loop that
// recurses stays in the context where it began.
type Context struct {
	Loop     uint32
	Ticks    uint64
	Children []*Context
}

// maxContexts bounds the tree, which could grow with every order in which
// loops nest. Loops that come later count as part of their parents.
const maxContexts = 1 << 16

// A place is a loop in a context. All that must be noted when a loop begins
// follows from the place of the one around it, so it is done once for each.
type place struct {
	placeKey
	id uint64
}

type placeKey struct {
	context     *Context
	loop        uint32
	ownsContext bool
}

type places struct {
	known    map[placeKey]*place
	contexts int
	// steps leads from a place, by a loop, to another. Recent holds some of them, and is quicker.
	steps  map[uint64]*place
	recent [1 << recentBits]struct {
		step uint64
		to   *place
	}
}

const recentBits = 10

// begin gives the place outside all loops.
func (p *places) begin(tree *Context) *place {
	p.known, p.steps = map[placeKey]*place{}, map[uint64]*place{}
	return &place{placeKey{context: tree}, 1}
}

// enter gives the place of a loop that begins, and says whether it has never begun there before.
// Outermost says that no other invocation of it is open.
func (p *places) enter(outer *place, loop uint32, outermost bool) (_ *place, isNew bool) {
	step := outer.id<<32 | uint64(loop)<<1
	if outermost {
		step++
	}
	recent := &p.recent[step*0x9e3779b97f4a7c15>>(64-recentBits)]
	if recent.step != step {
		if isNew = p.steps[step] == nil; isNew {
			p.steps[step] = p.inside(outer.context, loop, outermost)
		}
		recent.step, recent.to = step, p.steps[step]
	}
	return recent.to, isNew
}

// inside shares equal places, so that recursion makes few.
func (p *places) inside(context *Context, loop uint32, outermost bool) *place {
	key := placeKey{context: context, loop: loop}
	if outermost {
		key.context, key.ownsContext = p.child(context, loop)
	}
	if p.known[key] == nil {
		p.known[key] = &place{key, uint64(len(p.known)) + 2}
	}
	return p.known[key]
}

func (p *places) child(parent *Context, loop uint32) (_ *Context, own bool) {
	for _, child := range parent.Children {
		if child.Loop == loop {
			return child, true
		}
	}
	if p.contexts == maxContexts {
		return parent, false
	}
	p.contexts++
	child := &Context{Loop: loop}
	parent.Children = append(parent.Children, child)
	return child, true
}
