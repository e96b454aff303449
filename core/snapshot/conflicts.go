package snapshot

// This file is the simulator's loop nest and conflict table at one access.
// Every time in it is read from a running clock.

import (
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

// A State keeps this many iterations of each loop, and this many locations.
const (
	latestIterations = 5
	latestLocations  = 8
)

// A State is the simulator under doacross, as one access reaches the conflict table.
type State struct {
	// Event numbers the access among the run's reads and writes of memory, from 1.
	Event  uint64    `json:"event"`
	Write  bool      `json:"write"`
	Access Reference `json:"access"`
	// Delay is nil if the access did not have to wait.
	Delay *Delay `json:"delay"`
	// Nest is the open loops, outermost first.
	Nest []Loop `json:"nest"`
	// Table is as the access found it. Its own location is first, then those touched last.
	Table []Conflict `json:"table"`
}

// A Delay is the wait that a dependence forced.
type Delay struct {
	Kind  trace.Dependence `json:"kind"`
	From  sim.Tick         `json:"from"`
	Until sim.Tick         `json:"until"`
}

// A Loop is the paper's loop descriptor.
type Loop struct {
	Name string `json:"name"`
	// Iterations are the latest few. The last is still running.
	Iterations []Iteration `json:"iterations"`
}

// An Iteration is the paper's iteration descriptor. Numbers count from 1.
type Iteration struct {
	Number uint64   `json:"number"`
	Start  sim.Tick `json:"start"`
	// Reached is when it finished, or how far it has got.
	Reached sim.Tick `json:"reached"`
}

// A Conflict is the paper's conflict descriptor.
type Conflict struct {
	Variable string     `json:"variable"`
	Address  uint64     `json:"address"`
	Size     uint64     `json:"size"`
	Write    *Reference `json:"last_write"`
	// Read is the one that a write would wait for, if there has been any since the last write.
	Read *Reference `json:"last_read"`
}

// A Reference says when and where a location was accessed.
type Reference struct {
	trace.Position
	Time sim.Tick `json:"time"`
	// Iterations has the number of its iteration in each loop of the nest that was open then, outermost first.
	Iterations []uint64 `json:"iterations"`
	// Carried says that the last of those has ended, so that its loop would carry a dependence on this reference.
	Carried bool `json:"carried"`

	path []position
}

// A position is an iteration of one invocation of a loop.
type position struct{ invocation, iteration uint64 }

// A Moment chooses an access. Without an Event it is the most telling one in Loop: the first to wait, from the third iteration on.
type Moment struct {
	Model trace.Model
	Event uint64
	Loop  uint32
}

// StateAt makes two passes over the run.
func StateAt(ctx context.Context, subject *analysis.Subject, at Moment) (*State, error) {
	subject.ExpectPasses()
	find := &finder{Moment: at}
	if err := find.run(ctx, subject, at.Model, find); err != nil {
		return nil, err
	}
	switch {
	case find.event == 0 && at.Event > 0:
		return nil, fmt.Errorf("%s makes only %d accesses of memory, so --event cannot be %d", subject.Program.Name, find.accesses, at.Event)
	case find.event == 0:
		return nil, fmt.Errorf("%s accesses no memory; choose another --loop, or an --event", subject.Program.Loops[at.Loop].Name)
	}
	fill := &filler{model: at.Model, locations: find.locations, state: State{Event: find.event}}
	for _, a := range fill.locations {
		fill.state.Table = append(fill.state.Table, Conflict{Variable: subject.Program.Sites[a.site].Variable, Address: a.address, Size: a.size})
	}
	err := fill.run(ctx, subject, at.Model, fill)
	return &fill.state, err
}

// A follower keeps the loop nest, as a clock reports it.
type follower struct {
	program     *trace.Program
	clock       *sim.Clock
	loops       []openLoop
	invocations uint64
	accesses    uint64
	// waits are those of the event in hand.
	waits []sim.Wait
}

type openLoop struct {
	position
	id     uint32
	latest []Iteration
}

func (f *follower) run(ctx context.Context, subject *analysis.Subject, model trace.Model, v visitor) (err error) {
	f.program = subject.Program
	if f.clock, err = sim.New(f.program, sim.Scenario{Machine: subject.Machine, Model: model, Strategy: sim.Doacross}, f); err != nil {
		return err
	}
	defer f.clock.Close()
	w := newWalk(f.program, model, v)
	w.before = f
	return subject.Pass(ctx, w)
}

func (f *follower) Consume(event []trace.Event) error {
	f.waits = f.waits[:0]
	return f.clock.Consume(event)
}

func (f *follower) Wait(w sim.Wait) sim.Mark {
	f.waits = append(f.waits, w)
	return 0
}

func (f *follower) Jump(j sim.Jump) {
	switch j.Kind {
	case trace.Loop:
		f.invocations++
		f.loops = append(f.loops, openLoop{position: position{invocation: f.invocations}, id: j.ID})
	case trace.End:
		f.loops = f.loops[:len(f.loops)-1]
	case trace.Iter:
		l := &f.loops[len(f.loops)-1]
		if n := len(l.latest); n > 0 {
			l.latest[n-1].Reached = j.From
		}
		if len(l.latest) == latestIterations {
			l.latest = slices.Delete(l.latest, 0, 1)
		}
		l.iteration++
		l.latest = append(l.latest, Iteration{Number: l.iteration, Start: j.To})
	}
}

// The clock has already told of these, with their times.
func (*follower) BeginLoop(uint32) {}
func (*follower) Iterate()         {}
func (*follower) EndLoop(bool)     {}
func (*follower) Enter(uint32)     {}
func (*follower) Leave()           {}
func (*follower) Finish() error    { return nil }

// delay joins the waits of an access, which may wait first for a write and then for a read.
func (f *follower) delay(a access) (d *Delay) {
	for _, w := range f.waits {
		if w.Sink != a.site {
			continue
		}
		if d == nil {
			d = &Delay{From: w.From}
		}
		d.Kind, d.Until = w.Kind, w.Until
	}
	return d
}

// A finder picks the access, and the locations that were touched just before it.
type finder struct {
	follower
	Moment
	recent    []access // latest first
	rank      int
	event     uint64
	locations []access
}

// The ranks of an access, as a picture of the simulator at work. All but the first add up.
const (
	inLoop     = 1
	laterTrip  = 1
	delayed    = 2
	bestAccess = inLoop + laterTrip + delayed
)

func (f *finder) done() bool { return f.rank == bestAccess }

func (f *finder) visit(a access) {
	if a.kind == trace.Free {
		return
	}
	f.accesses++
	f.recent = slices.Insert(slices.DeleteFunc(f.recent, a.overlaps), 0, a)
	f.recent = f.recent[:min(len(f.recent), latestLocations)]
	if rank := f.rankOf(a); rank > f.rank {
		f.rank, f.event, f.locations = rank, f.accesses, slices.Clone(f.recent)
	}
}

func (f *finder) rankOf(a access) int {
	if f.Event > 0 {
		if f.accesses == f.Event {
			return bestAccess
		}
		return 0
	}
	depth := slices.IndexFunc(f.loops, func(l openLoop) bool { return l.id == f.Loop })
	if depth < 0 {
		return 0
	}
	rank := inLoop
	if !slices.ContainsFunc(f.loops[max(depth, len(f.loops)-2):], func(l openLoop) bool { return l.iteration < 3 }) {
		rank += laterTrip
	}
	if f.delay(a) != nil {
		rank += delayed
	}
	return rank
}

// A filler keeps the descriptors of the finder's locations, up to its access.
type filler struct {
	follower
	model     trace.Model
	locations []access
	state     State
}

func (f *filler) done() bool { return f.accesses == f.state.Event }

func (f *filler) visit(a access) {
	if a.kind != trace.Free {
		if f.accesses++; f.done() {
			f.stop(a)
			return
		}
	}
	for i, location := range f.locations {
		if !a.overlaps(location) {
			continue
		}
		switch c := &f.state.Table[i]; {
		case a.ends():
			c.Write, c.Read = nil, nil
		case a.writes():
			c.Write, c.Read = f.reference(a), nil
		case c.Read == nil || f.model == trace.Larus1990 || f.clock.Now() >= c.Read.Time:
			c.Read = f.reference(a)
		}
	}
}

func (f *filler) reference(a access) *Reference {
	r := &Reference{Position: f.program.Sites[a.site].Position, Time: f.clock.Now(), path: make([]position, len(f.loops))}
	for i, l := range f.loops {
		r.path[i] = l.position
	}
	return r
}

func (f *filler) stop(a access) {
	s := &f.state
	s.Write, s.Access, s.Delay, s.Nest = a.writes(), *f.reference(a), f.delay(a), []Loop{}
	f.place(&s.Access)
	for _, c := range s.Table {
		f.place(c.Write)
		f.place(c.Read)
	}
	for _, l := range f.loops {
		if n := len(l.latest); n > 0 {
			l.latest[n-1].Reached = f.clock.Now()
		}
		s.Nest = append(s.Nest, Loop{f.program.Loops[l.id].Name, append([]Iteration{}, l.latest...)})
	}
}

// place follows a reference down the nest, as far as its least common ancestor with the current iteration.
func (f *filler) place(r *Reference) {
	if r == nil {
		return
	}
	r.Iterations = []uint64{}
	for depth, then := range r.path[:min(len(r.path), len(f.loops))] {
		now := f.loops[depth].position
		if then.invocation != now.invocation || then.iteration == 0 {
			return
		}
		if r.Iterations, r.Carried = append(r.Iterations, then.iteration), then != now; r.Carried {
			return
		}
	}
}
