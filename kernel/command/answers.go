package command

// This file keeps a notebook's answers, and gives one again only while all that it rests on is unchanged.

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/focus"
	"github.com/headroom/headroom/kernel/stale"
)

const (
	keptAnswers = 64
	keptBytes   = 512 << 20
)

type answer struct {
	question string
	watch    *stale.Watch
	result   *Result
	subjects []*analysis.Subject
	printed  *printout
	// named is the program that asking made the default.
	named invocation
}

// answers are in order of use, the latest last.
type answers []*answer

// question leaves out how the answer is to be shown, so one run serves every view of it.
func (c *Call) question(of invocation) string {
	// The exception is a command that gathers several exhibits, which it lays out differently for CSV.
	gathersCSV := c.command.Operands != "" && c.output.wantsCSV()
	return fmt.Sprintf("%q %q %t %s %s", c.command.Name, c.settings, gathersCSV, of.key(), surroundings())
}

func (c *Call) answer(ctx context.Context, action Action) (*Result, error) {
	n := c.Session.notebook
	if n == nil {
		return action(ctx, c)
	}
	asked := c.invocation()
	question, byDefault := c.question(asked), c.question(asked.after(n.last))
	if c.rerun {
		n.answers = nil // whatever escaped the watch may have spoilt other answers too
	}
	if a := n.answers.find(question, byDefault); a != nil {
		if c.subjects, c.printed = a.subjects, a.printed; a.named.operands != nil {
			n.last, c.defaulted = a.named, a.question != question
		}
		return a.result, nil
	}
	result, err := action(ctx, c)
	// Only the runs of programs are watched, and a file that was written must be written again.
	if err != nil || result == nil || result.Failure != nil || len(c.subjects)+len(result.native) == 0 || c.wrote {
		return result, err
	}
	if c.defaulted {
		question = byDefault
	}
	c.watchRuns()
	if slices.ContainsFunc(result.native, func(run runJSON) bool { return run.Failure != "" }) {
		c.watch.Doubt() // the cause may lie outside the program
	}
	if c.watch.Fresh() {
		n.answers = append(n.answers, &answer{question, c.watch, result, c.subjects, c.printed, c.named})
		n.answers.trim()
	}
	return result, nil
}

func (c *Call) watchRuns() {
	// A command may read a file of its own, but then its line names it.
	for _, word := range slices.Concat(c.Operands, c.settings) {
		c.watch.Words(append(strings.Split(word, ","), word)...)
	}
	for _, run := range c.runs {
		if !run.OpenedKnown {
			c.watch.Doubt()
		}
		if c.watch.Files(run.Opened...); run.Stdin != "" {
			c.watch.Files(run.Stdin)
		}
	}
	for _, subject := range c.subjects {
		// What killed a program, or ran untraced, may lie outside it.
		if _, unasked := focus.Untraced(subject.Outcome); strings.Contains(subject.Outcome.Failure, "SIG") || len(unasked) > 0 {
			c.watch.Doubt()
		}
	}
}

func (as *answers) find(questions ...string) *answer {
	for i, a := range slices.Backward(*as) {
		if slices.Contains(questions, a.question) && a.watch.Fresh() {
			*as = append(slices.Delete(*as, i, i+1), a)
			return a
		}
	}
	return nil
}

// trim measures the heap, since a result is a closure whose size cannot be asked.
func (as *answers) trim() {
	*as = slices.Delete(*as, 0, max(len(*as)-keptAnswers, 0))
	for heapBytes() > keptBytes {
		if debug.FreeOSMemory(); heapBytes() <= keptBytes || len(*as) == 1 {
			return
		}
		*as = slices.Delete(*as, 0, len(*as)/2)
	}
}

func heapBytes() uint64 {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.HeapAlloc
}
