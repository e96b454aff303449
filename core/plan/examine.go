package plan

// This file decides whether a loop can have a pragma. In doubt it has none.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/lex"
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
	// needs are of the variables themselves, and behind of what pointers reach.
	needs, behind map[string]trace.Need
	// memory has the variables that a clause may cover, other than registers.
	memory map[string]*usage
	// shared has every variable in memory that carries a dependence.
	shared map[string]*shared
	wave   *wave
	// unwatched says that only a watch of the runs can tell its clauses.
	unwatched bool
	// clauses lists the variables after each opening, such as "reduction(+:".
	clauses map[string][]string
	// edits are what the loop needs besides its pragma.
	edits         []Edit
	threadPrivate []*usage
}

// A shared variable has up to two cures besides a clause.
type shared struct {
	need        trace.Need
	dependences []*depend.Dependence
	// isAtomic says that the source's own updates are, so that it needs no cure.
	isAtomic bool
	// unreached is why no clause can cover it.
	unreached     *Obstacle
	atomic        []Edit
	threadPrivate *usage
}

func (c *candidate) isNeeded(name string) bool {
	_, own := c.needs[name]
	_, behind := c.behind[name]
	return own || behind
}

func (p *planner) newCandidate(id uint32) *candidate {
	return &candidate{
		id: id, info: &p.program.Loops[id], verdict: depend.Unknown, needs: map[string]trace.Need{}, behind: map[string]trace.Need{},
		memory: map[string]*usage{}, shared: map[string]*shared{}, clauses: map[string][]string{},
	}
}

var verdictOrder = []depend.Verdict{depend.Unknown, depend.Doall, depend.Rename, depend.Reduction, depend.Doacross}

func (p *planner) inLoop(loop uint32, at trace.Position) bool {
	info := &p.program.Loops[loop]
	return at.File == info.File && info.Line <= at.Line && at.Line <= max(info.Line, info.LastLine)
}

func (p *planner) examine(id uint32) *candidate {
	c := p.newCandidate(id)
	for _, r := range p.runs {
		if verdict := r.findings[id].Verdict; slices.Index(verdictOrder, verdict) > slices.Index(verdictOrder, c.verdict) {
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
	for _, check := range []func(*candidate) *Obstacle{p.checkCalls, p.gatherNeeds, p.checkForm, p.findCures, p.checkScalars, p.checkAliases} {
		if c.obstacle == nil {
			c.obstacle = check(c)
		}
	}
	return c
}

func (p *planner) checkCalls(c *candidate) *Obstacle {
	for _, r := range p.runs {
		if calls := r.findings[c.id].Unmodelled; len(calls) > 0 {
			return obstacle(UnknownCall, "it calls %s, whose accesses were not seen", strings.Join(calls, ", "))
		}
	}
	return nil
}

func (p *planner) checkForm(c *candidate) (o *Obstacle) {
	switch {
	case c.info.ExitsEarly:
		return obstacle(EarlyExit, "a break, return, goto or exception can leave it")
	case p.jumps && slices.ContainsFunc(p.runs, func(r *run) bool { return r.dealer.loops[c.id].escaped }) && c.info.Level != nil:
		return obstacle(EarlyExit, "an exception or a longjmp left it")
	case p.tokensOf(c.info.File) == nil:
		return obstacle(Unsupported, "its source is not part of the program")
	case p.unpatchable[c.info.File]:
		return obstacle(Unsupported, "its file ends lines with a carriage return alone, which a patch cannot address; save it with line feeds")
	case p.threadLocal != "":
		return obstacle(Unsupported, "%s has thread-local variables, which other threads would see with other values", p.threadLocal)
	case toolchain.IsFortran(c.info.File):
		return p.checkDo(c)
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

// strength orders the needs that the watch of a variable's bytes, or a stronger clause, can meet together.
var strength = map[trace.Clause]int{trace.FirstPrivate: 1, trace.Private: 1, trace.LastPrivate: 2, trace.LastWriter: 2, trace.ConditionalLast: 3}

func (c *candidate) addNeed(need trace.Need) *Obstacle {
	name, needs := cmp.Or(need.Variable, "memory without a name"), c.needs
	if need.Indirect {
		needs = c.behind
	}
	switch known, seen := needs[need.Variable]; {
	case need.Variable == trace.Errno:
		return obstacle(SharedScalar, "the code after it reads errno, and each thread has its own")
	case need.Position != "":
		return obstacle(Position, "it keeps in %s where the %s of %s lay", need.Position, need.Operator, name)
	case need.Clause == trace.CopyOfOld:
		return obstacle(OldValues, "it reads elements of %s that a later iteration overwrites", name)
	case seen && known != need && (strength[known.Clause] == 0 || strength[need.Clause] == 0):
		return obstacle(SharedScalar, "it uses %s in more than one way", name)
	case !seen || strength[need.Clause] > strength[known.Clause]:
		needs[need.Variable] = need
	}
	return nil
}

// gatherNeeds joins the runs' needs, and makes sure that one covers each dependence.
func (p *planner) gatherNeeds(c *candidate) *Obstacle {
	for _, r := range p.runs {
		finding := &r.findings[c.id]
		for _, need := range finding.Needs {
			if o := c.addNeed(need); o != nil {
				return o
			}
		}
		for i, d := range finding.Dependences {
			need, covered := c.behind[d.Variable]
			if d.Register || !covered {
				need, covered = c.needs[d.Variable]
			}
			if !covered || d.Kind == trace.Flow && d.Operator != need.Operator {
				return obstacle(SharedScalar, "no clause covers the %s dependence from %s to %s", d.Kind, shortly(d.Source), shortly(d.Sink))
			}
			if d.Register {
				continue
			}
			s := cmp.Or(c.shared[d.Variable], &shared{need: need})
			if c.shared[d.Variable], s.dependences = s, append(s.dependences, &finding.Dependences[i]); s.need.Indirect != need.Indirect {
				return obstacle(SharedScalar, "it uses %s in more than one way", d.Variable)
			}
			s.need = need
		}
	}
	return nil
}

// findCures prepares every way to cover each variable in memory. The watch then tells which will do.
func (p *planner) findCures(c *candidate) *Obstacle {
	for _, name := range slices.Sorted(maps.Keys(c.needs)) {
		if !identifier.MatchString(name) && !c.isShared(name) {
			return outOfReach(c.needs[name], partOfObject)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.shared)) {
		s := c.shared[name]
		if s.isAtomic = p.areAtomic(s.dependences); s.isAtomic {
			continue
		}
		switch s.unreached = p.addUsage(c, s); {
		case s.need.Clause == trace.Reduction:
			s.atomic = p.atomicEdits(c, s.need, s.dependences)
		case !s.need.Indirect && identifier.MatchString(name) && !toolchain.IsFortran(c.info.File):
			s.threadPrivate = p.threadPrivateUsage(c, name)
		}
		if s.unreached != nil && s.atomic == nil && s.threadPrivate == nil {
			return s.unreached
		}
	}
	return nil
}

// isShared holds for a variable that itself lies in memory.
func (c *candidate) isShared(name string) bool {
	return c.shared[name] != nil && !c.shared[name].need.Indirect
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

func (p *planner) addUsage(c *candidate, s *shared) *Obstacle {
	need, u := s.need, &usage{loop: c.id}
	if need.Indirect && need.Clause == trace.Reduction && !toolchain.IsFortran(c.info.File) {
		u.section = p.sectionOf(c, need.Variable)
	}
	// A clause on an allocatable array covers its elements, so long as its shape need not outlast the loop.
	allocatable := p.allocatables[need.Variable] && (need.Indirect || need.Clause == trace.Private || need.Clause == trace.FirstPrivate)
	names := func(s *trace.Site) bool {
		return (allocatable || s.Object == (u.section == nil)) && !s.Register && s.Variable == need.Variable && p.inLoop(c.id, s.Position)
	}
	if !identifier.MatchString(need.Variable) && u.section == nil && (!need.Indirect || strings.HasPrefix(need.Variable, "this->")) {
		return outOfReach(need, partOfObject)
	}
	for _, d := range s.dependences {
		for _, sink := range d.Sinks() {
			if site := &p.program.Sites[sink]; !names(site) {
				return reachedElsewhere(need, p.program.SeenFrom(c.id, sink))
			}
		}
	}
	for id := range p.program.Sites {
		switch site := &p.program.Sites[id]; {
		case site.Register && u.section != nil: // the pointer itself
		case allocatable && (site.Object || site.Register): // its descriptor
		case !p.inLoop(c.id, site.Position) || rootName.FindString(site.Variable) != rootName.FindString(need.Variable):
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

// checkAliases looks for the other names of a variable that the trace cannot tell from its own: those of a register, and Fortran's.
func (p *planner) checkAliases(c *candidate) *Obstacle {
	before := p.tokensOf(c.info.File).lines(min(p.startOfFunction(c), c.info.Line), c.info.Line-1)
	for _, name := range append(slices.Sorted(maps.Keys(c.needs)), c.header.counter) {
		if (!c.isShared(name) || toolchain.IsFortran(c.info.File)) && lex.Alias(before, name) {
			return obstacle(SharedScalar, "a pointer or a reference to %s is made before it, and would not lead to the thread's copy", name)
		}
	}
	return nil
}

// startOfFunction gives the line on which the loop's function begins.
func (p *planner) startOfFunction(c *candidate) (line int) {
	for _, f := range p.program.Functions {
		if f.File == c.info.File && f.Name == c.info.Function && f.Line <= c.info.Line {
			line = max(line, f.Line)
		}
	}
	return line
}

// checkScalars looks for the races that these inputs happened not to show.
func (p *planner) checkScalars(c *candidate) *Obstacle {
	for _, s := range c.info.Scalars {
		if need, needed := c.needs[s.Variable]; needed && s.Variable != c.header.counter && need.Clause != trace.Reduction && need.Clause != trace.Linear {
			return obstacle(SharedScalar, "some path reads the %s that an earlier iteration left, though none did in this run", s.Variable)
		}
	}
	assigned, declared := c.header.body.assigned(), c.header.body.declared()
	for _, t := range c.header.body {
		_, needed := c.needs[t.Text]
		if assigned[t.Text] && !needed && !declared[t.Text] && c.shared["this->"+t.Text] == nil && !c.header.ownNames.has(t.Text) {
			return obstacle(SharedScalar, "any iteration may assign %s, though no two did in this run", t.Text)
		}
	}
	for _, id := range p.staticWrites {
		if site := &p.program.Sites[id]; p.inLoop(c.id, site.Position) && !c.isShared(site.Variable) {
			return obstacle(SharedScalar, "any iteration may assign %s at %s, though no two did in this run", site.Variable, shortly(site.Position))
		}
	}
	return nil
}

const (
	tooLarge     = "is too large to copy to each thread's stack"
	partOfObject = "is part of a larger object, which a clause cannot name"
)
