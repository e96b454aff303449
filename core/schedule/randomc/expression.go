package randomc

// This file has expressions. None has a side effect, and each can be an operand as it stands.

import "fmt"

// integer returns an unsigned or an unsigned long.
func (f *function) integer(depth int) string {
	if depth == 0 {
		return f.integerLeaf()
	}
	left, right := f.integer(depth-1), f.integer(f.random.IntN(depth))
	switch roll := f.random.IntN(100); {
	case roll < 66:
		return fmt.Sprintf("(%s %s %s)", left, pick(f, "+", "+", "+", "-", "-", "^", "^", "*", "|", "&"), right)
	case roll < 74:
		return fmt.Sprintf("(%s %s %d)", left, pick(f, "<<", ">>", "*", "/", "%"), f.between(2, 9))
	case roll < 78:
		return fmt.Sprintf("(%s %s (%s & 15))", left, pick(f, "<<", ">>"), right)
	case roll < 86:
		return fmt.Sprintf("(unsigned)((short)%s %s (signed char)%s)", left, pick(f, "+", "-", "*"), right)
	case roll < 91:
		return fmt.Sprintf("(unsigned)((int)%s %s %d)", left, pick(f, ">>", "/", "%"), f.between(2, 9))
	case roll < 95:
		return fmt.Sprintf("(%s + (%s))", left, f.comparison())
	}
	return fmt.Sprintf("(%s + (unsigned long)(long)(%s * 64))", left, f.realLeaf())
}

func (f *function) integerLeaf() string {
	arrays := f.arraysOf(false)
	l, inLoop := f.counter()
	switch roll := f.random.IntN(100); {
	case roll < 45 && len(arrays) > 0:
		a := pick(f, arrays...)
		return a.read(f.element(a))
	case roll < 55 && inLoop && l.current != "":
		return l.current
	case roll < 55 && inLoop:
		return "(unsigned)" + l.counter
	case roll < 86:
		return pick(f, f.integers...)
	case roll < 93:
		return pick(f, "(unsigned)x", "(unsigned)y", "(unsigned)n")
	}
	return fmt.Sprintf("%du", f.between(1, 99))
}

// real returns a value that passes the program's largest magnitude by at most a constant.
func (f *function) real(depth int) string {
	if depth == 0 {
		return f.realLeaf()
	}
	left, right := f.real(depth-1), f.real(f.random.IntN(depth))
	switch roll := f.random.IntN(100); {
	case roll < 25:
		return fmt.Sprintf("((%s %s %s) * 0.5f)", left, pick(f, "+", "-"), right)
	case roll < 45:
		return fmt.Sprintf("(%s * 0.75 %s %s * 0.2)", left, pick(f, "+", "-"), right)
	case roll < 80:
		return fmt.Sprintf("(%s %s %s)", left, pick(f, "+", "-", "*"), f.gain())
	case roll < 88:
		return fmt.Sprintf("(%s / (2 + %s))", left, f.gain())
	case roll < 92:
		return fmt.Sprintf("(-%s)", left)
	}
	return fmt.Sprintf("(%s + (signed char)%s)", left, f.integerLeaf())
}

// gain is between -1 and 1.
func (f *function) gain() string {
	if f.chance(40) {
		return "gains[" + f.subscript(0) + "]"
	}
	return pick(f, "r", "r", "0.3", "0.875f")
}

func (f *function) realLeaf() string {
	if arrays := f.arraysOf(true); len(arrays) > 0 && f.chance(65) {
		return f.element(pick(f, arrays...))
	}
	return pick(f, f.reals...)
}

// value returns what can be stored in an array.
func (f *function) value(a array, depth int) string {
	if a.real {
		return f.real(depth)
	}
	return f.integer(depth)
}

// comparison is a test without jumps.
func (f *function) comparison() string {
	l, inLoop := f.counter()
	switch roll := f.random.IntN(100); {
	case roll < 30 && len(f.arraysOf(true)) > 0:
		return fmt.Sprintf("%s %s %s", f.realLeaf(), pick(f, "<", ">", "<=", ">="), pick(f, f.realLeaf(), "0", "r"))
	case roll < 45:
		return fmt.Sprintf("(%s & %d) %s 0", f.integerLeaf(), pick(f, 1, 2, 3, 4), pick(f, "==", "!="))
	case roll < 57 && inLoop:
		return fmt.Sprintf("%s %s %d", l.counter, pick(f, "<", ">", "==", "!="), f.between(0, 6))
	case roll < 80:
		return fmt.Sprintf("(int)%s %s %s", f.integerLeaf(), pick(f, "<", ">", "<=", ">="), pick(f, "0", "2", "y"))
	}
	return fmt.Sprintf("%s %s %s", f.integerLeaf(), pick(f, "<", ">", "!="), f.integerLeaf())
}

func (f *function) condition() string {
	switch roll := f.random.IntN(100); {
	case roll < 72:
		return f.comparison()
	case roll < 94:
		return fmt.Sprintf("%s %s %s", f.comparison(), pick(f, "&&", "||"), f.comparison())
	}
	return fmt.Sprintf("!(%s && %s) || %s", f.comparison(), f.comparison(), f.comparison())
}

// rarely is a condition for leaving, which lets most loops run a while first.
func (f *function) rarely() string {
	return fmt.Sprintf("(%s & %d) == %d", f.integer(f.between(0, 1)), pick(f, 7, 15), f.between(3, 6))
}
