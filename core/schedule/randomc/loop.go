package randomc

// This file has loops.

import (
	"fmt"
	"slices"
)

// A loop says what its body may rely on.
type loop struct {
	counter string
	belowN  bool   // the counter is less than n
	short   bool   // the counter is at most 8
	current string // an integer that can be read only while the loop has not ended
	ofGotos bool   // break and continue do not apply
}

// openLoop names the next loop's counter and bound. All but one loop of a nest are short, which keeps runs quick.
func (f *function) openLoop() (l loop, bound string) {
	l.counter = pick(f, "", "", "l") + string("ijk"[len(f.loops)])
	insideLong := slices.ContainsFunc(f.loops, func(outer loop) bool { return !outer.short })
	switch {
	case !insideLong && f.arrays[0].shape != square && f.chance(85):
		l.belowN = true
		return l, "n"
	case f.chance(70):
		l.belowN, l.short = true, true
		return l, "(n & 7)"
	}
	l.short = true
	if outer, inLoop := f.counter(); inLoop && outer.short {
		return l, outer.counter
	}
	return l, fmt.Sprint(f.between(2, 8))
}

func (f *function) inside(l loop, body func()) func() {
	return func() {
		f.loops = append(f.loops, l)
		body()
		f.loops = f.loops[:len(f.loops)-1]
	}
}

func (f *function) countedLoop(body func()) {
	l, bound := f.openLoop()
	if l.belowN && f.chance(35) {
		l.current = "(unsigned)edge[" + l.counter + "]"
	}
	head := pick(f,
		"for (%[1]s = 0; %[1]s < %[2]s; %[1]s++)", "for (%[1]s = 0; %[1]s < %[2]s; %[1]s++)", "for (%[1]s = 0; %[1]s < %[2]s; %[1]s++)",
		"for (%[1]s = 0; %[1]s != %[2]s; %[1]s++)", "for (%[1]s = 1; %[1]s <= %[2]s - 1; %[1]s++)",
		"for (%[1]s = 0; %[1]s < %[2]s; %[1]s += 2)", "for (%[1]s = 1; %[1]s < %[2]s; %[1]s += 3)",
		"for (%[1]s = %[2]s - 1; %[1]s >= 0; %[1]s--)", "for (%[1]s = %[2]s - 1; %[1]s > 0; %[1]s -= 2)", "for (%[1]s = %[2]s; %[1]s-- > 0;)")
	f.braces(fmt.Sprintf(head, l.counter, bound), f.inside(l, body), "")
}

// simpleNest writes a counted loop of straight code, sometimes inside another.
func (f *function) simpleNest(size int) {
	innermost := func() {
		f.countedLoop(func() {
			for range size {
				f.assignment()
			}
			if current := f.loops[len(f.loops)-1].current; current != "" {
				f.line("u += %s;", current)
			}
		})
	}
	if f.chance(15) || f.arrays[0].shape == square && f.chance(70) {
		f.countedLoop(innermost)
	} else {
		innermost()
	}
}

// anyLoop writes a loop whose body may hold anything. Each form advances where no continue can skip it.
func (f *function) anyLoop(size int) {
	body := func() { f.statements(size) }
	l, bound := f.openLoop()
	walks := l.belowN && !l.short // over a list or a text of n elements
	switch roll := f.random.IntN(100); {
	case roll < 12:
		f.line("%s = -1;", l.counter)
		f.braces(fmt.Sprintf("while (++%s < %s && (%s || %s))", l.counter, bound, f.comparison(), f.comparison()), f.inside(l, body), "")
	case roll < 24:
		l.belowN = false
		f.line("%s = 0;", l.counter)
		f.braces("do", f.inside(l, body), fmt.Sprintf(" while (++%s < %s);", l.counter, bound))
	case roll < 34:
		f.gotoLoop(l, bound, size)
	case roll < 52 && walks:
		f.listLoop(l, body)
	case roll < 60 && walks:
		l.current = "(unsigned)text[" + l.counter + "]"
		f.braces(fmt.Sprintf("for (%[1]s = 0; text[%[1]s]; %[1]s++)", l.counter), f.inside(l, body), "")
	case roll < 68 && walks:
		l.current = "(unsigned)*at"
		f.line("%s = 0;", l.counter)
		f.braces(fmt.Sprintf("for (int *at = edge; at < edge + n; at++, %s++)", l.counter), f.inside(l, func() {
			f.line("*at = %s;", f.integer(1))
			body()
		}), "")
	default:
		f.countedLoop(body)
	}
}

func (f *function) listLoop(l loop, body func()) {
	l.current = "node->key"
	f.line("%s = 0;", l.counter)
	f.braces(fmt.Sprintf("for (struct node *node = list; node; node = node->next, %s++)", l.counter), f.inside(l, func() {
		f.line("%s", pick(f, "u += node->key;", "node->key += u;", "sum += node->weight;", "if (node->next) node->next->key ^= node->key;",
			"if (node->next && node->key & 1) node->next = node->next->next;"))
		body()
	}), "")
}

// gotoLoop writes a loop of gotos, which is irreducible if it can also be entered in the middle.
func (f *function) gotoLoop(l loop, bound string, size int) {
	l.belowN, l.ofGotos = false, true
	top, middle := f.label(), f.label()
	f.line("%s = 0;", l.counter)
	irreducible := f.chance(50)
	if irreducible {
		f.line("if (%s) goto %s;", f.comparison(), middle)
	}
	f.line("%s:;", top)
	f.inside(l, func() {
		if irreducible {
			f.assignment()
			f.line("%s:;", middle)
		}
		f.statements(size)
	})()
	f.line("if (++%s < %s) goto %s;", l.counter, bound, top)
}
