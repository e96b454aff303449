package analysis

// This file turns --ignore into the dependences that a clock drops.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/trace"
)

const ignoreReductions = "reductions"

// IgnoreNames are the classes of dependence that can be ignored.
var IgnoreNames = []string{"all", "flow", "anti", "output", "variable", "element", "static", "dynamic", ignoreReductions}

func classOf(name string, p *trace.Program) sim.Drop {
	drop := sim.Drop{Kinds: trace.AnyDependence}
	switch name {
	case "flow":
		drop.Kinds = trace.Flow
	case "anti":
		drop.Kinds = trace.Anti
	case "output":
		drop.Kinds = trace.Output
	case "variable", "element":
		drop.Sink = func(site uint32) bool { return p.Sites[site].Element == (name == "element") }
	case "static":
		drop.Lifetime = sim.StaticObject
	case "dynamic":
		drop.Lifetime = sim.DynamicObject
	}
	return drop
}

func (q *Question) needsProfile() bool {
	return len(q.Variables) > 0 || slices.Contains(q.Ignore, ignoreReductions)
}

func (q *Question) checkIgnore(p *trace.Program) error {
	for _, name := range q.Ignore {
		if !slices.Contains(IgnoreNames, name) {
			return fmt.Errorf("--ignore has no class %q%s", name, spell.Hint(name, IgnoreNames))
		}
	}
	if len(q.Ignore) == 0 && (q.Loop != "" || len(q.Variables) > 0) {
		return errors.New("--loop and --variable limit --ignore; add --ignore anti,output to privatize, or --ignore all")
	}
	if p.Handwritten && q.needsProfile() {
		return errors.New("a text trace has no variables or operators, so --ignore reductions and --variable need a program")
	}
	if q.Loop != "" {
		if _, err := FindLoop(p, q.Loop); err != nil {
			return err
		}
	}
	return checkVariables(p, q.Variables)
}

func (s *Subject) drops(ctx context.Context, q *Question) (drops []sim.Drop, err error) {
	var profile *Profile
	if q.needsProfile() {
		if profile, err = s.Profile(ctx, q.Model); err != nil {
			return nil, err
		}
	}
	for _, name := range q.Ignore {
		if name == ignoreReductions {
			drops = append(drops, reductionDrops(profile)...)
		} else {
			drops = append(drops, classOf(name, s.Program))
		}
	}
	var carrier, sink func(uint32) bool
	if q.Loop != "" {
		named, _ := FindLoop(s.Program, q.Loop) // checked already
		carrier = func(loop uint32) bool { return loop == named }
	}
	if len(q.Variables) > 0 {
		sink = profile.sitesOf(q.Variables)
	}
	for i := range drops {
		drops[i].Carrier, drops[i].Sink = both(drops[i].Carrier, carrier), both(drops[i].Sink, sink)
	}
	return drops, nil
}

func both(a, b func(uint32) bool) func(uint32) bool {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return func(id uint32) bool { return a(id) && b(id) }
}

// sitesOf selects the sites that name the variables, and those that the run saw reach them through a pointer.
func (p *Profile) sitesOf(variables []string) func(uint32) bool {
	named := func(variable string) bool {
		return slices.ContainsFunc(variables, func(name string) bool { return isPartOf(variable, name) })
	}
	aliases := map[uint32]bool{}
	for _, finding := range p.Findings {
		for _, d := range finding.Dependences {
			if named(d.Variable) {
				for _, site := range d.Sinks() {
					aliases[site] = true
				}
			}
		}
	}
	return func(site uint32) bool { return aliases[site] || named(p.Program.Sites[site].Variable) }
}

// reductionDrops gives each reduction loop its own accumulators. A write to one
// of those waits for no read, whichever loop made it.
func reductionDrops(p *Profile) (drops []sim.Drop) {
	accumulators := map[uint32]bool{}
	for id, finding := range p.Findings {
		if finding.Verdict != depend.Reduction {
			continue
		}
		sinks := map[uint32]bool{}
		for _, d := range finding.Dependences {
			if d.Operator != "" || finding.KeepsPositionIn(d.Variable) {
				for _, site := range d.Sinks() {
					sinks[site], accumulators[site] = true, true
				}
			}
		}
		drops = append(drops, sim.Drop{
			Kinds:   trace.Flow | trace.Output,
			Sink:    func(site uint32) bool { return sinks[site] },
			Carrier: func(loop uint32) bool { return loop == uint32(id) },
		})
	}
	return append(drops, sim.Drop{Kinds: trace.Anti, Sink: func(site uint32) bool { return accumulators[site] }})
}
