package sim

// This file moves the iterations of a Repeat through an access of an array.

import (
	"unsafe"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// accessAll takes a read, a write, or the two columns of an update. Ticks come before the first.
func (c *Clock) accessAll(columns []trace.Column, times []Tick, ticks Tick) {
	first := &columns[0]
	w := walk{ticks: ticks, tag: uint64(first.Tag), earlierReads: c.earlierReads}
	if len(columns) > 1 {
		w.untilWrite = columns[1].Ticks
	}
	for lane := range c.memory.Lanes(first, len(times)) {
		for ; lane.First < lane.End; lane.Skip(1) {
			if len(columns) == 1 && first.Kind == trace.Read {
				lane.Skip(w.read(&lane, times))
			} else {
				lane.Skip(w.write(&lane, times))
			}
			if lane.First >= lane.End {
				break
			}
			c.now.time = times[lane.First] + ticks
			if first.Kind == trace.Read {
				c.read(first.Instruction, first.At(lane.First))
			}
			if last := &columns[len(columns)-1]; last.Kind == trace.Write {
				c.now.time += w.untilWrite
				c.write(last.Instruction, last.At(lane.First))
			}
			times[lane.First] = c.now.time
		}
	}
}

// A walk goes along a lane until a piece does not match, and counts the cells that it took.
type walk struct {
	ticks, untilWrite Tick
	tag, earlierReads uint64
}

func (w *walk) read(lane *shadow.Lane, times []Tick) int {
	total := lane.Left()
	left, cells, clocks := total, lane.Cell, unsafe.Pointer(&times[lane.First])
	for cellAt, clockAt, cellStep, clockStep := 0, 0, lane.CellStep, lane.Step*8; left > 0; left, cellAt, clockAt = left-1, cellAt+cellStep, clockAt+clockStep {
		cell, time := (*shadow.Cell)(unsafe.Add(cells, cellAt)), (*Tick)(unsafe.Add(clocks, clockAt))
		if (cell.A^w.tag)&shadow.TagMask != 0 {
			break
		}
		now := max(*time+w.ticks, cell.A>>shadow.TagBits)
		*time, cell.B = now, max(now, cell.B&w.earlierReads)
	}
	return total - left
}

func (w *walk) write(lane *shadow.Lane, times []Tick) int {
	total := lane.Left()
	left, cells, clocks := total, lane.Cell, unsafe.Pointer(&times[lane.First])
	for cellAt, clockAt, cellStep, clockStep := 0, 0, lane.CellStep, lane.Step*8; left > 0; left, cellAt, clockAt = left-1, cellAt+cellStep, clockAt+clockStep {
		cell, time := (*shadow.Cell)(unsafe.Add(cells, cellAt)), (*Tick)(unsafe.Add(clocks, clockAt))
		if (cell.A^w.tag)&shadow.TagMask != 0 {
			break
		}
		now := max(max(*time+w.ticks, cell.A>>shadow.TagBits)+w.untilWrite, cell.B)
		*time, cell.A, cell.B = now, now<<shadow.TagBits|w.tag, 0
	}
	return total - left
}

// latest is slices.Max in four strands, which need not wait for each other.
func latest(times []Tick) Tick {
	var a, b, c, d Tick
	for ; len(times) >= 4; times = times[4:] {
		a, b, c, d = max(a, times[0]), max(b, times[1]), max(c, times[2]), max(d, times[3])
	}
	for _, time := range times {
		a = max(a, time)
	}
	return max(a, b, c, d)
}
