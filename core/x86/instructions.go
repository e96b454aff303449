package x86

// This file encodes each instruction. The destination decides the width.

// sized turns the opcode for wide operands into that for bytes, if need be.
func sized(opcode byte, width int) byte {
	if width == 1 {
		return opcode - 1
	}
	return opcode
}

// between encodes an instruction that has one opcode for each direction.
func (a *Assembler) between(toMemory byte, to, from Operand) {
	width := to.bytes()
	if r, isReg := from.(Reg); isReg {
		a.encode(width, r.number(), to, 0, sized(toMemory, width))
	} else {
		a.encode(width, to.(Reg).number(), from, 0, sized(toMemory+2, width))
	}
}

func (a *Assembler) withConstant(opcode byte, group int, to Operand, value Imm) {
	width := to.bytes()
	a.encode(width, group, to, min(width, 4), sized(opcode, width))
	a.constant(value, min(width, 4))
}

func (a *Assembler) arithmetic(group int, to, from Operand) {
	switch value, isConstant := from.(Imm); {
	case !isConstant:
		a.between(byte(group<<3|1), to, from)
	case value == Imm(int8(value)) && to.bytes() > 1:
		a.encode(to.bytes(), group, to, 1, 0x83)
		a.constant(value, 1)
	default:
		a.withConstant(0x81, group, to, value)
	}
}

// Add adds.
func (a *Assembler) Add(to, from Operand) { a.arithmetic(0, to, from) }

// Or sets bits.
func (a *Assembler) Or(to, from Operand) { a.arithmetic(1, to, from) }

// AddBelow adds 1 if the latest comparison was Below.
func (a *Assembler) AddBelow(to Reg) { a.arithmetic(2, to, Imm(0)) }

// And keeps bits.
func (a *Assembler) And(to, from Operand) { a.arithmetic(4, to, from) }

// Sub subtracts.
func (a *Assembler) Sub(to, from Operand) { a.arithmetic(5, to, from) }

// Xor flips bits.
func (a *Assembler) Xor(to, from Operand) { a.arithmetic(6, to, from) }

// Cmp sets the conditions as x - y does.
func (a *Assembler) Cmp(x, y Operand) { a.arithmetic(7, x, y) }

// Test sets the conditions as x & y does. Y is not in memory.
func (a *Assembler) Test(x, y Operand) {
	if value, isConstant := y.(Imm); isConstant {
		a.withConstant(0xf7, 0, x, value)
	} else {
		a.between(0x85, x, y)
	}
}

// Mov copies. A whole register takes a narrower source with zeros above it.
func (a *Assembler) Mov(to, from Operand) {
	r, toReg := to.(Reg)
	switch value, isConstant := from.(Imm); {
	case isConstant && toReg && value != Imm(int32(value)):
		a.emit(0x48|extensions(0, r), 0xb8|byte(r.number()&7))
		a.constant(value, 8)
	case isConstant:
		a.withConstant(0xc7, 0, to, value)
	case toReg && r.bytes() == 8 && from.bytes() <= 2:
		a.encode(4, r.number(), from, 0, 0x0f, sized(0xb7, from.bytes()))
	case toReg && r.bytes() == 8 && from.bytes() == 4:
		a.between(0x89, r.Low32(), from)
	default:
		a.between(0x89, to, from)
	}
}

// Lea computes an address.
func (a *Assembler) Lea(to Reg, from Mem) { a.encode(to.bytes(), to.number(), from, 0, 0x8d) }

// Shl shifts left.
func (a *Assembler) Shl(to Reg, count int) { a.shift(4, to, count) }

// Shr shifts zeros in from the left.
func (a *Assembler) Shr(to Reg, count int) { a.shift(5, to, count) }

func (a *Assembler) shift(group int, to Reg, count int) {
	a.encode(to.bytes(), group, to, 1, 0xc1)
	a.constant(Imm(count), 1)
}

// ShlBy sets to = from << count, and leaves the conditions alone.
func (a *Assembler) ShlBy(to Reg, from Operand, count Reg) { a.threeOperands(1, 0xf7, to, from, count) }

// ShrBy sets to = from >> count, and leaves the conditions alone.
func (a *Assembler) ShrBy(to Reg, from Operand, count Reg) { a.threeOperands(3, 0xf7, to, from, count) }

// LowBits sets to = from & (1<<count - 1).
func (a *Assembler) LowBits(to Reg, from Operand, count Reg) {
	a.threeOperands(0, 0xf5, to, from, count)
}

// threeOperands writes a VEX instruction on whole registers.
func (a *Assembler) threeOperands(prefix, opcode byte, to Reg, from Operand, third Reg) {
	a.emit(0xc4, ^extensions(to.number(), from)<<5|2, 0x80|^byte(third.number())&15<<3|prefix, opcode)
	a.operands(to.number(), from, 0)
}

// LeadingZeros counts them.
func (a *Assembler) LeadingZeros(to Reg, from Operand) {
	a.emit(0xf3)
	a.encode(8, to.number(), from, 0, 0x0f, 0xbd)
}

// TrailingZeros counts them.
func (a *Assembler) TrailingZeros(to Reg, from Operand) {
	a.emit(0xf3)
	a.encode(8, to.number(), from, 0, 0x0f, 0xbc)
}

// Mul sets to = from * factor.
func (a *Assembler) Mul(to Reg, from Operand, factor int) {
	a.encode(to.bytes(), to.number(), from, 4, 0x69)
	a.constant(Imm(factor), 4)
}

// MulBy sets to *= factor.
func (a *Assembler) MulBy(to Reg, factor Operand) {
	a.encode(to.bytes(), to.number(), factor, 0, 0x0f, 0xaf)
}

// Prefetch asks for a cache line, and never faults.
func (a *Assembler) Prefetch(line Mem) { a.encode(4, 1, line, 0, 0x0f, 0x18) }

// Push saves a register on the stack.
func (a *Assembler) Push(r Reg) { a.encode(4, 6, r, 0, 0xff) }

// Pop restores one.
func (a *Assembler) Pop(r Reg) { a.encode(4, 0, r, 0, 0x8f) }

// A Condition compares numbers without sign.
type Condition byte

// The conditions, by their encoding.
const (
	Below Condition = iota + 2
	AtLeast
	Equal
	Unequal
	AtMost
	Above

	Zero    = Equal
	NotZero = Unequal
	// Greater alone has a sign.
	Greater Condition = 15
)

// MovOn copies if the latest comparison met the condition.
func (a *Assembler) MovOn(c Condition, to Reg, from Operand) {
	a.encode(to.bytes(), to.number(), from, 0, 0x0f, 0x40|byte(c))
}

// Max raises a register to a value, without a branch.
func (a *Assembler) Max(to Reg, from Operand) {
	a.Cmp(to, from)
	a.MovOn(Below, to, from)
}

// Min lowers a register to a value, without a branch.
func (a *Assembler) Min(to Reg, from Operand) {
	a.Cmp(to, from)
	a.MovOn(Above, to, from)
}

// JumpOn jumps if the latest comparison met the condition.
func (a *Assembler) JumpOn(c Condition, to *Label) {
	a.emit(0x0f, 0x80|byte(c))
	a.target(to)
}

// If compares, and jumps if the condition holds.
func (a *Assembler) If(x Operand, c Condition, y Operand, to *Label) {
	a.Cmp(x, y)
	a.JumpOn(c, to)
}

// Jump jumps.
func (a *Assembler) Jump(to *Label) {
	a.emit(0xe9)
	a.target(to)
}

// JumpTo jumps to the address in a register.
func (a *Assembler) JumpTo(address Reg) { a.encode(4, 4, address, 0, 0xff) }

// Call calls a subroutine.
func (a *Assembler) Call(to *Label) {
	a.emit(0xe8)
	a.target(to)
}

// Ret returns from a subroutine, or to Run.
func (a *Assembler) Ret() { a.emit(0xc3) }
