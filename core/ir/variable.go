package ir

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// This file ties values to the source's variables.

// A Variable is a variable of the source, or one piece of one.
type Variable struct {
	*Node
	// Offset is where the piece begins, in bytes, and Piece says that it is one.
	Offset int64
	Piece  bool
	// Addressed says that the value is the variable's address and not its content.
	Addressed bool
}

func (m *Module) variable(n *Node, expression string, addressed bool) *Variable {
	if n.Field("name") == "" || n.InLibrary() || n.Node("scope").InLibrary() {
		return nil
	}
	v := &Variable{Node: n, Addressed: addressed}
	_, operations, _ := cutGroup(expression)
	if parts := fields(operations); len(parts) == 3 && parts[0] == "DW_OP_LLVM_fragment" {
		offset, _ := strconv.ParseInt(parts[1], 10, 64)
		v.Offset, v.Piece = offset/8, true
	} else if len(parts) > 0 {
		return nil
	}
	return v
}

// Name gives a register variable's name, with the member or element if it is a piece.
func (v *Variable) Name() string {
	if v.IsDescribed() {
		return v.Field("name")
	}
	part := v.Node.Node("type").PartAt(v.Offset, 0, true)
	if part.InArray && !part.InLibrary && part.Path == "" && part.Type.Bytes() > 0 {
		return fmt.Sprintf("%s[%d]", v.Field("name"), v.Offset/part.Type.Bytes())
	}
	return v.Field("name") + part.Path
}

// IsDescribed holds for a Fortran array whose elements lie elsewhere: an allocatable one, a pointer, or one of assumed shape.
func (v *Variable) IsDescribed() bool {
	return v != nil && v.Node.Node("type").Field("dataLocation") != ""
}

// IsDeclaredIn reports whether a loop's body declares the variable.
func (v *Variable) IsDeclaredIn(loop *Loop) bool {
	start, end := loop.Extent()
	if loop.Header.Function.IsFortran() { // flang gives a BLOCK no scope of its own
		return v.File() == start.Scope.File() && start.Line < v.Int("line") && v.Int("line") <= end.Line
	}
	return start.Scope != nil && !v.Node.Node("scope").Encloses(start.Scope)
}

// readDebugRecords ties values to variables. The first record of a value is the assignment that made it,
// but the names of Fortran's ASSOCIATE give way to that which was declared before them.
func (r *reader) readDebugRecords(v *Value) {
	for _, record := range v.debug {
		text, _ := cutAttachments(strings.TrimSpace(record))
		head, arguments, _ := cutGroup(strings.TrimPrefix(text, "tail "))
		parts := fields(strings.ReplaceAll(arguments, "metadata ", ""))
		if len(parts) < 3 {
			continue
		}
		described, declared := words(parts[0]), strings.HasSuffix(head, "declare")
		value := r.values[described[len(described)-1]]
		if value == nil && declared && len(described) > 1 {
			value = r.commonMember(strings.Join(described[1:], " "))
		}
		if n := r.node(parts[1]); value != nil && (value.Variable == nil || v.Block.Function.IsFortran() && n.Int("line") < value.Variable.Int("line")) {
			value.Variable = cmp.Or(r.variable(n, parts[2], declared), value.Variable)
		}
	}
}

// commonMember makes one value of an address in a Fortran common block, whose parts each function names in its own way.
func (r *reader) commonMember(address string) *Value {
	v := r.value(address)
	if r.failed || v.Object().Op != OpGlobal || v.Object().Variable != nil {
		return nil
	}
	if v.Op == OpGlobal {
		zero := &Value{Op: OpConstant, Name: "0"}
		v = &Value{Op: "getelementptr", Name: address, Type: "ptr", Detail: "i8", Operands: []*Value{v, zero}, OperandTypes: []string{"ptr", "i64"}}
	}
	r.values[address] = v
	return v
}
