package plan

// This file decides whether a loop can have a pragma, and with which clauses. In doubt it has none.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
)

// A candidate is one loop, over all the runs.
type candidate struct {
	id       uint32
	info     *trace.LoopInfo
	verdict  depend.Verdict
	obstacle *Obstacle
	header   header
	needs    map[string]trace.Need
	// memory has the needs that are not about registers.
	memory map[string]*usage
	// clauses lists the variables after each opening, such as "reduction(+:".
	clauses map[string][]string
}

var verdictOrder = []depend.Verdict{depend.Unknown, depend.Doall, depend.Rename, depend.Reduction, depend.Doacross}

func (p *planner) inLoop(loop uint32, at trace.Position) bool {
	info := &p.program.Loops[loop]
	return at.File == info.File && info.Line <= at.Line && at.Line <= max(info.Line, info.LastLine)
}

func (p *planner) examine(id uint32) *candidate {
	c := &candidate{
		id: id, info: &p.program.Loops[id], verdict: depend.Unknown,
		needs: map[string]trace.Need{}, memory: map[string]*usage{}, clauses: map[string][]string{},
	}
	for _, r := range p.runs {
		if verdict := r.profile.Findings[id].Verdict; slices.Index(verdictOrder, verdict) > slices.Index(verdictOrder, c.verdict) {
			c.verdict = verdict
		}
	}
	if c.verdict == depend.Unknown {
		c.obstacle = obstacle(Unproved, "it never made two trips")
		return c
	}
	for _, r := range p.runs {
		c.obstacle = cmp.Or(c.obstacle, p.blockedBy(r, id))
	}
	for _, check := range []func(*candidate) *Obstacle{p.checkCalls, p.gatherNeeds, p.checkForm, p.checkScalars} {
		if c.obstacle == nil {
			c.obstacle = check(c)
		}
	}
	return c
}

func (p *planner) checkCalls(c *candidate) *Obstacle {
	for _, r := range p.runs {
		if calls := r.profile.Findings[c.id].Unmodelled; len(calls) > 0 {
			return obstacle(UnknownCall, "it calls %s, whose accesses were not seen", strings.Join(calls, ", "))
		}
	}
	return nil
}

func (p *planner) checkForm(c *candidate) (o *Obstacle) {
	switch {
	case c.info.ExitsEarly:
		return obstacle(EarlyExit, "a break, return, goto or exception can leave it")
	case toolchain.IsFortran(c.info.File):
		return obstacle(Unsupported, "it carries nothing that clauses could not cover, but plan writes no Fortran directives; headroom loops lists its needs")
	case p.tokensOf(c.info.File) == nil:
		return obstacle(Unsupported, "its source is not part of the program")
	case p.threadLocal != "":
		return obstacle(Unsupported, "%s has thread-local variables, which other threads would see with other values", p.threadLocal)
	}
	if c.header, o = p.tokensOf(c.info.File).headerAt(c.info.Line, c.info.LastLine); o != nil {
		return o
	}
	for id, other := range p.program.Loops {
		if other.Position == c.info.Position && !p.program.Encloses(c.id, uint32(id)) {
			return obstacle(Unsupported, "its line holds another loop too, or another instance of its template, and one pragma may not suit both")
		}
	}
	// A pointer's step is counted in bytes, so it is a multiple of the one in the text.
	if level, h := c.info.Level, &c.header; level == nil || h.step != 0 && (level.Step == 0 || level.Step%h.step != 0 || level.Step != h.step && !p.stepsPointer(c)) {
		return obstacle(Form, "its counter does not move as its first line says")
	}
	for _, name := range slices.Sorted(maps.Keys(c.needs)) {
		if c.header.limits.has(name) {
			return obstacle(Form, "it assigns %s, on which its range depends", name)
		}
	}
	return nil
}

func (p *planner) stepsPointer(c *candidate) bool {
	return slices.ContainsFunc(c.info.Scalars, func(s trace.Scalar) bool { return s.Variable == c.header.counter && s.Pointer })
}

// gatherNeeds joins the runs' needs, and makes sure that one covers each dependence.
func (p *planner) gatherNeeds(c *candidate) *Obstacle {
	for _, r := range p.runs {
		finding := &r.profile.Findings[c.id]
		for _, need := range finding.Needs {
			name := cmp.Or(need.Variable, "memory without a name")
			switch known, seen := c.needs[need.Variable]; {
			case need.Position != "":
				return obstacle(Position, "it keeps in %s where the %s of %s lay", need.Position, need.Operator, name)
			case need.Clause == trace.CopyOfOld:
				return obstacle(OldValues, "it reads elements of %s that a later iteration overwrites", name)
			case seen && known.Operator != need.Operator:
				return obstacle(SharedScalar, "it uses %s in more than one way", name)
			}
			if c.needs[need.Variable].Clause != trace.ConditionalLast {
				c.needs[need.Variable] = need
			}
		}
		for _, d := range finding.Dependences {
			need, covered := c.needs[d.Variable]
			if !covered || d.Kind == trace.Flow && d.Operator != need.Operator {
				return obstacle(SharedScalar, "no clause covers the %s dependence from %s to %s", d.Kind, shortly(d.Source), shortly(d.Sink))
			}
			if !d.Register {
				if o := p.addUsage(c, need, &d); o != nil {
					return o
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.needs)) {
		if !identifier.MatchString(name) {
			return outOfReach(c.needs[name], "is part of a larger object, which a clause cannot name")
		}
	}
	return nil
}

func outOfReach(need trace.Need, format string, args ...any) *Obstacle {
	pattern := ReusedBuffer
	if need.Clause == trace.Reduction {
		pattern = SharedUpdate
	}
	return obstacle(pattern, "%s %s", cmp.Or(need.Variable, "memory without a name"), fmt.Sprintf(format, args...))
}

func reachedElsewhere(need trace.Need, site *trace.Site) *Obstacle {
	return outOfReach(need, "is reached through a pointer or in a callee at %s, where a clause has no effect", shortly(site.Position))
}

func (p *planner) addUsage(c *candidate, need trace.Need, d *depend.Dependence) *Obstacle {
	names := func(s *trace.Site) bool {
		return s.Object && !s.Register && s.Variable == need.Variable && p.inLoop(c.id, s.Position)
	}
	for _, sink := range d.Sinks() {
		if site := &p.program.Sites[sink]; !names(site) {
			return reachedElsewhere(need, site)
		}
	}
	if c.memory[need.Variable] != nil {
		return nil
	}
	u := &usage{loop: c.id}
	for id := range p.program.Sites {
		switch site := &p.program.Sites[id]; {
		case !p.inLoop(c.id, site.Position) || rootName.FindString(site.Variable) != need.Variable:
		case !names(site):
			return outOfReach(need, "is also used as %s at %s", site.Variable, shortly(site.Position))
		case need.Clause == trace.Reduction && site.Update != need.Operator:
			return outOfReach(need, "is used at %s for more than its %s", shortly(site.Position), need.Operator)
		default:
			u.named, u.element = append(u.named, uint32(id)), u.element || site.Element
		}
	}
	c.memory[need.Variable] = u
	return nil
}

// checkScalars looks for the races that these inputs happened not to show.
func (p *planner) checkScalars(c *candidate) *Obstacle {
	for _, s := range c.info.Scalars {
		if need, needed := c.needs[s.Variable]; needed && s.Variable != c.header.counter && need.Clause != trace.Reduction && need.Clause != trace.Linear {
			return obstacle(SharedScalar, "some path reads the %s that an earlier iteration left, though none did in this run", s.Variable)
		}
	}
	for _, t := range c.header.body {
		if _, needed := c.needs[t.text]; !needed && identifier.MatchString(t.text) && c.header.body.assigns(t.text) && !c.header.body.declares(t.text) && !c.header.element.has(t.text) {
			return obstacle(SharedScalar, "any iteration may assign %s, though no two did in this run", t.text)
		}
	}
	for _, id := range p.staticWrites {
		if site := &p.program.Sites[id]; p.inLoop(c.id, site.Position) && c.memory[site.Variable] == nil {
			return obstacle(SharedScalar, "any iteration may assign %s at %s, though no two did in this run", site.Variable, shortly(site.Position))
		}
	}
	return nil
}

// writeClauses needs the usages to have been watched.
func (p *planner) writeClauses(c *candidate) *Obstacle {
	for _, name := range slices.Sorted(maps.Keys(c.needs)) {
		need, u := c.needs[name], c.memory[name]
		add := func(openings ...string) {
			for _, opening := range openings {
				c.clauses[opening] = append(c.clauses[opening], name)
			}
		}
		switch {
		case u != nil && u.bytes > maxPrivateBytes:
			return outOfReach(need, tooLarge)
		case u != nil && u.stranger != nil:
			return reachedElsewhere(need, u.stranger)
		case need.Clause == trace.Reduction:
			add("reduction(" + string(need.Operator) + ":")
		case u != nil && need.Clause == trace.ConditionalLast && (u.keepsLast || u.keepsEarlier):
			return obstacle(SharedScalar, "%s lies in memory, is read after the loop, and only some iterations assign it", name)
		case u != nil && u.keepsEarlier:
			return outOfReach(need, "is read after the loop, and holds what iterations before the last wrote")
		case u != nil && u.keepsLast && (u.element || u.readsOld):
			add("firstprivate(", "lastprivate(")
		case u != nil && u.keepsLast:
			add("lastprivate(")
		case u != nil && u.readsOld:
			add("firstprivate(")
		case u != nil || need.Clause == trace.Private:
			add("private(")
		case name == c.header.counter && p.wasEmpty(c.id):
			return obstacle(Form, "%s is read after it, and OpenMP leaves that unset when there are no trips", name)
		case name == c.header.counter || need.Clause == trace.LastPrivate:
			add("lastprivate(")
		case need.Clause == trace.ConditionalLast:
			add("firstprivate(", "lastprivate(conditional:")
		default:
			i := slices.IndexFunc(c.info.Scalars, func(s trace.Scalar) bool { return s.Variable == name })
			if i < 0 || c.info.Scalars[i].Step == 0 || c.info.Scalars[i].Pointer {
				return obstacle(Form, "%s is a second counter, which is a pointer or has no constant step; compute it from the first", name)
			}
			c.clauses[fmt.Sprintf("linear(%s:%d", name, c.info.Scalars[i].Step)] = nil
		}
	}
	return nil
}

const tooLarge = "is too large to copy to each thread's stack"

func (p *planner) wasEmpty(loop uint32) bool {
	return slices.ContainsFunc(p.runs, func(r *run) bool {
		least, _, ran := r.profile.Census.Loops[loop].Trips.Range()
		return ran && least == 0
	})
}

func (c *candidate) pragma(s schedule) string {
	words := []string{"#pragma omp parallel for", scheduleClauses[s]}
	for _, opening := range slices.Sorted(maps.Keys(c.clauses)) {
		words = append(words, opening+strings.Join(c.clauses[opening], ", ")+")")
	}
	return strings.Join(words, " ")
}
