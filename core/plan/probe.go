package plan

// This file gives the compiler the last word on each pragma, and asks it about the types that a trace does not have.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
)

// Each question that clang answers with no gives an error of its own kind.
const (
	smallTest = "char[%s <= %d ? 1 : -1]"
	wholeTest = `sizeof(_Generic((%s), float: (void (*)(void))0, double: (void (*)(void))0, long double: (void (*)(void))0, default: "")[0])`
	// Each thread's copy of an object starts as its default constructor leaves it, which must be the operator's identity.
	classTest  = `[] { typedef __remove_all_extents(__remove_reference_t(decltype(%s))) T; static_assert(!__is_class(T) || (%t && !__is_trivially_constructible(T)), "` + noIdentity + `"); return 1; }()`
	noIdentity = "it reduces an object whose class does not start at the operator's identity"
	signTest   = `sizeof(*_Generic((%s), %s char: 0, %[2]s short: 0, %[2]s int: 0, %[2]s long: 0, %[2]s long long: 0, default: ""))`
)

var diagnostic = regexp.MustCompile(`(?m)^(.+?):(\d+):\d+: error: (.*)$`)

// probe adds clauses that compile only if the private arrays are small, no bound is a floating-point
// number, which clang would cut to a whole one in silence, and each minimum or maximum is compared as its type is.
func (p *planner) probe(l *Loop) string {
	c, sizes, tests := p.candidates[l.id], []string{"0"}, []string{"1"}
	for _, name := range slices.Sorted(maps.Keys(c.memory)) {
		sizes = append(sizes, "sizeof "+name)
	}
	nest := []*candidate{c}
	if c.wave != nil {
		nest = append(nest, c.wave.inner)
	} else if p.bestSchedule(l.id) == collapsed {
		nest = append(nest, p.collapsible(c))
	}
	for _, c := range nest {
		if len(c.header.bound) > 0 {
			tests = append(tests, fmt.Sprintf(wholeTest, c.header.bound))
		}
	}
	for _, opening := range slices.Sorted(maps.Keys(c.clauses)) {
		if operator, reduces := strings.CutPrefix(opening, "reduction("); reduces && !slices.Contains([]string{".c", ".h", ".i"}, filepath.Ext(l.File)) {
			for _, item := range c.clauses[opening] {
				if name, _, isSection := strings.Cut(item, "["); isSection {
					item = name + "[0]"
				}
				tests = append(tests, fmt.Sprintf(classTest, item, strings.ContainsAny(operator, "+|^")))
			}
		}
	}
	for _, site := range p.program.Sites {
		if site.Update != "min" && site.Update != "max" || !p.inLoop(l.id, site.Position) ||
			c.needs[site.Variable].Operator != site.Update && c.behind[site.Variable].Operator != site.Update {
			continue
		}
		wrong := "unsigned"
		if strings.HasPrefix(site.Arithmetic, trace.Unsigned) {
			wrong = "signed"
		}
		tests = append(tests, fmt.Sprintf(signTest, site.Variable+strings.Repeat("[0]", len(c.header.body.firstUse(site.Variable))), wrong))
	}
	return fmt.Sprintf("%s num_threads(sizeof("+smallTest+")) if(%s)", l.Pragma, strings.Join(sizes, " + "), maxPrivateBytes, strings.Join(slices.Compact(tests), " + "))
}

func (c *candidate) rejectedFor(message string) *Obstacle {
	switch {
	case c.wave != nil && strings.Contains(message, "OMPD_ordered"):
		return &Obstacle{Wavefront, "it could run with " + waveClauses + " and ordered depend, which this flang does not implement",
			"For a compiler that does, such as gfortran, save the run with headroom trace and plan from that: its directives are not put to flang."}
	case strings.Contains(message, noIdentity):
		return obstacle(SharedUpdate, noIdentity)
	case strings.Contains(message, "negative"):
		return obstacle(ReusedBuffer, "%s %s", strings.Join(slices.Sorted(maps.Keys(c.memory)), " with "), tooLarge)
	case strings.Contains(message, "pointer to function"):
		return obstacle(Form, "its bound is a floating-point number")
	case strings.Contains(message, "indirection requires"):
		return obstacle(SharedScalar, "it compares a minimum or maximum with another sign than its type has, and a reduction clause would not")
	}
	return obstacle(Rejected, "%s", message)
}

// complaint is empty if the program compiles with these loops' pragmas.
func (p *planner) complaint(ctx context.Context, loops []Loop) (string, error) {
	s, err := newStage(p.Build, p.patched(loops, forProbing))
	if err != nil {
		return "", err
	}
	defer s.close()
	if len(loops) == 0 {
		s.affected = slices.Repeat([]bool{true}, len(s.units))
	}
	_, err = s.compile(ctx, true)
	if failure, failed := errors.AsType[*toolchain.Failure](err); failed {
		return strings.ReplaceAll(failure.Message, s.folder+string(filepath.Separator), ""), nil
	}
	return "", err
}

// withdrawRejected gives an obstacle to each loop whose pragma does not compile.
func (p *planner) withdrawRejected(ctx context.Context, loops []Loop) (withdrawn bool, err error) {
	said, err := p.complaint(ctx, loops)
	if said == "" {
		return false, err
	} else if missingOpenMP.MatchString(said) {
		return false, fmt.Errorf("the program includes omp.h; "+installOpenMP, p.Build.Tools.Major)
	}
	for _, match := range diagnostic.FindAllStringSubmatch(said, -1) {
		line, _ := strconv.Atoi(match[2])
		isThere := func(file string) bool {
			return filepath.Base(file) == filepath.Base(match[1]) && !toolchain.IsFortran(file)
		}
		for _, loop := range loops {
			if c := p.candidates[loop.id]; c.obstacle == nil && (isThere(loop.File) && p.inLoop(loop.id, trace.Position{File: loop.File, Line: line}) ||
				slices.ContainsFunc(loop.Edits, func(e Edit) bool { return isThere(e.File) && e.Line == line })) {
				c.obstacle, withdrawn = c.rejectedFor(match[3]), true
			}
		}
	}
	if withdrawn {
		return true, nil
	}
	return true, p.withdrawSingly(ctx, loops, said)
}

var firstError = regexp.MustCompile(`(?m)(?:: error: |not yet implemented: )(.*)$`)

// withdrawSingly finds the pragmas at fault where the message does not place them.
func (p *planner) withdrawSingly(ctx context.Context, loops []Loop, said string) error {
	failure := fmt.Errorf("the program does not compile with -fopenmp:\n%s", said)
	if untouched, err := p.complaint(ctx, nil); untouched != "" || err != nil {
		return errors.Join(failure, err)
	}
	for i, loop := range loops {
		said, err := p.complaint(ctx, loops[i:i+1])
		if err != nil {
			return err
		}
		if match := firstError.FindStringSubmatch(said); match != nil {
			said = match[1]
		}
		if said != "" {
			said, _, _ = strings.Cut(said, "\n")
			p.candidates[loop.id].obstacle, failure = p.candidates[loop.id].rejectedFor(said), nil
		}
	}
	return failure
}
