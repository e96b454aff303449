package randomc

// This file has statements other than loops.

import "fmt"

// statements writes about that many assignments, with control flow around them.
func (f *function) statements(size int) {
	for size > 0 {
		part := f.between(1, size)
		switch roll := f.random.IntN(100); {
		case roll < 22 && len(f.loops) < 3 || roll < 36 && len(f.loops) == 0:
			f.anyLoop(part)
		case roll < 50 && f.indent < 5:
			f.branch(part)
		default:
			pick(f, f.assignment, f.assignment, f.assignment, f.guarded, f.guarded, f.jump, f.helper, f.choice)()
			part = 1
		}
		size -= part
	}
}

// assignment writes straight code.
func (f *function) assignment() {
	depth := pick(f, 1, 1, 1, 2)
	a := pick(f, f.arrays...)
	switch roll := f.random.IntN(100); {
	case roll < 40:
		f.write(a, f.element(a), f.value(a, depth))
	case roll < 58:
		f.recurrence(a)
	case roll < 68:
		f.swap(a)
	case a.real && roll < 82:
		f.line("sum += %s * %s;", f.realLeaf(), f.realLeaf()) // nothing reads sum, so it may grow
	case a.real:
		f.line("%s = %s;", pick(f, f.reals...), f.real(depth))
	default:
		f.line("%s %s %s;", pick(f, f.integers...), pick(f, "=", "+=", "+=", "^=", "-="), f.integer(depth))
	}
}

// recurrence computes an element from the one 1 to 4 before or after it, or else from itself.
func (f *function) recurrence(a array) {
	to := f.element(a)
	from := to
	if l, inLoop := f.counter(); inLoop && (a.shape == global || a.shape == pointer) && f.chance(80) {
		to, from = fmt.Sprintf("%s[%s + %d]", a.name, l.counter, f.between(1, 4)), fmt.Sprintf("%s[%s]", a.name, l.counter)
		if f.chance(25) {
			to, from = from, to
		}
	}
	if a.real {
		f.write(a, to, fmt.Sprintf("(%s * %s + %s)", from, f.gain(), f.gain()))
	} else {
		f.write(a, to, fmt.Sprintf("(%s %s %s)", a.read(from), pick(f, "+", "^", "* 3 +"), f.integerLeaf()))
	}
}

// swap passes values around, which in a loop makes a cycle or a chain of phis.
func (f *function) swap(a array) {
	switch roll := f.random.IntN(4); {
	case a.real:
		f.line("{ double old = d; d = e; e = %s; }", pick(f, "old", "(old + "+f.realLeaf()+") * 0.5"))
	case roll == 0:
		f.line("t = u; u = v; v = t;")
	case roll == 1:
		f.line("t = u; u = v; v = w; w = t + %s;", f.integerLeaf())
	case roll == 2:
		f.line("v = u; u = %s;", f.integer(1))
	default:
		element := f.element(a)
		f.line("t = %s;", element)
		f.write(a, element, "v")
		f.line("v = t;")
	}
}

func (f *function) choice() {
	a := pick(f, f.arrays...)
	value := fmt.Sprintf("(%s ? %s : %s)", f.condition(), f.value(a, f.between(0, 1)), f.value(a, 0))
	switch {
	case f.chance(40):
		f.write(a, f.element(a), value)
	case a.real:
		f.line("%s = %s;", pick(f, f.reals...), value)
	default:
		f.line("%s = %s;", pick(f, f.integers...), value)
	}
}

// guarded writes an operation that would trap, or do harm, without the test before it.
func (f *function) guarded() {
	to := pick(f, f.integers...)
	switch f.random.IntN(9) {
	case 0:
		f.line("if (maybe) %s += maybe[%s];", to, f.subscript(-4))
	case 1:
		f.line("if (maybe && *maybe > 0) *maybe = %s;", f.integer(1))
	case 2:
		f.line("t = %s;", f.subscript(0))
		f.line("if (t < (unsigned)n) %s;", pick(f, to+" += edge[t]", to+" ^= edge[n - 1 - t]", "edge[t] = "+to))
	case 3:
		f.line("if (y != 0 && !(x == INT_MIN && y == -1)) %s += x %s y;", to, pick(f, "/", "%"))
	case 4:
		f.line("t = %s & 3;", f.integerLeaf())
		f.line("%s += t ? %s %s t : 1;", to, f.integerLeaf(), pick(f, "/", "%"))
	case 5:
		f.line("if (list && list->next) %s += list->next->key;", to)
	case 6:
		f.line("if (x < INT_MAX && x + 1 > y) %s ^= x + 1;", to)
	case 7:
		f.line("t = %s;", f.integerLeaf())
		f.line("if (t < 32) %s += ints[t] ^ 1u << t;", to)
	default:
		a := pick(f, f.arrays...)
		f.braces("if ("+f.condition()+")", func() { f.write(a, f.element(a), f.value(a, 1)) }, "")
	}
}

func (f *function) helper() {
	to := pick(f, f.integers...)
	cell := fmt.Sprintf("&%s[%s]", pick(f, "p", "q", "ints"), f.subscript(0))
	if f.arrays[0].shape == small {
		cell = "&" + f.element(f.arrays[0])
	}
	switch roll := f.random.IntN(5); {
	case roll < 3 && f.arrays[0].real:
		f.line("%s = blend(&%s[%s], %s);", pick(f, f.reals...), pick(f, "a", "reals"), f.subscript(0), f.realLeaf())
	case roll < 3:
		f.line("%s = %s(%s, %s);", to, pick(f, "bump", "bump", "peek"), cell, f.integerLeaf())
	default:
		f.line("%s = %s(%s);", to, pick(f, "count", "scramble"), f.integer(1))
	}
}

// jump may leave the iteration, the loop or the function, and if not, goes on to an assignment.
func (f *function) jump() {
	switch roll := f.random.IntN(3); {
	case len(f.loops) == 0 || roll == 0 || f.loops[len(f.loops)-1].ofGotos:
		f.line("if (%s) %s", f.rarely(), f.returning(f.integerLeaf()))
	case roll == 1:
		f.line("if (%s) break;", f.rarely())
	default:
		f.line("if (%s) continue;", f.condition())
	}
	f.assignment()
}

func (f *function) label() string {
	f.labels++
	return fmt.Sprintf("label%d", f.labels)
}

func (f *function) branch(size int) {
	block := func(size int) func() { return func() { f.statements(max(size, 1)) } }
	switch roll := f.random.IntN(100); {
	case roll < 30:
		f.braces("if ("+f.condition()+")", block(size), "")
	case roll < 70:
		f.braces("if ("+f.condition()+")", block(size/2), "")
		f.braces("else", block(size/2), "")
	case roll < 88:
		f.braces(fmt.Sprintf("switch (%s & 7)", f.integerLeaf()), func() { f.cases(size) }, "")
	default:
		past := f.label()
		if len(f.loops) == 0 && f.chance(50) {
			f.countedLoop(func() {
				f.statements(size)
				f.line("if (%s) goto %s;", f.rarely(), past)
			})
			f.assignment()
		} else {
			f.line("if (%s) goto %s;", f.condition(), past)
			f.statements(size)
		}
		f.line("%s:;", past)
	}
}

// cases writes the arms of a switch, of which some share a body and some fall through.
func (f *function) cases(size int) {
	values := f.random.Perm(8)
	arms := f.between(2, 3)
	for arm := range arms {
		switch {
		case arm == arms-1 && f.chance(60):
			f.line("default:")
		case f.chance(40):
			f.line("case %d: case %d:", values[arm], values[7-arm])
		default:
			f.line("case %d:", values[arm])
		}
		f.indent++
		f.statements(max(size/arms, 1))
		if f.chance(75) {
			f.line("break;")
		}
		f.indent--
	}
}
