package support

// This file passes a stored or loaded value to a later load in registers, also
// across iterations, and says which accesses of a body can meet.

import (
	"slices"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/vliw"
)

// Each iteration that a value is kept for costs a register and a load before the loop.
const maxStoreReach, maxLoadReach = 256, 8

// A loopPlace is where an access goes. Later passes change how the address is computed, and not the address.
type loopPlace struct {
	address, step loopForm
	regular       bool
}

func (p loopPlace) isStill() bool { return p.regular && p.step.isZero() }

func (l *Loop) locate() {
	s := l.survey()
	l.places = map[*vliw.Op]loopPlace{}
	for op, address := range s.addresses {
		step, regular := s.stepOf(address)
		l.places[op] = loopPlace{address, step, regular}
	}
}

// accessGroups gathers the accesses whose addresses differ by constants.
func (l *Loop) accessGroups() (groups [][]*vliw.Op) {
	for _, op := range l.Ops() {
		if !op.IsAccess() {
			continue
		}
		at := slices.IndexFunc(groups, func(group []*vliw.Op) bool {
			return slices.Equal(l.places[group[0]].address.terms, l.places[op].address.terms)
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], op)
	}
	return groups
}

// gap gives the bytes from a to b within an iteration, and those that each iteration adds if that is a known number.
func (l *Loop) gap(a, b *vliw.Op) (bytes, stride int64, related, strided bool) {
	x, y := l.places[a], l.places[b]
	related = len(x.address.terms) > 0 && slices.Equal(x.address.terms, y.address.terms)
	return y.address.constant - x.address.constant, x.step.constant, related, related && x.regular && len(x.step.terms) == 0
}

// asksAnalysis reports whether the accesses still are what their instructions were.
func (l *Loop) asksAnalysis(a, b *vliw.Op) bool {
	return l.analysis != nil && !slices.ContainsFunc([]*vliw.Op{a, b}, func(op *vliw.Op) bool {
		return op.Vague || op.Adrift || op.Source == nil || slices.ContainsFunc(op.Trips, func(n int32) bool { return n != 0 })
	})
}

// overlap compares a with b, so many iterations later.
func (l *Loop) overlap(a, b *vliw.Op, distance int) disambiguate.Overlap {
	bytes, stride, related, strided := l.gap(a, b)
	switch bytes += stride * int64(distance); {
	case strided || related && distance == 0:
		if bytes == 0 && a.Bytes == b.Bytes {
			return disambiguate.Always
		} else if l.analysis != nil && (bytes >= a.Bytes || bytes <= -b.Bytes) {
			return disambiguate.Never
		}
	case distance < l.apart[[2]*vliw.Op{a, b}]:
		return disambiguate.Never
	case !l.asksAnalysis(a, b):
	case distance == 0:
		return l.analysis.Within(a.Source, b.Source)
	default:
		return l.analysis.Across(a.Source, b.Source, l.Source, distance)
	}
	return disambiguate.Maybe
}

// MayMeet reports whether an access and a later one of the same iteration can touch the same byte.
func (l *Loop) MayMeet(a, b *vliw.Op) bool { return l.overlap(a, b, 0) != disambiguate.Never }

// Doubted spells an access and one some iterations later, unless they surely meet or nothing was to be proved.
func (l *Loop) Doubted(a, b *vliw.Op, distance int) []string {
	if l.analysis == nil || l.overlap(a, b, distance) == disambiguate.Always {
		return nil
	}
	return []string{l.analysis.Text(a.Source), l.analysis.Text(b.Source)}
}

// Distance gives the fewest iterations, from 1 up, after which b can touch what a did, or 0 if it never can.
func (l *Loop) Distance(a, b *vliw.Op) int {
	const far = 1 << 20 // a nearer dependence than the true one is safe
	least := max(l.apart[[2]*vliw.Op{a, b}], 1)
	if bytes, stride, _, strided := l.gap(a, b); strided && l.analysis != nil {
		below := b.Bytes
		if stride < 0 {
			bytes, stride, below = -bytes, -stride, a.Bytes
		}
		if stride > 0 {
			least = int(max((-below-bytes)/stride+1, 1))
		}
		if l.overlap(a, b, least) == disambiguate.Never {
			return 0
		}
	}
	if l.asksAnalysis(a, b) {
		proved, overlap := l.analysis.Distances(a.Source, b.Source, l.Source)
		if overlap == disambiguate.Never {
			return 0
		}
		least = max(least, proved)
	}
	return min(least, far)
}

// A loopSupply is a way to do without a load. Level j is the value that it will load j iterations later.
type loopSupply struct {
	node      *vliw.Node
	load      *vliw.Op
	providers []loopLevel
	// carried counts the levels that pass through the head. A load that stays in one place has a single level.
	carried, reach int
	seen           map[loopLevel]bool
}

type loopLevel struct {
	node  *vliw.Node
	level int
}

// forwardLoads removes each load whose value every path has stored or loaded before, and reports whether there was one.
func (l *Loop) forwardLoads() bool {
	l.locate()
	var supplies []*loopSupply
	for _, n := range l.Nodes {
		if len(n.Ops) > 0 && n.Ops[0].Kind == vliw.Load {
			supply := &loopSupply{node: n, load: n.Ops[0], reach: l.reach(n.Ops[0]), seen: map[loopLevel]bool{}}
			if l.supplies(supply, loopLevel{n, 0}) {
				supplies = append(supplies, supply)
			}
		}
	}
	// A provider may be a load that goes too, so all are connected before any goes.
	values := make([]vliw.Reg, len(supplies))
	for i, supply := range supplies {
		values[i] = l.connect(supply)
	}
	for i, supply := range supplies {
		l.replace(supply.node, values[i].Use())
	}
	return len(supplies) > 0
}

// reach gives the iterations within which it is worth looking for a load's value.
func (l *Loop) reach(load *vliw.Op) (reach int) {
	if place := l.places[load]; !place.regular {
		return 0
	} else if place.isStill() {
		return 1
	}
	ops, latency := l.Ops(), 0
	for _, op := range ops {
		latency += l.Graph.LatencyOf(op)
	}
	for _, op := range ops {
		if !op.IsAccess() || op.Type != load.Type {
			continue
		}
		limit := maxLoadReach
		if op.Kind == vliw.Store { // beyond the body's latency, a way through memory slows nothing
			limit = min(max(latency, limit), maxStoreReach)
		}
		distance := l.Distance(op, load)
		if bytes, stride, _, strided := l.gap(op, load); strided && stride != 0 {
			distance = int(-bytes / stride)
		}
		if distance > reach && distance <= limit && l.overlap(op, load, distance) == disambiguate.Always {
			reach = distance
		}
	}
	return reach
}

// supplies walks back from the start of a node, and reports whether all paths find the value before it may change.
func (l *Loop) supplies(s *loopSupply, at loopLevel) bool {
	if s.seen[at] {
		return true
	}
	s.seen[at] = true
	edges, level, still := at.node.Preds, at.level, l.places[s.load].isStill()
	if at.node == l.Nodes[0] {
		if edges, level = l.Latches, level+1; still {
			level = 1
		}
		if s.carried = max(s.carried, level); level > s.reach {
			return false
		}
	}
	for _, e := range edges {
		from := loopLevel{e.From, level}
		if len(e.From.Ops) > 0 {
			op, overlap := e.From.Ops[0], disambiguate.Never
			if op.IsAccess() {
				overlap = l.overlap(op, s.load, level)
			}
			// One level stands for all earlier iterations of a still load, which only a still access always meets.
			allEarlier := still && level > 0
			if overlap == disambiguate.Always && op.Type == s.load.Type && len(op.Args) < 3 && (!allEarlier || l.places[op].isStill()) {
				s.providers = append(s.providers, from)
				continue
			}
			if op.Kind == vliw.Call || op.Kind == vliw.Store && (overlap != disambiguate.Never || allEarlier && l.Distance(op, s.load) > 0) {
				return false
			}
		}
		if !l.supplies(s, from) {
			return false
		}
	}
	return true
}

// connect makes the registers that carry a load's values, and gives the one that it is to read.
func (l *Loop) connect(s *loopSupply) vliw.Reg {
	g, place := l.Graph, l.places[s.load]
	cells := make([]vliw.Reg, s.carried+1)
	for level := range cells {
		if cells[level] = cells[0]; level == 0 || !place.isStill() {
			cells[level] = g.Like(s.load.Dest)
		}
	}
	for _, p := range s.providers {
		op := p.node.Ops[0]
		value := op.Dest.Use()
		if op.Kind == vliw.Store {
			value = op.Args[1]
		}
		l.copyFirst(p.node, cells[p.level], value)
	}
	var rotation []vliw.Copy
	for level := range s.carried {
		base, offset := l.pointer(place.address.plus(place.step, int64(level)))
		preload := g.NewOp(s.load.Form, s.load.Source, base)
		preload.Dest, preload.Offset, preload.Speculative, preload.Vague = cells[level], offset, true, true
		if l.before(preload); !place.isStill() {
			rotation = append(rotation, vliw.Copy{Dest: cells[level], Source: cells[level+1].Use()})
		}
	}
	for _, e := range l.Latches {
		l.copyLast(e, rotation...)
	}
	return cells[0]
}
