package disambiguate

// This file judges every pair of references in a loop, and sets the run beside each.

import (
	"cmp"
	"context"
	"slices"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// A Verdict is what can be proved of a pair in one loop.
type Verdict string

// The verdicts. AtDistances says that the pair can meet at its distances and no others.
const (
	NeverMeet   Verdict = "never"
	AtDistances Verdict = "distances"
	MayMeet     Verdict = "maybe"
)

// MaxPairs is the most pairs that one loop lists. The rest are counted.
const MaxPairs = 3000

// A LoopSurvey is one loop's pairs, those that matter most first.
type LoopSurvey struct {
	Name string `json:"name"`
	trace.Position
	Function string `json:"function"`
	Tally
	// Accesses counts the loads and stores that ran in the loop and in none inside it.
	Accesses uint64 `json:"accesses"`
	Pairs    []Pair `json:"pairs"`
	Omitted  int    `json:"omitted,omitempty"`
}

// A Tally counts pairs. Unmet are those of Maybe that ran and never met, and Contradicted those that met against their proof.
type Tally struct {
	Never        int `json:"never"`
	Distances    int `json:"distances"`
	Maybe        int `json:"maybe"`
	Unmet        int `json:"maybe_never_met"`
	Contradicted int `json:"contradicted,omitempty"`
}

// Total counts all the pairs.
func (t Tally) Total() int { return t.Never + t.Distances + t.Maybe }

// Plus adds two tallies.
func (t Tally) Plus(u Tally) Tally {
	return Tally{t.Never + u.Never, t.Distances + u.Distances, t.Maybe + u.Maybe, t.Unmet + u.Unmet, t.Contradicted + u.Contradicted}
}

// A Pair is two references, or one store twice. A distance is the second's iteration less the first's.
type Pair struct {
	First     Reference `json:"first"`
	Second    Reference `json:"second"`
	Verdict   Verdict   `json:"verdict"`
	Distances []Range   `json:"distances"`
	// Equation has a prime on whatever the second may see differently. #12 is the iteration number of the loop on line 12.
	Equation string `json:"equation,omitempty"`
	Reason   string `json:"reason"`
	Asserted bool   `json:"asserted,omitempty"`
	// Seen is nil unless both ran.
	Seen *Seen `json:"seen"`
}

// A Reference is a load or a store.
type Reference struct {
	Text string `json:"text"`
	trace.Position
	Column int    `json:"column"`
	Writes bool   `json:"writes"`
	Runs   uint64 `json:"runs"`
}

// Seen is what the run saw of a pair, within invocations of one loop.
type Seen struct {
	// Meetings counts the runs of either that met an earlier one of the other. Distances are those to the nearest.
	Meetings    uint64  `json:"meetings"`
	Distances   []Range `json:"distances"`
	Contradicts bool    `json:"contradicts,omitempty"`
	// BreaksPromise says that the contradicted proof rested on restrict, on types, or on Fortran's rule for arguments.
	BreaksPromise bool `json:"breaks_promise,omitempty"`
}

// A judgement is a pair before any words are spent on it.
type judgement struct {
	a, b              *ir.Value
	forward, backward answer
	// inside says that they can meet within one iteration.
	inside  bool
	verdict Verdict
	seen    *Seen
	rank    int
}

// The ranks, in the order of listing.
const (
	rankContradicted = iota
	rankUnmet
	rankMaybe
	rankDistances
	rankSolved
	rankApart
	ranks
)

// A Surveyor has what a survey needs. Observed and Assertions may be nil.
type Surveyor struct {
	Program    *Program
	Traced     *Traced
	Observed   *Observation
	Assertions *Assertions
}

// surveyEffort multiplies a function's effort, since a person waits longer than a scheduler does.
const surveyEffort = 10

// Survey judges the loops that have a store. The busiest come first, and otherwise the order is kept.
func (s Surveyor) Survey(ctx context.Context, loops []*ir.Loop) ([]LoopSurvey, error) {
	surveys := []LoopSurvey{}
	var an *Analysis
	for _, loop := range loops {
		if f := loop.Header.Function; an == nil || an.function != f {
			an = s.Program.Analyze(f)
			an.effort *= surveyEffort
		}
		survey := s.survey(ctx, an, loop)
		if err := ctx.Err(); err != nil {
			return nil, err
		} else if survey.Total() > 0 {
			surveys = append(surveys, survey)
		}
	}
	slices.SortStableFunc(surveys, func(a, b LoopSurvey) int { return cmp.Compare(b.Accesses, a.Accesses) })
	return surveys, nil
}

func (s Surveyor) survey(ctx context.Context, an *Analysis, loop *ir.Loop) LoopSurvey {
	info := s.Traced.Program.Loops[s.Traced.Loops[loop]]
	survey := LoopSurvey{Name: info.Name, Position: info.Position, Function: info.Function}
	// A counter that Fortran keeps in memory, to pass it by reference, is no more a reference than C's is.
	accesses := slices.DeleteFunc(accessesIn(loop), func(v *ir.Value) bool {
		return an.isDoVariable(v, v.Block) || slices.ContainsFunc(v.Block.Preds, func(b *ir.Block) bool { return b.IsHeader() && an.isDoVariable(v, b) })
	})
	var ranked [ranks][]judgement
	for i, a := range accesses {
		if a.Block.Loop == loop {
			survey.Accesses += s.runs(a)
		}
		for _, b := range accesses[i:] {
			if a.Op != "store" && b.Op != "store" || ctx.Err() != nil {
				continue
			}
			j := an.judge(a, b, loop)
			s.compare(&j, loop)
			if survey.count(&j); len(ranked[j.rank]) < MaxPairs {
				ranked[j.rank] = append(ranked[j.rank], j)
			}
		}
	}
	for _, judgements := range ranked {
		weight := func(j judgement) uint64 { return min(s.runs(j.a), s.runs(j.b)) }
		slices.SortStableFunc(judgements, func(x, y judgement) int { return cmp.Compare(weight(y), weight(x)) })
		for _, j := range judgements[:min(len(judgements), MaxPairs-len(survey.Pairs))] {
			survey.Pairs = append(survey.Pairs, s.pair(an, j, loop))
		}
	}
	survey.Omitted = survey.Total() - len(survey.Pairs)
	return survey
}

func (s Surveyor) runs(access *ir.Value) uint64 {
	if s.Observed == nil {
		return 0
	}
	return s.Observed.Runs(access)
}

func (t *Tally) count(j *judgement) {
	switch {
	case j.verdict == AtDistances:
		t.Distances, j.rank = t.Distances+1, rankDistances
	case j.verdict == NeverMeet && j.forward.why < byOffset:
		t.Never, j.rank = t.Never+1, rankApart
	case j.verdict == NeverMeet:
		t.Never, j.rank = t.Never+1, rankSolved
	case j.seen != nil && j.seen.Meetings == 0:
		t.Maybe, t.Unmet, j.rank = t.Maybe+1, t.Unmet+1, rankUnmet
	default:
		t.Maybe, j.rank = t.Maybe+1, rankMaybe
	}
	if j.seen != nil && j.seen.Contradicts {
		t.Contradicted, j.rank = t.Contradicted+1, rankContradicted
	}
}

func (an *Analysis) judge(a, b *ir.Value, loop *ir.Loop) judgement {
	carries := func(loop *ir.Loop) (forward, backward answer) {
		if forward = an.ask(a, b, relation{when: later, loop: loop}); a == b || forward.overlap == Never && forward.why < byOffset {
			return forward, answer{overlap: Never}
		}
		return forward, an.ask(b, a, relation{when: later, loop: loop})
	}
	j := judgement{a: a, b: b, verdict: AtDistances}
	j.forward, j.backward = carries(loop)
	j.inside = a != b && an.ask(a, b, relation{when: together}).overlap != Never || a == b && an.restless[a.Block.Order]
	for inner := commonLoop(a.Block.Loop, b.Block.Loop); inner != loop && !j.inside; inner = inner.Parent {
		forward, backward := carries(inner)
		j.inside = forward.overlap != Never || backward.overlap != Never
	}
	if j.forward.overlap == Never && j.backward.overlap != Never {
		j.a, j.b, j.forward, j.backward = b, a, j.backward, j.forward
	}
	switch {
	case j.forward.overlap == Never && !j.inside:
		j.verdict = NeverMeet
	case !an.isSolved(j.a, j.b, loop, j.forward) || !an.isSolved(j.b, j.a, loop, j.backward):
		j.verdict = MayMeet
	}
	return j
}

// isSolved holds where the equation tells the distances, and does not merely fail to rule them out.
func (an *Analysis) isSolved(a, b *ir.Value, loop *ir.Loop, found answer) bool {
	if found.overlap == Never {
		return true
	} else if found.why >= differentBases {
		return false
	}
	q := an.question(an.reference(a), an.reference(b), relation{when: later, loop: loop})
	apart := an.distanceIn(loop)
	isCount := func(s *symbol) bool { return s.kind == counter || s.kind == distance }
	others := func(s *symbol) bool { return isCount(s) && s.loop != loop }
	switch d := q.difference; {
	case d.lost || q.isLoose():
		return false
	case d.mentions(func(s *symbol) bool { return !isCount(s) }):
		return !q.possible(atLeast(apart.form(), found.least+1))
	case d.coefficient(apart) == 0 || !d.mentions(others):
		return true
	}
	return !q.possible(atLeast(apart.form(), Unbounded/2))
}

// reach gives the distances from a to a later b.
func (an *Analysis) reach(a, b *ir.Value, loop *ir.Loop, found answer, solved bool) Range {
	r := Range{found.least, Unbounded}
	if solved {
		q, apart := an.question(an.reference(a), an.reference(b), relation{when: later, loop: loop}), an.distanceIn(loop).form()
		if !q.possible(atLeast(apart, r.Least+1)) {
			r.Most = r.Least
		} else {
			r.Most = max(q.greatest(apart), r.Least)
		}
	}
	return r
}

func (r Range) negated() Range { return Range{-r.Most, -r.Least} }

// joined adds a range above the others.
func joined(ranges []Range, r Range) []Range {
	if n := len(ranges); n > 0 && ranges[n-1].Most+1 >= r.Least {
		ranges[n-1].Most = r.Most
		return ranges
	}
	return append(ranges, r)
}

func (s Surveyor) compare(j *judgement, loop *ir.Loop) {
	if s.runs(j.a) == 0 || s.runs(j.b) == 0 {
		return
	}
	forward, backward := s.Observed.Met(j.a, j.b).In(loop.Depth), Carried{}
	if j.a != j.b {
		backward = s.Observed.Met(j.b, j.a).In(loop.Depth)
	}
	j.seen = &Seen{Meetings: forward.Either + backward.Either, Distances: []Range{}}
	inside := forward.Inside+backward.Inside > 0
	if backward.Count > 0 {
		j.seen.Distances = joined(j.seen.Distances, backward.negated())
	}
	if inside {
		j.seen.Distances = joined(j.seen.Distances, Range{})
	}
	if forward.Count > 0 {
		j.seen.Distances = joined(j.seen.Distances, forward.Range)
	}
	denies := func(found answer, c Carried) bool {
		return c.Count > 0 && (found.overlap == Never || c.Least < found.least)
	}
	j.seen.Contradicts = denies(j.forward, forward) || denies(j.backward, backward) || inside && !j.inside
	j.seen.BreaksPromise = j.seen.Contradicts && (j.forward.why == byRestrict || j.forward.why == byFortran || j.forward.why == byTypes)
}

func (s Surveyor) pair(an *Analysis, j judgement, loop *ir.Loop) Pair {
	describe := func(v *ir.Value) Reference {
		at := v.Location()
		return Reference{an.Text(v), trace.Position{File: at.Scope.File(), Line: at.Line}, at.Column, v.Op == "store", s.runs(v)}
	}
	p := Pair{First: describe(j.a), Second: describe(j.b), Verdict: j.verdict, Distances: []Range{}, Seen: j.seen, Asserted: s.Assertions.Covers(j.a, j.b)}
	a, b := an.reference(j.a), an.reference(j.b)
	if why := an.apart(a.place, b.place); why != unproved {
		p.Reason = an.whyApart(a.place, b.place, why)
		return p
	}
	if j.backward.overlap != Never {
		p.Distances = joined(p.Distances, an.reach(j.b, j.a, loop, j.backward, j.verdict == AtDistances).negated())
	}
	if j.inside {
		p.Distances = joined(p.Distances, Range{})
	}
	if j.forward.overlap != Never {
		p.Distances = joined(p.Distances, an.reach(j.a, j.b, loop, j.forward, j.verdict == AtDistances))
	}
	switch p.Equation = an.equation(a, b, loop); {
	case j.verdict == MayMeet:
		p.Reason = an.question(a, b, relation{when: later, loop: loop}).whyOpen(max(j.forward.why, j.backward.why))
	case j.verdict == NeverMeet && j.a == j.b:
		p.Reason = "each iteration has addresses of its own"
	case j.verdict == NeverMeet:
		p.Reason = whyNever(max(j.forward.why, j.backward.why))
	case j.forward.overlap == Never:
		p.Reason = "its only solutions are within one iteration"
	case j.forward.overlap == Always && a.strides[loop.Depth-1].bytes == 0 && a.strides[loop.Depth-1].known:
		p.Reason = "the address is the same in every iteration"
	case j.forward.overlap == Always:
		p.Reason = "they always meet at that distance"
	default:
		p.Reason = "it has solutions at no other distance"
	}
	return p
}
