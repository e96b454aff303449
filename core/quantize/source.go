package quantize

// This file writes a quantized nest as source, in C or Fortran, with a call standing for each group of statements.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// A header is a loop's first line: counter = start; counter + offset < limit; counter += step.
type header struct {
	start, step, offset, limit sum
	rises, strict              bool
}

// headerOf names what it cannot spell, as in bound_j(i).
func (n *Nest) headerOf(l *Level) header {
	var outer []string
	for _, around := range n.Levels[:slices.Index(n.Levels, l)] {
		outer = append(outer, around.Counter)
	}
	h := n.spelledHeader(l)
	for name, part := range map[string]*sum{"first_": &h.start, "step_": &h.step, "offset_": &h.offset, "bound_": &h.limit} {
		if strings.Contains(part.String(), "…") {
			*part = atom(name + l.Counter + "(" + strings.Join(outer, ", ") + ")")
		}
	}
	return h
}

func (n *Nest) spelledHeader(l *Level) header {
	in := n.counterOf(l)
	h := header{start: n.startOf(l, in), step: sum{constant: in.times / in.unit}}
	if in.by != nil {
		h.step = sum{}.plus(n.sumOf(in.by), in.times/in.unit)
	}
	if in != l.follows { // flang counts (last - start + step) / step trips
		trips, span := l.follows.phi.From(l.entry), sum{}
		if trips.Op == "sdiv" && n.sumOf(trips.Operands[1]).plus(h.step, -1).String() == "0" {
			span = n.sumOf(trips.Operands[0])
		} else {
			span = span.plus(n.sumOf(trips), h.step.constant)
		}
		h.limit, h.rises = span.plus(h.start, 1).plus(h.step, -1), h.step.constant >= 0
		return h
	}
	h.offset, h.limit, h.rises, h.strict = n.sumOf(l.moving), n.sumOf(l.limit), l.rises != l.against, l.order != "le" && l.order != "ge"
	if l.against {
		h.offset, h.limit = sum{}.plus(h.offset, -1), sum{}.plus(h.limit, -1)
	}
	h.offset = h.offset.plus(atom(l.Counter), -1)
	return h
}

func (n *Nest) startOf(l *Level, in *induction) sum {
	start := in.phi.From(l.entry)
	if start.IsCopy() { // the counter's own assignment
		start = start.Operands[0]
	}
	return n.sumOf(start)
}

// Start gives the counter's first value and its step, if both are numbers.
func (n *Nest) Start(l *Level) (first, step int64, known bool) {
	h := n.headerOf(l)
	return h.start.constant, h.step.constant, h.start.isConstant() && h.step.isConstant()
}

// A shownRow has the values of the counters around a loop.
type shownRow struct {
	values map[string]sum
	places []int
}

func (r shownRow) with(counter string, value sum, place int) shownRow {
	values := maps.Clone(r.values)
	values[counter] = value
	return shownRow{values, append(slices.Clip(r.places), place)}
}

type printer struct {
	*Nest
	box     Box
	headers []header
	fortran bool
	// statements has, for each level, the names of what comes before and after its inner loop, or "".
	statements [][2]string
	lines      []string
	indent     int
}

// Source shows the nest in boxes, with its new bounds.
func (n *Nest) Source(b Box) string {
	p := &printer{Nest: n, box: b, fortran: n.Function.IsFortran()}
	var counters []string
	for k, l := range n.Levels {
		counters = append(counters, l.Counter)
		p.headers = append(p.headers, n.headerOf(l))
		names := [2]string{"S"}
		if l.after != nil {
			names = [2]string{"before_" + n.Levels[k+1].Counter, "after_" + n.Levels[k+1].Counter}
		}
		for i, blocks := range [][]*ir.Block{l.before, l.after} {
			if lines := n.linesOf(l, blocks); lines != "" {
				p.say("%s", p.comment(fmt.Sprintf("%s(%s) is %s", names[i], strings.Join(counters, ", "), lines)))
			} else if names[i] != "S" {
				names[i] = ""
			}
		}
		if l.bypasses != nil {
			p.say("%s", p.comment(fmt.Sprintf("where %s skips the loop over %s, that step of the loop over %s runs as in the source", names[0], n.Levels[k+1].Counter, l.Counter)))
		}
		p.statements = append(p.statements, names)
	}
	p.boxes(0, []shownRow{{values: map[string]sum{}}})
	return strings.Join(p.lines, "\n")
}

// linesOf says where the statements in some blocks are, apart from those that move counters.
func (n *Nest) linesOf(l *Level, blocks []*ir.Block) string {
	var lines []int
	for _, v := range instructions(blocks, func(v *ir.Value) bool { return lineOf(v) != 0 && !slices.Contains(l.test, v.Block) }) {
		variable := v.Variable
		if v.Op == "store" {
			variable = v.Operands[1].Variable
		}
		isCounter := variable != nil && slices.ContainsFunc(n.Levels, func(other *Level) bool { return other.Counter == variable.Name() })
		if !isCounter && (v.Op == "store" || v.IsCopy() && isUsers(variable) || n.hasEffect(v) || v.Block.Loop != l.loop || len(v.Targets) > 1) {
			lines = append(lines, lineOf(v))
		}
	}
	switch {
	case len(lines) == 0:
		return ""
	case slices.Min(lines) == slices.Max(lines):
		return fmt.Sprintf("line %d", lines[0])
	}
	return fmt.Sprintf("lines %d to %d", slices.Min(lines), slices.Max(lines))
}

func (p *printer) say(format string, args ...any) {
	p.lines = append(p.lines, strings.Repeat("    ", p.indent)+fmt.Sprintf(format, args...))
}

func (p *printer) comment(text string) string {
	if p.fortran {
		return "! " + text
	}
	return "// " + text
}

// calls writes one line of statements, for iterations of the loop at a depth.
func (p *printer) calls(depth, which int, cells []shownRow) {
	name := p.statements[depth][which]
	if name == "" {
		return
	}
	const perLine = 4
	for chunk := range slices.Chunk(cells, perLine) {
		var calls []string
		for _, cell := range chunk {
			var arguments []sum
			for _, l := range p.Levels[:depth+1] {
				arguments = append(arguments, cell.values[l.Counter])
			}
			calls = append(calls, name+"("+joined(arguments, ", ")+")")
		}
		if p.fortran {
			p.say("call %s", strings.Join(calls, "; call "))
		} else {
			p.say("%s;", strings.Join(calls, "; "))
		}
	}
}

// A limit says that a counter plus ahead has not passed last.
type limit struct{ ahead, last sum }

func (h header) at(r shownRow, ahead sum) limit {
	return limit{ahead.plus(h.offset.with(r.values), 1), h.limit.with(r.values)}
}

// tightest drops each limit that another implies.
func (h header) tightest(limits []limit) (kept []limit) {
	room := func(l limit) sum { return l.last.plus(l.ahead, -1) }
	for _, l := range limits {
		i := slices.IndexFunc(kept, func(other limit) bool { return room(l).plus(room(other), -1).isConstant() })
		if i < 0 {
			kept = append(kept, l)
		} else if room(l).constant < room(kept[i]).constant == h.rises {
			kept[i] = l
		}
	}
	return kept
}

// loop writes a loop with a start, unless that is "", and the body inside it.
func (p *printer) loop(h header, counter, start string, step sum, limits []limit, remark string, body func()) {
	operator, extreme, past := "<", "min", int64(1)
	if !h.rises {
		operator, extreme, past = ">", "max", -1
	}
	if !h.strict {
		operator, past = operator+"=", 0
	}
	var tests, lasts []string
	for _, l := range h.tightest(limits) {
		tests = append(tests, fmt.Sprintf("%s %s %s", atom(counter).plus(l.ahead, 1), operator, l.last))
		lasts = append(lasts, l.last.plus(l.ahead, -1).plus(sum{constant: past}, -1).String())
	}
	if remark != "" {
		remark = "  " + p.comment(remark)
	}
	opening := len(p.lines)
	if p.fortran {
		if start == "" {
			start = counter
		}
		if len(lasts) > 1 {
			lasts = []string{extreme + "(" + strings.Join(lasts, ", ") + ")"}
		}
		p.say("do %s = %s, %s%s", counter, start, strings.TrimSuffix(lasts[0]+", "+step.String(), ", 1"), remark)
	} else {
		if start != "" {
			start = counter + " = " + start
		}
		p.say("for (%s; %s; %s)", start, strings.Join(tests, " && "), stepping(counter, step))
	}
	p.indent++
	body()
	p.indent--
	switch {
	case p.fortran:
		p.say("end do")
	case len(p.lines) == opening+2 && strings.Count(p.lines[opening+1], ";") == 1:
		p.lines = append(p.lines[:opening], p.lines[opening]+" "+strings.TrimSpace(p.lines[opening+1])+remark)
	default:
		p.lines[opening] += " {" + remark
		p.say("}")
	}
}

func stepping(counter string, step sum) string {
	switch text := step.String(); {
	case text == "1":
		return counter + "++"
	case text == "-1":
		return counter + "--"
	case step.isConstant() && step.constant < 0:
		return counter + " -= " + text[1:]
	default:
		return counter + " += " + text
	}
}

// alone writes a row by itself, with the loops inside it as the source has them.
func (p *printer) alone(depth int, r shownRow, counter, start, remark string, more ...limit) {
	h := p.headers[depth]
	p.loop(h, counter, start, h.step.with(r.values), append(more, h.at(r, sum{})), remark, func() {
		cell := r.with(p.Levels[depth].Counter, atom(counter), 0)
		p.calls(depth, 0, []shownRow{cell})
		if depth+1 < len(p.Levels) {
			p.alone(depth+1, cell, p.Levels[depth+1].Counter, p.headers[depth+1].start.with(cell.values).String(), "")
		}
		p.calls(depth, 1, []shownRow{cell})
	})
}

// boxes follows the rewriting. The loop's own counter runs along the first row.
func (p *printer) boxes(depth int, rows []shownRow) {
	h, counter, side := p.headers[depth], p.Levels[depth].Counter, p.box.Sides[depth]
	spare, step := counter+counter, h.step.with(rows[0].values)
	for slices.ContainsFunc(p.Levels, func(l *Level) bool { return l.Counter == spare }) {
		spare += "_"
	}
	var first sum
	var limits []limit
	shifts := make([]sum, len(rows))
	for i, r := range rows {
		start, lead := h.start.with(r.values), p.box.Lead(r.places)
		if end := start.plus(step, lead); lead > 0 && h.strict {
			p.alone(depth, r, spare, start.String(), "its lead", limit{last: end})
		} else if lead > 0 {
			p.alone(depth, r, spare, start.String(), "its lead", limit{last: end.plus(step, -1)})
		}
		if i == 0 {
			first = start.plus(step, lead)
		}
		shifts[i] = start.plus(step, lead).plus(first, -1)
		limits = append(limits, h.at(r, shifts[i].plus(step, int64(side-1))))
	}
	remark := ""
	if depth+1 == len(p.Levels) {
		remark = "the box"
	}
	p.loop(h, counter, first.String(), sum{}.plus(step, int64(side)), limits, remark, func() {
		var cells []shownRow
		for i, r := range rows {
			for place := range side {
				cells = append(cells, r.with(counter, atom(counter).plus(shifts[i], 1).plus(step, int64(place)), place))
			}
			p.calls(depth, 0, cells[i*side:])
		}
		if depth+1 < len(p.Levels) {
			p.boxes(depth+1, cells)
		}
		p.calls(depth, 1, cells)
	})
	remark = "what is left"
	for i, r := range rows {
		if len(rows) > 1 {
			p.alone(depth, r, spare, atom(counter).plus(shifts[i], 1).String(), remark)
		} else if side > 1 {
			p.alone(depth, r, counter, "", remark)
		}
		remark = ""
	}
}
