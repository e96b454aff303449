package pipeline

// This file reads and checks a schedule that a person wrote.

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Limits on what can be asked for.
const (
	MaxInterval   = 10_000
	maxIterations = 256
	maxFaults     = 12
)

// A Written schedule has lines such as "loop 12", "interval 3", "interval 13/3" and "5: A C.2".
type Written struct {
	Source string
	// Line is that of the loop that it is for, or 0 if it does not say.
	Line  int
	Rate  Rate
	issue map[Instance]writtenIssue
}

type writtenIssue struct{ cycle, line int }

var (
	loopLine     = regexp.MustCompile(`^loop\s+(\d{1,9})$`)
	intervalLine = regexp.MustCompile(`^(?:interval|ii)\s+(\d{1,9})(?:\s*/\s*(\d{1,9}))?$`)
	cycleLine    = regexp.MustCompile(`^(\d{1,9})\s*:(.*)$`)
	instanceWord = regexp.MustCompile(`^([A-Z]{1,3})(?:\.(\d{1,9}))?$`)
)

// Parse reads a schedule; source names it in errors.
func Parse(source, text string) (*Written, error) {
	w := &Written{Source: source, issue: map[Instance]writtenIssue{}}
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if err := w.read(strings.TrimSpace(line), i+1); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", source, i+1, err)
		}
	}
	if len(w.issue) == 0 {
		return nil, fmt.Errorf(`%s issues nothing; write "interval 2", then lines such as "0: A B"`, source)
	}
	return w, nil
}

// number reads digits that a pattern has matched, or gives the default for none.
func number(digits string, otherwise int) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return otherwise
}

func (w *Written) read(line string, at int) error {
	loop, interval, cycle := loopLine.FindStringSubmatch(line), intervalLine.FindStringSubmatch(line), cycleLine.FindStringSubmatch(line)
	switch {
	case line == "":
	case loop != nil && w.Line != 0 || interval != nil && w.Rate != Rate{}:
		return errors.New("a schedule has one loop and one interval")
	case loop != nil:
		w.Line = number(loop[1], 0)
	case interval != nil:
		w.Rate = Rate{number(interval[1], 0), number(interval[2], 1)}
		if w.Rate.Cycles < 1 || w.Rate.Cycles > MaxInterval || w.Rate.Iterations < 1 || w.Rate.Iterations > maxIterations {
			return fmt.Errorf("an interval has 1 to %d cycles, for 1 to %d iterations", MaxInterval, maxIterations)
		}
	case cycle == nil:
		return fmt.Errorf(`cannot read %.40q; a line is like "interval 2", "0: A B" or "loop 12"`, line)
	case w.Rate == Rate{}:
		return errors.New(`the interval must come first, as in "interval 2"`)
	case number(cycle[1], 0) > MaxInterval:
		return fmt.Errorf("the last possible cycle is %d", MaxInterval)
	default:
		for word := range strings.FieldsSeq(strings.ReplaceAll(cycle[2], ",", " ")) {
			if err := w.add(word, writtenIssue{number(cycle[1], 0), at}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Written) add(word string, issue writtenIssue) error {
	parts := instanceWord.FindStringSubmatch(strings.ToUpper(word))
	if parts == nil {
		return fmt.Errorf("%.40q is no operation; they are named A, B and so on, as --method modulo lists them", word)
	}
	in := Instance{-1, number(parts[2], 1) - 1}
	for _, letter := range parts[1] {
		in.Op = (in.Op+1)*26 + int(letter-'A')
	}
	if in.Iteration < 0 || in.Iteration >= w.Rate.Iterations {
		return fmt.Errorf("there is no %s in a kernel of %s", word, counted(w.Rate.Iterations, "iteration"))
	}
	if earlier, twice := w.issue[in]; twice {
		return fmt.Errorf("%s is on line %d already", word, earlier.line)
	}
	w.issue[in] = issue
	return nil
}

// Text writes a pattern as Parse reads it.
func (p *Pattern) Text() string {
	cycles := map[int][]string{}
	for iteration, row := range p.Times {
		for op, time := range row {
			cycles[time] = append(cycles[time], Instance{op, iteration}.Name(p.Iterations))
		}
	}
	text := fmt.Sprint("interval ", p.Cycles)
	if p.Iterations > 1 {
		text += fmt.Sprint("/", p.Iterations)
	}
	for _, time := range slices.Sorted(maps.Keys(cycles)) {
		text += fmt.Sprintf("\n%d: %s", time, strings.Join(cycles[time], " "))
	}
	return text + "\n"
}

// adopt gives a written schedule's pattern, or else what is wrong with it.
func (b *body) adopt(w *Written) (*Pattern, []string) {
	var faults, missing []string
	var times []int
	for in, issue := range w.issue {
		if in.Op >= len(b.steps) {
			faults = append(faults, fmt.Sprintf("%s:%d: there is no %s; the operations are A to %s", w.Source, issue.line, in.Name(w.Rate.Iterations), nameOf(len(b.steps)-1)))
		}
	}
	slices.Sort(faults)
	for iteration := range w.Rate.Iterations {
		for op := range b.steps {
			issue, found := w.issue[Instance{op, iteration}]
			if times = append(times, issue.cycle); !found {
				missing = append(missing, Instance{op, iteration}.Name(w.Rate.Iterations))
			}
		}
	}
	if len(missing) > 0 {
		faults = append(faults, fmt.Sprintf("%s never issues %s", w.Source, strings.Join(fewOf(missing), ", ")))
	}
	if len(faults) == 0 {
		faults = b.faults(w, times)
	}
	if len(faults) > 0 {
		return nil, fewOf(faults)
	}
	return patternOf(w.Rate, times), nil
}

func fewOf(list []string) []string {
	if len(list) > maxFaults {
		return append(list[:maxFaults], fmt.Sprintf("and %d more", len(list)-maxFaults))
	}
	return list
}

func (b *body) faults(w *Written, times []int) (faults []string) {
	n, p := len(b.steps), &Pattern{w.Rate, slices.Collect(slices.Chunk(times, len(b.steps)))}
	name := func(op, iteration int) string { return Instance{op, iteration % p.Iterations}.Name(p.Iterations) }
	for _, d := range slices.Concat(b.dependences, b.ownOrders(w.Rate)) {
		for i := range p.Iterations {
			from, to := p.Time(d.From, i), p.Time(d.To, i+d.Distance)
			if to >= from+d.Latency {
				continue
			}
			later := ""
			if d.Distance > 0 {
				later = fmt.Sprintf(", %s later,", counted(d.Distance, "iteration"))
			}
			faults = append(faults, fmt.Sprintf("%s:%d: %s%s issues in cycle %d, and must wait until %d: %s issues in %d, and its %s dependence takes %d",
				w.Source, w.issue[Instance{d.To, (i + d.Distance) % p.Iterations}].line, name(d.To, i+d.Distance), later, to, from+d.Latency, name(d.From, i), from, d.Kind, d.Latency))
		}
	}
	problem := b.unwind(w.Rate, b.Graph.Target, 1)
	t, told := problem.newTable(), map[[2]int]bool{}
	for op, time := range times {
		row, slot := t.book(problem.claims(op), time, 1)
		if row < 0 || told[[2]int{row, slot}] {
			continue
		}
		var users []string
		for other, time := range times {
			if t.holds(problem.claims(other), time, row, slot) {
				users = append(users, name(other%n, other/n))
			}
		}
		have := counted(b.Graph.Procs, "processor")
		if told[[2]int{row, slot}] = true; row > 0 {
			have = counted(b.Graph.Units[row-1].Count, b.Graph.Units[row-1].Name+" unit")
		}
		faults = append(faults, fmt.Sprintf("%s:%d: cycle %d of the kernel has %s for %s", w.Source, w.issue[Instance{op % n, op / n}].line, slot, have, strings.Join(users, ", ")))
	}
	return faults
}
