package audit

// This file judges one loop directive: it gathers the loop's conflicts, and says what the run leaves open.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/idiom"
	"github.com/headroom/headroom/core/trace"
)

// A conflict is a carried dependence, or a register that every iteration assigns.
type conflict struct {
	Race
	root string
	// direct says that the data is the variable itself, and not what it points to.
	direct, register, static bool
	// atomic says that it lies within a reduction whose updates the source makes atomic.
	atomic bool
	// need is the variable's, and operator is set within a reduction.
	need     trace.Clause
	operator trace.Operator
	// readsOld says that the loop also reads what the variable held before it.
	readsOld bool
	// distance is the least, or 0 if that is unknown.
	distance uint64
}

type loopJudge struct {
	*auditor
	d      *directive
	pragma *Pragma
	// binding runs from the directive out to the one that starts its threads. If none does, the loop is an orphan.
	binding  []*directive
	orphan   bool
	counters []string
	// named holds every name in the region and in what it calls.
	named map[string]bool
	// linesNaming has the lines of the loop on which each variable from outside it stands.
	linesNaming map[string][]int
	// blind, if not empty, is why no conflict can be called a race.
	blind string
}

func (a *auditor) loop(d *directive, pragma *Pragma) {
	j := loopJudge{auditor: a, d: d, pragma: pragma, named: map[string]bool{}, linesNaming: map[string][]int{}}
	j.findLinesNaming()
	j.bind()
	nest := j.nest()
	if len(nest) == 0 {
		pragma.doubt("the loop never ran")
		return
	}
	pragma.Loop = nest[0].Name
	j.checkDirective()
	j.checkRun(nest)
	assigned := slices.Clone(j.counters)
	for i := range nest {
		for _, c := range j.conflicts(&nest[i]) {
			j.judge(c)
			assigned = append(assigned, c.root)
		}
	}
	j.checkUnassigned(assigned)
	j.dropRepeats()
}

func (j *loopJudge) simdOnly() bool {
	return j.d.is("simd") && !j.d.is("for", "do", "distribute", "loop")
}

func (j *loopJudge) bind() {
	j.binding = []*directive{j.d}
	outer := slices.DeleteFunc(j.d.source.around(j.d.line), func(d *directive) bool { return d == j.d })
	starter := slices.IndexFunc(outer, (*directive).startsThreads)
	switch ownThreads := j.d.startsThreads() && (!j.d.is("distribute") || j.d.is("teams")) || j.simdOnly(); {
	case ownThreads && starter >= 0 && !slices.ContainsFunc(outer[:starter+1], (*directive).isLoop):
		j.pragma.doubt("each thread of the region at line %d may run the whole loop", outer[starter].line)
	case ownThreads:
	case starter < 0:
		j.orphan = true
		j.pragma.doubt("its parallel region is in a caller, whose clauses are not followed")
	default:
		j.binding = append(j.binding, outer[:starter+1]...)
	}
}

func (j *loopJudge) outermost() *directive { return j.binding[len(j.binding)-1] }

// nest lists the loops that the directive shares out and that ran, with every instance of a template.
func (j *loopJudge) nest() (nest []analysis.Loop) {
	depth := 1
	if argument, found := j.d.clause("collapse"); found {
		depth = max(j.number(argument), 1)
	}
	loops, level := j.profile.Program.Loops, map[uint32]int{}
	for line := j.d.body.first; line <= j.d.body.last; line++ {
		for _, id := range j.loops[j.d.at(line)] {
			if above, nested := level[loops[id].Parent-1]; nested {
				level[id] = above + 1
			} else if line == j.d.body.first {
				level[id] = 1
			}
			if n, found := level[id]; found && n <= depth && j.profile.Census.Loops[id].Invocations > 0 {
				nest = append(nest, j.profile.Loop(id))
			}
		}
	}
	j.counters = j.d.counters(depth)
	return nest
}

// counters names those of the first loops in the directive's statement.
func (d *directive) counters(depth int) (names []string) {
	for tokens, i := d.tokens(), 0; i < len(tokens) && len(names) < depth; i++ {
		switch {
		case !d.source.fortran && tokens[i].Text == "for":
			names = append(names, counterOf(tokens[i:]))
		case d.source.fortran && tokens[i].Text == "do" && textAt(tokens, i-1) != "end":
			names = append(names, d.source.doVariable(tokens[i]))
		}
	}
	return names
}

// number reads a clause's constant, which may be a simple macro, or gives 0.
func (j *loopJudge) number(argument string) int {
	n, err := strconv.Atoi(cmp.Or(joined(j.d.source.macros[argument]), argument))
	if err != nil {
		j.blind = fmt.Sprintf("the value of %s is not known", argument)
	}
	return n
}

func (j *loopJudge) checkDirective() {
	region := j.outermost()
	lines := span{region.line, region.body.last}
	if function := j.functionAt(j.d.source, j.d.line); j.orphan && function.source != nil {
		lines = function.lines
	}
	j.blind = cmp.Or(j.blindSpot(j.d.source, lines, j.named), j.blind)
	for _, d := range slices.Concat(j.binding, j.d.source.inside(j.d)) {
		if d.unsure {
			j.blind = fmt.Sprintf("an #if decides whether the pragma at line %d is compiled", d.line)
		}
	}
	if j.profile.Model != trace.Exact {
		j.blind = "the 1990 model cannot tell races"
	}
	if j.blind != "" {
		j.pragma.doubt("%s", j.blind)
	}
	if j.d.has("nowait") {
		j.pragma.doubt("nowait lets it overlap what follows")
	}
}

func (j *loopJudge) checkRun(nest []analysis.Loop) {
	if !slices.ContainsFunc(nest, func(l analysis.Loop) bool { return l.Verdict != depend.Unknown }) {
		j.pragma.doubt("the loop never made two trips")
	}
	if j.outcome.Failure != "" || len(j.outcome.Untraced) > 0 {
		j.pragma.doubt("the run failed, or was not all traced")
	}
	if calls := nest[0].Unmodelled; len(calls) > 0 {
		j.pragma.doubt("it calls %s, whose accesses are not traced", strings.Join(calls, ", "))
	}
	if lines := slices.Concat(nest[0].NeverRan, nest[0].PartlyRan); len(lines) > 0 {
		j.pragma.doubt("some of its code never ran, from line %d on", slices.Min(lines))
	}
}

// checkUnassigned finds the private numbers and pointers that the loop only reads, on which there is no dependence to see.
func (j *loopJudge) checkUnassigned(assigned []string) {
	tokens := j.d.tokens()
	for _, t := range tokens {
		if !t.isName() || !strings.Contains(j.d.text, t.Text) {
			continue
		}
		if listed, _ := j.d.lists(t.Text); listed.clause != "private" || slices.Contains(assigned, t.Text) {
			continue
		}
		declared := j.d.source.declarationOf(t.Text, t.Line)
		givenBy := []string{"=", "[", "("}
		isPointer := !j.d.source.fortran && slices.ContainsFunc(j.sites[j.d.at(t.Line)], func(s *trace.Site) bool {
			return !s.Object && !s.Register && rootOf(s.Variable) == t.Text
		})
		if isPointer { // or a container, which a member function may fill
			givenBy = []string{"=", "."}
		}
		if (declared == nil || declared.scalar || isPointer) && !slices.ContainsFunc(mentions(tokens, t.Text), func(i int) bool { return isAny(textAt(tokens, i+1), givenBy...) }) {
			j.pragma.doubt("private %s has no value at first, and the loop does not seem to give it one", t.Text)
		}
	}
}

func (j *loopJudge) conflicts(loop *analysis.Loop) (found []conflict) {
	seen := map[string]bool{}
	for _, d := range loop.Dependences {
		c := conflict{
			Race: Race{Cause: Carried, Kind: d.Kind, Variable: d.Variable, From: d.Found.Source, To: d.Found.Sink},
			root: rootOf(d.Variable), direct: d.Register, register: d.Register, operator: d.Reduction,
		}
		c.takeNeeds(loop.Needs)
		c.atomic = d.Reduction != "" && idiom.IsAtomic(&j.profile.Program.Sites[d.Found.Sinks()[0]])
		if d.MinDistance != nil {
			c.distance = *d.MinDistance
		}
		// A pointer and its elements have one name, so only the accesses themselves tell them apart.
		throughPointer := slices.ContainsFunc(d.Found.Sinks(), func(id uint32) bool {
			sink := j.profile.Program.SeenFrom(loop.ID, id)
			return sink.Variable == d.Variable && !sink.Object
		})
		for _, site := range slices.Concat(j.sites[c.From], j.sites[c.To]) {
			if site.Variable == d.Variable && site.Object && !throughPointer {
				c.direct, c.static = true, c.static || site.Static
			}
		}
		found, seen[d.Variable] = append(found, c), seen[d.Variable] || c.direct
	}
	for _, need := range j.profile.Program.Loops[loop.ID].Needs {
		if !seen[need.Variable] && loop.Verdict != depend.Unknown {
			found, seen[need.Variable] = append(found, j.temporary(need, loop)...), true
		}
	}
	return found
}

// takeNeeds picks the need that explains the conflict, since the elements of an array may have several.
func (c *conflict) takeNeeds(needs []trace.Need) {
	// A pointer and what it reaches have one name, and needs of their own.
	indirect := !c.register && slices.ContainsFunc(needs, func(n trace.Need) bool { return n.Variable == c.Variable && n.Indirect })
	for _, need := range needs {
		switch {
		case need.Variable != c.Variable || need.Indirect != indirect:
		case need.Clause == trace.FirstPrivate:
			c.readsOld, c.need = true, cmp.Or(c.need, trace.Private)
		case c.need == "" || c.need == trace.Private || (need.Clause == trace.Reduction) == (c.operator != ""):
			c.need = need.Clause
		}
	}
}

// temporary finds in the text where a register is assigned and then used, since the run records neither.
func (j *loopJudge) temporary(need trace.Need, loop *analysis.Loop) []conflict {
	c := conflict{
		Race: Race{Cause: SharedTemporary, Kind: trace.Output, Variable: need.Variable, From: j.d.at(loop.Line), To: j.d.at(loop.Line)},
		root: rootOf(need.Variable), direct: true, register: true, operator: need.Operator, distance: 1,
	}
	c.takeNeeds(j.profile.Program.Loops[loop.ID].Needs)
	lines := j.linesNaming[c.root]
	ran := slices.DeleteFunc(slices.Clone(lines), func(line int) bool { return slices.Contains(loop.NeverRan, line) })
	if len(ran) > 0 {
		c.From.Line, c.To.Line = ran[0], ran[min(1, len(ran)-1)]
	} else if len(lines) > 0 {
		return nil
	}
	if need.Clause == trace.Linear {
		c.Cause, c.Kind = Carried, trace.Flow
	}
	return []conflict{c}
}

// findLinesNaming passes over members, and over the variables that the loop declares.
func (j *loopJudge) findLinesNaming() {
	tokens := j.d.tokens()
	for i, t := range tokens {
		if !t.isName() || isMember(tokens, i) {
			continue
		}
		d, lines := j.d.source.declarationOf(t.Text, t.Line), j.linesNaming[t.Text]
		if (d == nil || d.static || !j.d.body.has(d.scope.first)) && (lines == nil || lines[len(lines)-1] != t.Line) {
			j.linesNaming[t.Text] = append(lines, t.Line)
		}
	}
}

func (c conflict) race() Race {
	c.Source, c.Sink = c.From.String(), c.To.String()
	return c.Race
}

func (j *loopJudge) report(c conflict, cause Cause, cure string) {
	if c.Cause, c.Cure = cause, cure; j.blind != "" {
		j.suspect(c, "a race, unless that keeps them apart")
	} else {
		j.pragma.Races = append(j.pragma.Races, c.race())
	}
}

func (j *loopJudge) suspect(c conflict, reason string) {
	if !slices.ContainsFunc(j.pragma.Doubts, func(d Doubt) bool { return d.Suspect != nil && d.Suspect.Variable == c.Variable }) {
		j.pragma.Doubts = append(j.pragma.Doubts, Doubt{reason, new(c.race())})
	}
}

// dropRepeats keeps, for each variable, one race between each pair of lines. Flows come first.
func (j *loopJudge) dropRepeats() {
	seen := map[[3]string]bool{}
	j.pragma.Races = slices.DeleteFunc(j.pragma.Races, func(r Race) bool {
		key := [3]string{r.Variable, min(r.Source, r.Sink), max(r.Source, r.Sink)}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
