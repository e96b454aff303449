package plan

import (
	"slices"

	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
)

// This file tells whether two loops can be taken as one, by collapse or as a wavefront.

func (p *planner) firstInner(outer *candidate) *candidate {
	if i := slices.IndexFunc(p.candidates, func(c *candidate) bool { return c.info.Parent == outer.id+1 }); i >= 0 {
		return p.candidates[i]
	}
	return nil
}

// isRectangle holds for a loop that is the whole body of another, over a range that does not move.
func (p *planner) isRectangle(outer, inner *candidate) bool {
	isWhole := p.isWholeFor
	if toolchain.IsFortran(outer.info.File) {
		isWhole = p.isWholeDo
	}
	if outer.header.counter == "" || inner.header.counter == "" || inner.header.limits.has(outer.header.counter) || !isWhole(outer, inner) {
		return false
	}
	// Only a simple bound is sure not to hide the outer counter in a macro.
	least, most := p.tripRange(inner.id)
	return least == most
}

func (p *planner) isWholeFor(outer, inner *candidate) bool {
	if level := inner.info.Level; level == nil || level.Before || level.After || level.Conditional || level.VariesIn == outer.id+1 ||
		slices.ContainsFunc(level.Slopes, func(slope int64) bool { return slope != 0 }) {
		return false
	}
	body := outer.header.body
	if body.at(0) == "{" {
		body, _, _ = body[1:].cut("}")
	}
	return body.at(0) == "for" && body[0].Line == inner.info.Line && body[len(body)-1].Line <= inner.info.LastLine
}

// collapsible gives the inner loop of a nest that can be collapsed.
func (p *planner) collapsible(outer *candidate) *candidate {
	inner := p.firstInner(outer)
	if inner == nil || inner.obstacle != nil || outer.wave != nil || inner.wave != nil || len(outer.shared)+len(inner.shared) > 0 || !p.isRectangle(outer, inner) {
		return nil
	}
	for name, need := range outer.needs {
		if need.Clause != trace.Private && need.Clause != trace.Reduction || name != inner.header.counter && inner.needs[name] != need {
			return nil
		}
	}
	return inner
}

func (p *planner) tripRange(loop uint32) (least, most uint64) {
	for _, r := range p.runs {
		if low, high, ran := r.census.Loops[loop].Trips.Range(); ran && low != high {
			return low, high
		} else if ran {
			least, most = low, high
		}
	}
	return least, most
}
