package quantize

// This file writes the arithmetic of a row's inductions: their steps, the trips that are left, and their later values.

import (
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

func (w *writer) findSteps(r *row) {
	if r.steps != nil {
		return
	}
	r.steps = map[*induction]string{}
	for _, phi := range w.level.phis {
		if in := w.level.inductions[phi]; in != nil && in.by != nil {
			r.steps[in] = w.converted(w.hoisted(r.inner(), in.by), in.byType, arithmeticOf(in), "sext")
		}
	}
}

// hoisted computes, before the loop, a value that the loop does not change.
func (w *writer) hoisted(s *scope, v *ir.Value) string {
	name := v.Name
	if v = w.resolve(v); w.level.loop.Contains(v.Block) && s.names[v.Name] == "" {
		for _, operand := range v.Operands {
			w.hoisted(s, operand)
		}
		s.names[v.Name] = w.fresh()
		w.lines = append(w.lines, ir.Line{Text: ir.ReplaceLocals(v.Text, s.lookup), Origin: v})
	}
	if strings.HasPrefix(name, "%") {
		s.names[name] = s.of(v)
	}
	return s.of(v)
}

// arithmeticOf is the type in which an induction's steps are counted.
func arithmeticOf(in *induction) string {
	if ir.IsPointer(in.phi.Type) {
		return "i64"
	}
	return in.phi.Type
}

// converted goes to i64 by an extension, or from it.
func (w *writer) converted(value, from, to, extension string) string {
	switch {
	case from == to:
		return value
	case ir.IsPointer(from):
		extension = "ptrtoint"
	case from == "i64":
		extension = "trunc"
	}
	return w.let("%s %s %s to %s", extension, from, value, to)
}

// trips counts those of a row whose first test, in a scope, has held. If the counter wraps there are more, which are left over.
func (w *writer) trips(r *row, s *scope) string {
	l := w.level
	typ, in, low, high, times := l.comparison.OperandTypes[0], l.follows, s.of(l.moving), s.of(l.limit), l.follows.times
	if !l.rises {
		low, high = high, low
	}
	if l.rises == l.against {
		times = -times
	}
	var gap string
	switch {
	case l.order == "ne" && !ir.IsPointer(typ):
		gap = w.converted(w.let("sub %s %s, %s", typ, high, low), typ, "i64", "zext")
	case l.comparison.Detail[0] == 's':
		gap = w.let("sub nsw i64 %s, %s", w.converted(high, typ, "i64", "sext"), w.converted(low, typ, "i64", "sext"))
	default:
		gap = w.let("sub i64 %s, %s", w.converted(high, typ, "i64", "zext"), w.converted(low, typ, "i64", "zext"))
	}
	strict, step := l.order != "le" && l.order != "ge", strconv.FormatInt(times, 10)
	if in.by != nil {
		step = w.let("mul i64 %s, %d", w.converted(r.steps[in], arithmeticOf(in), "i64", "sext"), times)
	}
	if step == "1" && strict {
		return gap
	}
	if strict {
		gap = w.let("sub nsw i64 %s, 1", gap)
	}
	if step != "1" {
		gap = w.let("udiv i64 %s, %s", gap, step)
	}
	return w.let("add nsw i64 %s, 1", gap)
}

// advanced gives an induction's value some iterations on, with the promises of the source.
func (w *writer) advanced(r *row, in *induction, value string, iterations int64) string {
	if iterations == 0 {
		return value
	}
	flag, amount := "", strconv.FormatInt(ir.Wrapped(iterations*in.times, ir.Bits(in.phi.Type)), 10)
	if in.exact {
		flag = "nsw "
	}
	if in.by != nil {
		amount = w.let("mul %s%s %s, %s", flag, arithmeticOf(in), r.steps[in], amount)
	}
	return w.added(in, value, amount, in.exact)
}

// moved is advanced for a number of iterations that is known only in the run.
func (w *writer) moved(r *row, in *induction, value, iterations string) string {
	typ := arithmeticOf(in)
	if in.times != 1 {
		iterations = w.let("mul i64 %s, %d", iterations, in.times)
	}
	amount := w.converted(iterations, "i64", typ, "")
	if in.by != nil {
		amount = w.let("mul %s %s, %s", typ, amount, r.steps[in])
	}
	return w.added(in, value, amount, false)
}

func (w *writer) added(in *induction, value, amount string, exact bool) string {
	format, promise := "add %s%s %s, %s", "nsw "
	if ir.IsPointer(in.phi.Type) {
		format, promise = "getelementptr %si8, %s %s, i64 %s", "inbounds "
	}
	if !exact {
		promise = ""
	}
	return w.let(format, promise, in.phi.Type, value, amount)
}
