package command

// This file has the kinds of flag, and the flags that several commands share.

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/trace"
)

// newFlags gives a set that keeps its flags in order, and prints nothing.
func newFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	return flags
}

// refuse names the first of some flags that was given.
func refuse(flags *pflag.FlagSet, why string, names ...string) error {
	if i := slices.IndexFunc(names, flags.Changed); i >= 0 {
		return fmt.Errorf("--%s %s", names[i], why)
	}
	return nil
}

func checkRange(flag string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("--%s must be between %d and %d", flag, least, most)
	}
	return nil
}

// splitWords reads the value of a flag that holds other words. It refuses a shell's operators, at which the parser would stop without a sign.
func splitWords(text string) ([]string, error) {
	parser := shellwords.NewParser()
	words, err := parser.Parse(text)
	if err != nil || parser.Position >= 0 {
		return nil, fmt.Errorf("%q has an unclosed quote, or one of ( ) < > | & ; outside quotes; no shell reads it, so put quotes around those", text)
	}
	return words, nil
}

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

// named declares a flag that sets a string to one of a few names.
func named(flags *pflag.FlagSet, target *string, name, value string, names []string, usage string) {
	*target = value
	flags.Var(&choice{names: names, text: value, set: func(indexes []int) { *target = names[indexes[0]] }}, name, usage+": "+strings.Join(names, ", "))
}

// anyOf declares a flag that takes a list of names. Set gets the indexes of all that were given.
func anyOf(flags *pflag.FlagSet, name, value string, names []string, usage string, set func(indexes []int)) {
	flags.Var(&choice{names: names, text: value, list: true, set: set}, name, usage+", any of: "+strings.Join(names, ", "))
}

// asBits is the set of an anyOf whose names are those of bits.
func asBits[T ~uint8](target *T) func([]int) {
	return func(bits []int) {
		*target = 0
		for _, bit := range bits {
			*target |= 1 << bit
		}
	}
}

func modelFlag(flags *pflag.FlagSet, model *trace.Model) {
	oneOf(flags, model, "model", trace.ModelNames, "which dependences count")
}

// questionFlags declares the flags that state a scenario.
func questionFlags(flags *pflag.FlagSet) *analysis.Question {
	q := &analysis.Question{Strategy: sim.Doacross}
	modelFlag(flags, &q.Model)
	anyOf(flags, "strategy", sim.Doacross.String(), sim.StrategyNames, "what runs in parallel", asBits(&q.Strategy))
	anyOf(flags, "ignore", "", analysis.IgnoreNames, "dependences to drop", func(indexes []int) {
		q.Ignore = nil
		for _, index := range indexes {
			q.Ignore = append(q.Ignore, analysis.IgnoreNames[index])
		}
	})
	flags.StringVar(&q.Loop, "loop", "", "limit --ignore to what this `LOOP` carries")
	flags.StringSliceVar(&q.Variables, "variable", nil, "limit --ignore to these `VARIABLES`")
	flags.StringSliceVar(&q.Only, "only", nil, "run only these `LOOPS` in parallel")
	flags.IntVar(&q.Procs, "procs", 0, "use `N` processors (default unlimited)")
	oneOf(flags, &q.Assign, "assign", sim.AssignmentNames, "how iterations go to processors")
	flags.Uint64Var(&q.TaskCost, "task-cost", 0, "delay the start of each parallel iteration by so many `TICKS`")
	flags.Uint64Var(&q.SyncCost, "sync-cost", 0, "delay each flow that a parallel loop carries by so many `TICKS`")
	return q
}
