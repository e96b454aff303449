package instrument

// This file prints a planned function.
//
// Events are stored at a thread-local cursor. It is read once for a run of
// events and written back before any call or jump. The buffer has slack beyond
// its limit, so the limit is checked only in each cycle, after each call, and
// once in so many events. In a loop without calls a phi carries the cursor on
// as well, or each iteration would wait for the last one's store.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// Slack is the most events that instrumented code writes past the limit.
const Slack = 128

const runtimeDeclarations = `
@__headroom_cursor = external dso_local thread_local(localexec) global ptr
@__headroom_limit = external dso_local thread_local(localexec) global ptr
@__headroom_state = external global [64 x i64]
declare ptr @__headroom_advance() cold nounwind
declare void @__headroom_range(i32, i64, i64)
declare void @__headroom_stride(i32, ptr, i64)
declare void @__headroom_counter(i32, ptr, i64, i64, i64)
declare i64 @__headroom_stack()
declare void @__headroom_pop(i32, i64)
declare void @__headroom_jumping()
declare void @__headroom_landed(i32)
declare i64 @__headroom_mark()
declare void @__headroom_unless_traced(i32, i64)
declare i64 @__headroom_string(i64, i64)
declare i64 @__headroom_compared(i64, i64, i64, i64)
declare i64 @__headroom_block(i64)
declare i64 @__headroom_pointee(i64)
declare i64 @__headroom_stream(i64)
declare void @__headroom_array(i32, ptr)
declare void @__headroom_opened(i64)
declare ptr @__headroom_signal(i32, ptr)
declare ptr @__headroom_signal_once(i32, ptr)
declare i32 @__headroom_sigaction(i32, ptr, ptr)
declare i32 @__headroom_fork()
declare void @__headroom_printf(i32, i32, ptr, ...)
declare void @__headroom_vprintf(i32, i32, ptr, ptr)
declare void @__headroom_scanf(i32, i32, i64, ptr, ...)
`

// printed is what printing a block settles.
type printed struct {
	body strings.Builder
	// The labels from which the block leaves: normally, and by an exception.
	exit, unwindExit string
	// pathTo is the number of the pending path on the edge to each successor.
	pathTo map[*ir.Block]string
	// unchecked counts the events since the limit was last checked.
	unchecked int
	path      string

	cursor string // the register that holds the cursor, if it has been read
	ahead  int    // the events written beyond it
	// bequest holds the cursor at the block's end, if a successor inherits it.
	bequest string
}

func (b *blockPlan) printf(format string, args ...any) {
	b.body.WriteString("  ")
	fmt.Fprintf(&b.body, format, args...)
	b.body.WriteByte('\n')
}

func (p *planner) print(out *strings.Builder) {
	p.findCallingLoops()
	for _, b := range p.blocks {
		p.printBody(b)
	}
	fmt.Fprintf(out, "%s {\n", p.f.Header)
	for _, b := range p.f.Blocks {
		out.WriteString(b.Label())
		for _, phi := range b.Phis() {
			p.printPhi(out, b, phi.Name, phi.Type, phi.Targets, func(i int) string { return p.thunks.redirect(phi.Operands[i].Name) })
		}
		if b.Order < 0 {
			printLines(out, b.Instrs[len(b.Phis()):])
			continue
		}
		if b.Order == 0 {
			printLines(out, p.stack.fixed)
			fmt.Fprintf(out, "  %s = alloca i8\n%s", frame, strings.Join(p.locals, ""))
		}
		p.printPathPhi(out, p.blocks[b.Order])
		p.printCursorPhi(out, p.blocks[b.Order])
		out.WriteString(p.blocks[b.Order].body.String())
	}
	out.WriteString("}\n" + p.tables.String())
}

func (p *planner) printUntouched(out *strings.Builder) {
	fmt.Fprintf(out, "%s {\n", p.f.Header)
	for _, b := range p.f.Blocks {
		out.WriteString(b.Label())
		printLines(out, b.Instrs)
	}
	out.WriteString("}\n")
}

func printLines(out *strings.Builder, instrs []*ir.Value) {
	for _, v := range instrs {
		out.WriteString("  " + v.Text + "\n")
	}
}

// printPhi names each predecessor by the label that it now leaves from.
func (p *planner) printPhi(out *strings.Builder, b *ir.Block, name, typ string, preds []*ir.Block, value func(int) string) {
	pairs := make([]string, len(preds))
	for i, pred := range preds {
		label := pred.Name
		if pred.Order >= 0 {
			from := p.blocks[pred.Order]
			if label = from.exit; from.unwindsTo(p.blocks[b.Order]) {
				label = from.unwindExit
			}
		}
		pairs[i] = "[ " + value(i) + ", " + label + " ]"
	}
	fmt.Fprintf(out, "  %s = phi %s %s\n", name, typ, strings.Join(pairs, ", "))
}

func (p *planner) printPathPhi(out *strings.Builder, b *blockPlan) {
	if len(b.in) == 1 {
		return
	}
	p.printPhi(out, b.Block, pathPhi(b), "i64", b.Edges, func(i int) string {
		if pred := b.Edges[i]; pred.Order >= 0 {
			return p.blocks[pred.Order].pathTo[b.Block]
		}
		return "0"
	})
}

// inheritsCursor holds for the blocks of a loop that calls nothing.
func (p *planner) inheritsCursor(b *ir.Block) bool {
	return b.Loop != nil && !p.calling[b.Loop] && !slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return pred.Terminator().IsCall() })
}

func (p *planner) findCallingLoops() {
	p.calling = map[*ir.Loop]bool{}
	for _, b := range p.blocks {
		if slices.ContainsFunc(b.items, func(it item) bool { return it.calls }) {
			for loop := b.Loop; loop != nil; loop = loop.Parent {
				p.calling[loop] = true
			}
		}
	}
}

func cursorPhi(b *blockPlan) string { return "%headroom.cursor." + strconv.Itoa(b.Order) }

func (p *planner) printCursorPhi(out *strings.Builder, b *blockPlan) {
	if p.inheritsCursor(b.Block) {
		p.printPhi(out, b.Block, cursorPhi(b), "ptr", b.Edges, func(i int) string {
			if pred := b.Edges[i]; pred.Order >= 0 {
				return p.blocks[pred.Order].bequest
			}
			return "null"
		})
	}
}

func pathPhi(b *blockPlan) string { return "%headroom.path." + strconv.Itoa(b.Order) }

func (p *planner) printBody(b *blockPlan) {
	b.exit, b.path, b.unchecked = b.Name, "0", p.uncheckedOnEntry(b)
	if len(b.in) > 1 {
		b.path = pathPhi(b)
	}
	if p.inheritsCursor(b.Block) {
		b.cursor = cursorPhi(b)
	}
	before := b.in
	for i, it := range b.items {
		switch {
		case it.isEvent:
			p.printEvent(b, it, before)
			before, b.path = [][]trace.Step{nil}, "0"
			continue
		case i == len(b.items)-1:
			if b.commit(); slices.ContainsFunc(b.Succs, p.inheritsCursor) {
				b.bequest = p.readCursor(b)
			}
			p.printPathsOut(b)
		case it.calls:
			b.commit()
			b.cursor, b.unchecked = "", Slack
		}
		if label, isLabel := strings.CutSuffix(it.line, ":"); isLabel { // where an invoke returns
			b.exit, b.unwindExit = "%"+label, b.exit
		}
		b.printf("%s", it.line)
	}
}

func (p *planner) uncheckedOnEntry(b *blockPlan) int {
	unchecked := 0
	for _, pred := range b.Preds {
		if pred.Order >= b.Order || p.blocks[pred.Order].unwindsTo(b) {
			return Slack
		}
		unchecked = max(unchecked, p.blocks[pred.Order].unchecked)
	}
	if b.Order == 0 {
		return Slack
	}
	return unchecked
}

func (p *planner) printPathsOut(b *blockPlan) {
	b.pathTo = make(map[*ir.Block]string, len(b.Succs))
	for _, succ := range b.Succs {
		b.pathTo[succ] = p.sum(b, b.path, p.blocks[succ.Order].firstOf[slices.Index(succ.Preds, b.Block)])
	}
}

func (p *planner) sum(b *blockPlan, path string, constant int) string {
	switch {
	case path == "0":
		return strconv.Itoa(constant)
	case constant == 0:
		return path
	}
	return p.emit(b, "add i64 %s, %d", path, constant)
}

func (p *planner) emit(b *blockPlan, format string, args ...any) string {
	name := p.newName()
	b.printf("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (p *planner) printEvent(b *blockPlan, it item, before [][]trace.Step) {
	first := len(p.program.Ops)
	for _, steps := range before {
		p.op(slices.Concat(steps, it.event)...)
	}
	p.reserve(b)
	event := p.mergePaths(b, first)
	if it.address != "" {
		shifted := p.emit(b, "shl i64 %s, %d", p.emit(b, "ptrtoint ptr %s to i64", it.address), trace.OpBits)
		event = p.emit(b, "or i64 %s, %s", shifted, event)
	}
	slot := b.cursor
	if b.ahead > 0 {
		slot = p.emit(b, "getelementptr i64, ptr %s, i64 %d", b.cursor, b.ahead)
	}
	b.printf("store i64 %s, ptr %s", event, slot)
	b.ahead++
	b.unchecked++
}

// reserve makes sure that the cursor is in a register, with room for an event.
func (p *planner) reserve(b *blockPlan) {
	if b.unchecked >= Slack {
		b.commit()
	}
	if p.readCursor(b); b.unchecked < Slack {
		return
	}
	full := p.emit(b, "icmp uge ptr %s, %s", b.cursor, p.emit(b, "load ptr, ptr @__headroom_limit"))
	advance, resume := p.newName(), p.newName()
	b.printf("br i1 %s, label %s, label %s\n%s:", full, advance, resume, advance[1:])
	fresh := p.emit(b, "call ptr @__headroom_advance()")
	b.printf("br label %s\n%s:", resume, resume[1:])
	b.cursor = p.emit(b, "phi ptr [ %s, %s ], [ %s, %s ]", b.cursor, b.exit, fresh, advance)
	b.exit, b.unchecked = resume, 0
}

func (p *planner) readCursor(b *blockPlan) string {
	if b.cursor == "" {
		b.cursor = p.emit(b, "load ptr, ptr @__headroom_cursor")
	}
	return b.cursor
}

func (b *blockPlan) commit() {
	if b.ahead > 0 {
		b.printf("%s.end = getelementptr i64, ptr %[1]s, i64 %d", b.cursor, b.ahead)
		b.cursor, b.ahead = b.cursor+".end", 0
		b.printf("store ptr %s, ptr @__headroom_cursor", b.cursor)
	}
}
