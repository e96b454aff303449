// Package timeline records who works and who waits in a simulated run: the
// first iterations of one invocation of a loop, or the first segments of the
// calls strategy. Its memory depends on the rows asked for, not on the run.
package timeline

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

// None stands for no row, or for no function.
const None = -1

// A Target is what to record. Iterations and Segments make one.
type Target struct {
	// Segments says that rows are segments of Function, and not iterations of Loop.
	Segments bool
	Loop     uint32
	Function int
	Rows     int
	// Trips picks the invocation: the first with so many trips, or else the longest.
	Trips int
}

// Iterations asks for the first rows of a loop's first invocation that makes two trips.
func Iterations(loop uint32, rows int) Target { return Target{Loop: loop, Rows: rows, Trips: 2} }

// Segments asks for the first segments of a function's first call, or with None for those of the run.
func Segments(function, rows int) Target {
	return Target{Segments: true, Function: function, Rows: rows}
}

// A Timeline has no rows if its target never ran. Times are the clock's own.
type Timeline struct {
	Target Target
	Rows   []Row
	// More says that the rows went on past those asked for.
	More bool
}

// A Row is an iteration or a segment. It works from Start to End, but for its waits.
type Row struct {
	Start, End sim.Tick
	// Ticks is its work in sequence, which is more than it shows if loops inside it overlap.
	Ticks sim.Tick
	// Function is the one that a segment runs in, or None.
	Function int
	// Test marks the loop's last, failing test, which is no trip.
	Test bool
	// Waits are in order. Only the longest are kept, and Unlisted is the length of the others.
	Waits    []Wait
	Unlisted sim.Tick

	firstMark sim.Mark
}

// A Wait is a stretch in which no part of a row works.
type Wait struct {
	From, Until  sim.Tick
	Kind         trace.Dependence
	Source, Sink uint32 // sites
	// Row made the first access, at the time Sent. It is None for an access before the first row.
	Row  int
	Sent sim.Tick
}

// mostWaits is more than a chart can tell apart in one row.
const mostWaits = 32

// Trips counts the rows that are not a failing test.
func (t *Timeline) Trips() int {
	if n := len(t.Rows); n > 0 && t.Rows[n-1].Test {
		return n - 1
	}
	return len(t.Rows)
}

// LongestWait is a wait for the dependence between rows that delays them most in all, or nil if none does.
func (t *Timeline) LongestWait() (longest *Wait) {
	sums, greatest := map[Wait]sim.Tick{}, sim.Tick(0)
	for number, row := range t.Rows {
		for _, w := range row.Waits {
			if w.Row == None || w.Row == number {
				continue
			}
			dependence := Wait{Kind: w.Kind, Source: w.Source, Sink: w.Sink}
			if sums[dependence] += w.Until - w.From; sums[dependence] > greatest {
				longest, greatest = &w, sums[dependence]
			}
		}
	}
	return longest
}

// rowOf finds the row that was running when a mark was current.
func (t *Timeline) rowOf(mark sim.Mark) int {
	after, _ := slices.BinarySearchFunc(t.Rows, mark+1, func(r Row, m sim.Mark) int { return cmp.Compare(r.firstMark, m) })
	return after - 1
}

// work takes a stretch out of the row's waits, as an inner loop may go back and fill them.
func (r *Row) work(from, until sim.Tick) {
	r.Start, r.End = min(r.Start, from), max(r.End, until)
	if from == until {
		return
	}
	for i := len(r.Waits) - 1; i >= 0 && r.Waits[i].Until > from; i-- {
		if before, after := r.Waits[i], r.Waits[i]; before.From < until {
			before.Until, after.From = from, until
			left := slices.DeleteFunc([]Wait{before, after}, func(w Wait) bool { return w.From >= w.Until })
			r.Waits = slices.Replace(r.Waits, i, i+1, left...)
		}
	}
	r.trim()
}

// wait keeps the part of a wait that lies past all of the row's work so far.
func (r *Row) wait(w Wait) {
	if w.From = max(w.From, r.End); w.From < w.Until {
		r.Waits, r.End = append(r.Waits, w), w.Until
		r.trim()
	}
}

func (r *Row) trim() {
	if len(r.Waits) <= mostWaits {
		return
	}
	shortest := slices.MinFunc(r.Waits, func(a, b Wait) int { return cmp.Compare(a.Until-a.From, b.Until-b.From) })
	r.Unlisted += shortest.Until - shortest.From
	r.Waits = slices.DeleteFunc(r.Waits, func(w Wait) bool { return w == shortest })
}
