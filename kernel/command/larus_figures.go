package command

// This file makes the 1990 paper's figures.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/snapshot"
	"github.com/headroom/headroom/core/timeline"
	"github.com/headroom/headroom/reports"
)

// The bundled example, and the functions in it that suit Figures 2 and 4.
const (
	sketch         = "sketch"
	sketchDoacross = "save"
	sketchSegments = "area"
)

// drawing makes a figure from the one run that all figures share.
func drawing(draw func(context.Context, *bench) (*content, error), flags ...string) maker {
	return maker{flags: flags, make: func(ctx context.Context, b *bench) (_ *content, err error) {
		if b.drawn == nil {
			if b.drawn, err = b.open(ctx, sketch); err != nil {
				return nil, err
			}
			b.drawn.ExpectPasses()
		}
		return draw(ctx, b)
	}}
}

var (
	stateFigure    = drawing(drawState, "loop", "event")
	doacrossFigure = drawing(drawDoacross, "loop", "rows")
	spaceFigure    = drawing(drawSpace, "loop", "iteration")
	segmentsFigure = drawing(drawSegments, "function", "rows")
)

func (b *bench) drawsSketch() bool { return len(b.program) == 0 || b.bundled().Name == sketch }

// loopsToDraw gives the loop that --loop names, or else all that ran, hottest first. Those that never made two trips go last.
func (b *bench) loopsToDraw(ctx context.Context) ([]analysis.Loop, *analysis.Profile, error) {
	var named uint32
	var err error
	if b.loop != "" {
		if named, err = analysis.FindLoop(b.drawn.Program, b.loop); err != nil {
			return nil, nil, err
		}
	}
	profile, err := b.drawn.Profile(ctx, b.model)
	if err != nil {
		return nil, nil, err
	}
	loops := profile.Loops()
	slices.SortStableFunc(loops, func(x, y analysis.Loop) int { return cmp.Compare(min(y.MaxTrips, 2), min(x.MaxTrips, 2)) })
	if b.loop != "" {
		if loops = slices.DeleteFunc(loops, func(l analysis.Loop) bool { return l.ID != named }); len(loops) == 0 {
			return nil, nil, fmt.Errorf("%s never ran; headroom loops lists the loops that did", b.loop)
		}
	} else if len(loops) == 0 {
		return nil, nil, fmt.Errorf("no loop of %s ran, so there is none to draw; try another input", b.drawn.Program.Name)
	}
	return loops, profile, nil
}

func drawState(ctx context.Context, b *bench) (*content, error) {
	at := snapshot.Moment{Model: b.model, Event: b.event}
	if at.Event == 0 {
		loops, _, err := b.loopsToDraw(ctx)
		if err != nil {
			return nil, err
		}
		at.Loop = loops[0].ID
	} else if b.loop != "" && len(b.asked) == 1 {
		return nil, errors.New("--event fixes the loops that are open, so choose one of --event and --loop")
	}
	state, err := snapshot.StateAt(ctx, b.drawn, at)
	if err != nil {
		return nil, err
	}
	return &content{json: state, blocks: reports.SimulatorState(b.drawn.Program, state)}, nil
}

func drawDoacross(ctx context.Context, b *bench) (*content, error) {
	loops, _, err := b.loopsToDraw(ctx)
	if err != nil {
		return nil, err
	}
	loop := loops[max(slices.IndexFunc(loops, func(l analysis.Loop) bool { return b.drawsSketch() && l.Function == sketchDoacross }), 0)]
	return b.drawTimeline(ctx, sim.Doacross, timeline.Iterations(loop.ID, cmp.Or(b.rows, defaultLanes)), loop.Name)
}

func drawSegments(ctx context.Context, b *bench) (*content, error) {
	p, name := b.drawn.Program, b.function
	if name == "" && b.drawsSketch() {
		name = sketchSegments
	}
	function := timeline.None
	if name != "" {
		var err error
		if function, err = findFunction(p, name); err != nil {
			return nil, err
		}
	}
	return b.drawTimeline(ctx, sim.Calls, timeline.Segments(function, cmp.Or(b.rows, defaultLanes)), cmp.Or(name, p.Name))
}

func (b *bench) drawTimeline(ctx context.Context, strategy sim.Strategy, target timeline.Target, name string) (*content, error) {
	timelines, err := b.drawn.Timelines(ctx, analysis.Question{Model: b.model, Strategy: strategy}, target)
	if err != nil {
		return nil, err
	}
	t, p := &timelines[0], b.drawn.Program
	if t.Trips() == 0 {
		return nil, fmt.Errorf("%s did no work in this run; choose another, or try another input", name)
	}
	type timelineJSON struct {
		Of   string         `json:"of"`
		Rows []reports.Lane `json:"rows"`
		More bool           `json:"more"`
	}
	return &content{json: timelineJSON{name, reports.Lanes(p, t), t.More}, blocks: reports.Overlap(p, t, name)}, nil
}

func drawSpace(ctx context.Context, b *bench) (*content, error) {
	loops, profile, err := b.loopsToDraw(ctx)
	if err != nil {
		return nil, err
	}
	nest, found := hottestNest(profile, loops)
	switch {
	case !found && b.loop != "":
		return nil, fmt.Errorf("no loop of its function ran inside %s; name the outer loop of a nest", loops[0].Name)
	case !found:
		return nil, fmt.Errorf("no function of %s ran one loop inside another, so there is no nest to draw", b.drawn.Program.Name)
	case b.iteration != nil:
		nest.At = snapshot.Point{Outer: b.iteration[0], Inner: b.iteration[1]}
	}
	space, err := snapshot.SpaceAt(ctx, b.drawn, nest)
	if err != nil {
		return nil, err
	}
	return &content{json: space, blocks: reports.IterationSpace(space)}, nil
}

// hottestNest pairs one of the outer loops with a loop directly inside it, choosing by the inner one's ticks.
func hottestNest(profile *analysis.Profile, outer []analysis.Loop) (nest snapshot.Nest, found bool) {
	for _, inner := range profile.Loops() {
		parent := profile.Program.Loops[inner.ID].Parent
		i := slices.IndexFunc(outer, func(l analysis.Loop) bool { return l.ID+1 == parent })
		if i < 0 {
			continue
		}
		this := snapshot.Nest{Model: profile.Model, Outer: outer[i].ID, Inner: inner.ID}
		if min(inner.MaxTrips, outer[i].MaxTrips) > 1 {
			return this, true
		}
		if !found {
			nest, found = this, true
		}
	}
	return nest, found
}
