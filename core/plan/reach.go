package plan

// This file covers the memory that a clause on a name does not reach: by an array
// section, by making each update atomic, or by making the variable threadprivate.

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/trace"
)

// A section is the part of what a pointer reaches that each thread gets a copy of.
// The text suggests it, and the run must show each invocation touching exactly that many elements.
type section struct {
	text     string
	elements uint64
}

func (p *planner) sectionOf(c *candidate, variable string) *section {
	name, body := strings.TrimPrefix(variable, "*"), c.header.body
	if !identifier.MatchString(name) || body.assigns(name) || body.declares(name) && name == variable || c.header.limits.has(name) || !p.isPointer(c.info.File, name) {
		return nil
	}
	first := body.firstUse(name)
	for i, t := range body {
		if t.text != name {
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
			if t.text == name && slices.Contains(marks, ts.at(i-1)) && slices.Contains([]string{",", ")", "=", ";", "(", "{"}, ts.at(i+1)) {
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
	body := c.header.body
	return !slices.ContainsFunc(expression, func(t token) bool {
		_, assigned := c.needs[t.text]
		return !plainOperator.MatchString(t.text) && (!identifier.MatchString(t.text) || assigned || t.text == c.header.counter || body.assigns(t.text) || c.header.element.has(t.text))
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
		if words := strings.Fields(strings.TrimPrefix(t.text, "#")); len(words) >= 3 && words[0] == "define" && words[1] == index.at(last) {
			value, definitions = words[2], definitions+1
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

// atomicEdits puts omp atomic before every update of a variable, or gives nil if one cannot take it.
func (p *planner) atomicEdits(c *candidate, need trace.Need, dependences []*depend.Dependence) (edits []Edit) {
	if !slices.Contains([]trace.Operator{"+", "*", "&", "|", "^"}, need.Operator) {
		return nil
	}
	var lines []trace.Position
	for _, d := range dependences {
		if lines = append(lines, d.Source, d.Sink); d.Operator != need.Operator {
			return nil
		}
	}
	for _, site := range p.program.Sites { // those that never ran too
		switch {
		case site.Register || site.Variable != need.Variable || !p.inLoop(c.id, site.Position):
		case site.Update == need.Operator:
			lines = append(lines, site.Position)
		case !site.Element || !need.Indirect || strings.Contains(need.Variable, "->"):
			return nil
		}
	}
	slices.SortFunc(lines, trace.Position.Compare)
	for _, at := range slices.Compact(lines) {
		updates := p.tokensOf(at.File).updatesOn(at.Line, p.namesAt(c, need, at))
		if updates == nil {
			return nil
		}
		for _, t := range updates {
			edits = append(edits, before(at.File, t, atomicPragma))
		}
	}
	return edits
}

const atomicPragma = "#pragma omp atomic"

// namesAt has the last word of each name that a line accesses, and marks those that may be the need's variable.
func (p *planner) namesAt(c *candidate, need trace.Need, at trace.Position) map[string]bool {
	names := map[string]bool{}
	// Another variable with a need gets its own cure, unless it is this one under another name.
	named := slices.ContainsFunc(p.program.Sites, func(s trace.Site) bool { return s.Position == at && s.Variable == need.Variable })
	for _, site := range p.program.Sites {
		if site.Position != at {
			continue
		}
		if words := rootName.FindAllString(site.Variable, -1); words != nil {
			last := words[len(words)-1]
			names[last] = names[last] || !site.Register && site.Update == need.Operator && (site.Variable == need.Variable || !named || !c.isNeeded(site.Variable))
		}
	}
	return names
}

// updatesOn gives the first token of each statement on a line that assigns a marked name.
// It gives nil if the line has anything else that could, such as a macro or an update under another name.
func (ts tokens) updatesOn(line int, names map[string]bool) (starts []token) {
	i := ts.startOf(line)
	if previous := ts.at(i - 1); !slices.Contains([]string{";", "{", "}", ")", ":", "else", "do"}, previous) && (!strings.HasPrefix(previous, "#") || openMP.MatchString(previous)) {
		return nil
	}
	for i < len(ts) && ts[i].line == line {
		length := ts[i:].find(";", "{", "}")
		switch word := ts.at(i); {
		case word == "else" || word == "do":
			length = 0
		case word == "if" || word == "for" || word == "while":
			length = ts[i+1:].group()
		case length < 0:
			return nil
		case length > 0 && ts.at(i+length) == ";" && word != "return":
			if marked, certain := ts[i : i+length].updates(names); !certain {
				return nil
			} else if marked {
				starts = append(starts, ts[i])
			}
		}
		i += length + 1
	}
	return starts
}

// updates says whether a statement assigns a marked name, and whether that is clear from its text.
func (ts tokens) updates(names map[string]bool) (marked, certain bool) {
	if ts.count(assignments...) != 1 || ts.find(",") >= 0 {
		return false, false
	}
	target, value, _ := ts.cut(assignments...)
	if len(target) == 0 {
		target = value
	} else if value.at(0) == "&" || identifier.MatchString(target.at(0)) && target.at(1) == "*" { // it sets a pointer
		return false, true
	}
	target, _, _ = target.cut("[")
	for _, t := range slices.Backward(target) {
		if marked, known := names[t.text]; known {
			return marked, true
		} else if identifier.MatchString(t.text) {
			return false, ts.has("=") && !value.has(t.text)
		}
	}
	return false, false
}

// threadPrivateUsage covers a static variable that only one file names, and that file declares once.
func (p *planner) threadPrivateUsage(c *candidate, name string) *usage {
	u, file := &usage{loop: c.id}, ""
	for other, ts := range p.tokens {
		if ts.matches(openMP) || ts.has(name) && file != "" { // other threads would get copies too
			return nil
		} else if ts.has(name) {
			file = other
		}
	}
	end, scope := p.tokensOf(file).soleDeclaration(name)
	for id, site := range p.program.Sites {
		if site.Object && site.Static && rootName.FindString(site.Variable) == name {
			if scope == nil || site.File != file || site.Line < scope[0].line || site.Line > scope[len(scope)-1].line {
				return nil
			}
			u.named = append(u.named, uint32(id))
		}
	}
	if u.named == nil || file == c.info.File && p.inLoop(c.id, trace.Position{File: file, Line: end.line}) {
		return nil
	}
	u.declaration = new(after(file, end, "#pragma omp threadprivate("+name+")"))
	u.declaration.probe = fmt.Sprintf("\n#line %d\ntypedef __typeof__("+smallTest+") headroom_%s;", end.line, "sizeof "+name, maxPrivateBytes, name)
	return u
}

// soleDeclaration finds the end of the first statement with a name, if that defines a static object and no other does.
func (ts tokens) soleDeclaration(name string) (end token, scope tokens) {
	depth, start := 0, 0
	for i, t := range ts {
		switch {
		case t.text == name && scope == nil:
			length := ts[start:].find(";")
			if length < i-start || depth > 0 && !ts[start:i].has("static") || ts[start:i].has("extern", "typedef", "(") {
				return end, nil
			}
			end, scope = ts[start+length], ts[start+length:]
			if closing := scope.find("}"); closing >= 0 {
				scope = scope[:closing+1]
			}
		case t.text == name && ts[start:i].has("static", "extern") && !ts[start:i].has("("):
			return end, nil
		case t.text == "{":
			depth, start = depth+1, i+1
		case t.text == "}":
			depth, start = depth-1, i+1
		case t.text == ";" || t.text[0] == '#':
			start = i + 1
		}
	}
	return end, scope
}

// withdrawCrossed keeps a variable from being threadprivate where another parallel loop shares it. The loop that gains less gives way.
func (p *planner) withdrawCrossed(loops []Loop) bool {
	for i, owner := range loops {
		for _, u := range p.candidates[owner.id].threadPrivate {
			for k, other := range loops {
				if u.touchedIn[other.id] && !slices.Contains(other.Edits, *u.declaration) {
					p.candidates[loops[max(i, k)].id].obstacle = obstacle(ReusedBuffer, "%s needs a copy for each thread of what %s must share", owner.Name, other.Name)
					return true
				}
			}
		}
	}
	return false
}
