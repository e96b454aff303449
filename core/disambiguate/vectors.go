package disambiguate

// This file gives a nest's dependences in memory as distance vectors.

import (
	"slices"

	"github.com/headroom/headroom/core/ir"
)

// A Dependence says that To may meet an earlier From.
type Dependence struct {
	From, To *ir.Value
	// Vector bounds To's iteration number less From's, for each loop around both from the nest's outermost in.
	// Numbers count from 0 in each invocation, so they differ from the variables where a loop's start varies.
	Vector []Range
}

// Constant gives the vector, if it is just one.
func (d Dependence) Constant() (vector []int64, ok bool) {
	for _, r := range d.Vector {
		if r.Least != r.Most {
			return nil, false
		}
		vector = append(vector, r.Least)
	}
	return vector, true
}

// Dependences lists all that may be carried by a loop or one inside it, between its own loads and stores: one for each
// pair and carrying loop. What its calls do, and what it carries in registers, are the caller's to consider.
func (an *Analysis) Dependences(nest *ir.Loop) (found []Dependence) {
	accesses := accessesIn(nest)
	for _, a := range accesses {
		for _, b := range accesses {
			var around []*ir.Loop
			for loop := commonLoop(a.Block.Loop, b.Block.Loop); loop != nest.Parent && (a.Op == "store" || b.Op == "store"); loop = loop.Parent {
				around = append(around, loop)
			}
			slices.Reverse(around)
			for depth, loop := range around {
				if first := an.ask(a, b, relation{when: later, loop: loop}); first.overlap != Never {
					found = append(found, Dependence{a, b, append(make([]Range, depth), an.vector(a, b, around[depth:], first)...)})
				}
			}
		}
	}
	return found
}

func (an *Analysis) vector(a, b *ir.Value, loops []*ir.Loop, first answer) []Range {
	vector := slices.Repeat([]Range{{-Unbounded, Unbounded}}, len(loops))
	if vector[0].Least = first.least; first.why == differentBases || first.why == mayWrap {
		return vector
	}
	carried := atLeast(an.distanceIn(loops[0]).form(), first.least)
	for i, loop := range loops {
		q, apart := an.question(an.reference(a), an.reference(b), relation{when: later, loop: loops[0]}), an.distanceIn(loop).form()
		if vector[i].Most = q.greatest(apart, carried); i > 0 {
			vector[i].Least = -q.greatest(apart.scaled(-1), carried)
		}
	}
	return vector
}
