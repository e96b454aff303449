package disambiguate

// This file is the sink that sees which loads and stores meet in a run.
//
// Each word of memory has a list of marks, one for each reference that touched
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
	pageWords = 512
	// memoryLimit is roughly the most bytes that marks take. Past it they are forgotten, and the observation says so.
	memoryLimit = 512 << 20
)

type mark struct {
	head *int32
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

type page [pageWords]int32

type watcher struct {
	*Observation
	code  trace.Code
	nest  trace.Nest
	sites []*watched // by the trace's site

	time   uint64
	loops  []openLoop
	calls  []activation
	marks  []mark
	levels []level
	pages  map[uint64]*page
	recent [64]struct {
		number uint64
		page   *page
	}
	limit int
	// met lists the pairs that the current access belongs to.
	met []*Meetings
}

// A watched is one load or store.
type watched struct {
	access *ir.Value
	writes bool
	depth  int
	runs   uint64
	// after holds its meetings with each reference that ran before it, by site.
	after map[int32]*Meetings
}

func newWatcher(p *trace.Program, links *instrument.Links, wanted func(*ir.Function) bool) *watcher {
	w := &watcher{
		Observation: &Observation{watched: map[*ir.Value]*watched{}, sites: links.Sites}, sites: make([]*watched, len(p.Sites)),
		calls: []activation{{marks: 1}}, marks: make([]mark, 1), pages: map[uint64]*page{}, limit: memoryLimit,
	}
	for access, site := range links.Sites {
		if wanted(access.Block.Function) {
			s := &watched{access: access, writes: access.Op == "store", after: map[int32]*Meetings{}}
			if loop := access.Block.Loop; loop != nil {
				s.depth = loop.Depth
			}
			w.sites[site], w.watched[access] = s, s
		}
	}
	w.nest = trace.NewNest(p, w)
	w.code = trace.NewCode(p, nil, func(step trace.Step, _ *trace.Instruction) bool {
		switch step.Kind {
		case trace.Read, trace.Write:
			return w.sites[step.A] != nil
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
		if w.sites[in.A].depth > len(w.loops) {
			return trace.ErrCorrupt
		}
		w.access(int32(in.A), payload, uint64(in.B))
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
		if m := &w.marks[i]; *m.head == int32(i) {
			*m.head = m.next
		}
	}
	w.calls, w.marks, w.levels = w.calls[:len(w.calls)-1], w.marks[:call.marks], w.levels[:call.levels]
}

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

// bytesOf gives the bytes of a word that lie in a range.
func bytesOf(word, start, end uint64) uint8 {
	first, last := max(start, word*wordBytes)-word*wordBytes, min(end-word*wordBytes, wordBytes)
	return uint8(uint(1)<<last - uint(1)<<first)
}

// free ends the history of an object, since a later one there is another.
func (w *watcher) free(address, size uint64) {
	for word := address / wordBytes; size > 0 && word*wordBytes < address+size; word++ {
		p := w.page(word/pageWords, false)
		if p == nil {
			word |= pageWords - 1
			continue
		}
		if head, gone := &p[word%pageWords], bytesOf(word, address, address+size); gone == 0xff {
			*head = 0
		} else {
			for i := *head; i != 0; i = w.marks[i].next {
				w.marks[i].bytes &^= gone
			}
		}
	}
}

func (w *watcher) forget() {
	w.Partial, w.marks, w.levels, w.pages = true, w.marks[:1], w.levels[:0], map[uint64]*page{}
	clear(w.recent[:])
	for i := range w.calls {
		w.calls[i] = activation{marks: 1}
	}
}

func (w *watcher) access(site int32, address, size uint64) {
	const markBytes, levelBytes, pageBytes = 32, 16, 4 * pageWords
	if len(w.marks)*markBytes+len(w.levels)*levelBytes+len(w.pages)*pageBytes > w.limit {
		w.forget()
	}
	s, own := w.sites[site], int32(w.calls[len(w.calls)-1].marks)
	loops := w.loops[len(w.loops)-s.depth:]
	s.runs++
	for word := address / wordBytes; word*wordBytes < address+size; word++ {
		head, bytes := &w.page(word/pageWords, true)[word%pageWords], bytesOf(word, address, address+size)
		var mine *mark
		for i := *head; i >= own; i = w.marks[i].next {
			m := &w.marks[i]
			if m.site == site && (m.bytes == bytes || m.bytes == 0 && mine == nil) {
				mine = m
			}
			if m.bytes&bytes != 0 && (s.writes || w.sites[m.site].writes) {
				w.meet(m, s, loops)
			}
		}
		if mine == nil {
			w.marks = append(w.marks, mark{head: head, next: *head, site: site, levels: int32(len(w.levels))})
			*head, mine, w.levels = int32(len(w.marks)-1), &w.marks[len(w.marks)-1], append(w.levels, make([]level, s.depth)...)
		}
		w.renew(mine, bytes, loops)
	}
	for _, pair := range w.met {
		pair.count()
	}
	w.met = w.met[:0]
}

func (w *watcher) renew(m *mark, bytes uint8, loops []openLoop) {
	isNew := m.bytes == 0
	for i, loop := range loops {
		l := &w.levels[int(m.levels)+i]
		if isNew = isNew || loop.began > m.time; isNew {
			*l = level{iteration: loop.iteration}
		} else if l.iteration != loop.iteration {
			*l = level{loop.iteration, l.iteration}
		}
	}
	m.time, m.bytes = w.time, bytes
}

// meet notes the distances from a mark's instances to the current access.
func (w *watcher) meet(m *mark, s *watched, loops []openLoop) {
	pair := s.after[m.site]
	if pair == nil {
		pair = &Meetings{}
		if loop := commonLoop(s.access.Block.Loop, w.sites[m.site].access.Block.Loop); loop != nil {
			pair.Carried, pair.nearest = make([]Carried, loop.Depth), make([]int64, loop.Depth)
		}
		s.after[m.site] = pair
	}
	if !pair.listed {
		pair.listed, w.met = true, append(w.met, pair)
	}
	for i := range pair.nearest {
		l, loop := w.levels[int(m.levels)+i], loops[i]
		if loop.began > m.time {
			return
		}
		if l.iteration != loop.iteration {
			pair.note(i, loop.iteration-l.iteration)
			return
		}
		if l.earlier != 0 {
			pair.note(i, loop.iteration-l.earlier)
		}
	}
	pair.together = true
}
