package plan

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/idiom"
	"github.com/headroom/headroom/core/lex"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
)

// This file covers a reduction that no clause reaches, by making each of its updates atomic.

func (p *planner) areAtomic(dependences []*depend.Dependence) bool {
	return !slices.ContainsFunc(dependences, func(d *depend.Dependence) bool {
		return d.Operator == "" || slices.ContainsFunc(d.Sinks(), func(site uint32) bool { return !idiom.IsAtomic(&p.program.Sites[site]) })
	})
}

// atomicLines has those on which the loop makes an atomic update, by an edit or as it is.
func (c *candidate) atomicLines() map[trace.Position]bool {
	lines := map[trace.Position]bool{}
	for _, e := range c.edits {
		if e.isAtomic() {
			lines[e.update] = true
		}
	}
	for _, s := range c.shared {
		for _, d := range s.dependences {
			if s.isAtomic {
				lines[d.Source] = true
			}
		}
	}
	return lines
}

// atomicEdits puts omp atomic before every update of a variable, or gives nil if one cannot take it.
func (p *planner) atomicEdits(c *candidate, need trace.Need, dependences []*depend.Dependence) (edits []Edit) {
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
		var updates []token
		switch names := p.namesAt(c, need, at); {
		case toolchain.IsFortran(at.File):
			updates = p.assignmentOn(at, names)
		case slices.Contains([]trace.Operator{"+", "*", "&", "|", "^"}, need.Operator):
			updates = p.tokensOf(at.File).updatesOn(at.Line, names)
		}
		if updates == nil {
			return nil
		}
		for _, t := range updates {
			edit := before(at.File, t, sentinel(at.File)+" atomic")
			edit.update = at
			edits = append(edits, edit)
		}
	}
	return edits
}

func (e Edit) isAtomic() bool { return e.update != trace.Position{} }

// assignmentOn gives the first token of the Fortran statement on a line, if that stands by itself and updates a marked name.
func (p *planner) assignmentOn(at trace.Position, names map[string]bool) []token {
	all := p.statements[at.File]
	i := all.On(at.Line)
	if i == len(all) || !standsAlone(all, i) || all[i].Label != "" || i > 0 && all[i-1].Kind == lex.Directive || p.isIncluded(at.File) {
		return nil
	}
	target, value, _ := tokens(all[i].Tokens).cut("=")
	if target.at(0) == "if" || !value.has(target.at(0)) || !slices.ContainsFunc(target, func(t token) bool { return names[t.Text] }) {
		return nil
	}
	return target[:1]
}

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
	for i < len(ts) && ts[i].Line == line {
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
		if marked, known := names[t.Text]; known {
			return marked, true
		} else if identifier.MatchString(t.Text) {
			return false, ts.has("=") && !value.has(t.Text)
		}
	}
	return false, false
}
