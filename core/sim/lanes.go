package sim

// This file moves the iterations of a Repeat through an access of an array.

import (
	"unsafe"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// A walk is a read, a write or an update, on its way along the lanes of a Repeat.
type walk struct {
	first, last *trace.Column
	// ticks come before the first column, and untilWrite before an update's second.
	ticks, untilWrite Tick
	tag, earlierReads uint64
}

// accessAll takes a read, a write, or the two columns of an update.
func (c *Clock) accessAll(columns []trace.Column, times vector, ticks Tick) {
	s, first := &c.lockstep, &columns[0]
	w := walk{first: first, last: &columns[len(columns)-1], ticks: ticks, tag: uint64(first.Tag), earlierReads: c.earlierReads}
	if w.last != first {
		w.untilWrite = w.last.Ticks
	}
	if first.IsScattered() {
		s.widen()
		for i := w.scatter(c.directory, times[:s.count], 0); i < s.count; i = w.scatter(c.directory, times[:s.count], i+1) {
			times[i] = c.accessOne(&w, i, times[i])
		}
		return
	}
	shared, before := s.width == 1, times[0]
	for lane := range c.memory.Lanes(first, s.count) {
		if s.width == 1 {
			if lane.First == 0 {
				cell := *(*shadow.Cell)(lane.Cell)
				w.take(&cell, &times[0])
			}
			if w.alike(&lane, before, times[0]); lane.First >= lane.End {
				continue
			}
			s.widen()
		}
		for i := lane.First; shared && i < lane.End; i += lane.Step {
			times[i] = before
		}
		for lane.Skip(w.along(&lane, times)); lane.First < lane.End; lane.Skip(w.along(&lane, times)) {
			times[lane.First] = c.accessOne(&w, lane.First, times[lane.First])
			lane.Skip(1)
		}
	}
}

// accessOne takes an iteration whose piece does not match.
func (c *Clock) accessOne(w *walk, iteration int, time Tick) Tick {
	if c.now.time = time + w.ticks; w.first.Kind == trace.Read {
		c.read(w.first.Instruction, w.first.At(iteration))
	}
	if c.now.time += w.untilWrite; w.last.Kind == trace.Write {
		c.write(w.last.Instruction, w.last.At(iteration))
	}
	return c.now.time
}

func (w *walk) writeTime(cell *shadow.Cell, time Tick) Tick {
	return max(max(time+w.ticks, cell.A>>shadow.TagBits)+w.untilWrite, cell.B)
}

func (w *walk) write(cell *shadow.Cell, time *Tick) {
	now := w.writeTime(cell, *time)
	*time, cell.A, cell.B = now, now<<shadow.TagBits|w.tag, 0
}

func (w *walk) read(cell *shadow.Cell, time *Tick) {
	now := max(*time+w.ticks, cell.A>>shadow.TagBits)
	*time, cell.B = now, max(now, cell.B&w.earlierReads)
}

// along goes on until a piece does not match, and counts the cells that it took.
func (w *walk) along(lane *shadow.Lane, times vector) int {
	total, writes := lane.Left(), w.last.Kind == trace.Write
	left := total
	for i, offset := lane.First, 0; left > 0; left, i, offset = left-1, i+lane.Step, offset+lane.CellStep {
		cell, time := (*shadow.Cell)(unsafe.Add(lane.Cell, offset)), &times[uint(i)%trace.MaxRepeats]
		if cell.A&shadow.TagMask != w.tag {
			break
		}
		if writes {
			w.write(cell, time)
		} else {
			w.read(cell, time)
		}
	}
	return total - left
}

// scatter goes on from an iteration, and returns the first whose piece does not match.
func (w *walk) scatter(directory *shadow.Directory, times []Tick, i int) int {
	for column, writes := w.first, w.last.Kind == trace.Write; uint(i) < uint(len(times)); i++ {
		address := column.At(i)
		chunk := directory.Chunk(address)
		if chunk == nil {
			break
		}
		cell := shadow.CellIn(chunk, address, uintptr(timesOnly))
		if cell.A&shadow.TagMask != w.tag {
			break
		}
		if writes {
			w.write(cell, &times[i])
		} else {
			w.read(cell, &times[i])
		}
	}
	return i
}

// alike is along for iterations that keep one time. It goes on while the cells take them from that to another.
func (w *walk) alike(lane *shadow.Lane, time, until Tick) {
	for lane.First < lane.End {
		cell, now := *(*shadow.Cell)(lane.Cell), time
		if w.take(&cell, &now); now != until || !(*shadow.Cell)(lane.Cell).Has(uint8(w.tag)) {
			return
		}
		lane.Replace(cell)
	}
}

func (w *walk) take(cell *shadow.Cell, time *Tick) {
	if w.last.Kind == trace.Write {
		w.write(cell, time)
	} else {
		w.read(cell, time)
	}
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
