package native

// This file compares a version's run with the untouched program's.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/printed"
)

// A wrong schedule may never end, so it gets this long, and this many times as long as the untouched program.
const patience, patienceFactor = 20 * time.Second, 2000

// disturbances are tried in turn, and only after a difference, to find what varies in the untouched program too.
// The second one lasts until a clock of whole seconds has moved.
var disturbances = []time.Duration{30 * time.Millisecond, 1100 * time.Millisecond}

// fewVarying values, such as the readings of a clock, may be left out even if nothing else is stored.
const fewVarying = 16

// A Difference is a way in which scheduled code did not do what the untouched code does.
type Difference struct{ What string }

func (d *Difference) Error() string {
	return "the scheduled code is wrong, which is a fault in headroom; please report it with your source: " + d.What
}

// A Verified run did what the untouched program does.
type Verified struct {
	*Run
	// Values counts the stored and returned values that were compared.
	Values uint64
	// Files counts those that the program wrote and that were compared.
	Files int
	// These count the lines of output, the whole files, and the stores and returns
	// in the source, that differ between untouched runs too and were left out.
	VaryingLines, VaryingFiles, VaryingSites int
}

type baseline struct {
	*Run
	printed.Expectation
	// fileLines has, by path, those of the written files that can be compared.
	fileLines map[string]*printed.Lines
	sumVaries [][len(sums{})]bool
	disturbed int
}

func newBaseline(untouched *Run) *baseline {
	b := &baseline{Run: untouched, fileLines: map[string]*printed.Lines{}, sumVaries: make([][len(sums{})]bool, len(untouched.sums))}
	b.Learn(untouched.streams())
	for path, text := range untouched.files {
		b.fileLines[path] = &printed.Lines{}
		b.fileLines[path].Learn(text)
	}
	return b
}

func (r *Run) streams() printed.Streams { return printed.Streams{r.Stdout, r.Stderr} }

// Verify runs a version, and fails with a Difference unless it does what the untouched program does.
func (p *Program) Verify(ctx context.Context, index int) (*Verified, error) {
	if p.baseline == nil {
		untouched, err := p.run(ctx, 0, 0)
		if err != nil {
			return nil, err
		}
		p.baseline = newBaseline(untouched)
	}
	b := p.baseline
	limited, cancel := context.WithTimeoutCause(ctx, patience+patienceFactor*b.elapsed, &Difference{"it does not end"})
	defer cancel()
	got, err := p.run(limited, 1+index, 0)
	if err != nil {
		return nil, err
	}
	for {
		verified, what := p.compare(got)
		switch {
		case p.variesTooMuch():
			return nil, errors.New("the untouched program computes other values from run to run, so nothing can be verified; fix its seeds")
		case what == "":
			got.files = nil // they may be large, and a result keeps its run
			return verified, nil
		case b.Erratic:
			return nil, errors.New("the untouched program prints another number of lines, or ends in another way, from run to run, so nothing can be verified; fix its seeds")
		case b.disturbed == len(disturbances) && b.trapped():
			return nil, fmt.Errorf("the untouched program %s, and scheduled code may trap at another point or not at all, so nothing can be verified; mend the program first", b.Failure)
		case b.disturbed == len(disturbances):
			return nil, &Difference{what}
		}
		again, err := p.run(ctx, 0, disturbances[b.disturbed])
		if err != nil {
			return nil, err
		}
		b.learn(again)
	}
}

func (b *baseline) learn(again *Run) {
	b.disturbed++
	b.Learn(again.streams())
	b.learnFiles(again.files)
	b.Erratic = b.Erratic || again.Failure != b.Failure
	for site, s := range again.sums {
		for i := range s {
			b.sumVaries[site][i] = b.sumVaries[site][i] || s[i] != b.sums[site][i]
		}
	}
}

func (r *Run) trapped() bool {
	return strings.Contains(r.Failure, "SIGSEGV") || strings.Contains(r.Failure, "SIGBUS") || strings.Contains(r.Failure, "SIGFPE")
}

// variesTooMuch holds if untouched runs differ in most of what they store. The value of
// a pointer does not count, since some systems move the stack and the heap in every run.
func (p *Program) variesTooMuch() bool {
	var steady, varying uint64
	for site, varies := range p.baseline.sumVaries {
		switch stores := p.baseline.sums[site][0]; {
		case varies[0]:
			varying += stores
		case ir.IsPointer(p.sites[site].OperandTypes[0]):
		case varies[1]:
			varying += stores
		default:
			steady += stores
		}
	}
	return varying > steady+fewVarying
}

// compare says what differs, if anything does.
func (p *Program) compare(got *Run) (*Verified, string) {
	b, v := p.baseline, &Verified{Run: got}
	if got.Failure != b.Failure {
		return nil, fmt.Sprintf("the program %s, and untouched it %s", ending(got), ending(b.Run))
	}
	if what := p.compareValues(v); what != "" {
		return nil, what
	}
	tally, difference := b.Compare(got.streams(), 0)
	if difference != "" {
		return nil, difference
	}
	v.VaryingLines = tally.Varying
	return v, b.compareFiles(v)
}

func ending(r *Run) string {
	if r.Failure == "" {
		return "ends well"
	}
	return r.Failure
}

// compareValues goes by the total over all sites, since unify makes one store of several.
func (p *Program) compareValues(v *Verified) string {
	b := p.baseline
	var excess sums
	suspect := -1
	for site, s := range v.sums {
		for i := range s {
			if b.sumVaries[site][i] {
				continue
			}
			if excess[i] += s[i] - b.sums[site][i]; s[i] != b.sums[site][i] && suspect < 0 {
				suspect = site
			}
		}
		if slices.Contains(b.sumVaries[site][:2], true) {
			v.VaryingSites++
		} else {
			v.Values += s[0]
		}
	}
	if excess == (sums{}) {
		return ""
	}
	source := p.sites[suspect]
	return fmt.Sprintf("line %d, in %s, stores or returns other values", source.Location().Line, source.Block.Function.Name())
}
