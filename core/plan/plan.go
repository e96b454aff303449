// Package plan says which loops of a program should get which OpenMP pragma.
//
// Each loop is examined over all the runs, and gets clauses or an obstacle.
// Those with clauses are timed, one level of each nest is chosen, and clang
// has the last word: a pragma that it rejects is withdrawn, and the choice made again.
package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/lex"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
)

// Options say what to plan for.
type Options struct {
	// Procs is 0 for no limit.
	Procs int
	// ForkCost is what it takes to start and finish a parallel loop.
	ForkCost sim.Tick
	// Build is nil if the sources cannot be compiled, as those of a saved trace.
	Build *tracer.Compiled
}

// A Plan covers one or more runs of a program. Shares and speedups are of their total time.
type Plan struct {
	Procs    int      `json:"procs"`
	ForkCost sim.Tick `json:"fork_cost"`
	Speedup  float64  `json:"speedup"`
	// Compiled says that clang accepted the pragmas.
	Compiled bool `json:"compiled"`
	// Loops has those with a pragma first, by gain, and then the hot ones that stay sequential, by time.
	Loops []Loop `json:"loops"`

	planner *planner
	chosen  map[uint32]bool
}

// A Loop has either a pragma or an obstacle.
type Loop struct {
	Name string `json:"name"`
	trace.Position
	Function string         `json:"function"`
	Verdict  depend.Verdict `json:"verdict"`
	Share    float64        `json:"share"`
	Pragma   string         `json:"pragma,omitempty"`
	// Edits are what else the pragma needs: atomic updates, threadprivate variables, the waits of a wavefront.
	Edits []Edit `json:"edits,omitempty"`
	// AtomicShare is the cost of its atomic updates, as a share of the sequential time.
	AtomicShare float64 `json:"atomic_share,omitempty"`
	// Alone is the program's speedup with this pragma, and SoFar with those before it too.
	Alone float64 `json:"speedup_alone,omitempty"`
	SoFar float64 `json:"speedup_so_far,omitempty"`
	// Rounds says that the pragma reorders a floating-point sum or product.
	Rounds bool `json:"changes_rounding,omitempty"`
	// NeverRan lists the lines of a loop with a pragma that no input ran in full.
	NeverRan []int `json:"never_ran,omitempty"`
	*Obstacle

	id    uint32
	saved float64
}

type run struct {
	subject  *analysis.Subject
	census   *census.Census
	findings []depend.Finding
	dealer   *dealer
	times    times
}

type planner struct {
	Options
	program    *trace.Program
	runs       []*run
	ticks      float64
	candidates []*candidate
	tokens     map[string]tokens
	statements map[string]lex.Statements // of the Fortran files
	// unpatchable marks the files whose lines patch would count otherwise than the compiler.
	unpatchable map[string]bool
	// allocatables are Fortran's.
	allocatables map[string]bool
	// threadLocal names a file that has thread-local variables.
	threadLocal string
	// jumps says that a callee may leave a loop, and the program go on.
	jumps bool
	// staticWrites are the sites that assign a global or static scalar.
	staticWrites []uint32
}

// Make plans from runs of one program, none of which has been played yet.
func Make(ctx context.Context, subjects []*analysis.Subject, options Options) (*Plan, error) {
	p := &planner{Options: options, program: subjects[0].Program, tokens: map[string]tokens{}, statements: map[string]lex.Statements{}, unpatchable: map[string]bool{}}
	if p.program.Handwritten {
		return nil, errors.New("a text trace has no source to put pragmas in; name the program's sources")
	}
	for _, subject := range subjects {
		r, err := play(ctx, subject, p.Procs)
		if err != nil {
			return nil, err
		}
		if untraced := subject.Outcome.Untraced; len(untraced) > 0 {
			return nil, fmt.Errorf("a plan needs the whole run, and this was not traced: %s; headroom loops shows the rest", strings.Join(untraced, "; "))
		}
		if failure := subject.Outcome.Failure; strings.Contains(failure, "SIG") {
			return nil, fmt.Errorf("a plan needs the whole run, and the program %s; headroom loops shows it up to there", failure)
		}
		p.runs, p.ticks = append(p.runs, r), p.ticks+float64(r.census.Ticks)
	}
	p.examineAll()
	for {
		chosen, err := p.chooseAndWatch(ctx)
		if err != nil {
			return nil, err
		}
		plan := p.assemble(chosen)
		if p.withdrawCrossed(plan.Parallel()) {
			continue
		}
		if p.Build == nil || len(plan.chosen) == 0 {
			return plan, nil
		}
		withdrawn, err := p.withdrawRejected(ctx, plan.Parallel())
		if plan.Compiled = true; err != nil || !withdrawn {
			return plan, err
		}
	}
}

// play makes the one pass that every plan needs.
func play(ctx context.Context, subject *analysis.Subject, procs int) (*run, error) {
	profiler, err := depend.New(subject.Program, trace.Exact)
	if err != nil {
		return nil, err
	}
	defer profiler.Close()
	counts, d := census.NewTaker(subject.Program, subject.Machine), newDealer(subject.Program, subject.Machine, procs)
	subject.ExpectPasses()
	if err := subject.Pass(ctx, profiler, counts, d); err != nil {
		return nil, err
	}
	return &run{subject: subject, census: counts.Census, findings: profiler.Findings(counts.Census), dealer: d}, nil
}

func (p *planner) tokensOf(file string) tokens { return p.tokens[file] }

func (p *planner) readProgram() {
	for _, source := range p.program.Sources {
		if toolchain.IsFortran(source.File) {
			p.statements[source.File] = lex.Fortran(source.File, source.Text)
			p.tokens[source.File] = p.statements[source.File].LikeC()
		} else {
			p.tokens[source.File] = lex.C(source.Text)
		}
		if p.tokens[source.File].matches(threadLocal) {
			p.threadLocal = source.File
		}
		p.unpatchable[source.File] = strings.Count(source.Text, "\r") > strings.Count(source.Text, "\r\n")
		p.jumps = p.jumps || strings.Contains(source.Text, "catch") || strings.Contains(source.Text, "jmp")
	}
	p.allocatables = slices.Concat(slices.Collect(maps.Values(p.statements))...).Allocatables()
	for _, steps := range p.program.Ops {
		for _, step := range steps {
			if step.Kind != trace.Write {
				continue
			}
			if site := &p.program.Sites[step.A]; site.Static && site.Object && !site.Element && identifier.MatchString(site.Variable) && !streamName.MatchString(site.Variable) {
				p.staticWrites = append(p.staticWrites, step.A)
			}
		}
	}
}

func (p *planner) share(loop uint32) (share float64) {
	for _, r := range p.runs {
		share += float64(r.census.Loops[loop].Ticks) / max(p.ticks, 1)
	}
	return share
}

func (p *planner) examineAll() {
	p.readProgram()
	for id := range uint32(len(p.program.Loops)) {
		p.candidates = append(p.candidates, &candidate{id: id, info: &p.program.Loops[id], obstacle: obstacle(TooSmall, "it takes next to no time")})
	}
	for id, c := range p.candidates {
		if p.share(c.id) < negligible {
			continue
		}
		c = p.examine(c.id)
		c = cmp.Or(p.asWavefront(c), c)
		if p.candidates[id], c.unwatched = c, c.wave != nil || len(c.usages()) > 0; !c.unwatched && c.obstacle == nil {
			c.obstacle = p.writeClauses(c)
		}
	}
	for _, c := range p.candidates {
		if c.obstacle != nil && c.obstacle.Pattern == HasPragma {
			p.leaveNestAlone(c)
		}
	}
}

// chooseAndWatch first chooses as if every watch would go well and add no cost. Watching takes
// more passes over the runs, and so is kept for the loops that are chosen.
func (p *planner) chooseAndWatch(ctx context.Context) (map[uint32]bool, error) {
	for {
		for _, r := range p.runs {
			r.times = p.timeLoops(r, r.dealer)
		}
		chosen := p.choose()
		pending := slices.DeleteFunc(slices.Clone(p.candidates), func(c *candidate) bool { return !chosen[c.id] || !c.unwatched })
		if len(pending) == 0 {
			return chosen, nil
		}
		if err := p.settle(ctx, pending); err != nil {
			return nil, err
		}
	}
}

// settle plays the runs again, and gives each of the candidates its clauses or an obstacle.
func (p *planner) settle(ctx context.Context, pending []*candidate) error {
	for _, r := range p.runs {
		if err := watch(ctx, r, pending); err != nil {
			return err
		}
	}
	for _, c := range pending {
		if c.unwatched = false; c.wave != nil && c.wave.lead > maxLead {
			p.candidates[c.id] = c.wave.instead
		} else if c.obstacle = p.writeClauses(c); c.wave != nil {
			c.edits = p.waitEdits(c)
		}
	}
	return nil
}

// leaveNestAlone keeps a second pragma out of a loop that is parallel already.
func (p *planner) leaveNestAlone(outer *candidate) {
	for _, r := range p.runs {
		for inner := range r.census.Within(outer.id) {
			if c := p.candidates[inner]; c.obstacle == nil {
				c.obstacle = obstacle(HasPragma, "it runs inside a loop that has a pragma on it or in it")
			}
		}
	}
}

// Parallel gives the loops that have a pragma.
func (plan *Plan) Parallel() []Loop { return plan.Loops[:len(plan.chosen)] }

// predict gives the speedup of one run on so many threads.
func (plan *Plan) predict(ctx context.Context, r *run, threads int) (float64, error) {
	p, t := plan.planner, r.times
	if threads != p.Procs {
		d := newDealer(p.program, r.subject.Machine, threads)
		if err := r.subject.Pass(ctx, d); err != nil {
			return 0, err
		}
		t = p.timeLoops(r, d)
	}
	saved, whole := p.savings(r, t, plan.chosen), float64(r.census.Ticks)
	left := whole
	for _, loop := range plan.Parallel() {
		left -= saved[loop.id]
	}
	return whole / max(left, 1), nil
}
