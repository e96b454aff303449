package instrument

// This file describes a function's loops in the source's terms.

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

type loopPlan struct {
	id uint32
	// test is the block whose exit is the failing test of a for or a while.
	test *ir.Block
}

// A loopKey makes one loop of the copies that several modules have of a header's function.
type loopKey struct {
	function trace.Function
	position trace.Position
	index    int
}

func (p *planner) describeLoops() {
	for _, at := range p.f.EnteredInTheMiddle() {
		if place := positionOf(at); !slices.Contains(p.program.Unlisted, place) {
			p.program.Unlisted = append(p.program.Unlisted, place)
		}
	}
	p.describeRounding()
	readsErrno := errnoLive(p.f)
	for _, loop := range p.f.Loops {
		first, last := loop.Extent()
		info := trace.LoopInfo{Position: p.home(), Function: p.functionName(), Needs: p.idioms.Needs(loop), Scalars: p.idioms.Scalars(loop)}
		info.Needs = append(info.Needs, errnoNeeds(loop, readsErrno)...)
		if first.Line != 0 {
			info.Position, info.LastLine = positionOf(first), last.Line
		}
		if loop.Parent != nil {
			info.Parent = p.loops[loop.Parent.Index].id + 1
		}
		test := testOf(loop)
		info.ExitsEarly = exitsEarly(loop, test)
		if test != nil {
			info.Level = p.levelOf(loop)
		}
		key := loopKey{trace.Function{Name: p.f.Symbol, Position: p.home()}, info.Position, loop.Index}
		id, known := p.Instrumenter.loops[key]
		if !known || p.program.Loops[id].Parent != info.Parent {
			id = uint32(len(p.program.Loops))
			p.program.Loops, p.Instrumenter.loops[key] = append(p.program.Loops, info), id
		}
		p.loops = append(p.loops, loopPlan{id, test})
	}
}

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// testOf goes by the names that clang gives blocks. Without them, a header that only decides is the test.
func testOf(loop *ir.Loop) *ir.Block {
	for _, b := range loop.Exiting() {
		if b.Loop != loop || slices.Contains(loop.Latches, b) {
			continue
		}
		if slices.ContainsFunc(b.Succs, func(s *ir.Block) bool { return s.Loop == loop && hasAnyPrefix(s.Name, "%for.body", "%while.body") }) {
			return b
		}
		if b == loop.Header && !hasAnyPrefix(b.Name, "%for.cond", "%while.", "%do.body") &&
			!slices.ContainsFunc(b.Instrs, func(v *ir.Value) bool { return v.Op == "store" }) {
			return b
		}
	}
	return nil
}

// closes holds for the test of a do, and for the condition of a goto that makes a loop.
func closes(loop *ir.Loop, b *ir.Block) bool {
	return slices.Contains(loop.Latches, b) || !hasAnyPrefix(loop.Header.Name, "%for.", "%while.", "%do.") &&
		slices.ContainsFunc(b.Succs, func(s *ir.Block) bool { return slices.Contains(loop.Latches, s) && len(s.Instrs) == 1 })
}

// exitsEarly leaves out the exits that end the program.
func exitsEarly(loop *ir.Loop, test *ir.Block) bool {
	return slices.ContainsFunc(loop.Exiting(), func(b *ir.Block) bool {
		return b != test && (test != nil || !closes(loop, b)) && slices.ContainsFunc(b.Succs, func(s *ir.Block) bool {
			return !loop.Contains(s) && !s.IsFatal()
		})
	})
}

// cover lets the run tell which lines of its loops never ran.
func (p *planner) cover(b *ir.Block) {
	if b.Loop == nil {
		return
	}
	var block trace.Block
	file := p.program.Loops[p.loops[b.Loop.Index].id].File
	for _, v := range b.Instrs[len(b.Phis()):] {
		at := v.Location()
		if at.Line == 0 || v.Op == "br" || at.Scope.File() != file {
			continue
		}
		block.Lines = append(block.Lines, at.Line)
		if v.Op == "store" || v.IsCall() || v.IsCopy() {
			block.Effects = append(block.Effects, at.Line)
		}
	}
	if len(block.Lines) == 0 {
		return
	}
	block.Lines, block.Effects = slices.Compact(block.Lines), slices.Compact(block.Effects)
	id := uint32(len(p.program.Blocks))
	p.program.Blocks = append(p.program.Blocks, block)
	p.step(trace.Step{Kind: trace.Cover, A: id})
	for loop := b.Loop; loop != nil; loop = loop.Parent {
		if info := &p.program.Loops[p.loops[loop.Index].id]; info.File == file {
			info.Blocks = append(info.Blocks, id)
		}
	}
}

// nameLoops calls a loop file:line, with .2, .3 for further loops on one line.
// The file keeps its folder only where two files have one name.
func nameLoops(loops []trace.LoopInfo) {
	firstNamed, ambiguous := map[string]string{}, map[string]bool{}
	for _, loop := range loops {
		base := filepath.Base(loop.File)
		firstNamed[base] = cmp.Or(firstNamed[base], loop.File)
		ambiguous[base] = ambiguous[base] || firstNamed[base] != loop.File
	}
	onLine := map[trace.Position]int{}
	for i := range loops {
		loop := &loops[i]
		file := loop.File
		if base := filepath.Base(file); !ambiguous[base] {
			file = base
		}
		loop.Name = fmt.Sprintf("%s:%d", file, loop.Line)
		if onLine[loop.Position]++; onLine[loop.Position] > 1 {
			loop.Name += fmt.Sprintf(".%d", onLine[loop.Position])
		}
	}
}
