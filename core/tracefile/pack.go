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

func (r *textReader) islands() (all islands, words uint64) {
	latest := make([]int, len(r.program.Ops)) // 1 + the island of each op's last access, which the next most often lies in or beside
	for _, chunk := range r.entries {
		for _, e := range chunk {
			if e.size == 0 || r.program.Ops[e.op][0].Kind == trace.Free {
				continue
			}
			next := island{first: e.value / 8, last: (e.value + e.size - 1) / 8}
			if i := latest[e.op] - 1; i >= 0 && next.first <= all[i].last+1 && all[i].first <= next.last+1 {
				all[i].first, all[i].last = min(all[i].first, next.first), max(all[i].last, next.last)
			} else {
				all, latest[e.op] = append(all, next), len(all)+1
			}
		}
	}
	slices.SortFunc(all, func(a, b island) int { return cmp.Compare(a.first, b.first) })
	merged := all[:0]
	for _, next := range all {
		if n := len(merged); n > 0 && next.first <= merged[n-1].last+1 {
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

func (r *textReader) pack() (batches [][]trace.Event, err error) {
	if len(r.program.Ops) > trace.MaxOps || len(r.program.Loops) > trace.MaxLoops {
		return nil, fmt.Errorf("the trace has too many differently named loops and functions (%d); give each invocation of a loop the same name",
			len(r.program.Loops)+len(r.program.Functions))
	}
	all, words := r.islands()
	if words > maxFootprint/8 {
		return nil, fmt.Errorf("the trace touches %d bytes, above the limit of %d for a text trace", 8*words, uint64(maxFootprint))
	}
	for i, chunk := range r.entries {
		events := make([]trace.Event, 0, len(chunk))
		for _, e := range chunk {
			if e.size > 0 {
				start := all.move(e.value)
				if r.program.Ops[e.op][0].B == 0 {
					events = append(events, trace.NewEvent(trace.SizeOp, all.move(e.value+e.size)-start))
				}
				e.value = start
			}
			events = append(events, trace.NewEvent(e.op, e.value))
		}
		batches, r.entries[i] = append(batches, events), nil
	}
	return batches, nil
}
