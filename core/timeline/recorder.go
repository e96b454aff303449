package timeline

// This file turns a clock's jumps and waits into rows.
//
// A mark is the number of jumps so far, and every access bears the current
// one. Each row begins at a jump, so the mark of a wait's source finds its row.

import (
	"slices"

	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

// A Recorder is a trace.Sink that observes a clock of its own, and stops the
// clock once it has every timeline. It must be closed.
type Recorder struct {
	clock    *sim.Clock
	syncCost sim.Tick
	cuts     []cut // by op

	recordings []recording
	open       []*recording
	unfinished int

	mark       sim.Mark
	since      sim.Tick // when the present stretch of work began
	sequential sim.Tick // at the latest jump
	loops      int
	calls      []int
	failedTest bool // of the End that the clock is about to see
}

type recording struct {
	best, current Timeline
	depth         int // of open loops or calls, once its own has begun
	finished      bool
}

// New returns a recorder of the targets under one scenario.
func New(p *trace.Program, s sim.Scenario, targets ...Target) (r *Recorder, err error) {
	r = &Recorder{syncCost: s.SyncCost, recordings: make([]recording, len(targets)), unfinished: len(targets), calls: []int{None}}
	for i, target := range targets {
		if r.recordings[i].best.Target = target; target.Segments && target.Function == None {
			r.begin(&r.recordings[i], len(r.calls))
			r.nextRow(&r.recordings[i], 0)
		}
	}
	if p, r.cuts, err = cutOps(p, targets); err != nil {
		return nil, err
	}
	r.clock, err = sim.New(p, s, r)
	return r, err
}

// Close releases the clock. The timelines stay valid.
func (r *Recorder) Close() { r.clock.Close() }

// Timelines has one for each target. It is valid after Finish.
func (r *Recorder) Timelines() []Timeline {
	timelines := make([]Timeline, len(r.recordings))
	for i := range timelines {
		timelines[i] = r.recordings[i].best
	}
	return timelines
}

// Wait implements sim.Observer.
func (r *Recorder) Wait(w sim.Wait) sim.Mark {
	for _, open := range r.open {
		t := &open.current
		if len(t.Rows) == 0 {
			continue
		}
		wait := Wait{From: w.From, Until: w.Until, Kind: w.Kind, Source: w.Source, Sink: w.Sink, Row: t.rowOf(w.Mark), Sent: w.Until}
		if w.Kind == trace.Flow && wait.Row != None && !t.Target.Segments {
			wait.Sent -= min(r.syncCost, wait.Sent)
		}
		t.Rows[len(t.Rows)-1].work(r.since, w.From)
		t.Rows[len(t.Rows)-1].wait(wait)
	}
	r.since = w.Until
	return r.mark
}

// Jump implements sim.Observer.
func (r *Recorder) Jump(j sim.Jump) {
	for _, open := range r.open {
		if rows := open.current.Rows; len(rows) > 0 {
			rows[len(rows)-1].work(r.since, j.From)
			rows[len(rows)-1].Ticks += j.Sequential - r.sequential
		}
	}
	r.mark, r.since, r.sequential = r.mark+1, j.To, j.Sequential
	switch j.Kind {
	case trace.Loop:
		r.loops++
		r.beginTargets(j, r.loops)
	case trace.End:
		r.loops--
	case trace.Call:
		r.calls = append(r.calls, int(j.ID))
		r.beginTargets(j, len(r.calls))
	case trace.Return:
		r.calls = r.calls[:len(r.calls)-1]
	}
	r.open = slices.DeleteFunc(r.open, func(open *recording) bool { return r.follow(open, j) })
}

func (t Target) beginsAt(kind trace.Kind, id uint32) bool {
	if t.Segments {
		return kind == trace.Call && int(id) == t.Function
	}
	return kind == trace.Loop && id == t.Loop
}

func (r *Recorder) beginTargets(j sim.Jump, depth int) {
	for i := range r.recordings {
		if next := &r.recordings[i]; !next.finished && next.best.Target.beginsAt(j.Kind, j.ID) && !slices.Contains(r.open, next) {
			r.begin(next, depth)
		}
	}
}

func (r *Recorder) begin(next *recording, depth int) {
	next.current, next.depth = Timeline{Target: next.best.Target}, depth
	r.open = append(r.open, next)
}

func (r *Recorder) nextRow(open *recording, start sim.Tick) {
	open.current.Rows = append(open.current.Rows, Row{Start: start, End: start, Function: r.calls[len(r.calls)-1], firstMark: r.mark})
}

// follow takes a jump, and reports whether the recording has ended.
func (r *Recorder) follow(open *recording, j sim.Jump) bool {
	t := &open.current
	depth, boundary, spare := r.loops, j.Kind == trace.Iter && r.loops == open.depth, 1 // the spare row may prove to be the test
	if t.Target.Segments {
		depth, boundary, spare = len(r.calls), j.Kind == trace.Call || j.Kind == trace.Return, 0
	}
	switch {
	case depth < open.depth || j.Kind == trace.Unwind:
		if n := len(t.Rows); n > 0 && !t.Target.Segments {
			t.Rows[n-1].Test = r.failedTest
		}
	case boundary && len(t.Rows) == t.Target.Rows+spare:
		t.More = true
	case boundary:
		r.nextRow(open, j.To)
		return false
	default:
		return false
	}
	r.end(open)
	return true
}

func (r *Recorder) end(open *recording) {
	t := &open.current
	if t.Trips() > t.Target.Rows {
		t.Rows, t.More = t.Rows[:t.Target.Rows], true
	}
	if t.Trips() > open.best.Trips() || len(open.best.Rows) == 0 {
		open.best = *t
	}
	if open.finished = t.More || t.Trips() >= t.Target.Trips; open.finished {
		r.unfinished--
	}
}
