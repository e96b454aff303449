// Package compare says what changed between two runs, loop by loop, and whether
// the change keeps to the limits that a user set.
package compare

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/trace"
)

// A Change is what became of a loop.
type Change string

// The changes.
const (
	Worse    Change = "worse"    // its verdict
	Unproved Change = "unproved" // it had a verdict, and now makes no second trip or calls untraced code
	Better   Change = "better"
	Added    Change = "added"   // it ran only in the second
	Removed  Change = "removed" // it ran only in the first
	Changed  Change = "changed" // its ticks, speedup or dependences
	Same     Change = "same"
)

// Changes are in the order in which they are listed.
var Changes = []Change{Worse, Unproved, Better, Added, Removed, Changed, Same}

// verdicts run from best to worst.
var verdicts = []string{string(depend.Doall), string(depend.Rename), string(depend.Reduction), string(depend.Doacross)}

// A Run is one side of a comparison.
type Run struct {
	Program    string  `json:"program"`
	Sequential uint64  `json:"sequential_ticks"`
	Speedup    float64 `json:"speedup"`
	trace.Outcome

	profile *analysis.Profile
}

// NewRun takes a profile, under the name that the user gave its program.
func NewRun(name string, p *analysis.Profile, outcome trace.Outcome) Run {
	return Run{name, p.Census.Ticks, p.Doacross.Speedup(), outcome, p}
}

// A Pair is one loop in both runs. A side is nil if the loop did not run there.
type Pair struct {
	Name   string         `json:"name"`
	Change Change         `json:"change"`
	Before *analysis.Loop `json:"before"`
	After  *analysis.Loop `json:"after"`
	// Gained and Lost have one dependence for each kind and variable that only one side carries.
	Gained []analysis.Dependence `json:"new_dependences"`
	Lost   []analysis.Dependence `json:"gone_dependences"`
}

// Latest is the loop in the second run, or else in the first.
func (p *Pair) Latest() *analysis.Loop { return cmp.Or(p.After, p.Before) }

// A Comparison lists every loop that ran in either run, by Changes and then hottest first.
type Comparison struct {
	Before Run    `json:"before"`
	After  Run    `json:"after"`
	Loops  []Pair `json:"loops"`
}

// Compare pairs the loops of two runs.
func Compare(before, after Run) *Comparison {
	c := &Comparison{before, after, []Pair{}}
	partner, later := match(before.profile.Program, after.profile.Program), after.profile.Loops()
	unpaired := map[int]*analysis.Loop{}
	for i := range later {
		unpaired[int(later[i].ID)] = &later[i]
	}
	for _, loop := range before.profile.Loops() {
		id, matched := partner[int(loop.ID)]
		if !matched {
			id = -1
		}
		c.Loops = append(c.Loops, newPair(&loop, unpaired[id], matched))
		delete(unpaired, id)
	}
	for i := range later {
		if unpaired[int(later[i].ID)] != nil {
			c.Loops = append(c.Loops, newPair(nil, &later[i], false))
		}
	}
	slices.SortStableFunc(c.Loops, func(a, b Pair) int {
		return cmp.Or(cmp.Compare(slices.Index(Changes, a.Change), slices.Index(Changes, b.Change)), cmp.Compare(b.Latest().Ticks, a.Latest().Ticks))
	})
	return c
}

// Count gives the number of loops with a change.
func (c *Comparison) Count(change Change) (n int) {
	for i := range c.Loops {
		if c.Loops[i].Change == change {
			n++
		}
	}
	return n
}

// isProved reports whether a loop's verdict rests on all that it does.
func isProved(l *analysis.Loop) bool {
	return l != nil && l.Verdict != depend.Unknown && len(l.Unmodelled) == 0
}

func rank(verdict depend.Verdict) int { return slices.Index(verdicts, string(verdict)) }

func newPair(before, after *analysis.Loop, stillThere bool) Pair {
	p := Pair{Before: before, After: after, Change: Same, Gained: []analysis.Dependence{}, Lost: []analysis.Dependence{}}
	both := before != nil && after != nil
	if p.Name = p.Latest().Name; both {
		p.Gained, p.Lost = onlyIn(after, before), onlyIn(before, after)
	}
	judged := both && before.Verdict != depend.Unknown && after.Verdict != depend.Unknown
	switch {
	case judged && rank(after.Verdict) > rank(before.Verdict):
		p.Change = Worse
	case stillThere && isProved(before) && before.Verdict != depend.Doacross && !isProved(after):
		p.Change = Unproved
	case before == nil:
		p.Change = Added
	case after == nil:
		p.Change = Removed
	case judged && rank(after.Verdict) < rank(before.Verdict):
		p.Change = Better
	case before.Verdict != after.Verdict || before.Ticks != after.Ticks || before.Speedup != after.Speedup || len(p.Gained)+len(p.Lost) > 0:
		p.Change = Changed
	}
	return p
}

func onlyIn(loop, other *analysis.Loop) []analysis.Dependence {
	type key struct {
		kind      trace.Dependence
		variable  string
		reduction trace.Operator
	}
	only, seen := []analysis.Dependence{}, map[key]bool{}
	for i, d := range slices.Concat(other.Dependences, loop.Dependences) {
		k := key{d.Kind, d.Variable, d.Reduction}
		if i >= len(other.Dependences) && !seen[k] {
			only = append(only, d)
		}
		seen[k] = true
	}
	return only
}
