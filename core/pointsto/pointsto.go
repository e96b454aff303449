// Package pointsto finds which bytes each access of a whole program may touch,
// and whether a loop around it may write them.
//
// The analysis is Andersen's: it ignores the order of statements, and lets
// addresses flow through every value and every word of memory, whatever its type.
// Offsets in an object are told apart modulo 64. Small functions, and those that
// allocate, are analyzed anew for each call. All that unseen code can reach is
// one object, the outside.
//
// Two things are taken on trust: that no subscript leaves its object, and that an
// address which is never cast to an integer is not spelled out digit by digit and put together again.
package pointsto

import "github.com/headroom/headroom/core/ir"

// A Program is the code to analyze.
type Program struct {
	Modules []*ir.Module
	// Functions are the definitions that get linked. Unseen code may call any that has a name reserved for it, with two underscores.
	Functions []*ir.Function
	// Closed says that nothing else is linked in but the languages' own libraries.
	Closed bool
	// InLibrary reports whether those libraries are known to have a function.
	InLibrary func(symbol string) bool
}

// An Access is a read or a write by an instruction.
type Access struct {
	At *ir.Value
	// Pointer is nil for a library's own data, and for whatever a call of Fortran's runtime can reach.
	Pointer *ir.Value
	// Size is 0 for any part of the object.
	Size   uint64
	Writes bool
}

// A Footprint is what an access may touch. It is empty if the access cannot run.
type Footprint struct {
	Regions Regions
	// Disturbed says that a loop which can be open around the access may write some of it.
	Disturbed bool
}

// The work allowed, in steps of the solver, keeps the analysis well below the time that compiling takes.
const (
	leastBudget          = 750_000
	budgetPerInstruction = 20
)

type analysis struct {
	Program
	graph
	routines map[string]routine
	symbols  map[symbolKey]*symbol
	bodies   map[*ir.Function]*body
	// unseen stands for all the code that is not here. It calls the functions that escape.
	unseen *instance
	// printed holds what goes to text or files, and escapes if anything can read that back.
	printed *node
	// cloning is how many more instructions may be analyzed anew.
	cloning int
	// derivedTypes says that Fortran's runtime may run procedures and copy pointers that a type's description names.
	derivedTypes bool
}

// Analyze gives a footprint for each access, or nil if the program is too large or does what cannot be followed.
func Analyze(p Program, accesses []Access) []Footprint {
	a := &analysis{Program: p, routines: libraryRoutines(), symbols: map[symbolKey]*symbol{}, bodies: map[*ir.Function]*body{}, printed: &node{}}
	size := 0
	for _, f := range p.Functions {
		a.bodies[f] = &body{Function: f}
		size += instructionsIn(f)
	}
	a.start(leastBudget + budgetPerInstruction*size)
	a.unseen, a.cloning = a.newInstance(nil), leastCloning+size
	a.watch(a.escaped, func(r Region) { a.escape(r.object()) })
	if a.link(); !a.solve() {
		return nil
	}
	return a.footprints(accesses)
}

// footprints sends each write to the loops that can be open around it, and from there to all that runs inside them.
func (a *analysis) footprints(accesses []Access) []Footprint {
	type run struct {
		access  int
		touched Regions
		context
	}
	var runs []run
	for i, access := range accesses {
		for _, in := range a.bodies[access.At.Block.Function].instances {
			r := run{i, in.touchedBy(access), in.contextOf(access.At)}
			if runs = append(runs, r); access.Writes {
				for _, region := range r.touched {
					a.add(r.writes, region)
				}
			}
		}
	}
	if !a.solve() {
		return nil
	}
	footprints := make([]Footprint, len(accesses))
	for _, r := range runs {
		f := &footprints[r.access]
		for _, region := range r.touched {
			f.Regions.add(region)
			f.Disturbed = f.Disturbed || r.around.regions.meet(region)
		}
	}
	return footprints
}

// touchedBy needs the solution. A pointer of no known origin leads outside.
func (in *instance) touchedBy(access Access) (touched Regions) {
	var starts Regions
	if access.Pointer != nil {
		starts = in.value(access.Pointer).regions
	} else if reached := in.reached[access.At]; reached != nil {
		starts = reached.regions
	}
	if access.Pointer == nil || len(starts) == 0 {
		touched.add(anywhereOutside)
	}
	for _, start := range starts {
		touched.add(in.current(Region{start.object(), start.Offsets.spread(access.Size)}))
	}
	in.budget -= len(starts)
	return touched
}
