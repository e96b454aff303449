// Package disambiguate says which loads and stores of a function can touch the
// same memory: by proof, by the user's assertion, and in a traced run.
//
// A proof first tries to tell the two objects apart (objects.go). Failing that
// it writes each address as a form in loop counters and symbols (values.go),
// equates the two (question.go), and solves over the integers (omega.go) with
// what the branches on the way have established (facts.go).
package disambiguate

import "github.com/headroom/headroom/core/ir"

// An Overlap says whether two accesses touch a byte in common.
type Overlap uint8

// The answers. Always means the same address and size whenever both run.
const (
	Maybe Overlap = iota
	Never
	Always
)

// An Analysis answers questions about one function's loads and stores. In each,
// a runs first, b may be the same instruction, and anything may run between.
// It is not safe for concurrent use.
type Analysis struct {
	algebra
	// effort is the work that the solver may still do. When it is spent, only the quick tests answer.
	effort int

	program  *Program
	function *ir.Function
	fortran  bool

	numbers    map[*ir.Value]number
	guards     map[*ir.Block]*guard
	counters   []*symbol     // by loop
	distances  []*symbol     // by loop
	restless   []bool        // by block
	writes     [][]*ir.Value // by block
	versions   map[*ir.Value]version
	searches   map[searchKey]version
	roots      map[*ir.Value][]*object
	objects    map[*ir.Value]*object
	places     map[*ir.Value]*place
	references map[*ir.Value]*reference
	shapes     map[string]int
	answers    map[questionKey]answer
	names      map[*ir.Value]string
}

// The effort for a function grows with its size, and no faster.
const baseEffort, effortPerInstruction = 600_000, 200

// Analyze prepares the questions about one of the program's functions. The work is done as they come, and kept.
func (p *Program) Analyze(f *ir.Function) *Analysis {
	an := &Analysis{
		algebra: algebra{interned: map[string]*symbol{}}, effort: baseEffort, program: p, function: f, fortran: f.IsFortran(),
		numbers: map[*ir.Value]number{}, guards: map[*ir.Block]*guard{}, counters: make([]*symbol, len(f.Loops)), distances: make([]*symbol, len(f.Loops)),
		restless: make([]bool, len(f.Reachable)), writes: make([][]*ir.Value, len(f.Reachable)), versions: map[*ir.Value]version{}, searches: map[searchKey]version{},
		roots: map[*ir.Value][]*object{}, objects: map[*ir.Value]*object{}, places: map[*ir.Value]*place{}, references: map[*ir.Value]*reference{},
		shapes: map[string]int{}, answers: map[questionKey]answer{}, names: map[*ir.Value]string{},
	}
	// A block on a cycle lies between the ends of one of its backward edges.
	farthest := -1
	for _, b := range f.Reachable {
		for _, pred := range b.Preds {
			if !b.IsHeader() || !b.Loop.Contains(pred) {
				farthest = max(farthest, pred.Order)
			}
		}
		an.restless[b.Order], an.effort = farthest >= b.Order, an.effort+effortPerInstruction*len(b.Instrs)
	}
	return an
}

func (an *Analysis) originOf(b *ir.Block) origin {
	if b == nil || b.Order < 0 {
		return origin{}
	}
	return origin{b.Loop, an.restless[b.Order]}
}

// A reference is an access with its address worked out.
type reference struct {
	*place
	address number
	element element
	// base is the one pointer in the address, and shape numbers the address without its constant.
	base  *symbol
	shape int
	// strides holds the step for each loop around, by depth.
	strides []step
}

type step struct {
	bytes int64
	known bool
}

func (an *Analysis) reference(access *ir.Value) *reference {
	if r := an.references[access]; r != nil {
		return r
	}
	r := &reference{place: an.placeOf(access), address: an.number(pointerOf(access), "ptr")}
	key := string(form{terms: r.address.terms}.appendKey([]byte{byte(r.address.exact)}))
	if an.shapes[key] == 0 {
		an.shapes[key] = len(an.shapes) + 1
	}
	for _, t := range r.address.terms {
		if t.kind == pointer && t.times == 1 {
			r.base = t.symbol
		}
	}
	if loop := access.Block.Loop; loop != nil {
		for r.strides = make([]step, loop.Depth); loop != nil; loop = loop.Parent {
			k := an.counterOf(loop)
			bytes := r.address.coefficient(k)
			r.strides[loop.Depth-1] = step{bytes, !r.address.plus(k.form(), -bytes).variesIn(loop)}
		}
	}
	r.shape, an.references[access] = an.shapes[key], r
	r.element = an.elementOf(access)
	return r
}

// Within compares the two in the same iteration of every loop that holds both.
// No backward edge but those of the function's Loops may lie between them.
func (an *Analysis) Within(a, b *ir.Value) Overlap {
	return an.ask(a, b, relation{when: within}).overlap
}

// Across compares a with b, distance iterations later in one invocation of a
// loop that holds both. The loops inside it may be anywhere.
func (an *Analysis) Across(a, b *ir.Value, loop *ir.Loop, distance int) Overlap {
	return an.ask(a, b, relation{across, loop, int64(distance)}).overlap
}

// Anywhere compares any two instances in one call of the function.
func (an *Analysis) Anywhere(a, b *ir.Value) Overlap {
	return an.ask(a, b, relation{when: anywhere}).overlap
}

// Distances gives the least number of iterations, from 1 up, after which b can
// meet a. The answer is Never if there is none, and Always if they surely meet there.
func (an *Analysis) Distances(a, b *ir.Value, loop *ir.Loop) (least int, o Overlap) {
	found := an.ask(a, b, relation{when: later, loop: loop})
	return int(found.least), found.overlap
}

// Stride gives what each iteration of a loop around an access adds to its address, if that is a constant.
func (an *Analysis) Stride(a *ir.Value, loop *ir.Loop) (bytes int64, known bool) {
	if !loop.Contains(a.Block) {
		return 0, true
	}
	if found := an.reference(a).strides[loop.Depth-1]; found.known {
		return found.bytes, true
	}
	return 0, false
}

// commonLoop gives the innermost loop that holds both, or nil.
func commonLoop(a, b *ir.Loop) *ir.Loop {
	for a != b && a != nil && b != nil {
		if a.Depth > b.Depth {
			a = a.Parent
		} else {
			b = b.Parent
		}
	}
	if a != b {
		return nil
	}
	return a
}
