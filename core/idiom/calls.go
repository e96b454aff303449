package idiom

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// This file follows an accumulator through a call, such as max(a, b) or add(p, q).

// An entry is where an accumulator goes into a function: a parameter, and the lane in that.
type entry struct {
	param *ir.Value
	lane  int
}

// A summary says how a function folds its other arguments into one, and in which lane of its result that comes back.
type summary struct {
	fold
	lane int
}

// call takes a member that is an argument.
func (c *chain) call(call, member *ir.Value) {
	s := c.summaryOf(call, slices.Index(call.Operands, member), c.laneOf(member))
	s.unsigned = s.unsigned || s.isExtremum() && isWidenedUnsigned(member)
	c.apply(s.fold)
	c.addIn(call, s.lane)
	for _, operand := range call.Operands {
		if operand != member {
			c.rivals = append(c.rivals, operand)
		}
	}
}

// summaryOf has no operator if the call does not fold.
func (a *Analyzer) summaryOf(call *ir.Value, argument, lane int) summary {
	f := a.definition(call.Callee)
	switch {
	case argument < 0 || f == nil && lane != whole:
		return summary{}
	case f == nil:
		return summary{a.foldOfLibrary(call, argument), whole}
	case argument >= len(f.Params) || !a.isPure(call):
		return summary{}
	}
	in := entry{f.Params[argument], lane}
	if _, known := a.summaries[in]; !known {
		a.summaries[in] = summary{} // for a recursive call
		a.summaries[in] = a.summarize(f, in)
	}
	return a.summaries[in]
}

func (a *Analyzer) summarize(f *ir.Function, in entry) summary {
	c := a.follow(in.param, in.lane, nil, nil)
	if c == nil || c.operator == "" || len(c.ends) == 0 || len(c.keeps()) > 0 {
		return summary{}
	}
	lane := c.laneOf(c.ends[0].Operands[0])
	for _, b := range f.Reachable {
		if end := b.Terminator(); end.Op == "ret" && (!slices.Contains(c.ends, end) || c.laneOf(end.Operands[0]) != lane) {
			return summary{}
		}
	}
	return summary{c.fold, lane}
}

func (a *Analyzer) foldOfLibrary(call *ir.Value, argument int) fold {
	name := plainCallee(call)
	if (name == "fmuladd" || name == "fma") && argument == 2 {
		return fold{operator: "+"}
	}
	if named := foldNamed(name); named.isExtremum() && a.harmless(call) {
		return named
	}
	return fold{}
}

func foldNamed(name string) fold { return fold{operators[name], strings.HasPrefix(name, "um")} }

// plainCallee names an intrinsic as the library function that it stands for.
func plainCallee(call *ir.Value) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(call.Callee.Symbol(), "llvm."), ".")
	return name
}
