package trace

// This file describes a program in its source's terms: functions, loops and sites.

import (
	"cmp"
	"fmt"
	"strings"
)

// A Program is the static half of a trace.
type Program struct {
	Name      string       `json:"name"`
	Functions []Function   `json:"functions"`
	Loops     []LoopInfo   `json:"loops"`
	Sites     []Site       `json:"sites"`
	Blocks    []Block      `json:"blocks"`
	Ops       [][]Step     `json:"-"`
	Sources   []SourceFile `json:"sources"`
	// Rounded are the lines of floating-point sums and products, whose order matters.
	Rounded []Position `json:"rounded,omitempty"`
	// Unlisted places the source's loops that a jump enters in the middle, and that so count as plain code.
	Unlisted []Position `json:"unlisted,omitempty"`
	// Callers lists, for functions of the standard library, the user's calls that lead to them.
	Callers [][]Site `json:"callers,omitempty"`
	// Handwritten marks a text trace, which knows nothing of source code.
	Handwritten bool `json:"handwritten,omitempty"`
}

// NewProgram returns a program that has only the fixed ops.
func NewProgram(name string) *Program {
	return &Program{Name: name, Ops: [][]Step{SizeOp: {{Kind: Size}}, StaticOp: {{Kind: Static}}, TicksOp: {{Kind: Ticks}}}}
}

// A SourceFile is a file as it was compiled.
type SourceFile struct {
	File string `json:"file"`
	Text string `json:"text"`
}

// A Position is a line of source.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// String gives just the name of a function that has no source, such as rand().
func (p Position) String() string {
	if p.Line == 0 && strings.HasSuffix(p.File, "()") {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Compare orders positions by file, then line.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line))
}

// A Function is one traced function.
type Function struct {
	Name string `json:"name"`
	Position
	Slots uint32 `json:"slots,omitempty"`
}

// LoopInfo describes one loop of the source.
type LoopInfo struct {
	Name string `json:"name"`
	Position
	LastLine int    `json:"last_line,omitempty"`
	Function string `json:"function,omitempty"`
	// Parent is 1 + the loop around this one in the same function, or 0.
	Parent uint32 `json:"parent,omitempty"`
	// ExitsEarly says that something besides its test can end the loop.
	ExitsEarly bool     `json:"exits_early,omitempty"`
	Blocks     []uint32 `json:"blocks,omitempty"`
	// Needs covers the variables that the loop assigns in registers.
	Needs []Need `json:"needs,omitempty"`
	// Scalars are those of them whose value from one iteration some path reads in the next.
	Scalars []Scalar `json:"scalars,omitempty"`
	// Level is nil unless the loop tests a counter before each trip.
	Level *Level `json:"level,omitempty"`
}

// A Scalar is a variable that a loop keeps in a register.
type Scalar struct {
	Variable string `json:"variable"`
	Pointer  bool   `json:"pointer,omitempty"`
	// Step is what every trip adds to it, in bytes for a pointer, or 0 if that is no constant.
	Step int64 `json:"step,omitempty"`
}

// A Level describes a counted loop as part of a nest.
type Level struct {
	// Step is what a trip adds to the counter, or 0 if that is no constant.
	Step int64 `json:"step,omitempty"`
	// The counter starts at the sum of Slopes times the counters of the loops
	// around it, innermost first, plus a term that changes only with the
	// iterations of loop VariesIn-1 and of those around that. So does the step.
	Slopes   []int64 `json:"slopes,omitempty"`
	VariesIn uint32  `json:"varies_in,omitempty"`
	// Second names an induction variable besides the counter.
	Second string `json:"second,omitempty"`
	// Conditional says that an iteration of the parent can skip the loop.
	Conditional bool `json:"conditional,omitempty"`
	// Before and After say where the parent has statements of its own.
	Before bool `json:"before,omitempty"`
	After  bool `json:"after,omitempty"`
	// Shared is a scalar or a local object that the parent makes for the loop's body.
	Shared *Site `json:"shared,omitempty"`
}

// A Block is a basic block that lies in a loop.
type Block struct {
	Lines []int `json:"lines"`
	// Effects are the lines on which it assigns or calls.
	Effects []int `json:"effects,omitempty"`
}

// A Need is what a variable requires before its loop can run in parallel.
type Need struct {
	Variable string   `json:"variable"`
	Clause   Clause   `json:"need"`
	Operator Operator `json:"operator,omitempty"`
	// Indirect says that the need is of what a pointer of this name reaches, so a clause on the name would not meet it.
	Indirect bool `json:"indirect,omitempty"`
	// Position names the variables that record where a minimum or maximum lay.
	Position string `json:"position,omitempty"`
}

// Errno is a Variable that no clause can name.
const Errno = "errno"

// A Clause is a remedy, named as in OpenMP where OpenMP has it.
type Clause string

// The remedies.
const (
	Private         Clause = "private"
	LastPrivate     Clause = "lastprivate"
	ConditionalLast Clause = "lastprivate conditional"
	// FirstPrivate stands instead of Private, or beside one of the two before, where the loop also reads the old value.
	FirstPrivate Clause = "firstprivate"
	// LastWriter is for an array whose elements get their last values in different iterations. No clause gives that.
	LastWriter Clause = "last writer"
	Linear     Clause = "linear"
	Reduction  Clause = "reduction"
	CopyOfOld  Clause = "copy"
)

// AlsoFirstPrivate adds FirstPrivate to the last of the needs.
func AlsoFirstPrivate(needs []Need) []Need {
	last := needs[len(needs)-1]
	if last.Clause == Private {
		needs = needs[:len(needs)-1]
	}
	return append(needs, Need{Variable: last.Variable, Clause: FirstPrivate})
}

// An Operator is an associative update: + * min max & | ^ && ||.
type Operator string

// Unsigned begins the Arithmetic of a minimum or maximum that compares without sign.
const Unsigned = "unsigned "

// A Site is a place that accesses data, or that calls unknown code.
type Site struct {
	Position
	// Variable is the source's name for the data, without subscripts, or the
	// name of the unknown function.
	Variable string `json:"variable,omitempty"`
	// Object says that Variable is the object itself and not a pointer to it.
	Object   bool `json:"object,omitempty"`
	Element  bool `json:"element,omitempty"`
	Static   bool `json:"static,omitempty"`
	Register bool `json:"register,omitempty"`
	// Update is set where the access is part of an associative update and
	// serves nothing else. For a register that holds in loop Within-1 and the
	// loops inside it; for memory it is up to the other accesses of the run.
	Update Operator `json:"update,omitempty"`
	Within uint32   `json:"within,omitempty"`
	// Arithmetic is the type that an update works in. Updates of one location commute only if theirs agree.
	Arithmetic string `json:"arithmetic,omitempty"`
	// Callers is 1 + an index of Program.Callers for a site in the standard library, or 0.
	Callers uint32 `json:"callers,omitempty"`
	// IsPosition marks a store that records where a minimum or maximum lay.
	IsPosition bool `json:"is_position,omitempty"`
	// Keeps names the variables in which a minimum or maximum keeps its position.
	Keeps string `json:"keeps,omitempty"`
	// Settled marks reads of objects that no loop which can be open around them writes.
	// No loop carries a dependence to or from such a read.
	Settled bool `json:"settled,omitempty"`
	// Group is shared by a settled read and every write whose value it may see, and is else 0.
	Group uint32 `json:"group,omitempty"`
}

// Encloses reports whether loop inner is outer or lies inside it in the same function.
func (p *Program) Encloses(outer, inner uint32) bool {
	for next := inner + 1; next != 0; next = p.Loops[next-1].Parent {
		if next-1 == outer {
			return true
		}
	}
	return false
}

// VariableOf names the data of a dependence: as its second access does, unless
// only the first names the object itself.
func VariableOf(source, sink *Site) string {
	if sink.Variable == "" || source.Object && !sink.Object {
		return source.Variable
	}
	return sink.Variable
}

// SeenFrom gives a site as a loop's author knows it. One in the standard library
// becomes the user's call that leads there, if only one does or only one in the loop.
func (p *Program) SeenFrom(loop, site uint32) *Site {
	s, l := &p.Sites[site], &p.Loops[loop]
	if s.Callers == 0 {
		return s
	}
	callers, found := p.Callers[s.Callers-1], s
	for i := range callers {
		if at := callers[i].Position; len(callers) == 1 || at.File == l.File && l.Line <= at.Line && at.Line <= l.LastLine {
			if found != s && found.Position != at {
				return s
			}
			found = &callers[i]
		}
	}
	return found
}
