package cluster

// This file runs calls as futures: the callee starts on another cluster, and
// its caller goes on, waiting only for data. It is list scheduling with the
// trace's order as priority. Each cluster has a calendar of the time that
// earlier threads took, and a later thread runs in whichever gap comes first.

import (
	"cmp"
	"slices"
	"sort"

	"github.com/headroom/headroom/core/sim"
)

const (
	// MaxFutures bounds the calls that may become futures. The longest are taken.
	MaxFutures = 1 << 17
	// A thread keeps its cluster through a wait that is shorter than this, and a shorter gap goes unused.
	shortestGap = 32
	never       = ^sim.Tick(0)
)

// A call is known by how many came before it.
type call struct {
	ordinal uint64
	ticks   sim.Tick
}

// A callLog finds the longest calls of a sequential run.
type callLog struct {
	recursiveOnly bool
	open          []int // by function
	stack         []openCall
	made          uint64
	calls         []call
	least         sim.Tick
}

type openCall struct {
	function uint32
	ordinal  uint64
	began    sim.Tick
}

func (l *callLog) enter(function uint32, now sim.Tick) {
	l.stack = append(l.stack, openCall{function, l.made, now})
	l.open[function]++
	l.made++
}

func (l *callLog) leave(now sim.Tick) {
	c := l.stack[len(l.stack)-1]
	l.stack = l.stack[:len(l.stack)-1]
	if l.open[c.function]--; now-c.began <= l.least || l.recursiveOnly && l.open[c.function] == 0 {
		return
	}
	if l.calls = append(l.calls, call{c.ordinal, now - c.began}); len(l.calls) == 2*MaxFutures {
		l.trim()
	}
}

func (l *callLog) trim() {
	if len(l.calls) > MaxFutures {
		slices.SortFunc(l.calls, func(a, b call) int { return cmp.Or(cmp.Compare(b.ticks, a.ticks), cmp.Compare(a.ordinal, b.ordinal)) })
		l.calls, l.least = l.calls[:MaxFutures], l.calls[MaxFutures-1].ticks
	}
}

// longest lists the calls in the order that they are made.
func (l *callLog) longest() []call {
	l.trim()
	slices.SortFunc(l.calls, func(a, b call) int { return cmp.Compare(a.ordinal, b.ordinal) })
	return l.calls
}

type interval struct{ from, until sim.Tick }

// A calendar has the times at which a cluster is taken, in order and apart.
type calendar []interval

func (c calendar) end() sim.Tick {
	if len(c) == 0 {
		return 0
	}
	return c[len(c)-1].until
}

// gap gives the first free interval from a time on.
func (c calendar) gap(at sim.Tick) interval {
	i := sort.Search(len(c), func(i int) bool { return c[i].until > at })
	if i < len(c) && c[i].from <= at {
		at, i = c[i].until, i+1
	}
	if i == len(c) {
		return interval{at, never}
	}
	return interval{at, c[i].from}
}

func (c *calendar) book(from, until sim.Tick) {
	if from >= until {
		return
	}
	first := sort.Search(len(*c), func(i int) bool { return (*c)[i].until+shortestGap > from })
	last := first
	for ; last < len(*c) && (*c)[last].from < until+shortestGap; last++ {
		from, until = min(from, (*c)[last].from), max(until, (*c)[last].until)
	}
	*c = slices.Replace(*c, first, last, interval{from, until})
}

type threads struct {
	calendars []calendar
	// held is the gap that the current thread runs in, from when it began to.
	held interval
	// made counts calls, and next indexes the next that may be a future.
	made    uint64
	next    int
	callers []caller
}

// A caller goes on from where and when it made a future.
type caller struct {
	depth, cluster int
	time           sim.Tick
}

func newThreads(clusters int) *threads {
	return &threads{calendars: make([]calendar, clusters), held: interval{0, never}}
}

// isThread reports whether time is taken from the calendars. A spread loop books its own.
func (r *run) isThread() bool { return r.threads != nil && r.spread.depth == 0 }

// occupy spends time on the current cluster, and moves on if an earlier thread has that.
func (r *run) occupy(ticks sim.Tick) {
	if r.now += ticks; r.threads != nil {
		r.giveWay()
	}
}

func (r *run) giveWay() {
	for r.isThread() && r.now > r.threads.held.until {
		left := r.now - r.threads.held.until
		r.now = r.threads.held.until
		r.release()
		r.resume()
		r.now += left
	}
}

func (r *run) stallUntil(ready sim.Tick) {
	if ready > r.now {
		r.stall(ready)
	}
}

func (r *run) stall(ready sim.Tick) {
	if !r.isThread() || ready-r.now < shortestGap && ready <= r.threads.held.until {
		r.now = ready
		return
	}
	r.release()
	r.now = ready
	r.resume()
}

// release gives up the current cluster.
func (r *run) release() {
	if t := r.threads; t != nil {
		t.calendars[r.cluster].book(t.held.from, r.now)
	}
}

// resume goes on wherever it can soonest.
func (r *run) resume() { r.take(r.soonest(r.network.around(r.cluster), never)) }

func (r *run) take(cluster int, gap interval) {
	r.threads.held, r.now = gap, gap.from
	r.moveTo(cluster, 0, 1)
}

// soonest finds the first gap that the current thread can reach before a deadline. The candidates are in order of distance.
func (r *run) soonest(candidates []uint16, deadline sim.Tick) (cluster int, best interval) {
	cluster, best.from = -1, deadline
	for _, c := range candidates {
		arrival := r.now + r.network.latency(r.cluster, int(c))
		if arrival >= best.from {
			break
		}
		if gap := r.threads.calendars[c].gap(arrival); gap.from < best.from {
			cluster, best = int(c), gap
		}
	}
	return cluster, best
}

// spawn makes a call a future if another cluster can start it before this one could have finished it.
func (r *run) spawn() {
	t := r.threads
	if t.made++; t.next == len(r.futures) || r.futures[t.next].ordinal != t.made-1 {
		return
	}
	length := sim.Tick(float64(r.futures[t.next].ticks) * float64(r.plan.alone.time) / float64(r.plain.time))
	if t.next++; !r.isThread() || length <= r.question.TaskCost {
		return
	}
	cluster, gap := r.soonest(r.network.around(r.cluster)[1:], r.now+length-r.question.TaskCost)
	if cluster < 0 {
		return
	}
	r.release()
	t.callers = append(t.callers, caller{len(r.open), r.cluster, r.now})
	r.take(cluster, gap)
	r.occupy(r.question.TaskCost)
	r.Futures++
}

// rejoin ends a future, if the call that returns is one. The run ends no sooner than word of that reaches the caller.
func (r *run) rejoin() {
	t := r.threads
	if len(t.callers) == 0 || t.callers[len(t.callers)-1].depth != len(r.open) {
		return
	}
	from := t.callers[len(t.callers)-1]
	t.callers = t.callers[:len(t.callers)-1]
	r.release()
	r.time = max(r.time, r.now+r.network.latency(r.cluster, from.cluster))
	r.cluster, r.now = from.cluster, from.time
	r.resume()
}
