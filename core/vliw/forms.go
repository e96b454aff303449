package vliw

// This file makes the forms that transformations need as well as lowering.

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
)

// intern gives the graph's one pointer for a form.
func (g *Graph) intern(f Form) *Form {
	if g.forms[f] == nil {
		g.forms[f] = &f
	}
	return g.forms[f]
}

// BinaryForm is arithmetic or a comparison, such as "add" or "icmp slt", on two operands of a type.
func (g *Graph) BinaryForm(name, typ string) *Form {
	opcode, _, compares := strings.Cut(name, " ")
	f := Form{Name: name, Type: typ, Template: name + " " + typ + " " + Hole + ", " + Hole}
	if f.Class, _ = machine.ClassOf(opcode, typ); compares {
		f.Type = "i1"
	} else if f.Class == machine.IntegerDivide {
		f.Kind = Divide
	}
	return g.intern(f)
}

// CastForm converts between types.
func (g *Graph) CastForm(name, from, to string) *Form {
	return g.intern(Form{Name: name, Class: machine.Convert, Type: to, Template: name + " " + from + " " + Hole + " to " + to})
}

// SelectForm gives Args[1] if Args[0] is true, or else Args[2].
func (g *Graph) SelectForm(typ string) *Form {
	return g.intern(Form{Name: "select", Class: machine.Select, Type: typ, Template: fmt.Sprintf("select i1 %s, %s %[1]s, %[2]s %[1]s", Hole, typ)})
}

// IndexForm is an Index with an integer of some type.
func (g *Graph) IndexForm(indexType string, stride int64) *Form {
	return g.intern(Form{Name: Index, Class: machine.AddressAdd, Type: "ptr", Bytes: stride,
		Template: fmt.Sprintf("getelementptr [%d x i8], ptr %s, %s %[2]s", stride, Hole, indexType)})
}

// DisplaceForm is a Displace.
func (g *Graph) DisplaceForm() *Form {
	return g.intern(Form{Name: Displace, Class: machine.AddressAdd, Type: "ptr"})
}

// OverlapForm is an Overlap.
func (g *Graph) OverlapForm(span int64) *Form {
	return g.intern(Form{Name: Overlap, Class: machine.Compare, Type: "i1", Bytes: span})
}

// loadForm is a load of a type.
func (g *Graph) loadForm(typ string) *Form {
	return g.intern(Form{Name: "load", Kind: Load, Class: machine.Load, Type: typ, Bytes: int64(g.Function.Module.SizeOf(typ))})
}

// storeForm is a store of a type.
func (g *Graph) storeForm(typ string) *Form {
	return g.intern(Form{Name: "store", Kind: Store, Class: machine.Store, Type: typ, Bytes: int64(g.Function.Module.SizeOf(typ))})
}

// NewOp makes an operation that is in no node yet, with a new register if it has a result.
func (g *Graph) NewOp(form *Form, source *ir.Value, args ...Operand) *Op {
	op := g.newOp(form, source, args)
	if form.Type != "" && form.Kind != Store && form.Kind != Return {
		op.Dest = g.NewReg("", form.Type)
	}
	return op
}

func (g *Graph) newOp(form *Form, source *ir.Value, args []Operand) *Op {
	g.lastOp++
	return &Op{Form: form, ID: g.lastOp, Place: g.lastOp, Source: source, Args: args}
}

// NewJump makes a jump that is taken if any of the conditions holds.
func (g *Graph) NewJump(source *ir.Value, taken float64, conditions ...Operand) *Op {
	jump := g.NewOp(g.intern(Form{Name: "if", Kind: Jump, Class: machine.Branch}), source, conditions...)
	jump.Taken = taken
	return jump
}
