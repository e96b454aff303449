package instrument

// This file writes the steps that move register values between slots.

import (
	"slices"

	"github.com/headroom/headroom/core/idiom"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// resultPort carries a function's result; argument i takes port i+1.
const resultPort = 0

func (p *planner) registerSite(at, value *ir.Value) trace.Site {
	return trace.Site{Position: p.position(at), Variable: idiom.RegisterName(value), Register: true}
}

func (p *planner) use(v *ir.Value) {
	for _, read := range p.reads(v) {
		site := p.registerSite(v, read.source)
		p.markUpdate(&site, p.idioms.Registers[idiom.Operand{User: v, Value: read.operand}])
		p.step(trace.Step{Kind: trace.Use, Crossing: !read.carried, A: p.site(site), B: p.registers.slots[read.source]})
	}
}

func (p *planner) define(v *ir.Value) {
	slot, has := p.registers.slots[v]
	if !has {
		return
	}
	always, site := p.registers.always[v], p.site(p.registerSite(v, v))
	if p.entersProgram(v) {
		p.step(trace.Step{Kind: trace.Receive, Crossing: true, A: resultPort, B: slot})
		if !always {
			return
		}
		p.step(trace.Step{Kind: trace.Use, Crossing: true, A: site, B: slot})
	}
	p.step(trace.Step{Kind: trace.Define, Crossing: !always, A: site, B: slot})
}

// phiSteps moves values into a block's phis. All reads come first, as phis act at once.
func (p *planner) phiSteps(from, to *ir.Block) []trace.Step {
	r := p.registers
	var reads, writes []trace.Step
	for _, phi := range to.Phis() {
		slot, has := r.slots[phi]
		if !has {
			continue
		}
		source, crossing := p.source(phi.From(from), from), !r.always[phi]
		switch sourceSlot := r.slots[source]; {
		case r.assigning[phiEdge{phi, from}]:
			if source != nil {
				reads = append(reads, trace.Step{Kind: trace.Use, Crossing: !r.always[source], A: p.site(p.registerSite(from.Terminator(), source)), B: sourceSlot})
			}
			writes = append(writes, trace.Step{Kind: trace.Define, Crossing: crossing, A: p.site(p.registerSite(from.Terminator(), phi)), B: slot})
		case sourceSlot != slot:
			if source == nil || !crossing && !r.always[source] {
				writes = append(writes, trace.Step{Kind: trace.Clear, Crossing: crossing, B: slot})
			}
			if source != nil {
				writes = append(writes, trace.Step{Kind: trace.Copy, Crossing: crossing || !r.always[source], A: sourceSlot, B: slot})
			}
		}
	}
	return slices.Concat(reads, writes)
}

// passedOn counts the leading operands that an instruction hands to another function through ports.
func (p *planner) passedOn(v *ir.Value) int {
	if v.Op == "ret" {
		return len(v.Operands)
	}
	if !p.entersProgram(v) {
		return 0
	}
	count := min(len(v.Operands), trace.Ports-1)
	if f := p.definition(v.Callee); f != nil {
		count = min(count, len(f.Params))
	}
	return count
}

func (p *planner) send(port int, v *ir.Value, in *ir.Block) {
	if source := p.source(v, in); source != nil {
		p.step(trace.Step{Kind: trace.Send, Crossing: true, A: uint32(port), B: p.registers.slots[source]})
	} else { // receiving clears the port
		p.step(trace.Step{Kind: trace.Receive, Crossing: true, A: uint32(port), B: scratchSlot})
	}
}

func (p *planner) sendArguments(call *ir.Value) {
	for i, argument := range call.Operands[:p.passedOn(call)] {
		p.send(i+1, argument, call.Block)
	}
}

func (p *planner) sendResult(ret *ir.Value) {
	if len(ret.Operands) > 0 {
		p.send(resultPort, ret.Operands[0], ret.Block)
	}
}

func (p *planner) receiveParams() {
	for i, param := range p.f.Params {
		if slot, has := p.registers.slots[param]; has && i+1 < trace.Ports {
			p.step(trace.Step{Kind: trace.Receive, Crossing: true, A: uint32(i + 1), B: slot})
		} else if has {
			p.step(trace.Step{Kind: trace.Clear, Crossing: true, B: slot})
		}
	}
}
