package plan

// This file covers what a pointer reaches by an array section, as in reduction(+:p[0:n]).

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A section is the part of what a pointer reaches that each thread gets a copy of.
// The text suggests it, and the run must show each invocation touching exactly that many elements.
type section struct {
	text     string
	elements uint64
}

func (p *planner) sectionOf(c *candidate, variable string) *section {
	name, body := strings.TrimPrefix(variable, "*"), c.header.body
	if !identifier.MatchString(name) || body.assigns(name) || body.declared()[name] && name == variable || c.header.limits.has(name) || !p.isPointer(c.info.File, name) {
		return nil
	}
	first := body.firstUse(name)
	for i, t := range body {
		if t.Text != name {
			continue
		}
		declared := identifier.MatchString(body.at(i-2)) && body.at(i-2) != "else"
		if !slices.EqualFunc(body.subscripts(i), first, tokens.equal) || name != variable && (body.at(i-1) != "*" || first != nil || declared) {
			return nil
		}
	}
	if name != variable {
		return &section{name + "[0:1]", 1}
	} else if len(first) != 1 {
		return nil
	}
	index := first[0]
	if c.isInvariant(index) {
		return &section{fmt.Sprintf("%s[%s:1]", name, index), 1}
	}
	for _, inner := range p.candidates {
		if inner.info.Parent == c.id+1 && len(index) == 1 {
			if s := p.sweptBy(c, inner, name, index.at(0)); s != nil {
				return s
			}
		}
	}
	return p.wrapped(c, name, index)
}

// isPointer tells a pointer from a container, which has no sections.
func (p *planner) isPointer(file, name string) bool {
	ts := p.tokensOf(file)
	declaredAfter := func(marks ...string) bool {
		for i, t := range ts {
			if t.Text == name && slices.Contains(marks, ts.at(i-1)) && slices.Contains([]string{",", ")", "=", ";", "(", "{"}, ts.at(i+1)) {
				return true
			}
		}
		return false
	}
	return filepath.Ext(file) == ".c" || declaredAfter("*") && !declaredAfter(">", ">>", "&")
}

var plainOperator = regexp.MustCompile(`^(?:[-+*/()]|\d+)$`)

// isInvariant holds for arithmetic on names that are the same at the pragma as throughout the loop.
func (c *candidate) isInvariant(expression tokens) bool {
	inBody := c.header.body.assigned()
	return !slices.ContainsFunc(expression, func(t token) bool {
		_, assigned := c.needs[t.Text]
		return !plainOperator.MatchString(t.Text) && (!identifier.MatchString(t.Text) || assigned || t.Text == c.header.counter || inBody[t.Text] || c.header.ownNames.has(t.Text))
	})
}

// sweptBy covers p[j], where j counts an inner loop.
func (p *planner) sweptBy(c, inner *candidate, name, index string) *section {
	h, o := p.tokensOf(c.info.File).headerAt(inner.info.Line, inner.info.LastLine)
	least, most := p.tripRange(inner.id)
	if o != nil || h.counter != index || h.step != 1 || h.relation != "<" || !c.isInvariant(h.limits) || least != most || h.body.count(name) != c.header.body.count(name) {
		return nil
	}
	length := h.bound.String()
	if start := h.start.String(); start != "0" && len(h.start) == 1 {
		length += " - " + start
	} else if start != "0" {
		length += " - (" + start + ")"
	}
	return &section{fmt.Sprintf("%s[%s:%s]", name, h.start, length), most}
}

// wrapped covers p[x % N] and p[x & MASK], for a constant.
func (p *planner) wrapped(c *candidate, name string, index tokens) *section {
	last := len(index) - 1
	if last < 2 || index[:last-1].find("+", "-", "|", "^", "?", ",", "||", "&&") >= 0 || index.at(last-1) == "%" && index[:last-1].find("<<", ">>", "&") >= 0 {
		return nil
	}
	value, definitions := index.at(last), 0
	for _, t := range p.tokensOf(c.info.File) {
		if !t.IsControl() {
			continue
		}
		if words := tokens(t.Words()); words.at(0) == "define" && words.at(1) == index.at(last) {
			value, definitions = words[2:].String(), definitions+1
		}
	}
	switch n, err := strconv.ParseUint(value, 0, 32); {
	case err != nil || definitions > 1:
	case index.at(last-1) == "%":
		return &section{fmt.Sprintf("%s[0:%s]", name, index.at(last)), n}
	case index.at(last-1) == "&":
		return &section{fmt.Sprintf("%s[0:%s + 1]", name, index.at(last)), n + 1}
	}
	return nil
}
