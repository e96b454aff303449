package instrument

// This file decides which register values the simulator has to follow, and gives each a slot.
//
// A value is written where an instruction defines it and read where one uses
// it; phis only pass slots on. Most values need no slot, since the clock cannot
// move back between their definition and their uses. Under doacross it can only
// for those that a loop carries round its back edge. The other strategies need
// every value that crosses a call or a loop's boundary, and the steps for
// those are marked Crossing.

import (
	"slices"

	"github.com/headroom/headroom/core/ir"
)

// scratchSlot receives what nobody needs.
const scratchSlot = 0

type phiEdge struct {
	phi  *ir.Value
	from *ir.Block
}

type registers struct {
	count uint32
	slots map[*ir.Value]uint32
	// carried holds the values that can reach a back edge through phis, or can come from one.
	carried map[*ir.Value]bool
	// assigning holds the edges on which a carried variable gets a value that no instruction of its loop made.
	assigning map[phiEdge]bool
	// always holds the values whose steps every strategy needs.
	always map[*ir.Value]bool
	// stretch numbers the runs of code within which the clock only goes forward.
	stretch map[*ir.Value]int
	// choices holds the phis that only choose among values of their own stretch.
	choices map[*ir.Value]bool
}

func (p *planner) allocateRegisters() *registers {
	r := &registers{
		count: scratchSlot + 1, slots: map[*ir.Value]uint32{}, carried: map[*ir.Value]bool{},
		assigning: map[phiEdge]bool{}, always: map[*ir.Value]bool{}, stretch: map[*ir.Value]int{}, choices: map[*ir.Value]bool{},
	}
	p.registers = r
	p.findCarried()
	p.numberStretches()
	for _, b := range p.f.Reachable {
		for _, v := range b.Instrs {
			p.needOperands(v)
		}
	}
	for _, b := range p.f.Reachable {
		p.shareSlots(b)
	}
	return r
}

// source finds the value whose slot a use in this block reads, or nil if none has a time.
// A copy is a definition only if a loop carries it; an induction variable is its start.
func (p *planner) source(v *ir.Value, in *ir.Block) *ir.Value {
	for v != nil {
		switch induction := p.idioms.Inductions[v]; {
		case v.IsCopy() && !p.registers.carried[v]:
			v = v.Operands[0]
		case induction != nil && v.Block.Loop.Contains(in):
			v = induction.Start
		case v.Op == ir.OpParam || v.Block != nil && v.Op != "alloca" && v.Op != "landingpad":
			return v
		default:
			return nil
		}
	}
	return nil
}

func (p *planner) findCarried() {
	r := p.registers
	for _, loop := range p.f.Loops {
		for _, phi := range loop.Header.Phis() {
			if induction := p.idioms.Inductions[phi]; induction == nil || induction.Provisional {
				r.carried[phi] = true
				r.traceBack(phi, loop.Latches, phi, map[*ir.Value]bool{phi: true})
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, b := range p.f.Reachable {
			for _, phi := range b.Phis() {
				if !r.carried[phi] && b.Loop != nil && slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool {
					from := p.source(phi.From(pred), pred)
					return r.carried[from] && from.Op == "phi"
				}) {
					r.carried[phi], changed = true, true
				}
			}
		}
	}
}

// traceBack marks the definitions that can become a header phi's next value.
func (r *registers) traceBack(phi *ir.Value, preds []*ir.Block, header *ir.Value, seen map[*ir.Value]bool) {
	for _, pred := range preds {
		switch v := phi.From(pred); {
		case seen[v] || v.IsUndefined():
		case !header.Block.Loop.Contains(v.Block) || v.Op == "phi" && v.Block == header.Block:
			r.assigning[phiEdge{phi, pred}] = true
		default:
			seen[v], r.carried[v] = true, true
			if v.Op == "phi" {
				r.traceBack(v, v.Block.Preds, header, seen)
			}
		}
	}
}

func (p *planner) numberStretches() {
	count, atEnd := 0, make([]int, len(p.f.Reachable))
	for _, b := range p.f.Reachable {
		current := 0
		if b.Order > 0 {
			current = atEnd[b.Preds[0].Order]
		}
		if current == 0 || slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return pred.Loop != b.Loop || atEnd[pred.Order] != current }) {
			count++
			current = count
		}
		for _, v := range b.Instrs {
			if p.registers.stretch[v] = current; p.entersProgram(v) {
				count++
				current = count
			}
		}
		atEnd[b.Order] = current
	}
}

// A read is one operand that an instruction waits for.
type read struct {
	operand, source *ir.Value
	carried         bool
}

// reads lists what an instruction waits for. Arguments and results are passed
// on without waiting, unless a loop carried them here.
func (p *planner) reads(v *ir.Value) (reads []read) {
	r := p.registers
	if v.Op == "phi" || v.IsCopy() && !r.carried[v] {
		return nil
	}
	operands := v.Operands
	if v.IsCall() {
		operands = append(slices.Clip(operands), v.Callee)
	}
	for i, operand := range operands {
		source := p.source(operand, v.Block)
		if source == nil || slices.ContainsFunc(reads, func(earlier read) bool { return earlier.source == source }) {
			continue
		}
		carried := source.Op == "phi" && r.carried[source] && v.Block.Loop != nil
		if carried || i >= p.passedOn(v) && !p.isReadyIn(source, r.stretch[v]) {
			reads = append(reads, read{operand, source, carried})
		}
	}
	return reads
}

// isReadyIn holds if a value is sure to have been computed within a stretch, so that its uses there need not wait.
func (p *planner) isReadyIn(v *ir.Value, stretch int) bool {
	r := p.registers
	if v.Op == ir.OpParam || p.entersProgram(v) || r.stretch[v] != stretch {
		return false
	}
	if _, known := r.choices[v]; !known && v.Op == "phi" {
		r.choices[v] = false // for a cycle
		r.choices[v] = !v.Block.IsHeader() && !r.carried[v] && !slices.ContainsFunc(v.Block.Preds, func(pred *ir.Block) bool {
			from := p.source(v.From(pred), pred)
			return from != nil && !p.isReadyIn(from, stretch)
		})
	}
	return v.Op != "phi" || r.choices[v]
}

func (p *planner) needOperands(v *ir.Value) {
	for _, read := range p.reads(v) {
		p.need(read.source, read.carried)
	}
	for _, operand := range v.Operands[:p.passedOn(v)] {
		p.need(p.source(operand, v.Block), false)
	}
	if induction := p.idioms.Inductions[v]; induction != nil && induction.Provisional {
		p.need(v, true)
	}
}

// need gives a slot to a value, and to all that its slot can come from.
func (p *planner) need(v *ir.Value, always bool) {
	r := p.registers
	if v == nil {
		return
	}
	always = always && r.carried[v]
	if _, has := r.slots[v]; !has {
		r.slots[v] = r.count
		r.count++
	} else if r.always[v] || !always {
		return
	}
	if r.always[v] = always; v.Op == "phi" {
		for _, pred := range v.Block.Preds {
			p.need(p.source(v.From(pred), pred), always)
		}
	}
}

// shareSlots lets a definition write straight into the slot of the one phi that
// it feeds, where nothing between the two reads that phi.
func (p *planner) shareSlots(b *ir.Block) {
	r := p.registers
	for _, phi := range b.Phis() {
		for _, pred := range b.Preds {
			v := phi.From(pred)
			// An induction variable's start has further readers: every use of the variable in its loop.
			sole := v.Op != "phi" && len(v.Users) == 1 && (p.idioms.Inductions[phi] == nil || b.Loop.Contains(pred))
			if sole && r.always[phi] && r.always[v] && !r.assigning[phiEdge{phi, pred}] && p.unreadUntil(phi, v, pred) {
				r.slots[v] = r.slots[phi]
			}
		}
	}
}

func (p *planner) unreadUntil(phi, definition *ir.Value, last *ir.Block) bool {
	readsPhi := func(v *ir.Value) bool {
		return slices.ContainsFunc(v.Operands, func(operand *ir.Value) bool { return p.source(operand, v.Block) == phi })
	}
	for b, instrs := definition.Block, definition.Block.Instrs[definition.Index+1:]; ; instrs = b.Instrs {
		if len(b.Succs) != 1 || slices.ContainsFunc(instrs, readsPhi) {
			return false
		}
		if b == last {
			return !slices.ContainsFunc(phi.Block.Phis(), func(other *ir.Value) bool { return p.source(other.From(last), last) == phi })
		}
		if b = b.Succs[0]; len(b.Preds) != 1 {
			return false
		}
	}
}
