package machine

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
