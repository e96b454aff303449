package plan

import (
	"slices"
	"strconv"
)

// This file tells whether a for statement has the form that OpenMP takes.

// A header is the part of a for statement in parentheses.
type header struct {
	keyword token
	// counter is empty in a loop over a range.
	counter string
	// limits are the start, the bound and the step, which OpenMP evaluates just once.
	limits, start, bound tokens
	// relation is how the counter is compared, or "?" if it stands on the right.
	relation string
	// ownNames are private without a clause: what a loop over a range declares, and the DO variables of a nest.
	ownNames tokens
	// step is 0 unless it is written as a number.
	step int64
	// body runs to the end of the loop's last line.
	body tokens
}

// headerAt reads the loop that begins a line, or says why OpenMP cannot take it.
func (ts tokens) headerAt(line, lastLine int) (header, *Obstacle) {
	loop := ts.lines(line, max(line, lastLine))
	switch onLine := ts.lines(line, line); {
	case onLine.at(0) == "while" || onLine.at(0) == "do":
		return header{}, obstacle(Form, "it is no for loop, so OpenMP cannot count its trips")
	case !onLine.has("for"):
		return header{}, obstacle(Form, "no for stands on its line: it comes from a macro, or is a while or a goto")
	case loop.at(0) != "for" || loop.at(1) != "(":
		return header{}, obstacle(Form, "its for does not begin a line")
	case loopHint.MatchString(ts.at(ts.startOf(line)-1)) || loop.matches(openMP):
		return header{}, obstacle(HasPragma, "it has a pragma on it or in it")
	}
	inside, body, _ := loop[2:].cut(")")
	start, rest, counted := inside.cut(";")
	if element, over, ranged := inside.cut(":"); ranged && !counted {
		return header{keyword: loop[0], limits: over, ownNames: element, body: body}, nil
	}
	test, advance, _ := rest.cut(";")
	declared, initial, assigned := start.cut("=")
	h := header{keyword: loop[0], start: initial, counter: declared.at(len(declared) - 1), body: body}
	if !assigned || !identifier.MatchString(h.counter) || start.find(",") >= 0 {
		return h, obstacle(Form, "it does not start by assigning just one counter")
	}
	left, bound, compared := test.cut("<", "<=", ">", ">=", "!=")
	if h.relation = test.at(len(left)); len(bound) == 1 && bound.at(0) == h.counter {
		left, bound, h.relation = bound, left, "?"
	}
	if !compared || len(left) != 1 || left.at(0) != h.counter || test.find("&&", "||", ",", "?") >= 0 || bound.has(h.counter) || bound.has(assignments...) {
		return h, obstacle(Form, "its test is not %s against a fixed bound", h.counter)
	}
	stride, stepped := h.readStep(advance)
	if !stepped || stride.has(h.counter) || stride.has(assignments...) || advance.find(",") >= 0 {
		return h, obstacle(Form, "its third part does not just add a fixed step to %s", h.counter)
	}
	if body.assigns(h.counter) {
		return h, obstacle(Form, "its body assigns %s", h.counter)
	}
	h.limits, h.bound = slices.Concat(initial, bound, stride), bound
	return h, nil
}

func (h *header) readStep(advance tokens) (stride tokens, ok bool) {
	var operator string
	switch {
	case len(advance) == 2 && advance.has(h.counter) && advance.has("++", "--"):
		operator, stride = advance.at(advance.find("++", "--")), tokens{{Text: "1"}}
	case advance.at(0) != h.counter:
		return nil, false
	case advance.at(1) == "+=" || advance.at(1) == "-=":
		operator, stride = advance.at(1), advance[2:]
	case advance.at(1) == "=" && advance.at(2) == h.counter && (advance.at(3) == "+" || advance.at(3) == "-"):
		operator, stride = advance.at(3), advance[4:]
	default:
		return nil, false
	}
	if step, err := strconv.ParseInt(operator[:1]+stride.at(0), 0, 64); err == nil && len(stride) == 1 {
		h.step = step
	}
	return stride, true
}
