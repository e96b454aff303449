package audit

// This file decides whether data-sharing rules cover a conflict.

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/lex"
	"github.com/headroom/headroom/core/trace"
)

// A privacy is the reason that each thread has its own copy of a variable.
type privacy struct {
	listing
	// by is the directive whose statement the copy is good for, or nil if it is good everywhere.
	by       *directive
	declared *declaration
}

// The reasons that are no clause of the loop's.
const (
	asCounter     = "counter"
	asLocal       = "local"
	asThreadOwned = "threadprivate"
)

func (j *loopJudge) privacyOf(name string, line int, static bool) (privacy, bool) {
	s, region := j.d.source, j.outermost()
	declared := s.declarationOf(name, line)
	inRegion := declared != nil && region.body.has(declared.scope.first)
	if static && slices.Contains(j.perThread, name) {
		return privacy{listing: listing{clause: asThreadOwned}}, true
	}
	if slices.Contains(j.counters, name) && (!inRegion || !declared.static) {
		return privacy{listing{clause: asCounter}, j.d, declared}, true
	}
	for _, d := range j.binding {
		if listed, found := d.lists(name); found && (!inRegion || declared.scope.first < d.line) && (listed.clause != "shared" || d.startsThreads()) {
			return privacy{listed, d, declared}, listed.clause != "shared"
		}
	}
	switch fallback, _ := region.clause("default"); {
	case inRegion:
		return privacy{listing{clause: asLocal}, region, declared}, !declared.static
	case s.fortran && slices.ContainsFunc(region.tokens(), func(t token) bool { return t.Text == "do" && s.doVariable(t) == name }):
		return privacy{listing{clause: asCounter}, region, nil}, true
	case isAny(fallback, "private", "firstprivate"):
		return privacy{listing{clause: fallback}, region, declared}, true
	}
	return privacy{listing{clause: asLocal}, j.d, declared}, j.orphan && !static
}

func (j *loopJudge) judge(c conflict) {
	line := j.d.body.first
	switch {
	case c.register: // it is declared outside the loop, whatever hides its name inside
		line = j.d.line
	case j.d.governs(c.To):
		line = c.To.Line
	case j.d.governs(c.From):
		line = c.From.Line
	}
	inCallee := !j.d.governs(c.From) && !j.d.governs(c.To)
	p, private := j.privacyOf(c.root, line, c.static)
	if inCallee && !c.static { // the name is the callee's own
		private, c.direct = false, false
	}
	switch {
	case private && (c.direct || p.section || j.owns(p, c)):
		j.judgePrivate(c, p)
	case c.atomic || j.privateInside(c) || j.withinSafeLength(c) || j.synchronized(c):
	case j.isDeclaredAtomic(c, line):
		j.suspect(c, "it is atomic, so this is no data race, but its values depend on the order")
	case j.isStream(c):
		j.suspect(c, "the library locks the stream, but the order of its data will vary")
	case !c.direct && j.mayBePrivate(c, inCallee, line):
		j.suspect(c, "it is reached through a pointer, which may lead to the thread's own data")
	case j.simdOnly() && !c.register && !inCallee && c.From.Line < c.To.Line && c.need != trace.Private:
		j.suspect(c, "simd may keep a dependence that runs forward in the text")
	case c.Cause == SharedTemporary && (c.need == trace.ConditionalLast || c.need == trace.Reduction) && !slices.Contains(j.d.counters(math.MaxInt), c.root):
		j.suspect(c, "only some iterations assign it, and it is a race if two do")
	default:
		j.reportShared(c, inCallee)
	}
}

func (j *loopJudge) isDeclaredAtomic(c conflict, line int) bool {
	declared := j.d.source.declarationOf(c.root, line)
	return declared != nil && declared.atomic
}

var streamCall = regexp.MustCompile(`\b(?:v?fprintf|fscanf|fflush) \( (\w+)|\b(?:fputs|f?putc|f?getc|fgets|fwrite|fread) \([^;]*?(\w+) \) ;`)

func (j *loopJudge) isStream(c conflict) bool {
	if s := j.sources[c.To.File]; s != nil && !c.direct {
		if call := streamCall.FindStringSubmatch(s.spaced(c.To.Line)); call != nil && call[1]+call[2] == c.root {
			return true
		}
	}
	return isAny(c.Variable, "stdout", "stderr", "stdin", "std::cout", "std::cerr", "Fortran I/O", "the file system")
}

func (j *loopJudge) reportShared(c conflict, inCallee bool) {
	declared := j.d.source.declarationOf(c.root, c.To.Line)
	staticInLoop := c.static && declared != nil && j.d.body.has(declared.scope.first)
	cause := Carried
	if c.need == trace.Private || c.need == trace.LastPrivate || c.need == trace.ConditionalLast {
		cause = SharedTemporary
	}
	j.report(c, cause, j.cure(c, c.direct && c.Variable == c.root && !inCallee && !staticInLoop && !j.namedByCallee(c, j.d)))
}

// cure names what would cover the conflict. Reachable says that a clause on the loop reaches all its accesses.
func (j *loopJudge) cure(c conflict, reachable bool) string {
	first := ""
	if c.readsOld {
		first = "firstprivate(" + c.root + ")"
	}
	switch {
	case c.need == trace.Reduction && reachable && c.operator != "" && !j.isElement(c):
		return fmt.Sprintf("reduction(%s: %s)", c.operator, c.root)
	case c.need == trace.Reduction && isAny(string(c.operator), "+", "*", "&", "|", "^"):
		return "atomic"
	case c.need == trace.Private && !reachable && c.static && !c.readsOld:
		return "threadprivate(" + c.root + ")"
	case !reachable:
	case c.need == trace.Private || c.need == trace.Linear:
		return cmp.Or(first, fmt.Sprintf("%s(%s)", c.need, c.root))
	case c.need == trace.LastPrivate:
		return strings.TrimSpace(first + " lastprivate(" + c.root + ")")
	case c.need == trace.ConditionalLast:
		return strings.TrimSpace(first + " lastprivate(conditional: " + c.root + ")")
	}
	return ""
}

func (j *loopJudge) isElement(c conflict) bool {
	return slices.ContainsFunc(j.sites[c.To], func(s *trace.Site) bool { return s.Variable == c.Variable && s.Element })
}

// owns reports whether the data is a block that a private pointer or container allocated and still holds.
func (j *loopJudge) owns(p privacy, c conflict) bool {
	if j.d.source.fortran {
		return j.allocatables[c.Variable]
	}
	if p.clause != asLocal || p.declared == nil || !p.declared.owner || !isAny(c.Variable, c.root, c.root+"[]", "*"+c.root) {
		return false
	}
	tokens := j.d.source.in(span{p.declared.scope.first + 1, p.declared.scope.last})
	return !slices.ContainsFunc(mentions(tokens, c.root), func(i int) bool { return textAt(tokens, i+1) == "=" && textAt(tokens, i-1) != "*" })
}

func (j *loopJudge) namedByCallee(c conflict, d *directive) bool {
	return slices.ContainsFunc([]trace.Position{c.From, c.To}, func(at trace.Position) bool {
		return !d.governs(at) && slices.ContainsFunc(j.sites[at], func(s *trace.Site) bool { return s.Static && s.Object && rootOf(s.Variable) == c.root })
	})
}

// aliased reports whether an end of the conflict, in the loop itself, reaches the variable by another name.
func (j *loopJudge) aliased(c conflict) bool {
	if s := j.d.source; c.register { // its promotion has hidden any pointer to it
		from, to := s.wordOn(j.functionAt(s, j.d.line).lines.first), s.wordOn(j.outermost().line)
		return lex.Alias(s.words[min(from, to):to], c.root)
	}
	return slices.ContainsFunc([]trace.Position{c.From, c.To}, func(at trace.Position) bool {
		return j.d.governs(at) && !slices.ContainsFunc(j.sites[at], func(s *trace.Site) bool { return rootOf(s.Variable) == c.root })
	})
}

// operators gives the traced operators that each one of a reduction clause suits.
var operators = map[string][]trace.Operator{
	"+": {"+"}, "-": {"+"}, "*": {"*"}, "min": {"min"}, "max": {"max"}, "&": {"&", "&&"}, "|": {"|", "||"}, "^": {"^"}, "&&": {"&&", "&"}, "||": {"||", "|"},
	"iand": {"&"}, "ior": {"|"}, "ieor": {"^"}, ".and.": {"&&", "&"}, ".or.": {"||", "|"}, ".neqv.": {"^"},
}

func (j *loopJudge) judgePrivate(c conflict, p privacy) {
	switch {
	case p.by != nil && j.namedByCallee(c, p.by):
		j.report(c, OutOfReach, j.cure(c, false))
	case p.by != nil && p.clause != asLocal && j.aliased(c):
		j.suspect(c, "a pointer reaches it too, and may lead to the original and not the thread's copy")
	case p.clause == asCounter || p.clause == "linear" && (c.need == trace.Linear || !c.register):
	case p.clause == "reduction":
		j.judgeReduction(c, p)
	case c.Kind == trace.Flow || c.need == trace.CopyOfOld && p.clause == "private":
		j.judgePrivateFlow(c, p)
	case c.readsOld && p.clause == "private":
		j.suspect(c, "the loop may read what it held before, which private does not copy")
	case c.need == trace.LastWriter && p.clause != asLocal:
		j.suspect(c, "the code after the loop may read elements that different iterations wrote, which no clause brings back")
	case p.clause == "lastprivate" && c.need == trace.ConditionalLast && !p.conditional:
		j.suspect(c, "only some iterations assign it, and lastprivate without conditional keeps what the last one left")
	case p.by == j.d && p.clause != "lastprivate" && p.clause != asLocal && c.register && c.need != trace.Private:
		j.suspect(c, "the code after the loop may read it, and "+p.clause+" does not keep the last value")
	}
}

func (j *loopJudge) judgeReduction(c conflict, p privacy) {
	switch suited, known := operators[p.operator]; {
	case !known:
		j.suspect(c, "the reduction "+p.operator+" is the program's own")
	case c.operator == "" && (c.Kind == trace.Flow || c.need != trace.Reduction):
		j.suspect(c, "it is in a reduction clause, but the loop does not only update it in a way that headroom knows")
	case c.operator != "" && !slices.Contains(suited, c.operator):
		j.report(c, WrongOperator, fmt.Sprintf("reduction(%s: %s)", c.operator, c.root))
	}
}

// judgePrivateFlow lets a thread keep a partial result that the region goes on to use.
func (j *loopJudge) judgePrivateFlow(c conflict, p privacy) {
	usedAfter := p.by == nil || j.orphan && p.clause == asLocal || len(mentions(j.d.source.in(span{j.d.body.last + 1, p.by.body.last}), c.root)) > 0
	setBefore := p.by == nil || p.clause == asLocal || len(mentions(j.d.source.in(span{p.by.body.first, j.d.line}), c.root)) > 0
	switch {
	case c.operator != "" && usedAfter && (setBefore || p.clause == "firstprivate"):
	case setBefore || usedAfter && p.clause == "firstprivate":
		j.suspect(c, "each thread carries its own value on, so the result depends on the schedule")
	case c.operator != "":
		j.report(c, PrivateFlow, fmt.Sprintf("reduction(%s: %s)", c.operator, c.root))
	case c.need == trace.Linear:
		j.report(c, PrivateFlow, "linear("+c.root+")")
	default:
		j.report(c, PrivateFlow, "")
	}
}

// privateInside reports whether the loop names the variable only within nested directives that make their own copy.
func (j *loopJudge) privateInside(c conflict) bool {
	lines, nested := j.linesNaming[c.root], j.d.source.inside(j.d)
	return c.direct && len(lines) > 0 && !j.namedByCallee(c, j.d) && !slices.ContainsFunc(lines, func(line int) bool {
		return !slices.ContainsFunc(nested, func(d *directive) bool {
			listed, found := d.lists(c.root)
			collapse, _ := d.clause("collapse")
			depth := 1
			if collapse != "" {
				depth = j.number(collapse)
			}
			return d.body.has(line) && (listed.clause == "private" || !found && d.isLoop() && slices.Contains(d.counters(depth), c.root))
		})
	})
}

func (j *loopJudge) withinSafeLength(c conflict) bool {
	argument, found := j.d.clause("safelen")
	if !found || !j.simdOnly() {
		return false
	}
	length := j.number(argument)
	if length == 0 || j.d.has("collapse") {
		j.suspect(c, "its distance could not be compared with safelen")
		return true
	}
	return c.distance >= uint64(length)
}

// mayBePrivate reports whether a pointer could lead to data that only one thread has.
func (j *loopJudge) mayBePrivate(c conflict, inCallee bool, line int) bool {
	if j.orphan || slices.Contains(j.perThread, c.root) {
		return true
	}
	if p, private := j.privacyOf(c.root, line, false); !inCallee && c.root != "" && !strings.Contains(c.Variable, "()") && (!private || p.clause == "firstprivate" && !j.d.source.hasReferences()) {
		return false
	}
	tokens, names := j.d.tokens(), map[string]int{}
	for _, t := range tokens {
		if t.isName() {
			names[t.Text] = t.Line
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(names)), func(name string) bool {
		p, private := j.privacyOf(name, names[name], slices.Contains(j.perThread, name))
		// What the loop's body declares is new in each iteration, so no dependence can be carried on it.
		if !private || p.clause == asCounter || p.declared != nil && j.d.body.has(p.declared.scope.first) {
			return false
		}
		region := j.outermost().tokens()
		return p.declared == nil || !p.declared.scalar || j.d.source.hasReferences() ||
			slices.ContainsFunc(mentions(region, name), func(i int) bool { return textAt(region, i-1) == "&" })
	})
}

// hasReferences holds where a call can take a variable itself without an &, and a copy can hold storage of its own.
func (s *source) hasReferences() bool { return !strings.HasSuffix(s.file, ".c") }
