package audit

// This file decides whether atomic, critical or ordered keeps the two ends of a conflict apart.

import (
	"maps"
	"slices"

	"github.com/headroom/headroom/core/trace"
)

// guards names the exclusions that hold for an access to a variable on a line.
func (j *loopJudge) guards(at trace.Position, name string) (held []string) {
	s := j.sources[at.File]
	if s == nil {
		return nil
	}
	for _, d := range s.around(at.Line) {
		if d == j.d {
			break
		}
		// Only atomic reaches across teams, and no lock holds among the lanes of one thread.
		locks := !j.d.is("distribute", "simd") && !j.outermost().is("teams")
		switch {
		case d.is("atomic") && d.isAtomicOn(name):
			held = append(held, "atomic")
		case d.is("critical") && locks:
			held = append(held, "critical "+d.clauses[0].argument)
		case d.is("ordered") && (locks && j.d.has("ordered") || d.has("simd") && (j.simdOnly() || j.d.has("ordered"))):
			held = append(held, "ordered")
		default:
			continue
		}
		if d.crowded && at.Line == d.body.last {
			j.pragma.doubt("other code shares line %d with the statement under %s", at.Line, d.constructs[0])
		}
	}
	return held
}

// isAtomicOn holds if the variable is the statement's target, and no other part of it is named there.
func (d *directive) isAtomicOn(name string) bool {
	tokens := d.tokens()
	at, forms := mentions(tokens, name), map[string]bool{}
	for _, i := range at {
		end := i + 1
		for textAt(tokens, end) == "[" || d.source.fortran && textAt(tokens, end) == "(" {
			end = closing(tokens, end) + 1
		}
		forms[joined(tokens[i:end])] = true
	}
	target := tokens
	if d.has("capture", "compare") && len(at) > 1 {
		return len(forms) == 1
	} else if d.has("read", "capture") {
		target = tokens[slices.IndexFunc(tokens, func(t token) bool { return t.Text == "=" })+1:]
	}
	return len(forms) == 1 && textAt(target, slices.IndexFunc(target, token.isName)) == name
}

// nameAt gives the name by which a line knows the conflict's data.
func (j *loopJudge) nameAt(at trace.Position, c conflict) string {
	name := c.root
	for _, site := range j.sites[at] {
		if root := rootOf(site.Variable); root == c.root {
			return root
		} else if site.Update != "" && !site.Register {
			name = root
		}
	}
	return name
}

// synchronized reports whether exclusion settles the conflict, or leaves it in doubt.
func (j *loopJudge) synchronized(c conflict) bool {
	ends := []trace.Position{c.From, c.To}
	named := func() (places []trace.Position) {
		for _, line := range j.linesNaming[c.root] {
			places = append(places, j.d.at(line))
		}
		return places
	}
	if c.register && len(j.linesNaming[c.root]) > 0 { // its dependences do not show every access
		ends = named()
	}
	common := func(places []trace.Position) bool {
		return slices.ContainsFunc(j.guards(places[0], j.nameAt(places[0], c)), func(guard string) bool {
			return !slices.ContainsFunc(places, func(at trace.Position) bool { return !slices.Contains(j.guards(at, j.nameAt(at, c)), guard) })
		})
	}
	if common(ends) {
		// The run shows only neighbouring accesses, so a guarded one can hide a conflict with a bare one.
		if !common(slices.Concat(named(), ends, j.calleeAccesses(c))) {
			j.suspect(c, "these lines exclude each other, but the loop names it outside them too")
		}
		return true
	}
	if (!j.d.governs(c.From) || !j.d.governs(c.To)) && j.callsUnderLock(j.d.tokens(), map[string]bool{}) {
		j.suspect(c, "a call that leads there may be under critical or ordered")
		return true
	}
	return false
}

// calleeAccesses lists the lines of the functions that the region calls on which a static variable is named.
func (j *loopJudge) calleeAccesses(c conflict) (places []trace.Position) {
	for _, name := range slices.Sorted(maps.Keys(j.named)) {
		for _, callee := range j.functions[name] {
			for line := callee.lines.first; c.static && line <= callee.lines.last; line++ {
				at := trace.Position{File: callee.source.file, Line: line}
				if slices.ContainsFunc(j.sites[at], func(s *trace.Site) bool { return s.Static && s.Variable == c.Variable }) {
					places = append(places, at)
				}
			}
		}
	}
	return places
}

func (j *loopJudge) callsUnderLock(tokens []token, seen map[string]bool) bool {
	isCall := func(t token) bool { return len(j.functions[t.Text]) > 0 }
	return slices.ContainsFunc(tokens, func(t token) bool {
		if d := t.directive; d != nil {
			return d.is("critical", "ordered") && slices.ContainsFunc(d.tokens(), isCall)
		}
		visited := seen[t.Text]
		seen[t.Text] = true
		return !visited && slices.ContainsFunc(j.functions[t.Text], func(b body) bool { return j.callsUnderLock(b.source.in(b.lines), seen) })
	})
}
