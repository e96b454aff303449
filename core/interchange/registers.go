package interchange

// This file checks registers. Values move between slots, so ranks would not do:
// the pieces are walked in both orders, and each use must see the same definition.

import (
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/trace"
)

// A register is a slot, or in a text trace an address with the top bit set.
type register uint64

const addressed register = 1 << 63

// A transfer is what a step does with registers.
type transfer struct {
	kind     trace.Kind // Use, Send, Define, Copy or Clear; Work if it does nothing
	from, to register
	site     uint32
}

func (c *Checker) transferOf(step *trace.Step, payload uint64) transfer {
	slot := register(c.run.Base + step.B)
	switch step.Kind {
	case trace.Use, trace.Define, trace.Clear:
		return transfer{step.Kind, slot, slot, step.A}
	case trace.Copy:
		return transfer{trace.Copy, register(c.run.Base + step.A), slot, noSite}
	case trace.Send:
		return transfer{trace.Send, slot, slot, noSite}
	case trace.Receive:
		return transfer{trace.Define, slot, slot, noSite}
	case trace.Read, trace.Write:
		if at := addressed | register(payload); c.Program.Sites[step.A].Register && step.Kind == trace.Read {
			return transfer{trace.Use, at, at, step.A}
		} else if c.Program.Sites[step.A].Register {
			return transfer{trace.Define, at, at, step.A}
		}
	}
	return transfer{}
}

// A registerFile holds the definitions in the nest's own frame.
type registerFile struct {
	*Checker
	slots     []access
	addressed map[register]access
}

func (f *registerFile) get(r register) access {
	if r&addressed != 0 {
		return f.addressed[r]
	}
	if slot := int(r) - int(f.run.Base); slot < len(f.slots) {
		return f.slots[slot]
	}
	return access{}
}

func (f *registerFile) set(r register, a access) {
	if r&addressed != 0 {
		f.addressed[r] = a
		return
	}
	slot := int(r) - int(f.run.Base)
	for slot >= len(f.slots) {
		f.slots = append(f.slots, access{})
	}
	f.slots[slot] = a
}

// play carries out a piece's transfers, and shows each use with the definition that it sees.
func (f *registerFile) play(id int32, events []trace.Event, use func(definition, use access)) {
	depth := 0
	for _, e := range events {
		steps := f.derived.Ops[e.Op()]
		for i := range steps {
			switch steps[i].Kind {
			case trace.Work, trace.Cover:
				continue
			case trace.Call:
				depth++
			case trace.Return:
				depth--
			case trace.Unwind:
				f.refuse(refuse("a function that %s calls is left by a jump", f.info(0).Name))
			}
			switch t := f.transferOf(&steps[i], e.Payload()); {
			case t.kind == trace.Work || depth > 0 && t.to&addressed == 0:
			case t.kind == trace.Copy:
				f.set(t.to, f.get(t.from))
			case t.kind == trace.Clear:
				f.set(t.to, access{})
			case t.kind == trace.Define:
				if id != none {
					f.set(t.to, access{id, t.site})
				}
			// Whatever a body passes on from another, it also uses.
			case id != none && (t.kind == trace.Use || f.pieces[id].role != body):
				use(f.get(t.from), access{id, t.site})
			}
		}
	}
}

func (c *Checker) checkRegisters(parts []order) {
	old := registerFile{Checker: c, addressed: map[register]access{}}
	// seen has each use's definition, and first where each piece's uses begin.
	var seen []access
	first := make([]uint32, len(c.pieces))
	for id := range c.pieces {
		first[id] = uint32(len(seen))
		old.play(int32(id), c.eventsOf(int32(id)), func(definition, use access) {
			seen = append(seen, definition)
			if c.isControl(use.piece) && !c.encloses(definition.piece, use.piece) {
				c.reversed(trace.Flow, definition, use)
			}
		})
	}
	swapped := registerFile{Checker: c, addressed: map[register]access{}}
	c.walk(parts, func(id int32, events []trace.Event) {
		swapped.play(id, events, func(definition, use access) {
			c.compare(seen[first[id]], definition, use)
			first[id]++
		})
	})
	for slot := range old.slots {
		c.compareLast(register(int(c.run.Base)+slot), &old, &swapped)
	}
	for r := range old.addressed {
		c.compareLast(r, &old, &swapped)
	}
}

// encloses reports whether a piece is the other, or begins an iteration around it.
func (c *Checker) encloses(outer, inner int32) bool {
	return outer == inner || c.iterationAt(inner, int(c.pieces[outer].level)) == outer
}

// setsBounds holds for what a head defines in a program. Nest.Check has seen
// to it that the loops inside use such a value only to count.
func (c *Checker) setsBounds(definition access) bool {
	return !c.Program.Handwritten && definition.piece != whole && c.pieces[definition.piece].role == head
}

func (c *Checker) compare(was, is, use access) {
	inBodies := c.pieces[use.piece].role == body && (was.piece == whole || c.pieces[was.piece].role == body)
	switch site := c.siteOf(use); {
	case was == is:
	case c.setsBounds(was) && (c.isControl(was.piece) || c.pieces[use.piece].level > c.pieces[was.piece].level):
	case inBodies && c.updates(site):
		c.reorder(site)
	case is.piece == whole || c.rank(was) > c.rank(use):
		c.reversed(trace.Flow, was, use)
	case is.piece >= use.piece:
		c.reversed(trace.Anti, use, is)
	default:
		c.reversed(trace.Output, is, was)
	}
}

// compareLast notes a register that ends with another value. That matters only if the run goes on to use it.
func (c *Checker) compareLast(r register, old, swapped *registerFile) {
	was, is := old.get(r), swapped.get(r)
	if was == is || was.piece == whole || c.isControl(was.piece) {
		return
	}
	if is.piece == whole {
		is = was
	}
	d := c.dependence(trace.Output, is, was)
	if !slices.ContainsFunc(c.info(0).Needs, func(n trace.Need) bool {
		return n.Clause == trace.Reduction && (n.Variable == d.Variable || slices.Contains(strings.Split(n.Position, ", "), d.Variable))
	}) || d.Variable == "" {
		c.stale[r] = d
	}
}

func (c *Checker) observe(step *trace.Step, payload uint64) {
	if len(c.stale) == 0 || step.Kind == trace.Work {
		return
	}
	if step.Kind == trace.Return {
		maps.DeleteFunc(c.stale, func(r register, _ *Dependence) bool { return r&addressed == 0 && r >= register(c.run.Base) })
	}
	switch t := c.transferOf(step, payload); {
	case t.kind == trace.Work:
	case t.kind == trace.Use || t.kind == trace.Send:
		if !c.decided() {
			c.finding.Forbidden = c.stale[t.from]
		}
	case t.kind == trace.Copy && c.stale[t.from] != nil:
		c.stale[t.to] = c.stale[t.from]
	default:
		delete(c.stale, t.to)
	}
}
