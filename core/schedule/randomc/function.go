package randomc

// This file has one function under construction: what it may use, its text, and how it is declared and called.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A variable is a parameter or a local. Each is declared only if the function's text names it.
type variable struct{ name, declaration string }

// The parameters are the fields of `in` in harness.h.
var parameters = []variable{
	{"n", "int n"}, {"x", "int x"}, {"y", "int y"}, {"r", "double r"},
	{"p", "int *p"}, {"q", "int *q"}, {"rp", "int *restrict rp"}, {"rq", "int *restrict rq"},
	{"a", "double *a"}, {"b", "double *b"}, {"ra", "double *restrict ra"}, {"rb", "double *restrict rb"},
	{"m", "unsigned char *m"}, {"maybe", "int *maybe"}, {"edge", "int *edge"}, {"text", "const char *text"}, {"list", "struct node *list"},
}

var locals = []variable{
	{"u", "unsigned u = x"}, {"v", "unsigned v = 7"}, {"w", "unsigned long w = y"}, {"t", "unsigned t = 1"},
	{"d", "double d = r"}, {"e", "double e = 1.5"}, {"g", "float g = 0.25f"}, {"sum", "double sum = 0"},
	{"i", "int i = 0"}, {"j", "int j = 0"}, {"k", "int k = 0"}, {"li", "long li = 0"}, {"lj", "long lj = 0"}, {"lk", "long lk = 0"},
	{"local", "int local[16] = {3, 1, 4, 1, 5}"},
}

type function struct {
	name   string
	random *rand.Rand
	result string // the C type

	// A function keeps to a few variables and arrays, so that its statements depend on each other.
	integers, reals []string
	arrays          []array

	body   strings.Builder
	indent int
	loops  []loop // those open, outermost first
	labels int
	passed []variable
}

func newFunction(name string, random *rand.Rand) *function {
	f := &function{name: name, random: random, indent: 1}
	f.result = pick(f, "unsigned long", "unsigned long", "int", "double", "void")
	f.integers = pick(f, []string{"u"}, []string{"u", "v"}, []string{"u", "w"}, []string{"u", "v", "w"}, []string{"u", "v", "counter"})
	f.reals = pick(f, []string{"d"}, []string{"d", "e"}, []string{"d", "g"}, []string{"d", "level"})
	f.arrays = pick(f, families...)
	if f.chance(35) {
		f.arrays = slices.Concat(f.arrays, pick(f, families...))
	}
	return f
}

func pick[T any](f *function, choices ...T) T { return choices[f.random.IntN(len(choices))] }

func (f *function) chance(percent int) bool { return f.random.IntN(100) < percent }

func (f *function) between(least, most int) int { return least + f.random.IntN(most-least+1) }

func (f *function) line(format string, operands ...any) {
	fmt.Fprintf(&f.body, "%s%s\n", strings.Repeat("    ", f.indent), fmt.Sprintf(format, operands...))
}

// braces writes `head { inside } tail`.
func (f *function) braces(head string, inside func(), tail string) {
	f.line("%s {", head)
	f.indent++
	inside()
	f.indent--
	f.line("}%s", tail)
}

// define returns the function's text.
func (f *function) define(pipelinable bool) string {
	size := pick(f, 2, 2, 3, 3, 3, 4, 4, 5, 6, 12)
	if pipelinable {
		f.statements(pick(f, 0, 0, 0, 1))
		f.simpleNest(1 + size/3)
		f.statements(pick(f, 0, 0, 0, 1))
	} else {
		f.statements(size)
	}
	f.finish()

	var head strings.Builder
	for _, local := range named(locals, f.body.String()) {
		fmt.Fprintf(&head, "    %s;\n", local.declaration)
	}
	text := head.String() + f.body.String()
	f.passed = named(parameters, text)
	var declared []string
	for _, parameter := range f.passed {
		declared = append(declared, parameter.declaration)
	}
	if declared == nil {
		declared = []string{"void"}
	}
	return fmt.Sprintf("%s %s(%s) {\n%s}\n", f.result, f.name, strings.Join(declared, ", "), text)
}

// finish makes the locals count toward the hash, though now and then a counter dies with its loop.
func (f *function) finish() {
	var terms []string
	stored := 0
	for _, local := range named(locals, f.body.String()) {
		switch local.name {
		case "d", "e", "g", "sum":
			f.line("kept[%d] = %s;", stored, local.name)
			stored++
		case "local":
			terms = append(terms, "(unsigned)local[1]", "(unsigned)local[n & 15]")
		case "u", "v", "w":
			terms = append(terms, local.name)
		case "t":
		default:
			if f.chance(40) {
				terms = append(terms, "(unsigned)"+local.name)
			}
		}
	}
	value := "0"
	for at, term := range terms {
		if at == 0 {
			value = term
		} else {
			value = fmt.Sprintf("(%s * 31 + %s)", value, term)
		}
	}
	f.line("%s", f.returning(value))
}

func (f *function) returning(value string) string {
	if f.result == "void" {
		return fmt.Sprintf("{ total = %s; return; }", value)
	}
	return fmt.Sprintf("return %s;", value)
}

// named returns the variables that occur in a text.
func named(variables []variable, text string) []variable {
	words := strings.FieldsFunc(text, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_' })
	return slices.DeleteFunc(slices.Clone(variables), func(v variable) bool { return !slices.Contains(words, v.name) })
}

// call returns the statement with which main calls the function once it is defined.
func (f *function) call() string {
	var arguments []string
	for _, parameter := range f.passed {
		arguments = append(arguments, "in."+parameter.name)
	}
	call := fmt.Sprintf("%s(%s)", f.name, strings.Join(arguments, ", "))
	switch f.result {
	case "void":
		return call
	case "double":
		return "absorb_real(" + call + ")"
	}
	return "absorb(" + call + ")"
}
