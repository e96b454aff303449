package schedule

// This file has the choices that a user can make.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/percolate/guidance"
	"github.com/headroom/headroom/core/pipeline"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/vliw"
)

// The kinds of disambiguation.
const (
	None    = "none"
	Static  = "static"
	Runtime = "runtime"
)

// The ways to choose run-time tests. The users' assertions are tested under every one of them, and under Static.
const (
	// Useful is Rare, unless the function then takes more cycles than under Static.
	Useful = "useful"
	// Rare tests the pairs that seldom met in a traced run. Without a run it is All.
	Rare = "rare"
	// All tests every pair that may meet.
	All = "all"
	// Merged is Rare with one test for the range that a store covers.
	Merged = "merged"
	// Hot is Rare along the likeliest paths only.
	Hot = "hot"
)

// Disambiguations and TestChoices list the values of two Options.
var (
	Disambiguations = []string{None, Static, Runtime}
	TestChoices     = []string{Useful, Rare, All, Merged, Hot}
)

// Defaults and limits.
const (
	DefaultGrowth = 8
	MaxGrowth     = 100
	MaxUnwind     = 64
	// MaxOperations bounds a function, after unwinding and before other growth.
	MaxOperations = 500_000
)

// Options say how to schedule. Apart from the Target and the Method, a zero field means its default.
type Options struct {
	vliw.Target
	Method string
	// Unwind is how many iterations long each innermost loop is made, and Overlap how many are peeled off before it.
	Unwind, Overlap int
	// Growth is how many times larger than the unwound function the schedule may be.
	Growth         int
	Guidance       string
	Disambiguation string
	Tests          string
	// Interval and Written are for Modulo: the cycles between iterations, or a whole schedule.
	Interval int
	Written  *pipeline.Written
	// Steps is how many transformations to list.
	Steps int
	// Watch, if not nil, is called after every core transformation.
	Watch func(*vliw.Graph)

	restriction pipeline.Restriction
}

// Completed checks the options, and fills in the defaults.
func (o Options) Completed() (Options, error) {
	o.Unwind, o.Growth = cmp.Or(o.Unwind, 1), cmp.Or(o.Growth, DefaultGrowth)
	o.Guidance, o.Disambiguation, o.Tests = cmp.Or(o.Guidance, guidance.Rules[0].Name), cmp.Or(o.Disambiguation, Static), cmp.Or(o.Tests, Useful)
	return o, cmp.Or(
		o.Check(),
		o.checkPipelining(),
		oneOf("method", o.Method, MethodNames()),
		oneOf("guidance rule", o.Guidance, RuleNames()),
		oneOf("disambiguation", o.Disambiguation, Disambiguations),
		oneOf("choice of tests", o.Tests, TestChoices),
		within("unwinding", o.Unwind, 1, MaxUnwind),
		within("overlap", o.Overlap, 0, MaxUnwind),
		within("growth", o.Growth, 1, MaxGrowth),
	)
}

// RuleNames lists the guidance rules.
func RuleNames() (names []string) {
	for _, rule := range guidance.Rules {
		names = append(names, rule.Name)
	}
	return names
}

func oneOf(what, value string, known []string) error {
	if slices.Contains(known, value) {
		return nil
	}
	return fmt.Errorf("there is no %s %q%s", what, value, spell.Hint(value, known))
}

func within(what string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("the %s must be between %d and %d", what, least, most)
	}
	return nil
}
