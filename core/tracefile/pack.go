package tracefile

// This file fits a text trace's 64-bit addresses, however scattered, into
// payloads. It closes the gaps between the words that the trace accesses, which
// keeps every overlap and every alignment.

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/headroom/headroom/core/trace"
)

const maxFootprint = 1 << 32

// An island is a run of accessed words, first to last, and the word that it moves to.
type island struct{ first, last, moved uint64 }

type islands []island

func islandsOf(entries []entry) (all islands, words uint64) {
	for _, e := range entries {
		if e.step.Kind == trace.Read || e.step.Kind == trace.Write {
			all = append(all, island{first: e.value / 8, last: (e.value + e.size - 1) / 8})
		}
	}
	slices.SortFunc(all, func(a, b island) int { return cmp.Compare(a.first, b.first) })
	merged := all[:0]
	for _, next := range all {
		if n := len(merged); n > 0 && next.first <= merged[n-1].last {
			merged[n-1].last = max(merged[n-1].last, next.last)
		} else {
			merged = append(merged, next)
		}
	}
	for i := range merged {
		merged[i].moved = words
		words += merged[i].last - merged[i].first + 1
	}
	return merged, words
}

// move maps an address. One in a gap goes to the end of the island before.
func (all islands) move(address uint64) uint64 {
	after := sort.Search(len(all), func(i int) bool { return all[i].first > address/8 })
	if after == 0 {
		return 0
	}
	is := all[after-1]
	return is.moved*8 + min(address-is.first*8, (is.last-is.first+1)*8)
}

func (r *textReader) pack() ([]trace.Event, error) {
	all, words := islandsOf(r.entries)
	if words > maxFootprint/8 {
		return nil, fmt.Errorf("the trace touches %d bytes, above the limit of %d for a text trace", 8*words, uint64(maxFootprint))
	}
	events := make([]trace.Event, 0, len(r.entries))
	for _, e := range r.entries {
		if e.size > 0 {
			start := all.move(e.value)
			if e.step.B == 0 {
				events = append(events, trace.NewEvent(trace.SizeOp, all.move(e.value+e.size)-start))
			}
			e.value = start
		}
		op := intern(r.ops, e.step, &r.program.Ops, func() []trace.Step { return []trace.Step{e.step} })
		events = append(events, trace.NewEvent(op, e.value))
	}
	if len(r.program.Ops) > trace.MaxOps || len(r.program.Loops) > trace.MaxLoops {
		return nil, fmt.Errorf("the trace has too many differently named loops and functions (%d); give each invocation of a loop the same name",
			len(r.program.Loops)+len(r.program.Functions))
	}
	return events, nil
}
