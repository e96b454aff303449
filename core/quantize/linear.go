package quantize

// This file has sums of the source's names, in which the new bounds are written.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

type term struct {
	text  string
	times int64
}

// A sum keeps its terms in the order that they came.
type sum struct {
	terms    []term
	constant int64
}

func atom(text string) sum { return sum{terms: []term{{text, 1}}} }

// plus gives s + times × other.
func (s sum) plus(other sum, times int64) sum {
	terms := slices.Clone(s.terms)
	for _, t := range other.terms {
		if i := slices.IndexFunc(terms, func(u term) bool { return u.text == t.text }); i >= 0 {
			terms[i].times += t.times * times
		} else {
			terms = append(terms, term{t.text, t.times * times})
		}
	}
	return sum{slices.DeleteFunc(terms, func(t term) bool { return t.times == 0 }), s.constant + other.constant*times}
}

func (s sum) isConstant() bool { return len(s.terms) == 0 }

func (s sum) String() string {
	var text strings.Builder
	for _, t := range append(slices.Clip(s.terms), term{"", s.constant}) {
		size := strconv.FormatInt(max(t.times, -t.times), 10)
		switch {
		case t.times == 0:
			continue
		case t.times < 0:
			text.WriteString("-")
		case text.Len() > 0:
			text.WriteString("+")
		}
		if t.text == "" {
			text.WriteString(size)
		} else if size != "1" {
			text.WriteString(size + "*")
		}
		text.WriteString(t.text)
	}
	return cmp.Or(text.String(), "0")
}

var identifier = regexp.MustCompile(`(\.|->)?\w+`)

// with puts sums in place of names, inside terms such as row[i] too.
func (s sum) with(values map[string]sum) sum {
	result := sum{constant: s.constant}
	for _, t := range s.terms {
		value, isName := values[t.text]
		if !isName {
			value = atom(identifier.ReplaceAllStringFunc(t.text, func(name string) string {
				inner, known := values[name]
				if !known {
					return name
				} else if text := inner.String(); identifier.FindString(text) == text {
					return text
				}
				return "(" + inner.String() + ")"
			}))
		}
		result = result.plus(value, t.times)
	}
	return result
}

// isUsers holds unless there is no variable, or the compiler made it up for a range.
func isUsers(v *ir.Variable) bool { return v != nil && !strings.HasPrefix(v.Field("name"), "__") }

// sumOf spells a value in the nest's counters and the variables that are set before it.
func (n *Nest) sumOf(v *ir.Value) sum {
	if isUsers(v.Variable) && !v.Variable.Addressed && !n.Levels[0].loop.Contains(v.Block) {
		return atom(v.Variable.Name())
	}
	for _, l := range n.Levels {
		if v == n.counterOf(l).phi {
			return atom(l.Counter)
		}
	}
	if constant, ok := v.Int(); ok {
		return sum{constant: constant}
	}
	switch {
	case n.forwarded[v] != nil:
		return n.sumOf(n.forwarded[v])
	case v.IsCast() && !strings.HasPrefix(v.Op, "fp"):
		return n.sumOf(v.Operands[0])
	case v.Op == "add" || v.Op == "getelementptr" && len(v.Operands) == 2 && v.Block != nil && v.Detail != "i8":
		return n.sumOf(v.Operands[0]).plus(n.sumOf(v.Operands[1]), 1)
	case v.Op == "sub":
		return n.sumOf(v.Operands[0]).plus(n.sumOf(v.Operands[1]), -1)
	case v.Op == "mul":
		if x, y := n.sumOf(v.Operands[0]), n.sumOf(v.Operands[1]); x.isConstant() {
			return sum{}.plus(y, x.constant)
		} else if y.isConstant() {
			return sum{}.plus(x, y.constant)
		}
	case v.Op == "select":
		return n.choice(v, v.Operands[0], v.Operands[1], v.Operands[2])
	case v.Op == "phi" && len(v.Operands) == 2 && v.Variable == nil && !v.Block.IsHeader():
		if branch := v.Block.Dominator().Terminator(); branch.Op == "br" && len(branch.Targets) == 2 {
			return n.choice(v, branch.Operands[0], v.From(branch.Targets[0]), v.From(branch.Targets[1]))
		}
	case v.Op == "extractvalue": // flang takes a size out of a descriptor that it has just put together
		_, indexes, _ := strings.Cut(v.Text, " "+v.Operands[0].Name+",")
		for whole := v.Operands[0]; whole.Op == "insertvalue"; whole = whole.Operands[0] {
			if strings.HasSuffix(whole.Text, " "+whole.Operands[1].Name+","+indexes) {
				return n.sumOf(whole.Operands[1])
			}
		}
	}
	return atom(n.analysis.Factor(v))
}

// choice spells a value that is x if a condition holds, and else y.
func (n *Nest) choice(v, condition, x, y *ir.Value) sum {
	if condition.Op != "icmp" || x == nil || y == nil {
		return atom(n.analysis.Factor(v))
	}
	order, a, b := ir.RelationOf(condition.Detail), n.sumOf(condition.Operands[0]).String(), n.sumOf(condition.Operands[1]).String()
	then, otherwise := n.sumOf(x).String(), n.sumOf(y).String()
	if then == b && otherwise == a {
		order, a, b = order.Swapped(), b, a
	}
	switch isExtreme := then == a && otherwise == b; {
	case isExtreme && order[0] == 'l':
		return atom("min(" + a + ", " + b + ")")
	case isExtreme && order[0] == 'g':
		return atom("max(" + a + ", " + b + ")")
	case n.Function.IsFortran():
		return atom(fmt.Sprintf("merge(%s, %s, %s %s %s)", then, otherwise, a, strings.Replace(operators[order], "!", "/", 1), b))
	}
	return atom(fmt.Sprintf("(%s %s %s ? %s : %s)", a, operators[order], b, then, otherwise))
}

var operators = map[ir.Relation]string{"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
