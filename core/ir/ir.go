// Package ir reads LLVM's textual IR. It understands the few things that
// headroom needs (control flow, operands, sizes, source positions) and keeps
// every instruction's text as it came, so a new LLVM release rarely breaks it.
package ir

import "strings"

// A Module is one translation unit.
type Module struct {
	// Functions are the definitions, in order.
	Functions []*Function
	// Folder is where it was compiled, if that was not here.
	Folder string
	// Preamble holds every top-level line but definitions and numbered metadata.
	Preamble []string

	globals    map[string]*Value
	aliases    map[*Value]*Value
	attributes map[string]string
	types      map[string]string
	layouts    map[string]*layout
	metadata   map[Ref]*Node
	order      []Ref
}

// A Function is a definition.
type Function struct {
	Module *Module
	// Symbol is the linker's name, without the @ or quotes.
	Symbol string
	// Header is the define line, without metadata and the brace.
	Header string
	Params []*Value
	Blocks []*Block
	// Reachable lists the blocks that can run, in reverse postorder.
	Reachable []*Block
	// Loops lists the natural loops, outer ones first.
	Loops      []*Loop
	Subprogram *Node
	// Origin is the function that this one was rewritten from, if it was.
	Origin *Function

	attachments string
	aliased     bool
	// hasRecords says that its variables are described as from LLVM 19 on, and not by calls.
	hasRecords bool
}

// A Block is a basic block.
type Block struct {
	Function *Function
	// Name includes the %.
	Name   string
	Instrs []*Value
	// Preds and Succs list each neighbour once. Preds omits unreachable blocks.
	Preds, Succs []*Block
	// Edges has the source of every edge that leads here, as a phi must list them.
	Edges []*Block
	// Order is the index in Reachable, or -1.
	Order int
	// Loop is the innermost loop that holds the block.
	Loop *Loop

	labelled    bool
	place       int // in Function.Blocks
	dominator   *Block
	enter, exit int // in a walk of the dominator tree
}

// A Value is an instruction, a parameter, a global or a constant.
type Value struct {
	// Op is the opcode of an instruction or constant expression, or one of the Op constants.
	Op string
	// Name is how other instructions refer to the value.
	Name string
	// Type is the result's type, where headroom has a use for it.
	Type string
	// Operands are the data operands: for a call its arguments, for a store the value and the address.
	Operands []*Value
	// OperandTypes parallels Operands, where the text gives them.
	OperandTypes []string
	Users        []*Value

	// Block and Index locate an instruction.
	Block *Block
	Index int
	// Text is the instruction without its metadata.
	Text string
	// Detail is the predicate of a comparison, the operation of an atomicrmw, or
	// the type that an alloca, a getelementptr or a byval parameter is about.
	Detail string
	// Targets are a terminator's successors, or a phi's predecessors, with repeats.
	Targets []*Block
	// Callee and Arguments belong to a call; Arguments is their full text.
	Callee    *Value
	Arguments []string

	// Variable is the source variable that the value is, or is the address of.
	Variable *Variable
	// Definition is set for a global that is a function of this module.
	Definition *Function
	// ReadOnly marks a constant global.
	ReadOnly bool
	// Origin is the instruction that this one stands for, in a rewritten function.
	Origin *Value

	attachments string
	debug       []string // the debug records that come before the instruction
}

// The Ops of values that are not instructions.
const (
	OpParam    = "param"
	OpGlobal   = "global"
	OpConstant = "constant"
	OpAsm      = "asm"
)

// Terminator is the block's last instruction.
func (b *Block) Terminator() *Value { return b.Instrs[len(b.Instrs)-1] }

// Phis are the phis that open the block.
func (b *Block) Phis() []*Value {
	n := 0
	for b.Instrs[n].Op == "phi" {
		n++
	}
	return b.Instrs[:n]
}

// From gives a phi's operand on the edge from a block.
func (v *Value) From(pred *Block) *Value {
	for i, target := range v.Targets {
		if target == pred {
			return v.Operands[i]
		}
	}
	return nil
}

// IsCall reports whether the instruction calls something.
func (v *Value) IsCall() bool { return v.Callee != nil }

// Symbol gives a global's linker name, and "" for any other value.
func (v *Value) Symbol() string {
	if v.Op != OpGlobal {
		return ""
	}
	return unquote(v.Name[1:])
}

// IsCopy reports whether the instruction passes its operand on unchanged, as
// those that MarkAssignments adds do.
func (v *Value) IsCopy() bool {
	return v.Op == "bitcast" && v.Block != nil && v.Type == v.OperandTypes[0]
}

// Original looks through copies.
func (v *Value) Original() *Value {
	for v.IsCopy() {
		v = v.Operands[0]
	}
	return v
}

// Object looks through copies and offsets to where a pointer came from.
func (v *Value) Object() *Value {
	for v.IsCopy() || v.Op == "getelementptr" {
		v = v.Operands[0]
	}
	return v
}

// IsUndefined reports whether the value is undef or poison.
func (v *Value) IsUndefined() bool { return v.Name == "undef" || v.Name == "poison" }

// IsInteger reports whether a type is an integer type.
func IsInteger(typ string) bool { return strings.HasPrefix(typ, "i") }

// IsPointer reports whether a type is a pointer type.
func IsPointer(typ string) bool { return strings.HasPrefix(typ, "ptr") }

// Globals holds every global that the module defines or names, by linker name.
func (m *Module) Globals() map[string]*Value { return m.globals }
