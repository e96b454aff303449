package machine

// This file sorts operations into the classes that have a latency.

// A Class is a kind of operation with one latency. Saved traces hold these
// numbers, so new classes go at the end.
type Class uint8

// The classes of operation.
const (
	IntegerAdd Class = iota
	IntegerMultiply
	IntegerDivide
	AddressAdd
	Shift
	Logical
	Compare
	Select
	Convert
	Branch
	Load
	Store
	FloatAdd
	SingleMultiply
	DoubleMultiply
	SingleDivide
	DoubleDivide
	Call
	ClassCount
)

var classNames = [ClassCount]string{
	"integer_add", "integer_multiply", "integer_divide", "address_add", "shift", "logical",
	"compare", "select", "convert", "branch", "load", "store",
	"float_add", "single_multiply", "double_multiply", "single_divide", "double_divide", "call",
}

// String gives the class's key in a description.
func (c Class) String() string { return classNames[c] }

var classes = map[string]Class{
	"add": IntegerAdd, "sub": IntegerAdd, "mul": IntegerMultiply,
	"udiv": IntegerDivide, "sdiv": IntegerDivide, "urem": IntegerDivide, "srem": IntegerDivide,
	"shl": Shift, "lshr": Shift, "ashr": Shift,
	"and": Logical, "or": Logical, "xor": Logical, "fneg": Logical,
	"icmp": Compare, "fcmp": Compare, "select": Select,
	"fadd": FloatAdd, "fsub": FloatAdd, "fmul": DoubleMultiply, "fdiv": DoubleDivide, "frem": DoubleDivide,
	"load": Load, "store": Store, "atomicrmw": Load, "cmpxchg": Load, "va_arg": Load,
	"br": Branch, "switch": Branch, "indirectbr": Branch, "ret": Branch,
	"extractelement": Select, "insertelement": Select, "shufflevector": Select,
}

var singlePrecision = map[Class]Class{DoubleMultiply: SingleMultiply, DoubleDivide: SingleDivide}

// ClassOf gives the class of an LLVM opcode with a result type, if it has one of its own.
func ClassOf(opcode, typ string) (Class, bool) {
	class, known := classes[opcode]
	if single, differs := singlePrecision[class]; differs && typ == "float" {
		class = single
	}
	return class, known
}
