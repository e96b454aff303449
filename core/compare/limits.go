package compare

// This file checks a comparison against what must hold, for continuous integration.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/focus"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/trace"
)

// Limits are what a change must keep to.
type Limits struct {
	Keep    []Requirement
	NoWorse bool
	// MoreTicks and LessSpeedup are percentages of the whole first run, or nil for no limit.
	MoreTicks, LessSpeedup *float64
}

// A Requirement is that a loop of the first program has a verdict, or a better one, in the second.
type Requirement struct {
	loop    uint32
	name    string
	verdict depend.Verdict
}

// Require reads LOOP or LOOP=VERDICT. Without a verdict, the loop must keep the one that it had.
func Require(first *trace.Program, text string) (Requirement, error) {
	name, verdict, given := strings.Cut(text, "=")
	if given && rank(depend.Verdict(verdict)) < 0 {
		return Requirement{}, fmt.Errorf("there is no verdict %q%s", verdict, spell.Hint(verdict, verdicts))
	}
	loop, err := analysis.FindLoop(first, name)
	if err != nil {
		return Requirement{}, err
	}
	return Requirement{loop, first.Loops[loop].Name, depend.Verdict(verdict)}, nil
}

// Any reports whether there is a limit.
func (l *Limits) Any() bool {
	return len(l.Keep) > 0 || l.NoWorse || l.MoreTicks != nil || l.LessSpeedup != nil
}

// Broken has a sentence for each limit that the comparison breaks.
func (l *Limits) Broken(c *Comparison) []string {
	broken := []string{}
	fail := func(format string, values ...any) { broken = append(broken, fmt.Sprintf(format, values...)) }
	var narrowed [2]bool
	for i, run := range []Run{c.Before, c.After} {
		asked, unasked := focus.Untraced(run.Outcome)
		if narrowed[i] = len(asked) > 0; l.Any() && (run.Failure != "" || len(unasked) > 0) {
			fail("%s failed or was not all traced, so the comparison proves nothing", run.Program)
		}
	}
	if l.Any() && narrowed[0] != narrowed[1] {
		fail("only one of the runs was narrowed by --within, so the comparison proves nothing")
	}
	for _, r := range l.Keep {
		if why := r.broken(c); why != "" {
			fail("%s %s", r.name, why)
		}
	}
	for _, p := range c.Loops {
		if l.NoWorse && (p.Change == Worse || p.Change == Unproved) {
			fail("%s was %s, and %s", p.Before.Name, p.Before.Verdict, p.now())
		}
	}
	before, after := float64(c.Before.Sequential), float64(c.After.Sequential)
	if l.MoreTicks != nil && 100*(after-before) > *l.MoreTicks*before {
		fail("the ticks grew from %.0f to %.0f, by more than %g%%", before, after, *l.MoreTicks)
	}
	if l.LessSpeedup != nil && 100*(c.Before.Speedup-c.After.Speedup) > *l.LessSpeedup*c.Before.Speedup {
		fail("the speedup fell from %.2f to %.2f, by more than %g%%", c.Before.Speedup, c.After.Speedup, *l.LessSpeedup)
	}
	return broken
}

func (r Requirement) broken(c *Comparison) string {
	i := slices.IndexFunc(c.Loops, func(p Pair) bool { return p.Before != nil && p.Before.ID == r.loop })
	if i < 0 || r.verdict == "" && c.Loops[i].Before.Verdict == depend.Unknown {
		return "has no verdict in the first run; give it an input on which it makes two trips"
	}
	p := &c.Loops[i]
	if r.verdict == "" {
		r.verdict = p.Before.Verdict
	}
	if isProved(p.After) && rank(p.After.Verdict) <= rank(r.verdict) {
		return ""
	}
	return fmt.Sprintf("must be %s, but %s", r.verdict, p.now())
}

func (p *Pair) now() string {
	switch {
	case p.Change == Removed:
		return "no loop of the second run matches it"
	case p.After == nil:
		return "no longer runs"
	case p.After.Verdict == depend.Unknown:
		return "no longer makes two trips"
	case p.Change != Worse && len(p.After.Unmodelled) > 0:
		return "calls " + strings.Join(p.After.Unmodelled, ", ") + ", whose accesses are not traced"
	}
	return fmt.Sprintf("is now %s, at %s", p.After.Verdict, p.After.Name)
}
