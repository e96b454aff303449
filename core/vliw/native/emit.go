package native

// This file prints a graph back as LLVM: each node reads all, writes all, jumps, and counts a cycle.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/vliw"
)

// A counter counts the runs of a leaf, if it has one, and of the nodes that must follow.
type counter struct {
	edge  *vliw.Edge
	nodes []*vliw.Node
}

// An emitter prints one version of a function. A register lives in a stack slot,
// but only if something reads it outside the basic block that wrote it.
type emitter struct {
	*function
	g       *vliw.Graph
	version *version
	prefix  string
	lines   []line
	// values are those of the registers that this basic block has written.
	values  map[vliw.Reg]string
	slotted []bool
	counter *counter
	started map[*vliw.Node]bool
	waiting []*vliw.Node
}

// A line that saves a register is left out if that has no slot.
type line struct {
	text  string
	saves vliw.Reg
}

func (f *function) emit(g *vliw.Graph, v *version, prefix string) {
	e := &emitter{function: f, g: g, version: v, prefix: prefix, slotted: make([]bool, g.Regs()), started: map[*vliw.Node]bool{}}
	e.label(prefix)
	e.follow(g.Entry)
	for len(e.waiting) > 0 {
		n := e.waiting[len(e.waiting)-1]
		e.waiting = e.waiting[:len(e.waiting)-1]
		e.label(fmt.Sprintf("%s.n%d", prefix, n.ID))
		e.count(nil)
		e.run(n)
	}
	for _, l := range e.lines {
		if l.saves == 0 || e.slotted[l.saves] {
			f.code.WriteString(l.text + "\n")
		}
	}
	for r, slotted := range e.slotted {
		if slotted {
			fmt.Fprintf(&f.slots, "  %%%s.r%d = alloca %s\n", prefix, r, g.TypeOf(vliw.Reg(r)))
		}
	}
}

func (e *emitter) say(format string, args ...any) {
	e.lines = append(e.lines, line{text: "  " + fmt.Sprintf(format, args...)})
}

// let prints an instruction, and gives the name of its result.
func (e *emitter) let(format string, args ...any) string {
	name := "%" + e.fresh()
	e.say(name[:1]+name+" = "+format, args...)
	return name
}

func (e *emitter) label(name string) {
	e.lines, e.values = append(e.lines, line{text: name + ":"}), map[vliw.Reg]string{}
}

func (e *emitter) count(edge *vliw.Edge) {
	e.counter = &counter{edge: edge}
	e.version.counters[e.program.counters] = e.counter
	e.lines = append(e.lines, line{text: e.increment()})
}

func (e *emitter) read(o vliw.Operand) string {
	if o.Reg == 0 {
		return e.renamed(o.Constant)
	}
	if value, known := e.values[o.Reg]; known {
		return value
	}
	e.slotted[o.Reg] = true
	return e.let("load %s, ptr %%%s.r%d", e.g.TypeOf(o.Reg), e.prefix, o.Reg)
}

func (e *emitter) readAll(op *vliw.Op) []string {
	args := make([]string, len(op.Args))
	for i, arg := range op.Args {
		args[i] = e.read(arg)
	}
	return args
}

func (e *emitter) write(r vliw.Reg, value string) {
	if r != 0 {
		e.values[r] = value
		e.lines = append(e.lines, line{fmt.Sprintf("  store %s %s, ptr %%%s.r%d", e.g.TypeOf(r), value, e.prefix, r), r})
	}
}

// follow starts a counted stretch at a leaf.
func (e *emitter) follow(leaf *vliw.Edge) {
	e.count(leaf)
	if n := e.cross(leaf); n != nil {
		e.run(n)
	}
}

// cross does a leaf's copies. It gives the next node if that belongs in the same basic block, and else jumps.
func (e *emitter) cross(leaf *vliw.Edge) *vliw.Node {
	values := make([]string, len(leaf.Copies))
	for i, c := range leaf.Copies {
		values[i] = e.read(c.Source)
	}
	for i, c := range leaf.Copies {
		e.write(c.Dest, values[i])
	}
	n := leaf.To
	if len(n.Preds) == 1 {
		return n
	}
	if e.say("br label %%%s.n%d", e.prefix, n.ID); !e.started[n] {
		e.started[n], e.waiting = true, append(e.waiting, n)
	}
	return nil
}

func (e *emitter) run(n *vliw.Node) {
	for ; n != nil; n = e.cross(n.Tree) {
		e.counter.nodes = append(e.counter.nodes, n)
		decisions := map[*vliw.Op][]string{}
		for _, jump := range n.Issued()[len(n.Ops):] {
			decisions[jump] = e.readAll(jump)
		}
		// Loads come before the stores and calls of their node, which only later nodes see.
		results := make([]string, len(n.Ops))
		for _, early := range []bool{true, false} {
			for i, op := range n.Ops {
				if op.MaySpeculate() == early {
					results[i] = e.operate(op, e.readAll(op))
				}
			}
		}
		for i, op := range n.Ops {
			e.write(op.Dest, results[i])
		}
		if n.Tree.Jump != nil {
			e.decide(n.Tree, decisions)
			return
		}
		if slices.ContainsFunc(n.Ops, func(op *vliw.Op) bool { return op.Kind == vliw.Call }) {
			e.count(nil) // it may not return, or return twice
		}
	}
}

func (e *emitter) decide(tree *vliw.Edge, decisions map[*vliw.Op][]string) {
	args := decisions[tree.Jump]
	switch {
	case tree.Jump == nil:
		e.follow(tree)
	case tree.Then == nil:
		if tree.Jump.Name == "ret" && len(args) > 0 {
			e.say("%s", e.noteReturn(tree.Jump.Source, args[0]))
		}
		e.say("%s", filled(tree.Jump.Template, args))
	default:
		condition := args[0]
		for _, other := range args[1:] {
			condition = e.let("or i1 %s, %s", condition, other)
		}
		then, otherwise := e.fresh(), e.fresh()
		e.say("br i1 %s, label %%%s, label %%%s", condition, then, otherwise)
		e.label(then)
		e.decide(tree.Then, decisions)
		e.label(otherwise)
		e.decide(tree.Else, decisions)
	}
}

func filled(template string, args []string) string {
	for _, arg := range args {
		template = strings.Replace(template, vliw.Hole, arg, 1)
	}
	return template
}

func (e *emitter) displaced(pointer string, offset int64) string {
	if offset == 0 {
		return pointer
	}
	return e.let("getelementptr i8, ptr %s, i64 %d", pointer, offset)
}

// operate prints an operation, and gives its result.
func (e *emitter) operate(op *vliw.Op, args []string) string {
	switch {
	case op.Kind == vliw.Load:
		address := e.displaced(args[0], op.Offset)
		if op.Speculative {
			address = e.let("call ptr @headroom_readable(ptr %s, i64 %d)", address, op.Bytes)
		}
		return e.let("load %s, ptr %s, align 1", op.Type, address)
	case op.Kind == vliw.Store:
		address := e.displaced(args[0], op.Offset)
		if len(args) > 2 {
			address = e.let("select i1 %s, ptr %s, ptr @headroom_nowhere", args[2], address)
		}
		e.say("store %s %s, ptr %s, align 1\n%s", op.Type, args[1], address, e.note(op.Source, op.Type, address))
		return ""
	case op.Name == vliw.Displace:
		return e.displaced(args[0], op.Offset)
	case op.Name == vliw.Overlap:
		apart := e.let("sub i64 %s, %s", e.let("ptrtoint ptr %s to i64", e.displaced(args[0], op.Offset)), e.let("ptrtoint ptr %s to i64", args[1]))
		return e.let("icmp ult i64 %s, %d", apart, op.Bytes)
	case op.Kind == vliw.Divide && op.Speculative:
		args[1] = e.safeDivisor(op, args[0], args[1])
	case op.Pad != "":
		return e.invoke(op, args)
	case op.Type == "":
		e.say("%s", filled(op.Template, args))
		return ""
	}
	return e.let("%s", filled(op.Template, args))
}

func (e *emitter) safeDivisor(op *vliw.Op, dividend, divisor string) string {
	traps := e.let("icmp eq %s %s, 0", op.Type, divisor)
	if op.Name[0] == 's' { // only the least number is its own negation, apart from 0, whose quotient is 0 either way
		extreme := e.let("icmp eq %s %s, %s", op.Type, dividend, e.let("sub %s 0, %s", op.Type, dividend))
		traps = e.let("or i1 %s, %s", traps, e.let("and i1 %s, %s", extreme, e.let("icmp eq %s %s, -1", op.Type, divisor)))
	}
	return e.let("select i1 %s, %s 1, %[2]s %s", traps, op.Type, divisor)
}

// invoke gives {threw, exception, value}. Its blocks leave the values known, since those are from a block above.
func (e *emitter) invoke(op *vliw.Op, args []string) string {
	returned, threw, after := e.fresh(), e.fresh(), e.fresh()
	call := fmt.Sprintf("invoke%s to label %%%s unwind label %%%s", strings.TrimPrefix(filled(op.Template, args), "call"), returned, threw)
	normal := "zeroinitializer"
	if op.Source.Name == "" {
		e.say("%s\n%s:", call, returned)
	} else {
		normal = e.let("insertvalue %s zeroinitializer, %s %s, 2", op.Type, op.Source.ResultType(), e.let("%s\n%s:", call, returned))
	}
	e.say("br label %%%s\n%s:", after, threw)
	pad := op.Source.Targets[1].Instrs[len(op.Source.Targets[1].Phis())]
	caught := e.let("insertvalue %s zeroinitializer, %s %s, 1", op.Type, pad.ResultType(), e.let("%s", op.Pad))
	caught = e.let("insertvalue %s %s, i1 true, 0", op.Type, caught)
	e.say("br label %%%s\n%[1]s:", after)
	return e.let("phi %s [ %s, %%%s ], [ %s, %%%s ]", op.Type, normal, returned, caught, threw)
}

// isComparable reports whether a type has no padding, whose bytes could differ.
func isComparable(typ string) bool {
	return ir.IsInteger(typ) || ir.IsPointer(typ) || !strings.ContainsAny(typ, "%[{")
}
