package instrument

// This file plans calls: into the program, into modelled library functions, and into the unknown.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/trace"
)

// entersProgram reports whether an instruction may call a traced function.
func (p *planner) entersProgram(v *ir.Value) bool {
	return v.IsCall() && v.Callee.Op != ir.OpAsm && (v.Callee.Op != ir.OpGlobal || p.definition(v.Callee) != nil)
}

func (p *planner) call(v *ir.Value) {
	for i, argument := range v.Arguments {
		if typ := ir.ByValueType(argument); typ != "" {
			p.blockAccess(v, trace.Read, v.Operands[i], p.f.Module.SizeOf(typ))
		}
	}
	model, modelled := modelOf(v)
	switch {
	case p.entersProgram(v):
		p.callProgram(v)
	case modelled:
		p.callLibrary(v, model)
	default:
		p.CallsUnknown = true
		p.step(trace.Step{Kind: trace.Opaque, A: p.unknownSite(v, calleeName(v))})
		p.callLibrary(v, guessFor(v))
	}
	p.define(v)
	if v.Op == "invoke" {
		p.line("br label " + v.Targets[0].Name)
	}
}

// guessFor is the least that unknown code is likely to do: it changes the
// first byte of whatever it gets a pointer to, or reads it if that is const.
// Of a C++ function's parameters, only the object is known.
func guessFor(call *ir.Value) model {
	m, symbol := model{class: machine.Call, cost: 1, callsBack: call.Callee.Op != ir.OpAsm}, call.Callee.Symbol()
	this := 0
	if len(call.Arguments) > 0 && strings.Contains(call.Arguments[0], "sret(") {
		this = 1
	}
	for i, operand := range call.Operands {
		switch {
		case !ir.IsPointer(call.OperandTypes[i]) || operand.Op == ir.OpConstant || operand.Object().ReadOnly || operand.Definition != nil:
		case strings.HasPrefix(symbol, "_Z") && (i != this || !strings.HasPrefix(symbol, "_ZN")):
		case strings.HasPrefix(symbol, "_ZNK") || call.PassesConst(i) || ir.ByValueType(call.Arguments[i]) != "":
			m.effects = append(m.effects, reads(arg(i), bytes(1)))
		default:
			m.effects = append(m.effects, updates(arg(i)))
		}
	}
	return m
}

func calleeName(v *ir.Value) string {
	if v.Callee.Op == ir.OpAsm {
		return "inline assembly"
	}
	return ir.Readable(v.Callee.Symbol())
}

func (p *planner) unknownSite(v *ir.Value, name string) uint32 {
	return p.site(trace.Site{Position: p.position(v), Variable: name})
}

func (p *planner) callProgram(v *ir.Value) {
	p.sendArguments(v)
	p.work(machine.Call, 1)
	if v.Callee.Op == ir.OpGlobal {
		p.original(v, true, "")
		return
	}
	// Only the run can tell whether a pointer leads to traced code: that writes events.
	mark := p.newName()
	p.helper("%s = call i64 @__headroom_mark()", mark)
	p.original(v, true, "")
	op := p.op(trace.Step{Kind: trace.Opaque, A: p.unknownSite(v, "a library function called through a pointer")})
	p.helper("call void @__headroom_unless_traced(i32 %d, i64 %s)", op, mark)
}

// original adds the call itself. An invoke returns to a new label, where the block goes on.
func (p *planner) original(v *ir.Value, mayWriteEvents bool, substitute string) {
	text := p.thunks.redirectArguments(v, substitute)
	text = strings.Replace(text, "musttail call ", "call ", 1) // events follow it
	var returned string
	if v.Op == "invoke" {
		returned = p.newName()
		text = text[:strings.LastIndex(text, " to label ")] + fmt.Sprintf(" to label %s unwind label %s", returned, v.Targets[1].Name)
	}
	if mayWriteEvents || returned != "" {
		p.flush()
	}
	// Any library function can reach traced code, if the program has its own malloc or memcpy.
	symbol := v.Callee.Symbol()
	p.block.items = append(p.block.items, item{line: text, calls: !strings.HasPrefix(symbol, "llvm.") || strings.HasPrefix(symbol, "llvm.mem")})
	if returned != "" {
		p.line(returned[1:] + ":")
	}
}

// blockAccess covers a copy or fill whose size is known here.
func (p *planner) blockAccess(v *ir.Value, kind trace.Kind, pointer *ir.Value, size uint64) {
	steps := p.blockSteps(v, kind, pointer, size)
	if size > 0 && len(steps) > 0 {
		p.event(pointer.Name, steps...)
	}
}

// blockSteps waits for a read before charging for it, and charges for a write before it is seen.
func (p *planner) blockSteps(v *ir.Value, kind trace.Kind, pointer *ir.Value, size uint64) []trace.Step {
	site := p.place(pointer, p.f.Module, size, false)
	site.Position = p.position(v)
	access := p.note(trace.Step{Kind: kind, A: p.site(site), B: uint32(size)}, v, pointer)
	switch {
	case kind == trace.Read && isUntraced(pointer):
		return []trace.Step{{Kind: trace.Bulk, A: uint32(machine.Load), B: access.B}}
	case kind == trace.Read:
		return []trace.Step{access, {Kind: trace.Bulk, A: uint32(machine.Load), B: access.B}}
	case kind == trace.Write:
		return []trace.Step{{Kind: trace.Bulk, A: uint32(machine.Store), B: access.B}, access}
	}
	return []trace.Step{access}
}

// A libraryCall is a call whose model is being applied.
type libraryCall struct {
	*planner
	v *ir.Value
}

// callLibrary orders a call's effects as reads, the routine's own work, then writes.
func (p *planner) callLibrary(v *ir.Value, m model) {
	c := &libraryCall{p, v}
	var after []func()
	for _, effect := range m.effects {
		if later := effect.apply(c); later != nil {
			after = append(after, later)
		}
	}
	p.original(v, m.callsBack, m.substitute)
	finished := slices.IndexFunc(m.effects, func(e effect) bool { return e.writes })
	for i, later := range after {
		if i == finished {
			p.work(m.class, m.cost)
		}
		later()
	}
	if finished < 0 {
		p.work(m.class, m.cost)
	}
}
