package instrument

// This file records what an interchange has to know about a function's loops.

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/core/idiom"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// levelOf needs the loops around this one described already.
func (p *planner) levelOf(loop *ir.Loop) *trace.Level {
	found := p.analyzer.Level(p.idioms, loop)
	if found == nil {
		return nil
	}
	level := &trace.Level{Step: found.Step, Conditional: found.Conditional, Before: found.Before, After: found.After}
	for around := loop.Parent; around != nil; around = around.Parent {
		level.Slopes = append(level.Slopes, found.Slopes[around])
	}
	if found.VariesIn != nil {
		level.VariesIn = p.loops[found.VariesIn.Index].id + 1
	}
	if found.Second != nil {
		level.Second = cmp.Or(idiom.RegisterName(found.Second), "a second counter")
	}
	if found.Shared != nil {
		level.Shared = &trace.Site{Position: p.position(found.Shared), Variable: idiom.RegisterName(found.Shared), Register: true}
	}
	for _, object := range p.f.Reachable[0].Instrs {
		if object.Op == "alloca" && object.Variable != nil && loop.Parent != nil && p.loopDeclaring(object) == loop.Parent &&
			slices.ContainsFunc(object.Users, func(user *ir.Value) bool { return loop.Contains(user.Block) }) {
			declared := trace.Position{File: p.home().File, Line: object.Variable.Int("line")}
			level.Shared = &trace.Site{Position: declared, Variable: object.Variable.Field("name")}
		}
	}
	return level
}

func (p *planner) describeRounding() {
	var lines []trace.Position
	for _, v := range p.idioms.Rounded() {
		lines = append(lines, p.position(v))
	}
	slices.SortFunc(lines, trace.Position.Compare)
	p.program.Rounded = append(p.program.Rounded, slices.Compact(lines)...)
}
