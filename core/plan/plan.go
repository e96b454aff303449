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
	subject *analysis.Subject
	profile *analysis.Profile
	times   times
	// writes counts them by site, if the run was watched.
	writes []uint64
}

type planner struct {
	Options
	program    *trace.Program
	runs       []*run
	ticks      float64
	candidates []*candidate
	tokens     map[string]tokens
	statements map[string]lex.Statements // of the Fortran files
	// threadLocal names a file that has thread-local variables.
	threadLocal string
	// jumps says that a callee may leave a loop, and the program go on.
	jumps bool
	// staticWrites are the sites that assign a global or static scalar.
	staticWrites []uint32
}

// Make plans from runs of one program, none of which has been played yet.
func Make(ctx context.Context, subjects []*analysis.Subject, options Options) (*Plan, error) {
	p := &planner{Options: options, program: subjects[0].Program, tokens: map[string]tokens{}, statements: map[string]lex.Statements{}}
	if p.program.Handwritten {
		return nil, errors.New("a text trace has no source to put pragmas in; name the program's sources")
	}
	for _, subject := range subjects {
		subject.ExpectPasses()
		profile, err := subject.Profile(ctx, trace.Exact)
		if err != nil {
			return nil, err
		}
		if untraced := subject.Outcome.Untraced; len(untraced) > 0 {
			return nil, fmt.Errorf("a plan needs the whole run, and this was not traced: %s; headroom loops shows the rest", strings.Join(untraced, "; "))
		}
		if failure := subject.Outcome.Failure; strings.Contains(failure, "SIG") {
			return nil, fmt.Errorf("a plan needs the whole run, and the program %s; headroom loops shows it up to there", failure)
		}
		p.runs, p.ticks = append(p.runs, &run{subject: subject, profile: profile}), p.ticks+float64(profile.Census.Ticks)
	}
	if err := p.examineAll(ctx); err != nil {
		return nil, err
	}
	for {
		plan := p.assemble(p.choose())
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

func (p *planner) tokensOf(file string) tokens { return p.tokens[file] }

func (p *planner) readProgram() {
	for _, source := range p.program.Sources {
		if toolchain.IsFortran(source.File) {
			p.statements[source.File] = lex.Fortran(source.File, source.Text)
			p.tokens[source.File] = likeC(p.statements[source.File])
		} else {
			p.tokens[source.File] = lex.C(source.Text)
		}
		if p.tokens[source.File].matches(threadLocal) {
			p.threadLocal = source.File
		}
		p.jumps = p.jumps || strings.Contains(source.Text, "catch") || strings.Contains(source.Text, "jmp")
	}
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
		share += float64(r.profile.Census.Loops[loop].Ticks) / max(p.ticks, 1)
	}
	return share
}

func (p *planner) examineAll(ctx context.Context) error {
	p.readProgram()
	for id := range uint32(len(p.program.Loops)) {
		p.candidates = append(p.candidates, &candidate{id: id, info: &p.program.Loops[id], obstacle: obstacle(TooSmall, "it takes next to no time")})
	}
	for id, c := range p.candidates {
		if p.share(c.id) >= negligible {
			c = p.examine(c.id)
			p.candidates[id] = cmp.Or(p.asWavefront(c), c)
		}
	}
	escaped, err := p.watchAll(ctx)
	if err != nil {
		return err
	}
	for id, c := range p.candidates {
		switch {
		case c.obstacle != nil:
		case c.wave != nil && c.wave.lead > maxLead:
			p.candidates[id] = c.wave.instead
		case p.jumps && escaped[c.id]:
			c.obstacle = obstacle(EarlyExit, "an exception or a longjmp left it")
		default:
			if c.obstacle = p.writeClauses(c); c.wave != nil {
				c.edits = p.waitEdits(c)
			}
		}
	}
	for _, c := range p.candidates {
		if c.obstacle != nil && c.obstacle.Pattern == HasPragma {
			p.leaveNestAlone(c)
		}
	}
	for _, r := range p.runs {
		if r.times, err = p.timeLoops(ctx, r, p.Procs, func(loop uint32) bool { return p.candidates[loop].obstacle == nil }); err != nil {
			return err
		}
	}
	return nil
}

// watchAll plays the runs again if any candidate needs that. It marks the loops that ended other than by their test.
func (p *planner) watchAll(ctx context.Context) (escaped []bool, err error) {
	var usages []*usage
	var waves []*candidate
	needed := p.jumps
	for _, c := range p.candidates {
		if c.obstacle != nil {
			continue
		}
		if needed = needed || c.wave != nil || len(c.shared) > 0; c.wave != nil {
			waves = append(waves, c)
		}
		usages = slices.AppendSeq(usages, maps.Values(c.memory))
		for _, s := range c.shared {
			if s.threadPrivate != nil {
				usages = append(usages, s.threadPrivate)
			}
		}
	}
	escaped = make([]bool, len(p.candidates))
	for i := 0; i < len(p.runs) && needed && err == nil; i++ {
		r := p.runs[i]
		r.writes = make([]uint64, len(p.program.Sites))
		err = watch(ctx, r.subject, usages, waves, tally{escaped, r.writes})
	}
	return escaped, err
}

// leaveNestAlone keeps a second pragma out of a loop that is parallel already.
func (p *planner) leaveNestAlone(outer *candidate) {
	for _, r := range p.runs {
		for inner := range r.profile.Census.Within(outer.id) {
			if c := p.candidates[inner]; c.obstacle == nil {
				c.obstacle = obstacle(HasPragma, "it runs inside a loop that has a pragma on it or in it")
			}
		}
	}
}

func (p *planner) describe(id uint32) Loop {
	c := p.candidates[id]
	return Loop{Name: c.info.Name, Position: c.info.Position, Function: c.info.Function, Verdict: c.verdict, Share: p.share(id), Obstacle: c.obstacle, id: id}
}

func (p *planner) assemble(chosen map[uint32]bool) *Plan {
	plan := &Plan{Procs: p.Procs, ForkCost: p.ForkCost, Speedup: 1, Loops: []Loop{}, planner: p, chosen: chosen}
	saved, sequential := map[uint32]float64{}, map[uint32]float64{}
	for _, r := range p.runs {
		for loop, ticks := range p.savings(r, r.times, chosen) {
			saved[loop] += ticks
		}
		p.findSequential(r.profile.Census.Tree, chosen, sequential)
	}
	for _, id := range slices.Sorted(maps.Keys(chosen)) {
		loop, c := p.describe(id), p.candidates[id]
		loop.Pragma, loop.saved, loop.NeverRan = c.pragma(p.bestSchedule(id)), saved[id], p.neverRan(id)
		loop.Edits, loop.AtomicShare = c.edits, p.atomicShare(c)
		loop.Rounds = c.wave == nil && slices.ContainsFunc(p.program.Rounded, func(at trace.Position) bool { return p.reducesAt(id, at) })
		plan.Loops = append(plan.Loops, loop)
	}
	slices.SortStableFunc(plan.Loops, func(a, b Loop) int { return cmp.Compare(b.saved, a.saved) })
	left := p.ticks
	for i := range plan.Loops {
		loop := &plan.Loops[i]
		left -= loop.saved
		loop.Alone, loop.SoFar = p.ticks/max(p.ticks-loop.saved, 1), p.ticks/max(left, 1)
		plan.Speedup = loop.SoFar
	}
	for _, id := range slices.Sorted(maps.Keys(sequential)) {
		loop := p.describe(id)
		if loop.Share = sequential[id]; loop.Share < analysis.HotShare || p.repeatsParent(id) {
			continue
		}
		if loop.Obstacle == nil {
			loop.Obstacle = p.whyNotChosen(p.candidates[id])
		}
		plan.Loops = append(plan.Loops, loop)
	}
	slices.SortStableFunc(plan.Loops[len(chosen):], func(a, b Loop) int { return cmp.Compare(b.Share, a.Share) })
	return plan
}

func (p *planner) atomicShare(c *candidate) (share float64) {
	for _, r := range p.runs {
		share += p.atomicTicks(r, c) / max(p.ticks, 1)
	}
	return share
}

func (p *planner) whyNotChosen(c *candidate) *Obstacle {
	const outweighed = "gains too little for the cost of its %s, or less than the loops inside it"
	if c.wave != nil {
		return obstacle(Wavefront, "it could run with ordered(2) and ordered depend, but "+outweighed, "waits")
	}
	if i := slices.IndexFunc(c.edits, Edit.isAtomic); i >= 0 {
		return obstacle(SharedUpdate, "it could run with omp atomic at %s, but "+outweighed, shortly(c.edits[i].Position),
			fmt.Sprintf("updates (%.2g times its own time)", p.atomicShare(c)/p.share(c.id)))
	}
	return obstacle(TooSmall, "it could run in parallel, but "+outweighed, "forks")
}

func (p *planner) reducesAt(loop uint32, at trace.Position) bool {
	return slices.ContainsFunc(p.runs, func(r *run) bool {
		return slices.ContainsFunc(r.profile.Findings[loop].Dependences, func(d depend.Dependence) bool { return d.Operator != "" && (d.Sink == at || d.Source == at) })
	})
}

func (p *planner) repeatsParent(id uint32) bool {
	c := p.candidates[id]
	if c.obstacle == nil || c.info.Parent == 0 {
		return false
	}
	around := p.candidates[c.info.Parent-1].obstacle
	return around != nil && *around == *c.obstacle
}

// findSequential sums the share of the time that each loop takes outside any parallel one.
func (p *planner) findSequential(c *census.Context, chosen map[uint32]bool, found map[uint32]float64) {
	for _, inner := range c.Children {
		if chosen[inner.Loop] {
			continue
		}
		found[inner.Loop] += float64(inner.Ticks) / max(p.ticks, 1)
		p.findSequential(inner, chosen, found)
	}
}

func (p *planner) neverRan(loop uint32) (lines []int) {
	for i, r := range p.runs {
		missed := slices.Concat(r.profile.Census.NeverRan(loop))
		if i == 0 {
			lines = missed
		}
		lines = slices.DeleteFunc(lines, func(line int) bool { return !slices.Contains(missed, line) })
	}
	slices.Sort(lines)
	return lines
}

// Parallel gives the loops that have a pragma.
func (plan *Plan) Parallel() []Loop { return plan.Loops[:len(plan.chosen)] }

// predict gives the speedup of one run on so many threads.
func (plan *Plan) predict(ctx context.Context, r *run, threads int) (float64, error) {
	p, t := plan.planner, r.times
	if threads != p.Procs {
		var err error
		if t, err = p.timeLoops(ctx, r, threads, func(loop uint32) bool { return plan.chosen[loop] }); err != nil {
			return 0, err
		}
	}
	saved, whole := p.savings(r, t, plan.chosen), float64(r.profile.Census.Ticks)
	left := whole
	for _, loop := range plan.Parallel() {
		left -= saved[loop.id]
	}
	return whole / max(left, 1), nil
}
