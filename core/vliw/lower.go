package vliw

// This file turns a function into a graph with one operation in each node.

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
)

// The guesses that stand until a run has been counted.
const (
	guessedTrips = 20
	fatalShare   = 0.001
)

type lowering struct {
	*Graph
	regs  map[*ir.Value]Reg
	heads map[*ir.Block]*Node
	block *ir.Block
	// open is the leaf that the block's next node goes on.
	open       *Edge
	readsErrno bool
}

// Lower gives a function's sequential graph, which is not Timed.
func Lower(f *ir.Function, target Target) (*Graph, error) {
	g := &Graph{Target: target, Function: f, Entry: &Edge{}, forms: map[Form]*Form{}, locals: map[string]string{}}
	g.NewReg("", "") // register 0, which is none
	l := lowering{Graph: g, regs: map[*ir.Value]Reg{}, heads: map[*ir.Block]*Node{}, readsErrno: seesErrno(f)}
	for _, b := range f.Reachable {
		if b.Terminator().Op == "callbr" {
			return nil, fmt.Errorf("line %d is an asm goto, which cannot be scheduled", b.Terminator().Location().Line)
		}
		l.heads[b] = g.NewNode(&Node{Loop: b.Loop, Flow: guessedFlow(b)})
	}
	g.Entry.Link(l.heads[f.Reachable[0]])
	for _, b := range f.Reachable {
		l.block, l.open = b, l.heads[b].Tree
		for _, v := range b.Instrs[len(b.Phis()) : len(b.Instrs)-1] {
			l.instruction(v)
		}
		l.terminator(b.Terminator())
	}
	g.Recount()
	g.Sweep()
	g.Renumber()
	for _, n := range g.Nodes() {
		for _, op := range n.Issued() {
			op.ID, op.Place, g.lastOp = n.ID, n.ID, max(g.lastOp, n.ID)
		}
	}
	return g, nil
}

func guessedFlow(b *ir.Block) float64 {
	flow := 1.0
	for loop := b.Loop; loop != nil; loop = loop.Parent {
		flow *= guessedTrips
	}
	if b.IsFatal() {
		return flow * fatalShare
	}
	return flow
}

// IsFixedSlot reports whether an instruction is an alloca that is made once, on entry.
func IsFixedSlot(v *ir.Value) bool {
	return v.Op == "alloca" && v.Block.Order == 0 && (len(v.Operands) == 0 || v.Operands[0].Op == ir.OpConstant)
}

// Defined is LLVM's text for a constant, with 0 for an undefined one so that all versions of a function agree.
func Defined(v *ir.Value) string {
	if v.IsUndefined() {
		return "zeroinitializer"
	}
	return v.Name
}

func (l *lowering) operand(v *ir.Value) Operand {
	for v = v.Original(); v.IsCall() && strings.HasPrefix(v.Callee.Symbol(), "llvm.expect."); {
		v = v.Operands[0].Original()
	}
	if v.Block == nil || IsFixedSlot(v) {
		if _, err := strconv.Atoi(strings.TrimPrefix(v.Name, "%")); err == nil && v.Op != ir.OpConstant { // a bare number would read as one
			if l.locals[v.Name] = "local" + v.Name[1:]; v.Variable != nil {
				l.locals[v.Name] = v.Variable.Name()
			}
		}
		return Operand{Constant: Defined(v)}
	}
	if l.regs[v] == 0 {
		l.regs[v] = l.NewReg(nameOf(v), v.ResultType())
	}
	return l.regs[v].Use()
}

// nameOf finds the source variable that a value is assigned to.
func nameOf(v *ir.Value) string {
	if v.Variable != nil && !v.Variable.Addressed {
		return v.Variable.Name()
	}
	for _, user := range v.Users {
		if user.IsCopy() {
			return nameOf(user)
		}
	}
	return ""
}

func (l *lowering) operands(values []*ir.Value) (args []Operand) {
	for _, v := range values {
		args = append(args, l.operand(v))
	}
	return args
}

// node adds a node to the block.
func (l *lowering) node() *Node {
	n := l.NewNode(l.heads[l.block])
	l.open.Link(n)
	l.open = n.Tree
	return n
}

// step adds an operation that writes a new register.
func (l *lowering) step(form *Form, v *ir.Value, args ...Operand) *Op {
	op := l.NewOp(form, v, args...)
	l.Add(l.node(), op)
	return op
}

// whole adds an operation that gives the instruction's result.
func (l *lowering) whole(form *Form, v *ir.Value, args ...Operand) *Op {
	op := l.newOp(form, v, args)
	if v.Name != "" {
		op.Dest = l.operand(v).Reg
	}
	l.Add(l.node(), op)
	return op
}

// address splits a pointer into a register or constant, and the displacement that an access adds for free.
func (l *lowering) address(pointer *ir.Value) (Operand, int64) {
	pointer = pointer.Original()
	if pointer.Op == "getelementptr" && pointer.Block != nil {
		if offset, terms := l.Function.Module.Steps(pointer); len(terms) == 0 {
			base, more := l.address(pointer.Operands[0])
			return base, offset + more
		}
	}
	return l.operand(pointer), 0
}

func (l *lowering) instruction(v *ir.Value) {
	typ := v.ResultType()
	switch {
	case v.IsCopy() || IsFixedSlot(v) || v.Op == "landingpad" || isHint(v):
	case IsPlainAccess(v) && v.Op == "load":
		base, offset := l.address(v.Operands[0])
		l.whole(l.loadForm(typ), v, base).Offset = offset
	case IsPlainAccess(v):
		base, offset := l.address(v.Operands[1])
		l.whole(l.storeForm(v.OperandTypes[0]), v, base, l.operand(v.Operands[0])).Offset = offset
	case v.Op == "getelementptr":
		l.subscripts(v)
	case v.IsCast():
		form := *l.CastForm(v.Op, v.OperandTypes[0], typ)
		if v.KeepsBits() {
			form.Class = machine.Logical
		}
		l.whole(l.intern(form), v, l.operand(v.Operands[0]))
	case v.Op == "select" && v.OperandTypes[0] == "i1":
		l.whole(l.SelectForm(typ), v, l.operands(v.Operands)...)
	case v.IsArithmetic() && len(v.Operands) == 2:
		l.whole(l.arithmeticForm(v), v, l.operands(v.Operands)...)
	default:
		form, args := l.verbatim(v, v.Body())
		l.whole(l.intern(form), v, args...)
	}
}

func (l *lowering) arithmeticForm(v *ir.Value) *Form {
	form := *l.BinaryForm(strings.TrimSpace(v.Op+" "+v.Detail), v.OperandTypes[0])
	form.Type, form.Exact = v.ResultType(), v.HasFlag("nsw")
	if divisor, _ := v.Operands[1].Original().Int(); form.Kind == Divide && divisor > 0 {
		form.Kind = Pure
	} else if form.Kind == Divide && !ir.IsInteger(form.Type) { // a vector has no one safe divisor
		form.Kind = Quiet
	}
	return l.intern(form)
}

// subscripts takes one address addition for each variable index, and one for the constant part.
func (l *lowering) subscripts(v *ir.Value) {
	offset, terms := l.Function.Module.Steps(v)
	pointer, more := l.address(v.Operands[0])
	offset += more
	for i, term := range terms {
		add := l.step
		if i == len(terms)-1 && offset == 0 {
			add = l.whole
		}
		pointer = add(l.IndexForm(term.Type, term.Stride), v, pointer, l.operand(term.Index)).Dest.Use()
	}
	if offset != 0 || len(terms) == 0 {
		l.whole(l.DisplaceForm(), v, pointer).Offset = offset
	}
}

// verbatim keeps an instruction's text, with holes for the registers and local constants in it.
func (l *lowering) verbatim(v *ir.Value, text string) (form Form, args []Operand) {
	form = Form{Name: v.Op, Type: v.ResultType()}
	form.Kind, form.Class = kindOf(v, l.readsErrno)
	values := v.Operands
	if v.IsCall() {
		form.Name, values = strings.TrimSpace("call "+v.Callee.Symbol()), append([]*ir.Value{v.Callee}, values...)
		text = "call" + text[strings.Index(text, v.Op+" ")+len(v.Op):] // a tail call may no longer be last
	}
	form.Template = ir.ReplaceLocals(text, func(name string) string {
		at := slices.IndexFunc(values, func(operand *ir.Value) bool { return operand.Name == name })
		if at < 0 {
			return ""
		}
		args = append(args, l.operand(values[at]))
		return Hole
	})
	return form, args
}

func (l *lowering) terminator(v *ir.Value) {
	switch {
	case v.Op == "br" && len(v.Targets) == 1:
		l.leave(l.open, v.Targets[0])
	case v.Op == "br":
		l.branch(v, l.operand(v.Operands[0]), v.Targets[0])
		l.leave(l.open, v.Targets[1])
	case v.Op == "switch":
		cases := make([]switchCase, len(v.Targets)-1)
		for i, constant := range v.Cases() {
			value, isNumber := new(big.Int).SetString(strings.NewReplacer("true", "-1", "false", "0").Replace(constant), 10)
			if !isNumber {
				value = new(big.Int)
			}
			cases[i] = switchCase{constant, value, v.Targets[i+1]}
		}
		slices.SortFunc(cases, func(a, b switchCase) int { return a.value.Cmp(b.value) })
		l.search(v, cases)
	case v.Op == "indirectbr" && len(v.Targets) > 0:
		for _, target := range v.Targets[1:] {
			label := Operand{Constant: fmt.Sprintf("blockaddress(%s, %s)", l.Function.Module.Globals()[l.Function.Symbol].Name, target.Name)}
			l.branch(v, l.step(l.BinaryForm("icmp eq", "ptr"), v, l.operand(v.Operands[0]), label).Dest.Use(), target)
		}
		l.leave(l.open, v.Targets[0])
	case v.Op == "invoke":
		l.invoke(v)
	default:
		form := Form{Name: v.Op, Kind: Return, Class: machine.Branch, Template: v.Text}
		var args []Operand
		if len(v.Operands) > 0 {
			form.Type, args = v.OperandTypes[0], l.operands(v.Operands)
			form.Template = v.Op + " " + form.Type + " " + Hole
		}
		l.node().Tree.Jump = l.NewOp(l.intern(form), v, args...)
	}
}

// fork adds a jump, and leaves its Else open.
func (l *lowering) fork(v *ir.Value, condition Operand, taken float64) (then *Edge) {
	n := l.node()
	n.Tree.Jump, n.Tree.Then, n.Tree.Else = l.NewJump(v, taken, condition), &Edge{From: n}, &Edge{From: n}
	l.open = n.Tree.Else
	return n.Tree.Then
}

func (l *lowering) branch(v *ir.Value, condition Operand, target *ir.Block) {
	var all float64
	weight := func(b *ir.Block) float64 { return min(l.heads[b].Flow, l.heads[l.block].Flow) }
	for _, b := range v.Targets {
		all += weight(b)
	}
	l.leave(l.fork(v, condition, weight(target)/all), target)
}

// leave ends a path through the block.
func (l *lowering) leave(e *Edge, target *ir.Block) {
	var copies []Copy
	for _, phi := range target.Phis() {
		if c := (Copy{l.operand(phi).Reg, l.operand(phi.From(l.block))}); c.Source.Reg != c.Dest {
			copies = append(copies, c)
		}
	}
	e.Copies = Compose(e.Copies, copies)
	e.Link(l.heads[target])
	if target.Order <= l.block.Order {
		e.Seam, e.To.Head = true, true
		if target.IsHeader() && target.Loop.Contains(l.block) {
			e.Closes = []*ir.Loop{target.Loop}
		}
	}
}

type switchCase struct {
	constant string
	value    *big.Int
	target   *ir.Block
}

// search halves a switch until a few cases are left, and tries those in turn.
func (l *lowering) search(v *ir.Value, cases []switchCase) {
	const few = 3
	compare := func(predicate string, c switchCase) Operand {
		return l.step(l.BinaryForm("icmp "+predicate, v.OperandTypes[0]), v, l.operand(v.Operands[0]), Operand{Constant: c.constant}).Dest.Use()
	}
	if half := len(cases) / 2; len(cases) > few {
		below := l.fork(v, compare("slt", cases[half]), 0.5)
		l.search(v, cases[half:])
		l.open = below
		l.search(v, cases[:half])
		return
	}
	for _, c := range cases {
		l.branch(v, compare("eq", c), c.target)
	}
	l.leave(l.open, v.Targets[0])
}

// invoke makes a call whose result says whether it threw, and a jump on that.
func (l *lowering) invoke(v *ir.Value) {
	pad := v.Targets[1].Instrs[len(v.Targets[1].Phis())]
	text := v.Body()
	form, args := l.verbatim(v, text[:strings.LastIndex(text, " to label ")])
	form.Kind, form.Pad = Call, pad.Body()
	form.Type = fmt.Sprintf("{ i1, %s, %s }", pad.ResultType(), cmp.Or(form.Type, "{}"))
	outcome := l.step(l.intern(form), v, args...).Dest.Use()
	part := func(index int, typ string) *Form {
		return l.intern(Form{Name: "extractvalue", Class: machine.Logical, Type: typ, Template: fmt.Sprintf("extractvalue %s %s, %d", form.Type, Hole, index)})
	}
	threw := l.fork(v, l.step(part(0, "i1"), v, outcome).Dest.Use(), fatalShare)
	if v.Name != "" {
		l.whole(part(2, v.ResultType()), v, outcome)
	}
	l.leave(l.open, v.Targets[0])
	l.open = threw
	l.whole(part(1, pad.ResultType()), pad, outcome)
	l.leave(l.open, v.Targets[1])
}
