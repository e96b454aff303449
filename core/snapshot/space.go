package snapshot

// This file is the iteration space of two nested loops, as one iteration would
// see it if the loops were interchanged.

import (
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/trace"
)

const (
	// reach is how far Space.Cells extends from the current iteration, each way.
	reach = 5
	// maxBytes limits what the current iteration may touch.
	maxBytes = 1 << 22
)

// A Class says how an iteration lies to the current one, in the trace and after the interchange.
type Class string

// The classes. The first three are the paper's.
const (
	Seen     Class = "seen"     // before it in both
	Deferred Class = "deferred" // before it only after the interchange
	Ignored  Class = "ignored"  // before it only in the trace
	Current  Class = "current"
	Later    Class = "later" // after it in both
)

// Classes lists them all.
var Classes = []Class{Seen, Deferred, Ignored, Current, Later}

// A Point is an iteration of the outer loop and one of the inner, each counted from 1.
type Point struct {
	Outer int `json:"outer"`
	Inner int `json:"inner"`
}

func (p Point) classFrom(current Point) Class {
	switch {
	case p == current:
		return Current
	case p.Outer <= current.Outer && p.Inner <= current.Inner:
		return Seen
	case p.Outer > current.Outer && p.Inner < current.Inner:
		return Deferred
	case p.Outer < current.Outer && p.Inner > current.Inner:
		return Ignored
	}
	return Later
}

// A Cell is one iteration of the inner loop.
type Cell struct {
	Point
	Class      Class  `json:"class"`
	References uint64 `json:"references"`
	// Conflict is the variable of a location that it shares with the current iteration, and that one of them writes.
	Conflict *string `json:"conflict,omitempty"`
}

// A Total sums the cells of one class.
type Total struct {
	Class      Class  `json:"class"`
	Iterations uint64 `json:"iterations"`
	References uint64 `json:"references"`
	Conflicts  uint64 `json:"conflicting_iterations"`
}

// A Space is one invocation of a nest.
type Space struct {
	Outer   string `json:"outer_loop"`
	Inner   string `json:"inner_loop"`
	Current Point  `json:"current"`
	// Totals cover the invocation, in the order of Classes. Cells are those near the current one.
	Totals []Total `json:"totals"`
	Cells  []Cell  `json:"cells"`
}

// A Nest chooses two loops and an iteration: the zero Point stands for one amid the first few.
type Nest struct {
	Model        trace.Model
	Outer, Inner uint32
	At           Point
}

// SpaceAt describes the first invocation of a nest that reaches the iteration. It makes three passes.
func SpaceAt(ctx context.Context, subject *analysis.Subject, nest Nest) (*Space, error) {
	subject.ExpectPasses()
	p := subject.Program
	space := &Space{Outer: p.Loops[nest.Outer].Name, Inner: p.Loops[nest.Inner].Name}
	scan := func(r cellReader) error {
		return subject.Pass(ctx, newWalk(p, nest.Model, &scanner{Nest: nest, reader: r}))
	}

	where := &locator{wanted: nest.At}
	if err := scan(where); err != nil {
		return nil, err
	}
	switch {
	case where.invocation == 0 && nest.At != Point{}:
		return nil, fmt.Errorf("%s and %s never reach iteration %d,%d; they go at most to %d and %d",
			space.Outer, space.Inner, nest.At.Outer, nest.At.Inner, where.furthest.Outer, where.furthest.Inner)
	case where.invocation == 0:
		return nil, fmt.Errorf("%s never makes a trip inside %s; choose another --loop", space.Inner, space.Outer)
	}

	own := &footprint{invocation: where.invocation, at: where.at, bytes: map[uint64]use{}}
	if err := scan(own); err != nil {
		return nil, err
	}
	if own.tooLarge {
		return nil, fmt.Errorf("one iteration of %s touches more than %d MiB; choose a --loop further in", space.Inner, maxBytes>>20)
	}

	space.Current = where.at
	for _, class := range Classes {
		space.Totals = append(space.Totals, Total{Class: class})
	}
	err := scan(&classifier{program: p, space: space, own: own})
	return space, err
}

// A cellReader is told of each trip of the inner loop, in the invocations of the outer, which count from 1.
type cellReader interface {
	// touch also gets the accesses of a failing test, for which trip is then false.
	touch(invocation int, at Point, a access)
	endCell(invocation int, at Point, trip bool)
	// endInvocation says whether the reader has seen enough.
	endInvocation(invocation int) bool
}

// A scanner finds the cells in a run. Where the nest recurses, the outermost invocation counts.
type scanner struct {
	Nest
	reader cellReader

	depth      int // of open loops and calls
	outerDepth int // 0 outside the nest
	invocation int
	at         Point
	inInner    bool
	inCell     bool
	finished   bool
}

func (s *scanner) done() bool   { return s.finished }
func (s *scanner) Enter(uint32) { s.depth++ }
func (s *scanner) Leave()       { s.depth-- }

func (s *scanner) BeginLoop(loop uint32) {
	switch s.depth++; {
	case s.outerDepth == 0 && loop == s.Outer:
		s.outerDepth, s.at = s.depth, Point{}
		s.invocation++
	case s.outerDepth > 0 && s.depth == s.outerDepth+1:
		s.inInner = loop == s.Inner
	}
}

func (s *scanner) Iterate() {
	switch {
	case s.depth == s.outerDepth:
		s.at = Point{Outer: s.at.Outer + 1}
	case s.inInner && s.depth == s.outerDepth+1:
		s.endCell(true)
		s.at.Inner++
		s.inCell = true
	}
}

func (s *scanner) EndLoop(failedTest bool) {
	switch {
	case s.depth == s.outerDepth:
		s.outerDepth, s.finished = 0, s.finished || s.reader.endInvocation(s.invocation)
	case s.inInner && s.depth == s.outerDepth+1:
		s.endCell(!failedTest)
		s.inInner = false
	}
	s.depth--
}

func (s *scanner) endCell(trip bool) {
	if s.inCell && !s.finished {
		s.reader.endCell(s.invocation, s.at, trip)
	}
	s.inCell = false
}

func (s *scanner) visit(a access) {
	if s.inCell && !s.finished {
		s.reader.touch(s.invocation, s.at, a)
	}
}

// A locator finds the invocation that has the wanted iteration, or else picks both.
type locator struct {
	wanted, furthest Point
	// corner holds the cells of this invocation that lie near the origin.
	corner     []Point
	mostCells  int
	invocation int
	at         Point
}

const cornerSide = 2*reach - 1

func (l *locator) touch(int, Point, access) {}

func (l *locator) endCell(invocation int, at Point, trip bool) {
	if !trip {
		return
	}
	l.furthest = Point{max(l.furthest.Outer, at.Outer), max(l.furthest.Inner, at.Inner)}
	if at == l.wanted {
		l.invocation, l.at = invocation, at
	} else if l.wanted == (Point{}) && max(at.Outer, at.Inner) <= cornerSide {
		l.corner = append(l.corner, at)
	}
}

func (l *locator) endInvocation(invocation int) bool {
	if len(l.corner) > l.mostCells {
		middle := l.corner[len(l.corner)/2].Outer
		row := slices.DeleteFunc(slices.Clone(l.corner), func(p Point) bool { return p.Outer != middle })
		l.invocation, l.at, l.mostCells = invocation, row[len(row)/2], len(l.corner)
	}
	l.corner = l.corner[:0]
	return l.mostCells == cornerSide*cornerSide || l.invocation > 0 && l.at == l.wanted
}

// A footprint is the bytes that the current iteration touches, apart from those whose life it ends.
type footprint struct {
	invocation int
	at         Point
	bytes      map[uint64]use
	tooLarge   bool
}

type use struct {
	site    uint32
	written bool
}

func (f *footprint) touch(invocation int, at Point, a access) {
	if invocation != f.invocation || at != f.at || f.tooLarge {
		return
	}
	if a.ends() {
		f.within(a, func(address uint64, _ use) { delete(f.bytes, address) })
		return
	}
	for address := a.address; address < a.address+a.size && !f.tooLarge; address++ {
		f.bytes[address] = use{a.site, f.bytes[address].written || a.writes()}
		f.tooLarge = len(f.bytes) > maxBytes
	}
}

// within visits the bytes that an access covers, by way of whichever of the two is smaller.
func (f *footprint) within(a access, visit func(address uint64, u use)) {
	if a.size > uint64(len(f.bytes)) {
		for address, u := range f.bytes {
			if address-a.address < a.size {
				visit(address, u)
			}
		}
		return
	}
	for address := a.address; address < a.address+a.size; address++ {
		if u, touched := f.bytes[address]; touched {
			visit(address, u)
		}
	}
}

func (f *footprint) endCell(int, Point, bool)          {}
func (f *footprint) endInvocation(invocation int) bool { return invocation == f.invocation }

// A classifier fills a Space.
type classifier struct {
	program *trace.Program
	space   *Space
	own     *footprint
	cell    Cell
}

func (c *classifier) touch(invocation int, at Point, a access) {
	if invocation != c.own.invocation || a.kind == trace.Free {
		return
	}
	if c.cell.References++; c.cell.Conflict != nil || at == c.own.at {
		return
	}
	c.own.within(a, func(_ uint64, u use) {
		if u.written || a.writes() {
			c.cell.Conflict = &c.program.Sites[a.site].Variable
		}
	})
}

func (c *classifier) endCell(invocation int, at Point, trip bool) {
	cell, current := c.cell, c.own.at
	if c.cell = (Cell{}); invocation != c.own.invocation || !trip {
		return
	}
	cell.Point, cell.Class = at, at.classFrom(current)
	total := &c.space.Totals[slices.Index(Classes, cell.Class)]
	total.Iterations++
	total.References += cell.References
	if cell.Conflict != nil {
		total.Conflicts++
	}
	if max(at.Outer-current.Outer, current.Outer-at.Outer, at.Inner-current.Inner, current.Inner-at.Inner) <= reach {
		c.space.Cells = append(c.space.Cells, cell)
	}
}

func (c *classifier) endInvocation(invocation int) bool { return invocation == c.own.invocation }
