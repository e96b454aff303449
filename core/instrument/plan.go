package instrument

// This file plans a function: which events and steps go with each instruction and each edge.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/idiom"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/trace"
)

// frame is a byte in each function's stack frame. Its address tells frames apart after a longjmp.
const frame = "%headroom.frame"

// A planner works on one function.
type planner struct {
	*Instrumenter
	f         *ir.Function
	thunks    *thunks
	id        uint32
	idioms    *idiom.Idioms
	registers *registers
	stack     *stack
	loops     []loopPlan   // by ir.Loop.Index
	blocks    []*blockPlan // by ir.Block.Order
	block     *blockPlan   // the one being planned
	// frameless says that the function has no loop, and that no jump can land in it.
	frameless bool
	// calling holds the loops in which other code may write events.
	calling map[*ir.Loop]bool
	// locals are the allocas that instrumentation adds.
	locals []string
	// tables are the globals that it adds.
	tables strings.Builder
	names  int
}

type blockPlan struct {
	*ir.Block
	items   []item
	pending []trace.Step
	paths
	printed
}

// An item is a line of IR or an event.
type item struct {
	line string
	// calls marks a line that may write events itself.
	calls bool

	event   []trace.Step
	isEvent bool
	address string // the event's payload, if it has one
}

func (in *Instrumenter) function(out *strings.Builder, f *ir.Function, thunks *thunks) {
	p := &planner{Instrumenter: in, f: f, thunks: thunks, id: uint32(len(in.program.Functions))}
	in.memory.functions = append(in.memory.functions, f)
	if f.HasAttribute("naked") {
		p.printUntouched(out)
		return
	}
	p.idioms = in.analyzer.Analyze(f)
	p.describeLoops()
	p.linkFunction()
	p.stack = newStack(f)
	p.frameless = len(f.Loops) == 0 && !slices.ContainsFunc(f.Reachable, func(b *ir.Block) bool { return slices.ContainsFunc(b.Instrs, isLanding) })
	p.registers = p.allocateRegisters()
	in.program.Functions = append(in.program.Functions, trace.Function{Name: p.functionName(), Position: p.home(), Slots: p.registers.count})
	for _, b := range f.Reachable {
		p.block = &blockPlan{Block: b}
		p.blocks = append(p.blocks, p.block)
		p.planBlock(b)
	}
	for _, b := range p.blocks {
		p.pathsInto(b)
	}
	p.print(out)
}

func (p *planner) functionName() string { return strings.TrimPrefix(p.f.Name(), thunkPrefix) }

// home is where the function is defined.
func (p *planner) home() trace.Position {
	if p.f.Subprogram == nil {
		return trace.Position{File: p.functionName() + "()"}
	}
	return trace.Position{File: p.f.Subprogram.File(), Line: p.f.Subprogram.Int("line")}
}

// position places an instruction, by its nearest neighbour if it has no place of its own.
func (p *planner) position(v *ir.Value) trace.Position {
	at := v.Location()
	for _, next := range v.Block.Instrs[v.Index:] {
		if at.Line == 0 {
			at = next.Location()
		}
	}
	if at.Line == 0 {
		return p.home()
	}
	return positionOf(at)
}

func positionOf(at ir.Location) trace.Position {
	return trace.Position{File: at.Scope.File(), Line: at.Line}
}

func (p *planner) site(s trace.Site) uint32 {
	s.Callers = p.callersOf[p.f.Symbol]
	return p.Instrumenter.site(s)
}

func (p *planner) planBlock(b *ir.Block) {
	instrs := b.Instrs[len(b.Phis()):]
	if b.Order == 0 {
		instrs = instrs[len(p.stack.fixed):]
		p.event(frame, trace.Step{Kind: trace.Call, Crossing: p.frameless, A: p.id})
		p.receiveParams()
		p.enterStack()
	}
	if instrs[0].Op == "landingpad" {
		p.line(instrs[0].Text)
		p.land()
		for _, phi := range b.Phis() { // the edges here carry no steps, as other frames are still open on them
			p.define(phi)
		}
		instrs = instrs[1:]
	}
	p.cover(b)
	if b.IsHeader() {
		p.beginScopes(b.Loop)
		p.checkStrides(b.Loop)
		p.renewCounter(b.Loop)
	}
	for _, v := range instrs {
		if v == b.Terminator() {
			p.resetStrides(b)
		}
		p.use(v)
		p.planInstruction(v)
	}
}

func (p *planner) planInstruction(v *ir.Value) {
	switch v.Op {
	case "call", "invoke", "callbr":
		p.call(v)
		return
	case "load":
		p.access(v, trace.Read, v.Operands[0], v.Type)
		p.charge(v)
	case "store":
		p.charge(v)
		p.access(v, trace.Write, v.Operands[1], v.OperandTypes[0])
	case "atomicrmw", "cmpxchg":
		p.access(v, trace.Read, v.Operands[0], v.OperandTypes[1])
		p.charge(v)
		p.access(v, trace.Write, v.Operands[0], v.OperandTypes[1])
	case "ret":
		p.charge(v)
		p.leaveStack()
		p.sendResult(v)
		p.event("", trace.Step{Kind: trace.Return, Crossing: p.frameless})
	default:
		p.charge(v)
	}
	p.line(p.thunks.redirect(v.Text))
	p.define(v)
}

func (p *planner) access(v *ir.Value, kind trace.Kind, pointer *ir.Value, typ string) {
	size := p.f.Module.SizeOf(typ)
	if size == 0 || isUntraced(pointer) {
		return
	}
	site := p.place(pointer, p.f.Module, size, true)
	site.Position = p.position(v)
	p.markUpdate(&site, p.idioms.Memory[v])
	site.IsPosition = p.idioms.Positions[v]
	p.event(pointer.Name, p.note(trace.Step{Kind: kind, A: p.accessSite(v, site), B: uint32(size)}, v, pointer))
}

// isUntraced holds for what no traced code writes: constants, and the variadic
// arguments that clang reads from the stack. Errno is left out because each thread has its own.
func isUntraced(pointer *ir.Value) bool {
	object := pointer.Object()
	return object.ReadOnly || object.IsCall() && slices.Contains(threadLocals, object.Callee.Symbol()) ||
		hasAnyPrefix(object.Name, "%vaarg.addr", "%vaargs.addr", "%overflow_arg_area", "%reg_save_area", "%argp.cur") && object.Block != nil
}

func (p *planner) markUpdate(site *trace.Site, update idiom.Update) {
	site.Update, site.Keeps, site.Arithmetic = update.Operator, update.Keeps, update.Arithmetic
	if update.Within != nil {
		site.Within = p.loops[update.Within.Index].id + 1
	}
}

// edge lists the steps between the end of one block and the start of another.
func (p *planner) edge(from, to *ir.Block) []trace.Step {
	steps := p.phiSteps(from, to)
	for loop := from.Loop; loop != nil && !loop.Contains(to); loop = loop.Parent {
		end := trace.Step{Kind: trace.End}
		if from == p.loops[loop.Index].test {
			end.A = trace.FailedTest
		}
		steps = append(steps, end)
	}
	if to.IsHeader() {
		if !to.Loop.Contains(from) {
			steps = append(steps, trace.Step{Kind: trace.Loop, A: p.loops[to.Loop.Index].id})
		}
		steps = append(steps, trace.Step{Kind: trace.Iter})
	}
	return steps
}

func isLanding(v *ir.Value) bool {
	return v.Op == "landingpad" || v.IsCall() && strings.HasSuffix(plainName(v.Callee.Symbol()), "setjmp")
}

// land follows a setjmp or a landing pad, where control may arrive from deeper calls.
func (p *planner) land() {
	p.helper("call void @__headroom_landed(i32 %d)", p.op(trace.Step{Kind: trace.Free}))
	unwind := trace.Step{Kind: trace.Unwind}
	if loop := p.block.Loop; loop != nil {
		unwind.A = p.loops[loop.Index].id + 1
	}
	p.event(frame, unwind)
}

func (p *planner) step(s trace.Step) { p.block.pending = append(p.block.pending, s) }

func (p *planner) work(class machine.Class, count int) {
	if count == 0 {
		return
	}
	for i, s := range slices.Backward(p.block.pending) {
		if s.Kind != trace.Work {
			break
		}
		if s.A == uint32(class) {
			p.block.pending[i].B += uint32(count)
			return
		}
	}
	p.step(trace.Step{Kind: trace.Work, A: uint32(class), B: uint32(count)})
}

// event writes an event for the pending steps and these. The address may be "".
func (p *planner) event(address string, steps ...trace.Step) {
	b := p.block
	if read := b.readOf(address); read != nil && steps[0].Kind == trace.Write {
		read.event, b.pending = slices.Concat(read.event, b.pending, steps), nil
		return
	}
	b.items = append(b.items, item{isEvent: true, event: append(b.pending, steps...), address: address})
	b.pending, b.hasEvent = nil, true
}

// readOf finds the latest event if it reads the address, and nothing since can have written events. An update's write rides on it.
func (b *blockPlan) readOf(address string) *item {
	for i, it := range slices.Backward(b.items) {
		if it.isEvent && it.address == address && address != "" && it.event[len(it.event)-1].Kind == trace.Read {
			return &b.items[i]
		} else if it.isEvent || it.calls {
			break
		}
	}
	return nil
}

// flush leaves no step pending, so that other code can write events.
func (p *planner) flush() {
	if len(p.block.pending) > 0 || !p.block.hasEvent {
		p.event("")
	}
}

func (p *planner) line(text string) { p.block.items = append(p.block.items, item{line: text}) }

// callOut adds a line that calls code which may write events.
func (p *planner) callOut(text string) {
	p.flush()
	p.block.items = append(p.block.items, item{line: text, calls: true})
}

// helper calls a function of the runtime that writes events.
func (p *planner) helper(format string, args ...any) { p.callOut(fmt.Sprintf(format, args...)) }

// compute adds an instruction, and returns the name of its result.
func (p *planner) compute(format string, args ...any) string {
	name := p.newName()
	p.line(name + " = " + fmt.Sprintf(format, args...))
	return name
}

func (p *planner) newName() string {
	p.names++
	return fmt.Sprintf("%%headroom.t%d", p.names) // a variable headroom gives %headroom.0
}

// word converts a pointer or an integer to i64.
func (p *planner) word(typ, name string) string {
	switch size := p.f.Module.SizeOf(typ); {
	case ir.IsPointer(typ):
		return p.compute("ptrtoint %s %s to i64", typ, name)
	case typ == "i64":
		return name
	case size > 8:
		return p.compute("trunc %s %s to i64", typ, name)
	}
	return p.compute("sext %s %s to i64", typ, name)
}
