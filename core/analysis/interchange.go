package analysis

// This file answers whether two loops of a nest may be swapped, and what that gains.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/interchange"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

const (
	// HotShare is the least share of the run that an inner loop needs for its nest to be listed.
	HotShare = 0.01
	// Nests that overlap are buffered side by side, so a pass takes only a few.
	checkersPerPass = 2
)

// A Legality is the verdict on a swap.
type Legality string

// The verdicts.
const (
	Legal    Legality = "legal"
	Reorders Legality = "reorders" // legal but for the rounding of a reduction, or its choice among ties
	Illegal  Legality = "illegal"
	Refused  Legality = "refused" // it takes more than a swap, or the run cannot tell
)

// A Swap is the interchange of two loops.
type Swap struct {
	Outer string `json:"outer"`
	Inner string `json:"inner"`
	// Loops is the whole chain from the one to the other.
	Loops []string `json:"loops"`
	// Share is that of the inner loop in the run.
	Share   float64  `json:"share"`
	Verdict Legality `json:"verdict"`
	// Legal is null where the swap was refused.
	Legal  *bool  `json:"legal"`
	Reason string `json:"reason,omitempty"`
	// Dependence forbids the swap, or is behind the refusal.
	Dependence  *Reversal            `json:"dependence,omitempty"`
	Reductions  []ReorderedReduction `json:"reordered_reductions"`
	Distributed bool                 `json:"distributed"`
	Before      Answer               `json:"before"`
	// After is null unless the swap is legal. Gain is the time before over the time after.
	After *Answer  `json:"after"`
	Gain  *float64 `json:"gain"`
	// OtherGains has one for each further question, if there is a Gain.
	OtherGains []float64 `json:"-"`

	Position trace.Position `json:"-"`
	nest     *interchange.Nest
}

// A Reversal is a dependence that a swap would turn round.
type Reversal struct {
	Kind     trace.Dependence `json:"kind"`
	Variable string           `json:"variable"`
	Register bool             `json:"register"`
	Source   string           `json:"source"`
	Sink     string           `json:"sink"`
	Distance []int64          `json:"distance"`

	Found *interchange.Dependence `json:"-"`
}

// A ReorderedReduction is one whose updates a swap puts in another order.
type ReorderedReduction struct {
	Variable string         `json:"variable"`
	Operator trace.Operator `json:"operator"`
	trace.Position
	Rounded bool   `json:"floating_point"`
	Keeps   string `json:"keeps_position_in,omitempty"`
}

// Interchange tries the swap of two loops. Without an inner one it takes the
// hottest directly inside the outer, and with neither it tries every hot pair.
// In the swapped run, a question's names stand for the same places in the nest.
// Other questions are asked in the same passes, but only if some swap is legal.
func (s *Subject) Interchange(ctx context.Context, q Question, outer, inner string, others ...Question) ([]Swap, error) {
	if err := errors.Join(q.Check(s.Program), s.checkPair(outer, inner)); err != nil {
		return nil, err
	}
	s.ExpectPasses()
	counts, err := s.Census(ctx)
	if err != nil {
		return nil, err
	}
	swaps := s.swapsIn(counts)
	if outer == "" {
		swaps = slices.DeleteFunc(swaps, func(swap Swap) bool { return swap.Share < HotShare })
	} else if swaps, err = s.pick(swaps, outer, inner); err != nil {
		return nil, err
	}
	for some := range slices.Chunk(swaps, checkersPerPass) {
		if err := s.judge(ctx, some); err != nil {
			return nil, err
		}
	}
	questions := []Question{q}
	if slices.ContainsFunc(swaps, Swap.isLegal) {
		questions = append(questions, others...)
	}
	before, err := s.Simulate(ctx, questions...)
	for i := 0; i < len(swaps) && err == nil; i++ {
		if swaps[i].Before = before[0]; swaps[i].isLegal() {
			err = s.timeSwap(ctx, questions, before, &swaps[i])
		}
	}
	return swaps, err
}

func (swap Swap) isLegal() bool { return swap.Verdict == Legal || swap.Verdict == Reorders }

// checkPair finds what it can before the run.
func (s *Subject) checkPair(outer, inner string) error {
	p := s.Program
	if outer == "" {
		if inner != "" {
			return errors.New("--with names the inner loop of a swap; add --loop for the outer one")
		}
		return nil
	}
	a, err := FindLoop(p, outer)
	if err != nil {
		return err
	}
	if inner == "" {
		if !p.Handwritten && !slices.ContainsFunc(p.Loops, func(l trace.LoopInfo) bool { return l.Parent == a+1 }) {
			return fmt.Errorf("%s has no loop inside it in the same function; --loop names the outer loop of a nest", p.Loops[a].Name)
		}
		return nil
	}
	switch b, err := FindLoop(p, inner); {
	case err != nil:
		return err
	case a == b:
		return fmt.Errorf("--loop and --with both name %s; name two loops of one nest", p.Loops[a].Name)
	case p.Encloses(b, a):
		return fmt.Errorf("%s is the outer loop; use --loop %[1]s --with %s", p.Loops[b].Name, p.Loops[a].Name)
	case !p.Handwritten && !p.Encloses(a, b):
		return fmt.Errorf("%s is not inside %s in the same function; if it is in a function that the loop calls, inline that first", p.Loops[b].Name, p.Loops[a].Name)
	}
	return nil
}

// swapsIn lists every pair of loops that ran one inside the other, the hottest first.
func (s *Subject) swapsIn(counts *census.Census) []Swap {
	swaps, index := []Swap{}, map[[2]uint32]int{}
	var visit func(c *census.Context, around []uint32)
	visit = func(c *census.Context, around []uint32) {
		loop := &s.Program.Loops[c.Loop]
		if n := len(around); n > 0 {
			if parent := around[n-1]; loop.Function != s.Program.Loops[parent].Function || !s.Program.Handwritten && loop.Parent != parent+1 {
				around = nil
			}
		}
		chain := append(slices.Clip(around), c.Loop)
		for i, outer := range around {
			pair := [2]uint32{outer, c.Loop}
			if _, known := index[pair]; !known {
				index[pair], swaps = len(swaps), append(swaps, s.newSwap(chain[i:]))
			}
			swaps[index[pair]].Share += float64(c.Ticks) / float64(max(counts.Ticks, 1))
		}
		for _, child := range c.Children {
			visit(child, chain)
		}
	}
	for _, c := range counts.Tree.Children {
		visit(c, nil)
	}
	slices.SortStableFunc(swaps, func(a, b Swap) int { return cmp.Compare(b.Share, a.Share) })
	return swaps
}

func (s *Subject) newSwap(chain []uint32) Swap {
	swap := Swap{nest: &interchange.Nest{Program: s.Program, Loops: chain}, Position: s.Program.Loops[chain[0]].Position, Reductions: []ReorderedReduction{}}
	for _, loop := range chain {
		swap.Loops = append(swap.Loops, s.Program.Loops[loop].Name)
	}
	swap.Outer, swap.Inner = swap.Loops[0], swap.Loops[len(chain)-1]
	return swap
}

func (s *Subject) pick(swaps []Swap, outer, inner string) ([]Swap, error) {
	a, _ := FindLoop(s.Program, outer) // both are checked already
	b, _ := FindLoop(s.Program, inner)
	for i, swap := range swaps {
		if chain := swap.nest.Loops; chain[0] == a && (inner == "" && len(chain) == 2 || inner != "" && chain[len(chain)-1] == b) {
			return swaps[i : i+1], nil
		}
	}
	if inner == "" {
		return nil, fmt.Errorf("no loop ran directly inside %s; try an input that reaches the nest", s.Program.Loops[a].Name)
	}
	return nil, fmt.Errorf("%s never ran inside %s; try an input that reaches the nest", s.Program.Loops[b].Name, s.Program.Loops[a].Name)
}

func (s *Subject) judge(ctx context.Context, swaps []Swap) error {
	checkers := map[*Swap]*interchange.Checker{}
	var sinks []trace.Sink
	for i := range swaps {
		if refusal := swaps[i].nest.Check(); refusal != nil {
			swaps[i].take(interchange.Finding{Refusal: refusal})
			continue
		}
		checker, err := interchange.NewChecker(swaps[i].nest)
		if err != nil {
			return err
		}
		defer checker.Close()
		checkers[&swaps[i]], sinks = checker, append(sinks, checker)
	}
	if len(sinks) == 0 {
		return nil
	}
	err := s.Pass(ctx, sinks...)
	for swap, checker := range checkers {
		swap.take(checker.Finding())
	}
	return err
}

func (swap *Swap) take(f interchange.Finding) {
	cause := f.Forbidden
	switch {
	case f.Forbidden != nil:
		swap.Verdict, swap.Legal = Illegal, new(false)
	case f.Refusal != nil:
		swap.Verdict, swap.Reason, cause = Refused, f.Refusal.Reason, f.Refusal.Dependence
	case f.Iterations == 0:
		swap.Verdict, swap.Reason = Refused, swap.Inner+" made no trip; try an input that reaches its body"
	default:
		swap.Verdict, swap.Legal, swap.Distributed = Legal, new(true), f.Distributed
		for _, r := range f.Reordered {
			if swap.Reductions = append(swap.Reductions, ReorderedReduction(r)); r.Rounded || r.Keeps != "" {
				swap.Verdict = Reorders
			}
		}
	}
	if cause != nil {
		swap.Dependence = &Reversal{cause.Kind, cause.Variable, cause.Register, cause.Source.String(), cause.Sink.String(), cause.Distance, cause}
	}
}

// timeSwap asks the questions of the swapped run, as of any other.
func (s *Subject) timeSwap(ctx context.Context, questions []Question, before []Answer, swap *Swap) error {
	run, err := interchange.Swap(swap.nest, s.Pass)
	if err != nil {
		return err
	}
	renamed := make([]Question, len(questions))
	for i, q := range questions {
		renamed[i] = s.withFullNames(q, swap.nest)
	}
	swapped := NewSubject(run, s.Machine)
	defer swapped.Close()
	swapped.pieces = s.pieces
	after, err := swapped.Simulate(ctx, renamed...)
	if err != nil {
		return err
	}
	gains := make([]float64, len(after))
	for i := range after {
		gains[i] = sim.Speedup(before[i].Parallel, after[i].Parallel)
	}
	swap.After, swap.Gain, swap.OtherGains = &after[0], &gains[0], gains[1:]
	return nil
}

// withFullNames fits a question to a swapped nest, where a line alone would also name the copies of its loop.
func (s *Subject) withFullNames(q Question, nest *interchange.Nest) Question {
	only := q.Only
	q.Only = nil
	for _, name := range only {
		id, _ := FindLoop(s.Program, name) // checked already
		if q.Only = append(q.Only, s.Program.Loops[id].Name); slices.Contains(nest.Loops, id) {
			for _, suffix := range interchange.CopySuffixes {
				q.Only = append(q.Only, s.Program.Loops[id].Name+suffix)
			}
		}
	}
	if q.Loop != "" {
		id, _ := FindLoop(s.Program, q.Loop)
		q.Loop = s.Program.Loops[id].Name
	}
	return q
}
