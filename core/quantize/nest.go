// Package quantize is Loop Quantization (Nicolau 1989, section 2.8): it unwinds several loops
// of a nest at once into a box, slanted if the dependences need it, and runs the boxes in order.
//
// A nest is read from the IR (nest.go, counter.go, dependence.go), a box is chosen or checked (choose.go),
// and the function is rewritten (rewrite.go), so that every method of scheduling works on it unchanged.
package quantize

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/idiom"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/vliw"
)

// maxDepth keeps the shapes of a box few enough to list.
const maxDepth = 8

// A Nest is an innermost loop and some of those around it. Other loops in these count as statements between the loops.
type Nest struct {
	Function *ir.Function
	// Levels has the outermost first.
	Levels      []*Level
	Dependences []Dependence
	// Limit says why the next loop out is not part of the nest, if there is such a loop.
	Limit error
	// TrustsDimensions says that the dependences are right only if each subscript stays in its own dimension.
	TrustsDimensions bool

	analysis  *disambiguate.Analysis
	hasEffect func(*ir.Value) bool
	// forwarded has the value of each load of a Fortran DO variable that lives in memory, and stepping has the stores that begin its iterations.
	forwarded map[*ir.Value]*ir.Value
	stepping  map[*ir.Value]bool
}

// A Level is one loop of a nest.
type Level struct {
	Name    string `json:"name"`
	Line    int    `json:"line"`
	Counter string `json:"counter"`
	// Trips is the mean of a run, or 0 if none is known.
	Trips float64 `json:"mean_trips"`

	loop *ir.Loop
	// The loop is entered from entry, decides in exiting whether to go to body or to exit, and goes round from latch.
	entry, exiting, body, exit, latch *ir.Block
	// test has the blocks up to exiting. Before has those up to the next loop of the nest, and after those behind it.
	test, before, after []*ir.Block
	// bypasses are where an iteration goes that skips the next loop.
	bypasses   []*ir.Block
	phis       []*ir.Value
	inductions map[*ir.Value]*induction
	bound
	// late has the phis whose next value is known only after the inner loop, and awaited those of them that are needed before.
	late, awaited map[*ir.Value]bool
}

// Read gives the deepest nest around an innermost loop, up to an outermost one unless that is nil. It fails unless there are two levels.
func Read(analysis *disambiguate.Analysis, innermost, outermost *ir.Loop) (*Nest, error) {
	f := innermost.Header.Function
	n := &Nest{Function: f, analysis: analysis, hasEffect: vliw.Effects(f), forwarded: map[*ir.Value]*ir.Value{}, stepping: map[*ir.Value]bool{}}
	if innermost.Parent == nil {
		return nil, fmt.Errorf("%s is no part of a nest; schedule --unwind unwinds a single loop", schedule.NameOf(innermost))
	}
	var inner *Level
	for loop := innermost; loop != nil && (inner == nil || inner.loop != outermost); loop = loop.Parent {
		level, why := n.readLevel(loop, inner)
		if why == "" && len(n.Levels) == maxDepth {
			why = fmt.Sprintf("a box has at most %d sides", maxDepth)
		}
		if why != "" {
			n.Limit = fmt.Errorf("%s cannot be quantized: %s", schedule.NameOf(loop), why)
			break
		}
		n.Levels, inner = slices.Insert(n.Levels, 0, level), level
	}
	if n.Limit != nil && (len(n.Levels) < 2 || outermost != nil) {
		return nil, n.Limit
	}
	n.findDependences()
	return n, nil
}

// Name is that of the outermost loop.
func (n *Nest) Name() string { return n.Levels[0].Name }

// Operations is the size of one iteration of the innermost loop.
func (n *Nest) Operations() int { return operationsIn(n.innermost()) }

func (n *Nest) innermost() *ir.Loop { return n.Levels[len(n.Levels)-1].loop }

func operationsIn(loop *ir.Loop) int {
	return len(instructions(loop.Blocks, func(v *ir.Value) bool { return v.Op != "phi" && !v.IsCopy() && len(v.Targets) != 1 }))
}

func instructions(blocks []*ir.Block, wanted func(*ir.Value) bool) (found []*ir.Value) {
	for _, b := range blocks {
		for _, v := range b.Instrs {
			if wanted(v) {
				found = append(found, v)
			}
		}
	}
	return found
}

func lineOf(v *ir.Value) int { return v.Location().Line }

func (n *Nest) readLevel(loop *ir.Loop, inner *Level) (l *Level, why string) {
	start, _ := loop.Extent()
	l = &Level{Name: schedule.NameOf(loop), Line: start.Line, loop: loop, phis: loop.Header.Phis(), before: loop.Blocks}
	if why = l.readShape(); why == "" && inner != nil {
		why = n.divide(l, inner)
	}
	if why != "" {
		return nil, why
	}
	if found := instructions(l.test, n.changesMemory); len(found) > 0 {
		if found[0].IsCall() {
			return nil, "its test makes a call, so its trips are not known when it starts; keep the bound in a variable, or try --inline"
		}
		return nil, "it stores before its test; write it as a for or DO loop that only tests"
	}
	n.forwardCounter(loop)
	if why = n.readCounters(l); why != "" {
		return nil, why
	}
	l.readScalars(inner)
	return l, ""
}

func (l *Level) readShape() (why string) {
	loop, exiting := l.loop, l.loop.Exiting()
	entries := slices.DeleteFunc(slices.Clone(loop.Header.Edges), loop.Contains)
	for _, b := range loop.Blocks {
		if t := b.Terminator(); t.Op == "invoke" {
			return fmt.Sprintf("the call at line %d may throw out of it; try --inline", lineOf(t))
		} else if t.Op != "br" && t.Op != "switch" {
			return fmt.Sprintf("line %d has a computed goto; use a switch", lineOf(t))
		}
	}
	switch {
	case len(exiting) == 0:
		return "it has no test, and only counted loops have boxes"
	case len(exiting) > 1:
		return fmt.Sprintf("line %d can leave it early, so its trips are not known when it starts; schedule --method perfect takes such loops", lineOf(exiting[1].Terminator()))
	case len(entries) != 1 || len(loop.Latches) != 1:
		return "more than one jump leads to its test; write it as a for or DO loop"
	}
	l.entry, l.exiting, l.latch = entries[0], exiting[0], loop.Latches[0]
	branch := l.exiting.Terminator()
	if l.body, l.exit = branch.Targets[0], branch.Targets[len(branch.Targets)-1]; loop.Contains(l.exit) {
		l.body, l.exit = l.exit, l.body
	}
	l.test = slices.DeleteFunc(slices.Clone(loop.Blocks), l.body.Dominates)
	if branch.Op != "br" || len(l.body.Preds) != 1 || !l.body.Dominates(l.latch) || slices.ContainsFunc(l.test, func(b *ir.Block) bool { return b.Loop != loop }) {
		return "its test does not come first; write it as a for or DO loop"
	}
	return ""
}

// divide finds the statements before and after the inner loop.
func (n *Nest) divide(l, inner *Level) (why string) {
	head := l.loop.Header
	l.before = l.reached(inner.entry, func(b *ir.Block) []*ir.Block { return b.Preds })
	l.after = l.reached(inner.exit, func(b *ir.Block) []*ir.Block { return b.Succs })
	if l.after = slices.DeleteFunc(l.after, func(b *ir.Block) bool { return b == head }); len(l.after) == 0 || len(inner.exit.Preds) != 1 ||
		slices.ContainsFunc(l.after, func(b *ir.Block) bool { return slices.Contains(l.before, b) }) {
		return fmt.Sprintf("a goto leads round %s; write it with for or DO loops alone", inner.Name)
	}
	for _, b := range l.before {
		for _, next := range b.Succs {
			if next != l.exit && next != inner.loop.Header && !slices.Contains(l.before, next) {
				l.bypasses = append(l.bypasses, next)
			}
		}
	}
	// When a row turns out to skip the inner loop, what came before is done again.
	if done := instructions(l.before, n.changesMemory); len(done) > 0 && l.bypasses != nil {
		return fmt.Sprintf("only some of its iterations run %s, and line %d stores or calls before that loop; move that line, or move the condition into the loop", inner.Name, lineOf(done[0]))
	}
	return ""
}

// reached lists the loop's blocks that a walk from one of them meets, up to the header.
func (l *Level) reached(from *ir.Block, next func(*ir.Block) []*ir.Block) []*ir.Block {
	seen := map[*ir.Block]bool{}
	for queue := []*ir.Block{from}; len(queue) > 0; queue = queue[1:] {
		if b := queue[0]; !seen[b] && l.loop.Contains(b) {
			if seen[b] = true; b != l.loop.Header {
				queue = append(queue, next(b)...)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(l.loop.Blocks), func(b *ir.Block) bool { return !seen[b] })
}

func (n *Nest) changesMemory(v *ir.Value) bool { return v.Op == "store" || n.hasEffect(v) }

// forwardCounter lets each row have its own DO variable where flang keeps that in memory. The stores stay.
func (n *Nest) forwardCounter(loop *ir.Loop) {
	counter, inMemory := idiom.CounterOf(loop)
	if !inMemory || counter.Step != 0 {
		return
	}
	for _, v := range counter.Object.Users {
		if v.Op == "store" && loop.Contains(v.Block) {
			n.stepping[v] = true
		} else if v.Op == "load" && loop.Contains(v.Block) {
			if store := n.analysis.Stored(v); store != nil {
				n.forwarded[v] = store.Operands[0]
			}
		}
	}
}

// resolve looks through copies and forwarded loads.
func (n *Nest) resolve(v *ir.Value) *ir.Value {
	for v = v.Original(); n.forwarded[v] != nil; {
		v = n.forwarded[v].Original()
	}
	return v
}

// readScalars sorts the phis that are no inductions.
func (l *Level) readScalars(inner *Level) {
	l.late, l.awaited = map[*ir.Value]bool{}, map[*ir.Value]bool{}
	if inner == nil {
		return
	}
	for range l.phis { // one phi may pass its value to the next
		for _, phi := range l.phis {
			next := phi.From(l.latch)
			l.late[phi] = l.inductions[phi] == nil && (l.late[next] || l.loop.Contains(next.Block) && l.stageOf(next) != before)
		}
	}
	for _, phi := range l.phis {
		l.awaited[phi] = l.late[phi] && l.earlyUser(phi) != nil
	}
}

// earlyUser finds an instruction that needs a phi before the inner loop has ended.
func (l *Level) earlyUser(phi *ir.Value) *ir.Value {
	for _, user := range phi.Users {
		if l.loop.Contains(user.Block) && l.stageOf(user) != after && !slices.Contains(l.phis, user) {
			return user
		}
	}
	return nil
}

// A stage is a part of an iteration. All the rows of a box end one before any begins the next.
type stage uint8

const (
	before stage = iota
	inside
	after
)

func (l *Level) stageOf(v *ir.Value) stage {
	switch {
	case slices.Contains(l.before, v.Block):
		return before
	case slices.Contains(l.after, v.Block):
		return after
	}
	return inside
}
