package sim

// This file is the general form of an access: any size, any Drop, any observer.

import (
	"sort"
	"unsafe"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// history is a cell at its widest. A clock allocates only the prefix that its
// scenario needs, and must not touch the rest.
type history struct {
	shadow.Cell
	writeStamp uint64

	writeSite, readSite uint32
	writeMark, readMark Mark
	// Where a Drop names the carrier of anti-dependences, B covers only the
	// reads of one iteration of that loop, and these cover the others.
	readStamp                     uint64
	earlierIterations, beforeLoop Tick
}

// detail is the size of that prefix.
type detail uintptr

const (
	timesOnly  = detail(unsafe.Offsetof(history{}.writeStamp))
	withStamps = detail(unsafe.Offsetof(history{}.writeSite))
	everything = detail(unsafe.Sizeof(history{}))
)

func detailFor(s Scenario, observer Observer) detail {
	if observer != nil {
		return everything
	}
	need := timesOnly
	if s.SyncCost > 0 {
		need = withStamps
	}
	for _, drop := range s.Drops {
		switch {
		case drop.Carrier != nil && drop.Kinds&trace.Anti != 0:
			return everything
		case drop.Carrier != nil || drop.Kinds&trace.Flow != 0 && !drop.Uncarried:
			need = withStamps
		}
	}
	return need
}

func widen(cell *shadow.Cell) *history { return (*history)(unsafe.Pointer(cell)) }

// An access waits for all of its pieces before it stamps any.
func (c *Clock) read(in *trace.Instruction, address uint64) {
	site, size := in.A, c.nest.SizeOf(in)
	if cell := c.memory.Single(address, size); cell != nil {
		c.waitForWrite(trace.Flow, cell, site, address)
		c.stampRead(cell, site)
		return
	}
	if c.waitsPlainly(site) {
		c.readRange(address, size)
		return
	}
	c.memory.Each(address, size, func(cell *shadow.Cell) { c.waitForWrite(trace.Flow, cell, site, address) })
	c.memory.Each(address, size, func(cell *shadow.Cell) { c.stampRead(cell, site) })
}

func (c *Clock) write(in *trace.Instruction, address uint64) {
	site, size := in.A, c.nest.SizeOf(in)
	waits := !c.program.Sites[site].Register
	if cell := c.memory.Single(address, size); cell != nil {
		if waits {
			c.beforeWrite(cell, site, address)
		}
		c.stampWrite(cell, site)
		return
	}
	if waits && c.waitsPlainly(site) && shadow.TagOf(size) == shadow.NoTag {
		c.writeRange(address, size)
		return
	}
	if waits {
		c.memory.Each(address, size, func(cell *shadow.Cell) { c.beforeWrite(cell, site, address) })
	}
	c.memory.Overwrite(address, size, func(cell *shadow.Cell) { c.stampWrite(cell, site) })
}

// waitsPlainly holds where an access just takes the latest time that it depends on.
func (c *Clock) waitsPlainly(site uint32) bool {
	return c.detail == timesOnly && len(c.drops[site]) == 0
}

// overRange waits for every piece and then stamps every piece, and finds them only once if it can.
func (c *Clock) overRange(address, size uint64, waitForReads uint64, stamp func([]*shadow.Cell)) {
	c.memory.Blocks(address, size, func(cells []*shadow.Cell) {
		var written, read uint64
		for _, cell := range cells {
			written, read = max(written, cell.A), max(read, cell.B)
		}
		if c.now.time = max(c.now.time, written>>shadow.TagBits, read&waitForReads); size <= shadow.BlockBytes {
			stamp(cells)
		}
	})
	if size > shadow.BlockBytes {
		c.memory.Blocks(address, size, stamp)
	}
}

func (c *Clock) readRange(address, size uint64) {
	c.overRange(address, size, 0, func(cells []*shadow.Cell) {
		now, earlier := c.now.time, c.earlierReads
		for _, cell := range cells {
			cell.B = max(now, cell.B&earlier)
		}
	})
}

func (c *Clock) writeRange(address, size uint64) {
	c.overRange(address, size, ^uint64(0), func(cells []*shadow.Cell) {
		now := c.now.time << shadow.TagBits
		for _, cell := range cells {
			*cell = shadow.Cell{A: now | cell.A&shadow.TagMask}
		}
	})
}

func (c *Clock) waitForWrite(kind trace.Dependence, cell *shadow.Cell, site uint32, address uint64) {
	write := origin{moment: moment{time: cell.A >> shadow.TagBits}}
	if write.time+c.scenario.SyncCost <= c.now.time {
		return
	}
	if c.detail >= withStamps {
		write.stamp = widen(cell).writeStamp
	}
	if c.detail == everything {
		write.site, write.mark = widen(cell).writeSite, widen(cell).writeMark
	}
	c.wait(kind, &write, site, address)
}

func (c *Clock) beforeWrite(cell *shadow.Cell, site uint32, address uint64) {
	c.waitForWrite(trace.Output, cell, site, address)
	if c.detail != everything {
		if cell.B > c.now.time {
			c.wait(trace.Anti, &origin{moment: moment{time: cell.B}}, site, address)
		}
		return
	}
	h := widen(cell)
	c.ageReads(h)
	c.wait(trace.Anti, &origin{moment{max(h.B, h.beforeLoop), h.readMark}, 0, h.readSite}, site, address)
	if c.watched > 0 {
		c.wait(trace.Anti, &origin{moment{h.earlierIterations, h.readMark}, c.loops[c.watched-1].firstStamp, h.readSite}, site, address)
	}
}

// ageReads sorts a cell's reads by where they now lie relative to the watched loop.
func (c *Clock) ageReads(h *history) {
	if c.watched == 0 || h.readStamp < c.loops[c.watched-1].firstStamp {
		h.beforeLoop, h.earlierIterations, h.B = max(h.beforeLoop, h.earlierIterations, h.B), 0, 0
	} else if h.readStamp < c.loops[c.watched-1].iterationStamp {
		h.earlierIterations, h.B = max(h.earlierIterations, h.B), 0
	}
}

func (c *Clock) stampRead(cell *shadow.Cell, site uint32) {
	if c.detail == everything {
		h := widen(cell)
		c.ageReads(h)
		h.readStamp = c.stamp
		h.earlierIterations &= c.earlierReads
		h.beforeLoop &= c.earlierReads
		if c.now.time >= max(h.B&c.earlierReads, h.earlierIterations, h.beforeLoop) {
			h.readSite, h.readMark = site, c.now.mark
		}
	}
	cell.B = max(c.now.time, cell.B&c.earlierReads)
}

func (c *Clock) stampWrite(cell *shadow.Cell, site uint32) {
	fresh := shadow.Cell{A: c.now.time<<shadow.TagBits | cell.A&shadow.TagMask}
	switch c.detail {
	case timesOnly:
		*cell = fresh
	case withStamps:
		*cell, widen(cell).writeStamp = fresh, c.stamp
	default:
		*widen(cell) = history{Cell: fresh, writeStamp: c.stamp, writeSite: site, writeMark: c.now.mark}
	}
}

// wait delays the current access until an earlier one, unless the scenario drops the dependence.
func (c *Clock) wait(kind trace.Dependence, from *origin, site uint32, address uint64) {
	until := from.time
	if until+c.scenario.SyncCost <= c.now.time {
		return
	}
	carrier := c.carrier(from.stamp)
	if kind == trace.Flow && carrier != nil && carrier.parallel {
		until += c.scenario.SyncCost
	}
	if until <= c.now.time {
		return
	}
	for _, drop := range c.drops[site] {
		if c.matches(drop, kind, carrier, site, address) {
			return
		}
	}
	if c.observer != nil {
		c.now.mark = c.observer.Wait(Wait{Kind: kind, Source: from.site, Sink: site, From: c.now.time, Until: until, Mark: from.mark})
	}
	c.now.time = until
}

func (c *Clock) matches(drop *Drop, kind trace.Dependence, carrier *invocation, site uint32, address uint64) bool {
	switch {
	case drop.Kinds&kind == 0,
		kind == trace.Flow && carrier == nil && !drop.Uncarried,
		drop.Carrier != nil && (carrier == nil || !drop.Carrier(carrier.loop)):
		return false
	}
	static := c.program.Sites[site].Static || c.statics.Contain(address)
	return drop.Lifetime == AnyObject || static == (drop.Lifetime == StaticObject)
}

// carrier returns the open loop in an earlier iteration of which the stamp lies, if any.
func (c *Clock) carrier(stamp uint64) *invocation {
	begun := sort.Search(len(c.loops), func(i int) bool { return c.loops[i].firstStamp > stamp })
	if begun == 0 || stamp >= c.loops[begun-1].iterationStamp {
		return nil
	}
	return &c.loops[begun-1]
}
