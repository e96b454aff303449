package trace

// This file compiles ops to machine code, from templates that each sink supplies.
//
// An op's code has its sites, ticks and sizes as constants, and branches of its
// own for the processor to learn. It falls through into the op that usually
// follows, and reaches any other through a table. A template covers only the
// common case: for anything else it exits, having changed nothing, the sink's
// Step does the instruction, and the code resumes after it.

import (
	"maps"
	"slices"

	"github.com/headroom/headroom/core/x86"
)

// Templates are a sink's instructions as machine code. They may change CX, DX, BX, SI and DI.
type Templates interface {
	// Load fills the sink's pinned registers, and keeps BX. Save puts back what the code may have changed in them.
	Load()
	Save()
	// BeginOp comes before each op, for the first part only.
	BeginOp()
	// Emit writes an instruction and perhaps some that follow, and returns the last of them.
	// It writes nothing and returns nil for one that is left to Step.
	Emit(in *Instruction) *Instruction
}

// PayloadReg holds the event's payload, and must keep it.
const PayloadReg = x86.AX

const (
	lastEvent = x86.R14
	// eventOffset is the running event's distance from the last, so the run ends when it passes 0.
	eventOffset = x86.R15
	exitReason  = x86.BX

	// These keep a chain's code within maxChainBytes, and what it owes within 31 bits.
	maxChainSteps = 512
	maxOpSteps    = 512
	maxChainBytes = 4 << 20
	// MaxTemplateTicks is the most that a template adds to a counter at once.
	MaxTemplateTicks = 1 << 18

	prefetchBytes = 1024
	// lookAhead is how many events are searched for the op that usually follows another.
	lookAhead = 400
)

var event = lastEvent.At(0).Index(eventOffset, 1)

// A Builder compiles the ops of an Engine.
type Builder struct {
	*x86.Assembler
	parts     []*Part
	templates []Templates
	free      []x86.Reg

	// entries has the code of each op, as an offset from uncompiled.
	entries           *[MaxOps]uint32
	table             x86.Mem
	uncompiled, leave *x86.Label
	enter             *x86.Label
	bodies            map[uint32]body
	exits             []exit

	counters []x86.Mem
	owed     debts
	slow     *x86.Label // the exit of the instruction being written
	exitUsed bool
}

// debts are what has yet to be added to each counter. Within a chain of ops they
// are constants, so the counters change only where control leaves it or goes round.
type debts [4]int

// A body is an op's code, for those that know that the op is next.
type body struct {
	*x86.Label
	owed debts
}

type exit struct {
	step        StepFunc
	first, last *Instruction
	resume      uint32
}

func newBuilder(parts []*Part) *Builder {
	b := &Builder{
		Assembler: x86.New(), parts: parts, bodies: map[uint32]body{}, exits: []exit{{}},
		free: []x86.Reg{x86.BP, x86.R8, x86.R9, x86.R10, x86.R11, x86.R12, x86.R13},
	}
	if b.Assembler == nil {
		return nil
	}
	entries, table := b.Reserve(4 * MaxOps)
	b.entries, b.table = (*[MaxOps]uint32)(entries), table
	for _, part := range parts {
		b.templates = append(b.templates, part.Templates(b))
	}
	b.uncompiled = b.Here()
	b.Xor(exitReason, exitReason)
	b.leave = b.Here()
	for _, t := range b.templates {
		t.Save()
	}
	b.Ret()
	b.enter = b.Here()
	for _, t := range b.templates {
		t.Load()
	}
	b.Mov(PayloadReg, event)
	b.jumpBy(x86.BX)
	b.Flush()
	return b
}

// Pin gives a sink a register of its own.
func (b *Builder) Pin() x86.Reg {
	r := b.free[0]
	b.free = b.free[1:]
	return r
}

// A Counter is a word that templates add constants to, nearly for free.
type Counter int

// Counter takes a word that a pinned register reaches.
func (b *Builder) Counter(word x86.Mem) Counter {
	b.counters = append(b.counters, word)
	return Counter(len(b.counters) - 1)
}

// Count adds to a counter, unless the instruction exits.
func (b *Builder) Count(c Counter, amount uint64) { b.owed[c] += int(amount) }

// Read gives a counter's value, plus a constant.
func (b *Builder) Read(to x86.Reg, c Counter, plus uint64) {
	b.Mov(to, b.counters[c])
	if owed := b.owed[c] + int(plus); owed != 0 {
		b.Add(to, x86.Imm(owed))
	}
}

func (b *Builder) settle(from, to debts) {
	for i, counter := range b.counters {
		if from[i] != to[i] {
			b.Add(counter, x86.Imm(from[i]-to[i]))
		}
	}
}

// Exit is where the instruction being written jumps to be left to Step.
func (b *Builder) Exit() *x86.Label {
	b.exitUsed = true
	return b.slow
}

// PayloadAhead gives the payload of a later event, or jumps if the batch ends before it.
func (b *Builder) PayloadAhead(to x86.Reg, events int, otherwise *x86.Label) {
	b.If(eventOffset, x86.Greater, x86.Imm(-8*events), otherwise)
	b.Mov(to, event.Plus(8*events))
	b.Shr(to, OpBits)
}

func (b *Builder) jumpBy(offset x86.Reg) {
	b.Lea(x86.DX, b.uncompiled.Mem())
	b.Add(x86.DX, offset)
	b.JumpTo(x86.DX)
}

// chain compiles the first event's op, then the one that usually follows it, and so on.
func (b *Builder) chain(events []Event) {
	op, steps := events[0].Op(), 0
	if !b.canCompile(op) {
		return
	}
	b.owed = debts{}
	for length := 0; ; length++ {
		steps += len(b.parts[0].Code.program.Ops[op]) + 1
		if b.op(op); length%6 == 0 { // another core wrote the events
			b.Prefetch(event.Plus(prefetchBytes))
		}
		next, owed := successor(op, events[:min(lookAhead, len(events))]), b.owed
		b.Add(eventOffset, x86.Imm(8))
		b.JumpOn(x86.Greater, b.Cold(func() {
			b.settle(owed, debts{})
			b.Jump(b.uncompiled)
		}))
		b.Mov(PayloadReg, event)
		target, compiled := b.bodies[next]
		if !compiled && (steps > maxChainSteps || !b.canCompile(next)) {
			b.dispatch(owed)
			break
		}
		b.Lea(x86.CX.Low32(), PayloadReg.At(-int(next)))
		b.Test(x86.CX.Low32(), x86.Imm(MaxOps-1))
		if compiled && target.owed == owed {
			b.JumpOn(x86.Zero, target.Label)
			b.dispatch(owed)
			break
		}
		b.JumpOn(x86.NotZero, b.Cold(func() { b.dispatch(owed) }))
		if op = next; compiled {
			b.settle(owed, target.owed)
			b.Jump(target.Label)
			break
		}
	}
	b.Flush()
}

// canCompile holds only for an op that has run, since translating one tells a sink that it has.
func (b *Builder) canCompile(op uint32) bool {
	code := b.parts[0].Code
	return int(op) < len(code.first) && code.first[op] != nil && len(code.program.Ops[op]) <= maxOpSteps
}

// successor gives the op that most often follows another, or 0.
func successor(op uint32, events []Event) (next uint32) {
	counts := map[uint32]int{}
	for i, e := range events[1:] {
		if events[i].Op() == op {
			counts[e.Op()]++
		}
	}
	for _, candidate := range slices.Sorted(maps.Keys(counts)) {
		if counts[candidate] > counts[next] {
			next = candidate
		}
	}
	return next
}

func (b *Builder) dispatch(owed debts) {
	b.settle(owed, debts{})
	b.Mov(x86.CX, PayloadReg.Low32())
	b.And(x86.CX.Low32(), x86.Imm(MaxOps-1))
	b.Lea(x86.DX, b.table)
	b.Mov(x86.CX, x86.DX.At(0).Index(x86.CX, 4).Bytes(4))
	b.jumpBy(x86.CX)
}

// op expects the whole event in PayloadReg.
func (b *Builder) op(op uint32) {
	this := body{b.Here(), b.owed}
	b.bodies[op], b.entries[op] = this, this.Since(b.uncompiled)
	if this.owed != (debts{}) {
		b.Cold(func() {
			b.entries[op] = b.Here().Since(b.uncompiled)
			b.settle(debts{}, this.owed)
			b.Jump(this.Label)
		})
	}
	b.Shr(PayloadReg, OpBits)
	b.templates[0].BeginOp()
	for i, part := range b.parts {
		for in := part.Code.first[op]; ; in = in.Next() {
			if in = b.instruction(in, part, b.templates[i]); in.Last {
				break
			}
		}
	}
}

func (b *Builder) instruction(in *Instruction, part *Part, t Templates) (last *Instruction) {
	before := b.owed
	b.slow, b.exitUsed = &x86.Label{}, false
	if last = t.Emit(in); last == nil {
		last = in
		b.Jump(b.Exit())
	}
	if slow, done, after := b.slow, b.Here(), b.owed; b.exitUsed {
		b.Cold(func() {
			b.Bind(slow)
			b.settle(before, debts{})
			b.Mov(exitReason, x86.Imm(len(b.exits)))
			b.Jump(b.leave)
			b.exits = append(b.exits, exit{part.Step, in, last, b.Here().Since(b.uncompiled)})
			b.Shr(PayloadReg, OpBits)
			b.settle(debts{}, after)
			b.Jump(done)
		})
	}
	return last
}
