package randomc

// This file has the arrays, and subscripts that stay inside them.

import (
	"fmt"
	"slices"
)

// A shape says which subscripts an array takes.
type shape int

const (
	global    shape = iota // 0 up to LENGTH
	pointer                // from -4 as well
	small                  // 16 elements
	square                 // SIDE by SIDE
	upperHalf              // the floats that are the upper halves of doubles
)

type array struct {
	name   string
	shape  shape
	real   bool
	wide   bool   // its integers have 64 bits
	punned string // for a view of bytes, the format that makes a value safe to store there
}

const belowOne = "1 / (1 + __builtin_fabs(%s))"

// A family is arrays that belong together, most because they may overlap.
var families = [][]array{
	{{name: "p", shape: pointer}, {name: "q", shape: pointer}},
	{{name: "p", shape: pointer}, {name: "q", shape: pointer}, {name: "ints"}},
	{{name: "a", shape: pointer, real: true}, {name: "b", shape: pointer, real: true}},
	{{name: "a", shape: pointer, real: true}, {name: "reals", real: true}},
	{{name: "rp", shape: pointer}, {name: "rq", shape: pointer}},
	{{name: "ra", shape: pointer, real: true}, {name: "rb", shape: pointer, real: true}},
	{{name: "ints"}, {name: "longs", wide: true}},
	{{name: "reals", real: true}, {name: "more_reals", real: true}, {name: "floats", real: true}},
	{{name: "shorts"}, {name: "chars"}},
	{{name: "local", shape: small}, {name: "ints"}},
	{{name: "grid", shape: square}},
	{{name: "plane", shape: square, real: true}},
	{
		{name: "m", shape: pointer, punned: "%s & 0xbf"},
		{name: "((any_short *)m)", shape: pointer, punned: "%s & 0xbfff"},
		{name: "((any_int *)m)", shape: pointer, punned: "%s & 0xbfffffff"},
		{name: "((any_long *)m)", shape: pointer, wide: true, punned: "%s & 0xbfffffffffffffff"},
	},
	{
		{name: "bytes", punned: "%s & 0xbf"},
		{name: "((any_int *)m)", shape: pointer, punned: "%s & 0xbfffffff"},
		{name: "((any_float *)m)", shape: upperHalf, real: true, punned: belowOne},
		{name: "((any_double *)m)", shape: pointer, real: true, punned: belowOne},
	},
}

// arraysOf returns the function's arrays of reals, or those of integers.
func (f *function) arraysOf(reals bool) []array {
	return slices.DeleteFunc(slices.Clone(f.arrays), func(a array) bool { return a.real != reals })
}

// counter returns an open loop that has a counter, most often the innermost.
func (f *function) counter() (loop, bool) {
	counted := slices.DeleteFunc(slices.Clone(f.loops), func(l loop) bool { return l.counter == "" })
	switch {
	case len(counted) == 0:
		return loop{}, false
	case f.chance(75):
		return counted[len(counted)-1], true
	}
	return pick(f, counted...), true
}

func plus(term string, offset int) string {
	switch {
	case offset > 0:
		return fmt.Sprintf("%s + %d", term, offset)
	case offset < 0:
		return fmt.Sprintf("%s - %d", term, -offset)
	}
	return term
}

// subscript is between least, which is 0 or -4, and 2*MOST + 4.
func (f *function) subscript(least int) string {
	l, inLoop := f.counter()
	switch roll := f.random.IntN(100); {
	case roll < 7 || !inLoop && roll < 25:
		return pick(f, f.integers...) + " & 7"
	case !inLoop && roll < 40:
		return pick(f, "n", "n + 1", "n / 2", "picks[n]")
	case !inLoop || roll < 14:
		return fmt.Sprint(f.between(0, 4))
	case roll < 45:
		return l.counter
	case roll < 76:
		return plus(l.counter, f.between(least, 4))
	case roll < 84:
		return plus("2 * "+l.counter, f.between(0, 3))
	case roll < 91:
		return "picks[" + l.counter + "]"
	case roll < 96 && l.belowN:
		return "n - " + l.counter
	}
	other, _ := f.counter()
	return l.counter + " + " + pick(f, other.counter, "n")
}

// coordinate is less than SIDE.
func (f *function) coordinate() string {
	switch l, inLoop := f.counter(); {
	case !inLoop || f.chance(15):
		return fmt.Sprint(f.between(0, 3))
	case l.short:
		return plus(l.counter, f.between(0, 3))
	default:
		return plus("("+l.counter+" & 7)", f.between(0, 2))
	}
}

func (f *function) element(a array) string {
	switch a.shape {
	case pointer:
		return fmt.Sprintf("%s[%s]", a.name, f.subscript(-4))
	case small:
		return fmt.Sprintf("%s[(%s) & 15]", a.name, f.subscript(0))
	case square:
		return fmt.Sprintf("%s[%s][%s]", a.name, f.coordinate(), f.coordinate())
	case upperHalf:
		return fmt.Sprintf("%s[2 * (%s) + 1]", a.name, f.subscript(0))
	}
	return fmt.Sprintf("%s[%s]", a.name, f.subscript(0))
}

// read makes an element fit for arithmetic.
func (a array) read(element string) string {
	switch {
	case a.real:
		return element
	case a.wide:
		return "(unsigned long)" + element
	}
	return "(unsigned)" + element
}

func (f *function) write(a array, element, value string) {
	if a.punned != "" {
		value = fmt.Sprintf(a.punned, value)
	}
	f.line("%s = %s;", element, value)
}
