package disambiguate

// This file is the sink that sees which loads and stores meet in a run.
//
// Each word of memory has two lists of marks, one mark for each load and each store that touched
// it in a call that is still running. A mark holds the reference's latest
// instance there and, for each loop around it, its latest in an earlier
// iteration. So an access finds, for every other reference and at every level of
// the nest, the nearest instance that it conflicts with. Calls nest, so the
// marks are a stack, and those of the running call head each list.

import (
	"github.com/headroom/headroom/core/instrument"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

const (
	wordBytes = 8
	pageBytes = 4096
	// memoryLimit is roughly the most bytes that marks take. Past it they are forgotten, and the observation says so.
	memoryLimit = 512 << 20
)

type mark struct {
	time uint64
	// next is the mark below, or 0, and levels is where its loops begin among the watcher's.
	next, site, levels int32
	bytes              uint8
}

// A level is a mark's iteration of one loop, and the one before in which it was made, or 0. Iterations count from 1.
type level struct{ iteration, earlier int64 }

type openLoop struct {
	began     uint64
	iteration int64
}

// An activation holds where a call's own marks and levels begin.
type activation struct{ marks, levels int }

// lists has the first mark of a word's loads and of its stores, or 0.
type lists struct{ loads, stores int32 }

type page [pageBytes / wordBytes]lists

type watcher struct {
	*Observation
	code trace.Code
	nest trace.Nest

	time  uint64
	loops []openLoop
	calls []activation
	marks []mark
	// heads has, for each mark, where its list begins.
	heads  []*int32
	levels []level
	pages  map[uint64]*page
	recent [64]struct {
		number uint64
		page   *page
	}
	// full says that the history has passed its limit, in bytes.
	full  bool
	limit int
	// met lists the pairs that the current access belongs to.
	met []*Meetings
}

// A watched is one load or store.
type watched struct {
	access *ir.Value
	site   int32
	writes bool
	// mayMeet is false in a function that stores nothing.
	mayMeet bool
	depth   int
	runs    uint64
	// after holds its meetings with each reference that ran before it, by site.
	after map[int32]*Meetings
	// recent saves looking there.
	recent [16]struct {
		site int32
		pair *Meetings
	}
}

func newWatcher(p *trace.Program, links *instrument.Links, wanted func(*ir.Function) bool) *watcher {
	w := &watcher{
		Observation: &Observation{watched: map[*ir.Value]*watched{}, bySite: make([]*watched, len(p.Sites))},
		calls:       []activation{{marks: 1}}, marks: make([]mark, 1), heads: make([]*int32, 1), pages: map[uint64]*page{}, limit: memoryLimit,
	}
	stores := map[*ir.Function]bool{}
	for access := range links.Sites {
		stores[access.Block.Function] = stores[access.Block.Function] || access.Op == "store"
	}
	for access, site := range links.Sites {
		if wanted(access.Block.Function) {
			s := &watched{access: access, site: int32(site), writes: access.Op == "store", mayMeet: stores[access.Block.Function], after: map[int32]*Meetings{}}
			if loop := access.Block.Loop; loop != nil {
				s.depth = loop.Depth
			}
			w.bySite[site], w.watched[access] = s, s
		}
	}
	w.nest = trace.NewNest(p, w)
	w.code = trace.NewCode(p, nil, func(step trace.Step, _ *trace.Instruction) bool {
		switch step.Kind {
		case trace.Read, trace.Write:
			return w.bySite[step.A] != nil
		case trace.Loop, trace.Iter, trace.End, trace.Call, trace.Return, trace.Unwind, trace.Size, trace.Free, trace.Release:
			return true
		}
		return false
	})
	return w
}

func (w *watcher) Consume(events []trace.Event) error { return w.code.Interpret(events, w.step) }
func (w *watcher) Finish() error                      { return nil }

func (w *watcher) step(in *trace.Instruction, payload uint64) error {
	switch in.Kind {
	case trace.Read, trace.Write:
		return w.access(int32(in.A), payload, uint64(in.B))
	case trace.Free, trace.Release:
		w.free(payload, w.nest.SizeOf(in))
	default:
		return w.nest.Follow(in, payload)
	}
	return nil
}

func (w *watcher) BeginLoop(uint32) {
	w.time++
	w.loops = append(w.loops, openLoop{began: w.time})
}

func (w *watcher) Iterate()     { w.loops[len(w.loops)-1].iteration++ }
func (w *watcher) EndLoop(bool) { w.loops = w.loops[:len(w.loops)-1] }
func (w *watcher) Enter(uint32) { w.calls = append(w.calls, activation{len(w.marks), len(w.levels)}) }

func (w *watcher) Leave() {
	call := w.calls[len(w.calls)-1]
	for i := len(w.marks) - 1; i >= call.marks; i-- {
		if head := w.heads[i]; *head == int32(i) {
			*head = w.marks[i].next
		}
	}
	w.calls, w.marks, w.heads, w.levels = w.calls[:len(w.calls)-1], w.marks[:call.marks], w.heads[:call.marks], w.levels[:call.levels]
}

// page gives nil for one that has no marks, unless it is to be made.
func (w *watcher) page(number uint64, create bool) *page {
	recent := &w.recent[number%uint64(len(w.recent))]
	if recent.page == nil || recent.number != number {
		if recent.number, recent.page = number, w.pages[number]; recent.page == nil && create {
			recent.page = new(page)
			w.pages[number] = recent.page
		}
	}
	return recent.page
}

// bytesOf gives the bytes of the word at an address that lie in a range.
func bytesOf(at, start, end uint64) uint8 {
	first, last := max(start, at)-at, min(end-at, wordBytes)
	return uint8(uint(1)<<(last&15) - uint(1)<<(first&15))
}

// free ends the history of an object, since a later one there is another.
func (w *watcher) free(address, size uint64) {
	for at := address &^ (wordBytes - 1); size > 0 && at < address+size; at += wordBytes {
		p := w.page(at/pageBytes, false)
		if p == nil {
			at |= pageBytes - wordBytes
			continue
		}
		word, gone := &p[at%pageBytes/wordBytes], bytesOf(at, address, address+size)
		if gone == 0xff {
			*word = lists{}
		}
		for _, i := range [...]int32{word.loads, word.stores} {
			for ; i != 0; i = w.marks[i].next {
				w.marks[i].bytes &^= gone
			}
		}
	}
}

func (w *watcher) forget() {
	w.Partial, w.full, w.marks, w.heads, w.levels, w.pages = true, false, w.marks[:1], w.heads[:1], w.levels[:0], map[uint64]*page{}
	clear(w.recent[:])
	for i := range w.calls {
		w.calls[i] = activation{marks: 1}
	}
}

func (w *watcher) access(site int32, address, size uint64) error {
	s := w.bySite[site]
	if s.runs++; !s.mayMeet {
		return nil
	} else if s.depth > len(w.loops) {
		return trace.ErrCorrupt
	} else if w.full {
		w.forget()
	}
	own, loops := int32(w.calls[len(w.calls)-1].marks), w.loops[len(w.loops)-s.depth:]
	for at := address &^ (wordBytes - 1); at < address+size; at += wordBytes {
		word, bytes := &w.page(at/pageBytes, true)[at%pageBytes/wordBytes], bytesOf(at, address, address+size)
		head := &word.loads
		if word.stores >= own {
			w.meetAll(word.stores, own, s, bytes, loops)
		}
		if s.writes {
			w.meetAll(word.loads, own, s, bytes, loops)
			head = &word.stores
		}
		mine := w.markOf(*head, own, site, bytes)
		if mine == nil {
			mine = w.newMark(head, site)
		}
		w.renew(mine, bytes, loops)
	}
	for _, pair := range w.met {
		pair.count()
	}
	w.met = w.met[:0]
	return nil
}

// markOf finds, in the running call's part of a list, a site's mark for some bytes, or else one whose bytes were freed.
func (w *watcher) markOf(first, own, site int32, bytes uint8) (spare *mark) {
	for i := first; i >= own; i = w.marks[i].next {
		if m := &w.marks[i]; m.site == site && m.bytes == bytes {
			return m
		} else if m.site == site && m.bytes == 0 {
			spare = m
		}
	}
	return spare
}

func (w *watcher) newMark(head *int32, site int32) *mark {
	const markBytes, levelBytes = 32, 16
	w.marks, w.heads = append(w.marks, mark{next: *head, site: site, levels: int32(len(w.levels))}), append(w.heads, head)
	*head, w.levels = int32(len(w.marks)-1), append(w.levels, make([]level, w.bySite[site].depth)...)
	w.full = len(w.marks)*markBytes+len(w.levels)*levelBytes+len(w.pages)*pageBytes > w.limit
	return &w.marks[*head]
}

func (w *watcher) renew(m *mark, bytes uint8, loops []openLoop) {
	levels, isNew := w.levels[m.levels:][:len(loops)], m.bytes == 0
	for i, loop := range loops {
		l := &levels[i]
		if isNew = isNew || loop.began > m.time; isNew {
			*l = level{iteration: loop.iteration}
		} else if l.iteration != loop.iteration {
			*l = level{loop.iteration, l.iteration}
		}
	}
	m.time, m.bytes = w.time, bytes
}

// meetAll notes the distances to the current access from the marks on its bytes, in the running call's part of a list.
func (w *watcher) meetAll(first, own int32, s *watched, bytes uint8, loops []openLoop) {
	for i := first; i >= own; i = w.marks[i].next {
		m := &w.marks[i]
		if m.bytes&bytes == 0 {
			continue
		}
		recent := &s.recent[uint32(m.site)%uint32(len(s.recent))]
		if recent.site != m.site || recent.pair == nil {
			recent.site, recent.pair = m.site, w.pairOf(m.site, s)
		}
		pair := recent.pair
		if !pair.listed {
			pair.listed, w.met = true, append(w.met, pair)
		}
		pair.meet(m.time, w.levels[m.levels:], loops)
	}
}

func (w *watcher) pairOf(earlier int32, s *watched) *Meetings {
	if s.after[earlier] == nil {
		s.after[earlier] = &Meetings{}
		if loop := commonLoop(s.access.Block.Loop, w.bySite[earlier].access.Block.Loop); loop != nil {
			s.after[earlier].loops = make([]carrier, loop.Depth)
		}
	}
	return s.after[earlier]
}
