package plan

// This file watches the memory that a clause would make private.
//
// A clause redirects only the accesses that name the variable inside the loop,
// and gives each thread a copy of all of it. Carried dependences say neither who
// else touches it nor which bytes come in or go out, so two more passes do: the
// first finds where it lies, and the second follows each of its bytes.

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/headroom/headroom/core/trace"
)

// maxPrivateBytes keeps a private copy well inside the smallest stack that threads commonly get.
const maxPrivateBytes = 256 << 10

// A usage is what all the runs did with one variable in one loop.
type usage struct {
	loop uint32
	// named are the sites that a clause would reach.
	named   []uint32
	element bool
	bytes   uint64
	// stranger is a site that touched it in the loop, and that a clause would not reach.
	stranger *trace.Site
	// readsOld says that an iteration read a byte that it had not written.
	readsOld bool
	// keepsLast and keepsEarlier say whose writes were read after the loop: the last trip's, or another's.
	keepsLast, keepsEarlier bool

	// section is set for what a pointer reaches, and uneven says that some invocation touched another length of it.
	section      *section
	sectionBytes uint64
	uneven       bool
	// declaration is set for a threadprivate variable, and touchedIn has the loops that were open when it was used.
	declaration *Edit
	touchedIn   map[uint32]bool
}

// A watched is a usage during one run. Iterations are numbered through all invocations.
type watched struct {
	*usage
	low, high uint64
	// from and to bound what this invocation has touched, in accesses of size bytes.
	from, to, size uint64
	// writer has, for each byte, the iteration that wrote it, or 0, byLast or byEarlier.
	writer    []uint64
	dirty     []uint64
	open      int
	iteration uint64
}

const (
	byLast = iota + 1
	byEarlier
	firstIteration
)

type watcher struct {
	program *trace.Program
	code    trace.Code
	nest    trace.Nest
	loops   []uint32
	finders []*leadFinder
	all     []*watched
	byLoop  [][]*watched
	bySite  [][]*watched
	// followed is nil in the first pass.
	followed []*watched
}

func (c *candidate) usages() []*usage {
	usages := slices.Collect(maps.Values(c.memory))
	for _, s := range c.shared {
		if s.threadPrivate != nil {
			usages = append(usages, s.threadPrivate)
		}
	}
	return usages
}

// watch also finds the leads of the wavefronts.
func watch(ctx context.Context, r *run, candidates []*candidate) error {
	subject, p := r.subject, r.subject.Program
	w := &watcher{program: p, byLoop: make([][]*watched, len(p.Loops)), bySite: make([][]*watched, len(p.Sites))}
	w.code, w.nest = trace.NewCode(p, nil, isWatched), trace.NewNest(p, w)
	var usages []*usage
	for _, c := range candidates {
		if usages = append(usages, c.usages()...); c.wave != nil {
			w.finders = append(w.finders, newLeadFinder(r, c))
		}
	}
	for _, u := range usages {
		v := &watched{usage: u, low: math.MaxUint64, iteration: firstIteration}
		w.all, w.byLoop[u.loop] = append(w.all, v), append(w.byLoop[u.loop], v)
		for _, site := range u.named {
			w.bySite[site] = append(w.bySite[site], v)
		}
	}
	if err := subject.Pass(ctx, w); err != nil {
		return err
	}
	w.finders = nil
	for _, v := range w.all {
		if v.high <= v.low {
			continue
		}
		if v.bytes = max(v.bytes, v.high-v.low); v.bytes <= maxPrivateBytes {
			v.writer, w.followed = make([]uint64, v.high-v.low), append(w.followed, v)
		}
	}
	if w.followed == nil {
		return nil
	}
	return subject.Pass(ctx, w)
}

// isWatched leaves out the steps that have nothing to do with memory or with loops.
func isWatched(step trace.Step, _ *trace.Instruction) bool {
	switch step.Kind {
	case trace.Use, trace.Define, trace.Copy, trace.Clear, trace.Send, trace.Receive, trace.Cover, trace.Bulk:
		return false
	}
	return !step.Crossing
}

func (w *watcher) Consume(events []trace.Event) error {
	if len(w.all) == 0 && !slices.ContainsFunc(w.finders, func(f *leadFinder) bool { return f.lead <= maxLead }) {
		return nil // nothing is left to find
	}
	return w.code.Interpret(events, w.step)
}

func (w *watcher) step(in *trace.Instruction, address uint64) error {
	if in.Kind != trace.Read && in.Kind != trace.Write && in.Kind != trace.Free && in.Kind != trace.Release {
		return w.nest.Follow(in, address)
	}
	end := address + w.nest.SizeOf(in)
	for _, f := range w.finders {
		f.access(in.Kind, address, end)
	}
	if in.Kind == trace.Free || in.Kind == trace.Release {
		return nil
	}
	if w.followed == nil && end > address {
		for _, v := range w.bySite[in.A] {
			v.low, v.high = min(v.low, address), max(v.high, end)
			v.from, v.to, v.size = min(v.from, address), max(v.to, end), end-address
		}
	}
	for _, v := range w.followed {
		if address >= v.high || end <= v.low {
			continue
		}
		if v.open > 0 && v.stranger == nil && !slices.Contains(w.bySite[in.A], v) {
			v.stranger = &w.program.Sites[in.A]
		}
		if v.declaration != nil {
			v.markLoops(w.loops)
		}
		for at := max(address, v.low); at < min(end, v.high); at++ {
			v.touch(at-v.low, in.Kind == trace.Write)
		}
	}
	return nil
}

func (u *usage) markLoops(open []uint32) {
	if u.touchedIn == nil {
		u.touchedIn = map[uint32]bool{}
	}
	for _, loop := range open {
		u.touchedIn[loop] = true
	}
}

func (v *watched) touch(offset uint64, writes bool) {
	switch writer := &v.writer[offset]; {
	case !writes:
		v.readsOld = v.readsOld || v.open > 0 && *writer != v.iteration
		v.keepsLast, v.keepsEarlier = v.keepsLast || *writer == byLast, v.keepsEarlier || *writer == byEarlier
	case v.open == 0:
		*writer = 0
	default:
		if *writer < firstIteration {
			v.dirty = append(v.dirty, offset)
		}
		*writer = v.iteration
	}
}

func (w *watcher) BeginLoop(loop uint32) {
	w.loops = append(w.loops, loop)
	for _, f := range w.finders {
		f.begin(loop)
	}
	for _, v := range w.byLoop[loop] {
		v.from, v.to = math.MaxUint64, 0
		if v.open++; v.open > 1 && len(v.named) > 0 { // a recursive call names the original, or another variable
			v.stranger = &w.program.Sites[v.named[0]]
		}
	}
}

func (w *watcher) Iterate() {
	for _, f := range w.finders {
		f.iterate(w.loops[len(w.loops)-1])
	}
	for _, v := range w.byLoop[w.loops[len(w.loops)-1]] {
		v.iteration++
	}
}

func (w *watcher) EndLoop(failedTest bool) {
	for _, f := range w.finders {
		f.open = f.open && f.outer != w.loops[len(w.loops)-1]
	}
	for _, v := range w.byLoop[w.loops[len(w.loops)-1]] {
		if v.section != nil && w.followed == nil {
			v.uneven = v.uneven || v.to <= v.from || v.to-v.from != v.section.elements*v.size
			v.sectionBytes = v.section.elements * v.size
		}
		for _, offset := range v.dirty {
			if failedTest && v.writer[offset] == v.iteration-1 {
				v.writer[offset] = byLast
			} else {
				v.writer[offset] = byEarlier
			}
		}
		v.open, v.dirty = v.open-1, v.dirty[:0]
	}
	w.loops = w.loops[:len(w.loops)-1]
}

func (w *watcher) Enter(uint32) {}
func (w *watcher) Leave()       {}

func (w *watcher) Finish() error {
	w.nest.Close()
	return nil
}
