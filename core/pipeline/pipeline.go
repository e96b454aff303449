// Package pipeline is Optimal Loop Parallelization (OPT), and its mapping to a
// machine. It if-converts an innermost loop, finds the rate that the dependences
// and the machine allow, finds a pattern that repeats at that rate, and puts a
// prolog, a kernel and postlogs in the loop's place.
package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/percolate/support"
	"github.com/headroom/headroom/core/vliw"
)

// MaxOperations is the size of the largest body, once it is prepared and if-converted.
const MaxOperations = 500

// Options say what pattern to look for. The zero value asks for the fastest.
type Options struct {
	// Analysis is nil if any two accesses may meet.
	Analysis *disambiguate.Analysis
	// Starts is how many iterations may start in one cycle, if more than one.
	Starts int
	// Whole asks for a kernel of one iteration, and an Interval above 0 for one of exactly so many cycles.
	Whole    bool
	Interval int
	// Written, if not nil, is the schedule to check and use.
	Written     *Written
	Restriction Restriction
	// Tested, if not nil, says whether a store and another access, which may meet, deserve a run-time test.
	Tested func(store, other *ir.Value) bool
}

// An Operation is a step of the body as it was scheduled.
type Operation struct {
	Name    string `json:"name"`
	Text    string `json:"text"`
	Line    int    `json:"line"`
	Latency int    `json:"latency"`
	// Reference is an access in the source's terms, and Unit the scarce unit that it needs.
	Reference string `json:"reference,omitempty"`
	Unit      string `json:"unit,omitempty"`
}

// A Report says what became of a loop.
type Report struct {
	// Reasons says why the loop was left as it is. If there are any, Pattern is nil.
	Reasons     []string     `json:"reasons,omitempty"`
	Operations  []Operation  `json:"operations,omitempty"`
	Dependences []Dependence `json:"dependences,omitempty"`
	// Limits has the tightest first, which is the lower bound.
	Limits   []Limit   `json:"limits,omitempty"`
	Attempts []Attempt `json:"attempts,omitempty"`
	Pattern  *Pattern  `json:"pattern,omitempty"`
	Sizes    Sizes     `json:"sizes,omitzero"`
	// Tests counts the run-time tests before the loop. If one fails, a copy that is not pipelined runs.
	Tests int `json:"tests,omitempty"`

	CyclesPerIteration float64 `json:"cycles_per_iteration,omitempty"`
	LowerBound         float64 `json:"lower_bound,omitempty"`
	// Optimal says that the bound is met. If not, no kernel of up to ProvedUpTo iterations is faster.
	Optimal    bool `json:"optimal"`
	ProvedUpTo int  `json:"proved_up_to,omitempty"`
	Processors int  `json:"processors,omitempty"`
	Registers  int  `json:"registers,omitempty"`
	// Flops are those of an average iteration of the source, and Mflops their rate in the kernel, if the machine has a clock.
	Flops  float64 `json:"flops_per_iteration"`
	Mflops float64 `json:"mflops,omitempty"`
}

// A Prepared loop has its operations, dependences and limits in its report, or else the reason why not.
type Prepared struct {
	*Report
	body    *body
	options Options
}

// Prepare readies a body from Graph.Bodies. The opener must have the options' Analysis.
func Prepare(opener *support.Opener, nodes []*vliw.Node, o Options) Prepared {
	r := &Report{}
	b, reason := r.prepare(opener, nodes, o)
	if b == nil {
		r.Reasons = []string{reason}
	}
	return Prepared{r, b, o}
}

// Replace pipelines loops of one graph, or says in their reports why not. They go together, so that the graph is recounted only once.
func Replace(ctx context.Context, g *vliw.Graph, loops []Prepared) {
	for _, loop := range loops {
		if loop.body != nil && ctx.Err() == nil {
			loop.replace(loop.body, loop.options)
		}
	}
	g.Recount()
}

func (r *Report) replace(b *body, o Options) {
	pattern := r.choose(b, o)
	if pattern == nil {
		return
	}
	sizes, fits := b.emit(pattern)
	// Postlogs grow with the square of the iterations that overlap, so a slower kernel soon fits.
	for mayChange := o.Interval == 0 && o.Written == nil && o.Restriction == ""; mayChange && !fits && pattern.over(1).Cycles < pattern.Length(); {
		m := &mapper{body: b, attempts: append(r.Attempts, Attempt{pattern.Rate, TooLarge})}
		pattern = m.whole(Rate{2 * pattern.over(1).Cycles, 1})
		r.Attempts, r.ProvedUpTo = m.attempts, 0
		sizes, fits = b.emit(pattern)
	}
	if !fits {
		r.Reasons = []string{fmt.Sprintf("its prolog and postlogs would have more than %d operations and cycles", maxEmitted)}
		return
	}
	r.Pattern, r.Sizes, r.Processors, r.Registers = pattern, sizes, pattern.width(), b.registers(pattern)
	r.CyclesPerIteration, r.Optimal = pattern.Float(), pattern.Compare(r.Limits[0].Rate) <= 0
	r.Mflops = b.Graph.Megahertz * r.Flops / r.CyclesPerIteration
}

func (r *Report) prepare(opener *support.Opener, nodes []*vliw.Node, o Options) (b *body, reason string) {
	tooLarge := fmt.Sprintf("it has more than %d operations", MaxOperations)
	if reason = obstacle(nodes); reason != "" {
		return nil, reason
	} else if len(nodes) > support.MaxLoopNodes {
		return nil, tooLarge
	}
	l := opener.Open(nodes)
	if l == nil {
		return nil, "a goto makes a second cycle in it"
	}
	g := l.Graph
	r.Flops, l.AllPaths = flopsPerIteration(l), true
	if o.Tested != nil {
		l.ShareExpressions()
		l.HoistInvariants()
		r.Tests = l.Separate(max(o.Starts, 1)*depth(l), o.Tested)
	}
	l.Prepare()
	starts, ops := max(o.Starts, 1), l.Ops()
	if len(ops) > MaxOperations {
		return nil, tooLarge
	}
	// Only jumps that leave are sure to stay, so the others do not count towards a rate that inductions must keep up with.
	ops = slices.DeleteFunc(ops, func(op *vliw.Op) bool { return op.Kind == vliw.Jump })
	l.SpreadInductions(slowest(resourceLimits(g.Target, ops, starts)).Float())
	if b = convert(l); len(b.steps) > MaxOperations {
		return nil, tooLarge
	} else if len(l.Exits) == 0 {
		return nil, "it never ends"
	}
	if b.findDependences(); o.Restriction == Doacross {
		b.keepOrder()
	}
	r.Dependences, r.Limits = b.dependences, b.limits(starts)
	r.LowerBound = r.Limits[0].Rate.Float()
	for i, s := range b.steps {
		op := Operation{Name: nameOf(i), Text: b.text(s), Line: s.Line(), Latency: b.latency(i)}
		if s.IsAccess() && o.Analysis != nil {
			op.Reference = o.Analysis.Text(s.Source)
		}
		if unit := g.UnitOf(s.Class); unit >= 0 {
			op.Unit = g.Units[unit].Name
		}
		r.Operations = append(r.Operations, op)
	}
	return b, ""
}

// depth gives the cycles of an iteration's longest chain, which is about the most iterations that can overlap.
func depth(l *support.Loop) (cycles int) {
	ready := map[vliw.Reg]int{}
	for _, op := range l.Ops() {
		start := 0
		for _, arg := range op.Args {
			start = max(start, ready[arg.Reg])
		}
		if cycles = max(cycles, start+l.Graph.LatencyOf(op)); op.Dest != 0 {
			ready[op.Dest] = start + l.Graph.LatencyOf(op)
		}
	}
	return cycles
}

func flopsPerIteration(l *support.Loop) (flops float64) {
	repeats := l.Nodes[0].Flow - l.Entry.From.Flow
	for _, n := range l.Nodes {
		switch {
		case len(n.Ops) == 0 || !n.Ops[0].IsFlop():
		case n.Flow >= repeats-0.5: // a count, but for rounding
			flops++
		default:
			flops += n.Flow / repeats
		}
	}
	return flops
}

func (r *Report) choose(b *body, o Options) (pattern *Pattern) {
	m, bound, asked := &mapper{body: b}, r.Limits[0].Rate, Rate{o.Interval, 1}
	switch {
	case o.Written != nil:
		if pattern, r.Reasons = b.adopt(o.Written); pattern != nil {
			m.attempts = []Attempt{{pattern.Rate, ByHand}}
		}
	case o.Interval > 0 && asked.Compare(bound) < 0:
		m.attempts = []Attempt{{asked, BelowBound}}
		for _, limit := range r.Limits {
			if asked.Compare(limit.Rate) < 0 {
				r.Reasons = append(r.Reasons, fmt.Sprintf("an interval of %d is below the %s set by %s", o.Interval, limit.Rate, limit.Text))
			}
		}
	case o.Interval > 0:
		if pattern = m.try(asked, 1); pattern == nil {
			r.Reasons = []string{fmt.Sprintf(whyNot[m.attempts[0].Outcome], o.Interval)}
		}
	case o.Restriction == Vector:
		pattern = b.vectorized()
	case o.Whole:
		pattern = m.whole(bound)
	default:
		pattern = m.fastest(bound)
	}
	if r.Attempts = m.attempts; pattern != nil && pattern.Compare(bound) > 0 {
		r.ProvedUpTo = m.provedUpTo(bound, pattern.Rate)
	}
	return pattern
}

var whyNot = map[string]string{
	Refuted:     "an interval of %d passes each bound by itself, but the SAT solver proved that no table meets the recurrences and the resources together",
	OutOfEffort: "an interval of %d passes each bound, but the search reached its limit without finding a table or ruling one out",
}
