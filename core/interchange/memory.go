package interchange

// This file checks memory. It walks the pieces in their old order, and compares
// the rank of each access with the highest ranks that its bytes have seen.
//
// A read of what its own piece wrote holds in any order, so storage that every
// iteration writes before it reads forbids nothing, as long as the same write comes last.

import (
	"slices"
	"unsafe"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

type history struct {
	_ uint64 // the shadow's own
	// invocation says when the rest was valid, so that nothing needs clearing.
	invocation uint64
	// lastWrite is the latest in the old order, and the next three those in the new.
	lastWrite, write, read, update access
	// bound is a read by loop control.
	bound access
}

const historyBytes = unsafe.Sizeof(history{})

type extent struct{ address, size uint64 }

type memoryCheck struct {
	*Checker
	cells       *shadow.Memory
	invocations uint64
	// overtaken lists the writes that the new order puts before an earlier one.
	overtaken []extent
	// allocated has the addresses whose lives began in this piece.
	allocated []uint64
	doubt     *Refusal
}

// check gives a reason to refuse the swap even if nothing is found to forbid it.
func (m *memoryCheck) check() *Refusal {
	m.invocations++
	m.overtaken = m.overtaken[:0]
	var size uint64
	for id := int32(whole + 1); int(id) < len(m.pieces) && !m.decided(); id++ {
		m.allocated = m.allocated[:0]
		for _, e := range m.eventsOf(id) {
			for _, step := range m.derived.Ops[e.Op()] {
				switch step.Kind {
				case trace.Size:
					size = e.Payload()
				case trace.Read, trace.Write, trace.Release, trace.Free:
					at := extent{e.Payload(), size}
					if step.B != 0 {
						at.size = uint64(step.B)
					}
					m.access(step.Kind, access{id, step.A}, at)
				case trace.Opaque:
					m.doubt = refuse("the nest calls %s, whose accesses are not traced; pass its source too", m.Program.Sites[step.A].Variable)
				}
			}
		}
	}
	for _, at := range m.overtaken {
		m.each(at, m.checkLastWrite)
	}
	return m.doubt
}

func (m *memoryCheck) each(at extent, visit func(*history)) {
	if cell := m.cells.Match(at.address, shadow.TagOf(at.size)); cell != nil {
		visit(m.current(cell))
		return
	}
	m.cells.Each(at.address, at.size, func(cell *shadow.Cell) { visit(m.current(cell)) })
}

func (m *memoryCheck) current(cell *shadow.Cell) *history {
	h := (*history)(unsafe.Pointer(cell))
	if h.invocation != m.invocations {
		h.invocation, h.lastWrite, h.write, h.read, h.update, h.bound = m.invocations, access{}, access{}, access{}, access{}, access{}
	}
	return h
}

func (m *memoryCheck) access(kind trace.Kind, a access, at extent) {
	switch {
	case kind == trace.Free:
		m.allocated = append(m.allocated, at.address)
		m.cells.Forget(at.address, at.size, func(cell *shadow.Cell) {
			if m.pieces[a.piece].role != body && m.pieces[m.current(cell).lastWrite.piece].role == body {
				m.doubt = refuse("an object that %s writes ends its life between the loops; make it outside the nest", m.info(m.innermost()).Name)
			}
		})
	case m.Program.Sites[a.site].Register:
	case kind == trace.Read:
		m.each(at, func(h *history) { m.read(h, a) })
	case kind == trace.Write:
		m.each(at, func(h *history) { m.write(h, a, at) })
	default:
		if !slices.Contains(m.allocated, at.address) {
			m.doubt = refuse("%s frees memory that its iteration did not allocate, so in another order malloc would give other addresses", m.siteOf(a).Position)
		}
		m.cells.Forget(at.address, at.size, func(cell *shadow.Cell) { m.beforeWrite(m.current(cell), a) })
	}
}

func (m *memoryCheck) read(h *history, a access) {
	switch {
	case h.lastWrite.piece == a.piece:
	case m.isControl(a.piece):
		if h.bound = a; h.lastWrite.piece != whole {
			m.reversed(trace.Flow, h.lastWrite, a)
		} else if h.update.piece != whole {
			m.reversed(trace.Flow, h.update, a)
		}
	default:
		m.keep(trace.Flow, h.lastWrite, a)
		m.checkLastWrite(h)
		if m.updates(m.siteOf(a)) {
			m.accumulate(h, a)
			return
		}
		m.keep(trace.Flow, h.update, a)
		m.raise(&h.read, a)
	}
}

func (m *memoryCheck) write(h *history, a access, at extent) {
	if h.lastWrite.piece != a.piece && m.updates(m.siteOf(a)) {
		if h.bound.piece != whole {
			m.reversed(trace.Anti, h.bound, a)
		}
		m.keep(trace.Anti, h.read, a)
		m.accumulate(h, a)
		return
	}
	m.beforeWrite(h, a)
	if h.lastWrite = a; !m.raise(&h.write, a) && (len(m.overtaken) == 0 || m.overtaken[len(m.overtaken)-1] != at) {
		m.overtaken = append(m.overtaken, at)
	}
}

func (m *memoryCheck) beforeWrite(h *history, a access) {
	if h.bound.piece != whole {
		m.reversed(trace.Anti, h.bound, a)
	}
	m.keep(trace.Anti, h.read, a)
	m.keep(trace.Output, h.update, a)
}

// accumulate lets updates with one operator pass each other. Those with another count as a write.
func (m *memoryCheck) accumulate(h *history, a access) {
	if site := m.siteOf(a); h.update.piece != whole && m.siteOf(h.update).Update != site.Update {
		m.keep(trace.Flow, h.update, a)
		h.lastWrite, h.write = h.update, h.update
	} else if m.rank(h.update) > m.rank(a) {
		m.reorder(site)
	}
	m.raise(&h.update, a)
}

func (m *memoryCheck) checkLastWrite(h *history) { m.keep(trace.Output, h.write, h.lastWrite) }

func (m *memoryCheck) keep(kind trace.Dependence, from, to access) {
	if m.rank(from) > m.rank(to) {
		m.reversed(kind, from, to)
	}
}

// raise keeps the access that comes last in the new order, and says whether that is this one.
func (m *memoryCheck) raise(latest *access, a access) bool {
	if m.rank(*latest) > m.rank(a) {
		return false
	}
	*latest = a
	return true
}
