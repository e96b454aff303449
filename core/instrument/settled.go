package instrument

// This file finds the settled sites: reads of what no loop around them writes.

import (
	"math/bits"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/pointsto"
	"github.com/headroom/headroom/core/trace"
)

// A memoryUse collects, as they are planned, the program's functions and its steps that touch memory.
type memoryUse struct {
	functions []*ir.Function // with the thunks, whose reserved names let them be called from outside
	accesses  []pointsto.Access
	steps     []trace.Step // parallel to accesses
}

// note records a step of an instruction, and returns it. A pointer that is nil leads outside the program.
//
// A model may give a pointer that only leads to the data, as getline's does. That is sound
// where the arguments escape, so package pointsto must have no rule of its own for such a function.
func (p *planner) note(step trace.Step, v, pointer *ir.Value) trace.Step {
	if v.IsCall() && strings.HasPrefix(v.Callee.Symbol(), "_Fortran") { // the pointer only names the array
		pointer = nil
	}
	if use := &p.memory; step.Kind != trace.Free {
		use.accesses = append(use.accesses, pointsto.Access{At: v, Pointer: pointer, Size: uint64(step.B), Writes: step.Kind != trace.Read})
		use.steps = append(use.steps, step)
	}
	return step
}

func inLibrary(symbol string) bool {
	_, modelled := models().find(plainName(symbol))
	return modelled
}

// settle fills in Settled and Group.
func (in *Instrumenter) settle() {
	use, sites := &in.memory, in.program.Sites
	footprints := pointsto.Analyze(pointsto.Program{Modules: in.modules, Functions: use.functions, Closed: in.Closed, InLibrary: inLibrary}, use.accesses)
	if footprints == nil {
		return
	}
	type siteUse struct {
		site uint32
		kind trace.Kind
	}
	noted, spoiled := map[siteUse]bool{}, make([]bool, len(sites))
	for i, step := range use.steps {
		noted[siteUse{step.A, step.Kind}] = true
		spoiled[step.A] = spoiled[step.A] || footprints[i].Disturbed
	}
	for _, steps := range in.program.Ops {
		for _, step := range steps {
			switch step.Kind {
			case trace.Read, trace.Write, trace.Release:
				if !noted[siteUse{step.A, step.Kind}] {
					return // the analysis has missed an access
				}
				spoiled[step.A] = spoiled[step.A] || step.Kind != trace.Read
			case trace.Use, trace.Define, trace.Opaque:
				spoiled[step.A] = true
			}
		}
	}
	for i, step := range use.steps {
		if !spoiled[step.A] && len(footprints[i].Regions) > 0 {
			sites[step.A].Settled = true
		}
	}
	group(sites, use.steps, footprints)
}

// group joins the settled sites and the writes that share a byte, and numbers the components.
func group(sites []trace.Site, steps []trace.Step, footprints []pointsto.Footprint) {
	read, written := map[pointsto.Object]pointsto.Offsets{}, map[pointsto.Object]pointsto.Offsets{}
	eachRegion := func(visit func(site uint32, r pointsto.Region)) {
		for i, step := range steps {
			if step.Kind == trace.Write || sites[step.A].Settled {
				for _, r := range footprints[i].Regions {
					visit(step.A, r)
				}
			}
		}
	}
	eachRegion(func(site uint32, r pointsto.Region) {
		if sites[site].Settled {
			read[r.Object] |= r.Offsets
		} else {
			written[r.Object] |= r.Offsets
		}
	})

	parent := make([]uint32, len(sites))
	for i := range parent {
		parent[i] = uint32(i)
	}
	root := func(site uint32) uint32 {
		for ; parent[site] != site; site = parent[site] {
			parent[site] = parent[parent[site]]
		}
		return site
	}
	first := map[pointsto.Object]*[pointsto.Period]uint32{} // 1 + the first site at each offset
	eachRegion(func(site uint32, r pointsto.Region) {
		if first[r.Object] == nil {
			first[r.Object] = new([pointsto.Period]uint32)
		}
		at := first[r.Object]
		for shared := uint64(r.Offsets & read[r.Object] & written[r.Object]); shared != 0; shared &= shared - 1 {
			offset := bits.TrailingZeros64(shared)
			if at[offset] == 0 {
				at[offset] = site + 1
			}
			parent[root(site)] = root(at[offset] - 1)
		}
	})

	numbers := map[uint32]uint32{}
	for i, site := range sites {
		if r := root(uint32(i)); site.Settled && numbers[r] == 0 {
			numbers[r] = uint32(len(numbers) + 1)
		}
	}
	for i := range sites {
		sites[i].Group = numbers[root(uint32(i))]
	}
}
