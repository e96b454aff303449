package instrument

// This file has the run confirm the induction variables that the code alone cannot.

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/idiom"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

func strideState(v *ir.Value) string {
	return fmt.Sprintf("%%headroom.stride.%d.%d", v.Block.Order, v.Index)
}

// newStrideState makes room for what the runtime remembers between iterations.
func (p *planner) newStrideState(v *ir.Value) string {
	p.locals = append(p.locals, fmt.Sprintf("  %s = alloca [3 x i64]\n", strideState(v)))
	return strideState(v)
}

func (p *planner) provisional(header *ir.Block) []*ir.Value {
	return slices.DeleteFunc(slices.Clone(header.Phis()), func(phi *ir.Value) bool {
		induction := p.idioms.Inductions[phi]
		return induction == nil || !induction.Provisional
	})
}

// checkStrides has the run confirm each provisional induction variable. An
// iteration that finds it moved by another step than before reads it for real.
func (p *planner) checkStrides(loop *ir.Loop) {
	for _, phi := range p.provisional(loop.Header) {
		site := p.site(p.registerSite(loop.Header.Instrs[len(loop.Header.Phis())], phi))
		op := p.op(trace.Step{Kind: trace.Use, A: site, B: p.registers.slots[phi]})
		p.helper("call void @__headroom_stride(i32 %d, ptr %s, i64 %s)", op, p.newStrideState(phi), p.word(phi.Type, phi.Name))
	}
}

// renewCounter makes a counter in memory a new object in each iteration.
func (p *planner) renewCounter(loop *ir.Loop) {
	counter, inMemory := idiom.CounterOf(loop)
	if !inMemory {
		return
	}
	free := trace.Step{Kind: trace.Free, B: uint32(p.f.Module.SizeOf(counter.Type))}
	if counter.Step == 0 {
		p.event(counter.Object.Name, free)
		return
	}
	state := p.newStrideState(loop.Header.Terminator())
	value := p.word(counter.Type, p.compute("load %s, ptr %s", counter.Type, counter.Object.Name))
	p.helper("call void @__headroom_counter(i32 %d, ptr %s, i64 %s, i64 %s, i64 %d)", p.op(free), state, p.word("ptr", counter.Object.Name), value, counter.Step)
}

func (p *planner) resetStrides(b *ir.Block) {
	for _, succ := range b.Succs {
		if succ.IsHeader() && !succ.Loop.Contains(b) {
			for _, phi := range p.provisional(succ) {
				p.line("store i64 0, ptr " + strideState(phi))
			}
			if counter, _ := idiom.CounterOf(succ.Loop); counter.Step != 0 {
				p.line("store i64 0, ptr " + strideState(succ.Terminator()))
			}
		}
	}
}
