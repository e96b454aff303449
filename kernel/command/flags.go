package command

// This file has the flags that several commands share.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/trace"
)

// A choice is a flag whose value is one of a few names, or a list of them.
type choice struct {
	names []string
	text  string
	list  bool
	// set gets the indexes of all the names given so far.
	set   func(indexes []int)
	given []int
}

func (c *choice) String() string { return c.text }
func (c *choice) Type() string   { return "NAME" }

// Choices lists the names, for completion.
func (c *choice) Choices() []string { return c.names }

func (c *choice) Set(text string) error {
	words := strings.Split(text, ",")
	if !c.list {
		words, c.given = []string{text}, nil
	}
	for _, word := range words {
		if word = strings.TrimSpace(word); word == "" && c.list {
			continue
		}
		index := slices.Index(c.names, word)
		if index < 0 {
			return fmt.Errorf("there is no %q%s", word, spell.Hint(word, c.names))
		}
		c.given = append(c.given, index)
	}
	c.text = text
	c.set(c.given)
	return nil
}

// oneOf declares a flag that sets an enumeration whose names are indexed by value.
func oneOf[T ~uint8 | ~int](flags *pflag.FlagSet, target *T, name string, names []string, usage string) {
	flags.Var(&choice{names: names, text: names[*target], set: func(indexes []int) { *target = T(indexes[0]) }}, name, usage+": "+strings.Join(names, ", "))
}

func modelFlag(flags *pflag.FlagSet, model *trace.Model) {
	oneOf(flags, model, "model", trace.ModelNames, "which dependences count")
}

// questionFlags declares the flags that state a scenario.
func questionFlags(flags *pflag.FlagSet) *analysis.Question {
	q := &analysis.Question{Strategy: sim.Doacross}
	modelFlag(flags, &q.Model)
	flags.Var(&choice{names: sim.StrategyNames, text: sim.Doacross.String(), list: true, set: func(bits []int) {
		q.Strategy = 0
		for _, bit := range bits {
			q.Strategy |= 1 << bit
		}
	}}, "strategy", "what runs in parallel, any of: "+strings.Join(sim.StrategyNames, ", "))
	flags.Var(&choice{names: analysis.IgnoreNames, list: true, set: func(indexes []int) {
		q.Ignore = nil
		for _, index := range indexes {
			q.Ignore = append(q.Ignore, analysis.IgnoreNames[index])
		}
	}}, "ignore", "dependences to drop, any of: "+strings.Join(analysis.IgnoreNames, ", "))
	flags.StringVar(&q.Loop, "loop", "", "limit --ignore to what this `LOOP` carries")
	flags.StringSliceVar(&q.Variables, "variable", nil, "limit --ignore to these `VARIABLES`")
	flags.StringSliceVar(&q.Only, "only", nil, "run only these `LOOPS` in parallel")
	flags.IntVar(&q.Procs, "procs", 0, "use `N` processors (default unlimited)")
	oneOf(flags, &q.Assign, "assign", sim.AssignmentNames, "how iterations go to processors")
	flags.Uint64Var(&q.TaskCost, "task-cost", 0, "delay the start of each parallel iteration by so many `TICKS`")
	flags.Uint64Var(&q.SyncCost, "sync-cost", 0, "delay each flow that a parallel loop carries by so many `TICKS`")
	return q
}
