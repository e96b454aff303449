package plan

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/trace"
)

// This file covers a static temporary that callees use, by giving each thread its own.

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
			if scope == nil || site.File != file || site.Line < scope[0].Line || site.Line > scope[len(scope)-1].Line {
				return nil
			}
			u.named = append(u.named, uint32(id))
		}
	}
	if u.named == nil || file == c.info.File && p.inLoop(c.id, trace.Position{File: file, Line: end.Line}) {
		return nil
	}
	u.declaration = new(after(file, end, "#pragma omp threadprivate("+name+")"))
	u.declaration.probe = fmt.Sprintf("\n#line %d\ntypedef __typeof__("+smallTest+") headroom_%s;", end.Line, "sizeof "+name, maxPrivateBytes, name)
	return u
}

// soleDeclaration finds the end of the first statement with a name, if that defines a static object and no other does.
func (ts tokens) soleDeclaration(name string) (end token, scope tokens) {
	depth, start := 0, 0
	for i, t := range ts {
		switch {
		case t.Text == name && scope == nil:
			length := ts[start:].find(";")
			if length < i-start || depth > 0 && !ts[start:i].has("static") || ts[start:i].has("extern", "typedef", "(") {
				return end, nil
			}
			end, scope = ts[start+length], ts[start+length:]
			if closing := scope.find("}"); closing >= 0 {
				scope = scope[:closing+1]
			}
		case t.Text == name && ts[start:i].has("static", "extern") && !ts[start:i].has("("):
			return end, nil
		case t.Text == "{":
			depth, start = depth+1, i+1
		case t.Text == "}":
			depth, start = depth-1, i+1
		case t.Text == ";" || t.Text[0] == '#':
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
