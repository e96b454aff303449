// Package audit checks a program's OpenMP pragmas against the dependences of
// its sequential run. The pragmas are read from the source text, since the
// compiler ignored them.
//
// A pragma is clean only if everything about it could be judged. Whatever the
// run or the text leaves open is a Doubt, which makes it not audited.
package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/lex"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
)

// A Status is the verdict on a pragma.
type Status string

// The statuses.
const (
	Racy       Status = "race"
	NotAudited Status = "not audited"
	Clean      Status = "clean"
)

// A Cause says why a dependence is not covered.
type Cause string

// The causes. The first two are data races, and the rest give wrong values without one.
const (
	Carried         Cause = "carried dependence"
	SharedTemporary Cause = "shared temporary"
	OutOfReach      Cause = "out of the clause's reach"
	PrivateFlow     Cause = "flow on a private variable"
	WrongOperator   Cause = "wrong operator"
)

// A Race is a conflict between two iterations that the pragma does not cover.
type Race struct {
	Cause    Cause            `json:"cause"`
	Kind     trace.Dependence `json:"kind"`
	Variable string           `json:"variable"`
	Source   string           `json:"source"`
	Sink     string           `json:"sink"`
	// Cure is the clause or directive that would cover it, if one would.
	Cure string `json:"cure,omitempty"`

	From trace.Position `json:"-"`
	To   trace.Position `json:"-"`
}

// A Doubt is a reason that something could not be judged.
type Doubt struct {
	Reason string `json:"reason"`
	// Suspect is the conflict that is a race unless the reason excuses it.
	Suspect *Race `json:"suspect,omitempty"`
}

// A Pragma is one audited directive, or one branch on _OPENMP.
type Pragma struct {
	Name string `json:"name"`
	trace.Position
	Text     string  `json:"text"`
	Function string  `json:"function"`
	Loop     string  `json:"loop,omitempty"`
	Status   Status  `json:"status"`
	Races    []Race  `json:"races"`
	Doubts   []Doubt `json:"not_audited"`
}

// A Result lists the pragmas in the order of the source.
type Result struct {
	// Status is the worst of the pragmas'.
	Status  Status   `json:"status"`
	Pragmas []Pragma `json:"pragmas"`
}

// Count gives the number of pragmas with a status.
func (r *Result) Count(status Status) (n int) {
	for i := range r.Pragmas {
		if r.Pragmas[i].Status == status {
			n++
		}
	}
	return n
}

var mayHavePragmas = regexp.MustCompile(`(?i)(pragma[\s\\("]*|\$|\[\[\s*)omp`)

// Applies reports whether the program's sources may have a pragma.
func Applies(p *trace.Program) bool {
	return slices.ContainsFunc(p.Sources, func(s trace.SourceFile) bool { return mayHavePragmas.MatchString(s.Text) })
}

// A body is the text of a function.
type body struct {
	name   string
	source *source
	lines  span
}

type auditor struct {
	profile *analysis.Profile
	outcome trace.Outcome
	sources map[string]*source
	// functions are by the name that a call spells.
	functions map[string][]body
	bodies    map[*source][]body
	sites     map[trace.Position][]*trace.Site
	loops     map[trace.Position][]uint32
	perThread []string
	// allocatables are Fortran's.
	allocatables map[string]bool
}

// Audit judges every pragma by a profile, and gives nil if there is none.
func Audit(p *analysis.Profile, outcome trace.Outcome) *Result {
	if !Applies(p.Program) {
		return nil
	}
	a, result := newAuditor(p, outcome), &Result{Status: Clean}
	for _, file := range p.Program.Sources {
		s := a.sources[file.File]
		for _, d := range s.directives {
			if pragma := a.directive(d); pragma != nil {
				result.Pragmas = append(result.Pragmas, *pragma)
			}
		}
		for _, branch := range s.branches {
			pragma := a.pragmaAt(s, branch.first, "code for OpenMP only")
			pragma.doubt("the run was compiled without _OPENMP, so it took other code here")
			result.Pragmas = append(result.Pragmas, *pragma.settled())
		}
	}
	if len(result.Pragmas) > 0 {
		result.Pragmas = append(result.Pragmas, a.unread()...)
	}
	slices.SortStableFunc(result.Pragmas, func(a, b Pragma) int { return a.Compare(b.Position) })
	switch {
	case len(result.Pragmas) == 0:
		return nil
	case result.Count(Racy) > 0:
		result.Status = Racy
	case result.Count(NotAudited) > 0:
		result.Status = NotAudited
	}
	return result
}

// unread stands for the user's files that have code but whose text the trace lacks.
func (a *auditor) unread() (pragmas []Pragma) {
	seen := map[string]bool{"": true}
	for _, f := range a.profile.Program.Functions {
		if f.Line > 0 && a.sources[f.File] == nil && !seen[f.File] && !strings.HasPrefix(f.File, "/usr/") && !strings.Contains(f.File, "/c++/") {
			pragma := a.pragmaAt(&source{file: f.File}, f.Line, "the whole file")
			pragma.doubt("the trace does not hold its text, so any pragma in it is unread")
			pragmas, seen[f.File] = append(pragmas, *pragma.settled()), true
		}
	}
	return pragmas
}

var unqualified = regexp.MustCompile(`(\w+)(?:[<(].*)?$`)

func newAuditor(p *analysis.Profile, outcome trace.Outcome) *auditor {
	a := &auditor{
		profile: p, outcome: outcome, sources: map[string]*source{}, functions: map[string][]body{}, bodies: map[*source][]body{},
		sites: map[trace.Position][]*trace.Site{}, loops: map[trace.Position][]uint32{},
	}
	var statements lex.Statements
	for _, file := range p.Program.Sources {
		read := readC
		if toolchain.IsFortran(file.File) {
			read = readFortran
		}
		a.sources[file.File] = read(file.File, file.Text)
		a.perThread = append(a.perThread, a.sources[file.File].perThread...)
		statements = append(statements, a.sources[file.File].statements...)
	}
	a.allocatables = statements.Allocatables()
	for _, f := range p.Program.Functions {
		if s, name := a.sources[f.File], unqualified.FindStringSubmatch(f.Name); s != nil && name != nil {
			b := body{f.Name, s, s.function(f.Line)}
			a.functions[name[1]], a.bodies[s] = append(a.functions[name[1]], b), append(a.bodies[s], b)
		}
	}
	for i := range p.Program.Sites {
		site := &p.Program.Sites[i]
		a.sites[site.Position] = append(a.sites[site.Position], site)
	}
	for id, loop := range p.Program.Loops {
		a.loops[loop.Position] = append(a.loops[loop.Position], uint32(id))
	}
	return a
}

func (a *auditor) functionAt(s *source, line int) (found body) {
	for _, b := range a.bodies[s] {
		if b.lines.has(line) && b.lines.first >= found.lines.first {
			found = b
		}
	}
	return found
}

func (a *auditor) pragmaAt(s *source, line int, text string) *Pragma {
	at := trace.Position{File: s.file, Line: line}
	return &Pragma{Name: at.String(), Position: at, Text: text, Function: a.functionAt(s, line).name, Races: []Race{}, Doubts: []Doubt{}}
}

func (p *Pragma) doubt(format string, values ...any) {
	if doubt := (Doubt{Reason: fmt.Sprintf(format, values...)}); !slices.Contains(p.Doubts, doubt) {
		p.Doubts = append(p.Doubts, doubt)
	}
}

func (p *Pragma) settled() *Pragma {
	if p.Status = Clean; len(p.Races) > 0 {
		p.Status = Racy
	} else if len(p.Doubts) > 0 {
		p.Status = NotAudited
	}
	return p
}

// directive gives nil for one that only serves others, as atomic does.
func (a *auditor) directive(d *directive) *Pragma {
	pragma := a.pragmaAt(d.source, d.line, d.text)
	switch {
	case d.is("_Pragma"):
		pragma.doubt("a pragma written as an operator or an attribute is not read")
	case d.is("task", "taskloop"):
		pragma.doubt("tasks are not judged")
	case d.is("sections", "workshare"):
		pragma.doubt("sections and workshare are not judged")
	case d.isLoop():
		a.loop(d, pragma)
	case d.startsThreads():
		a.region(d, pragma)
	case d.is("target") && d.has("nowait"):
		pragma.doubt("nowait lets it overlap what follows")
	default:
		return nil
	}
	return pragma.settled()
}

// region is clean if all its work is in loops that its threads share out, which are judged by themselves.
func (a *auditor) region(d *directive, pragma *Pragma) {
	var shared []*directive
	for _, inner := range d.source.inside(d) {
		if d.is("parallel") && inner.is("for", "do", "loop") && !inner.startsThreads() || d.is("teams") && inner.is("distribute", "loop") {
			shared = append(shared, inner)
		}
	}
	for _, t := range d.tokens() {
		inLoop := slices.ContainsFunc(shared, func(loop *directive) bool { return loop.body.has(t.Line) && (!loop.crowded || t.Line < loop.body.last) })
		if t.directive == nil && !inLoop && (d.source.fortran || !d.source.declaresOnly(t.Line)) {
			pragma.doubt("only worksharing loops are judged, and it has other code from line %d on", t.Line)
			return
		}
	}
	if d.is("teams") && len(shared) > 1 {
		pragma.doubt("teams do not wait for each other between loops")
	}
}

var (
	threadQueries = []string{"omp_get_thread_num", "omp_get_num_threads", "omp_get_team_num", "omp_get_num_teams", "omp_in_parallel"}
	lockPattern   = regexp.MustCompile(`^(omp_(set|test)_(nest_)?lock|pthread_\w+lock|mtx_lock|lock_guard|unique_lock|scoped_lock|__sync_\w+|__atomic_\w+|atomic(_\w+)?|_Atomic|fetch_add)$`)
)

// blindSpot says why a sequential run cannot stand for some lines, or for what they call, or gives "".
func (a *auditor) blindSpot(s *source, lines span, seen map[string]bool) string {
	if slices.ContainsFunc(s.branches, func(b span) bool { return b.first <= lines.last && lines.first <= b.last }) {
		return "it has code that depends on _OPENMP"
	}
	return a.blindSpotIn(s, s.in(lines), seen)
}

func (a *auditor) blindSpotIn(s *source, tokens []token, seen map[string]bool) string {
	for _, t := range tokens {
		switch d := t.directive; {
		case d != nil && (d.is("flush", "scan") || d.is("ordered") && d.standsAlone()):
			return "it synchronizes by hand, with " + strings.Fields(d.text)[0]
		case t.Text == "_Pragma":
			return "it has a _Pragma, which is not read"
		case isAny(t.Text, threadQueries...):
			return "it calls " + t.Text + ", and the run had one thread"
		case !t.isName() || seen[t.Text]:
			continue
		case lockPattern.MatchString(t.Text):
			return "it synchronizes by hand, with " + t.Text
		}
		seen[t.Text] = true
		if why := a.blindSpotIn(s, s.macros[t.Text], seen); why != "" {
			return why
		}
		for _, callee := range a.functions[t.Text] {
			if why := a.blindSpot(callee.source, callee.lines, seen); why != "" {
				return why
			}
		}
	}
	return ""
}
