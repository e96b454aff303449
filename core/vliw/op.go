package vliw

// This file has operations and their operands.

import (
	"slices"
	"strconv"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
)

// A Reg is a register, of which there are as many as are needed. 0 is none.
type Reg int32

// An Operand is a register, or else LLVM's text for something that never changes during a call.
type Operand struct {
	Reg      Reg
	Constant string
}

// Use makes an operand of a register.
func (r Reg) Use() Operand { return Operand{Reg: r} }

// Integer makes an operand of a number.
func Integer(n int64) Operand { return Operand{Constant: strconv.FormatInt(n, 10)} }

// Int gives the value of an integer constant.
func (o Operand) Int() (int64, bool) {
	if o.Reg != 0 || o.Constant == "" || o.Constant[0] > '9' || o.Constant[0] == '%' {
		return 0, false
	}
	n, err := strconv.ParseInt(o.Constant, 10, 64)
	return n, err == nil
}

// A Kind says how freely an operation may move.
type Kind uint8

// The kinds up to Load may run on a path that never asked for them.
const (
	// Pure has a result and nothing else.
	Pure Kind = iota
	// Divide can trap.
	Divide
	// Load reads at Args[0] + Offset.
	Load
	// Store writes Args[1] at Args[0] + Offset. If there is an Args[2], it does so only when that is true.
	Store
	// Quiet is a call, such as sqrt, that touches none of the program's memory.
	Quiet
	// Call may do anything. Volatile and atomic accesses count as calls.
	Call
	// Jump is taken if any of its Args is true.
	Jump
	// Return leaves the function.
	Return
)

// Hole stands for an operand in a Form's template.
const Hole = "\x00"

// A Form is what an operation does, whatever its operands. Equal forms of a graph are one pointer.
type Form struct {
	// Name is LLVM's opcode, with the predicate or callee if there is one, or one of the names below.
	Name  string
	Kind  Kind
	Class machine.Class
	// Type is that of the result, or of the value that is stored or returned.
	Type string
	// Template is the instruction's text, with a Hole for each operand in turn.
	Template string
	// Bytes is the size of an access, the stride of an Index, or the span of an Overlap.
	Bytes int64
	// Exact says that the source promises no signed overflow.
	Exact bool
	// Pad is the landingpad of a call that may throw. The result is then {threw, exception, value}.
	Pad string
}

// The names of the forms that are no LLVM instruction.
const (
	// Index gives Args[0] + Args[1]*Bytes.
	Index = "index"
	// Displace gives Args[0] + Offset.
	Displace = "offset"
	// Overlap tells whether Args[0] - Args[1] + Offset, unsigned, is below Bytes.
	Overlap = "overlap"
)

// An Op is an operation. It lies in one node, and cloning a node clones it.
type Op struct {
	*Form
	// ID is unique in the graph. Place is kept by clones, so a pass can set it to find them later.
	ID, Place int32
	Dest      Reg
	Args      []Operand
	Offset    int64
	// Source is the instruction that it came from, or stands in for.
	Source *ir.Value
	// Speculative says that it may run when nothing asked for it, and so must not trap.
	Speculative bool
	// Taken is the share of a jump's runs that take it.
	Taken float64
	// Guards marks a jump that is taken when a run-time test finds a conflict.
	Guards bool
	// Rank is the guidance's to use.
	Rank int32
	Access
}

// Access is what is known of a load or store beyond its Source.
type Access struct {
	// Trips counts the iterations of each loop around Source, outermost first, since
	// the last seam. A missing count is 0. It is shared, so never changed in place.
	Trips []int32
	// Adrift says that it has crossed a seam, so Trips mean nothing. Vague says that not even Source does.
	Adrift, Vague bool
	// Apart lists the Marks of earlier accesses that a run-time test has shown it not to touch.
	Mark  int32
	Apart []int32
}

// MaySpeculate reports whether the operation may move above a jump.
func (f *Form) MaySpeculate() bool { return f.Kind <= Load }

// IsAccess reports whether the operation is a load or a store.
func (f *Form) IsAccess() bool { return f.Kind == Load || f.Kind == Store }

// IsFlop reports whether the operation is floating-point arithmetic.
func (f *Form) IsFlop() bool { return f.Class >= machine.FloatAdd && f.Class <= machine.DoubleDivide }

// Slots is how many processors the operation takes. A jump takes one for each condition.
func (op *Op) Slots() int {
	if op.Kind == Jump {
		return len(op.Args)
	}
	return 1
}

// Reads reports whether the register is an operand.
func (op *Op) Reads(r Reg) bool {
	return r != 0 && slices.ContainsFunc(op.Args, func(arg Operand) bool { return arg.Reg == r })
}

// Line is the operation's line in the source, or 0.
func (op *Op) Line() int {
	if op.Source == nil {
		return 0
	}
	return op.Source.Location().Line
}

// Interferes reports whether two operations have an order to keep for memory's sake.
// Across says that a seam lies between them.
func (g *Graph) Interferes(a, b *Op, across bool) bool {
	switch {
	case a.Kind < Load || b.Kind < Load || a.Kind > Call || b.Kind > Call || a.Kind == Load && b.Kind == Load:
		return false
	case a.Kind == Call || b.Kind == Call:
		return true
	case a.Kind == Quiet || b.Kind == Quiet:
		return false
	}
	return g.Apart == nil || !g.Apart(a, b, across)
}
