package sim

// This file is the clock's hot loop: the common cases of Clock.step again, with no calls.

import (
	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// admit lets the hot loop take an instruction, if the scenario needs nothing
// that it lacks. Hints[0] marks an access whose waits may be dropped.
func (c *Clock) admit(in *trace.Instruction) {
	if !in.Plain || in.Kind == trace.Loop || in.Kind == trace.End || c.detail == everything || c.scenario.SyncCost > 0 {
		return
	}
	if in.Quick = in.Kind; in.Kind == trace.Read || in.Kind == trace.Write || in.Kind == trace.Use {
		in.Hints[0] = uint32(len(c.drops[in.A]))
	}
}

// The jumps keep the compiler from merging the cases' values, which costs a third of the speed.
func (c *Clock) hot(events []trace.Event, at int, in *trace.Instruction) (int, *trace.Instruction) {
	now, sequential, directory := c.now.time, c.sequential, c.memory.Directory()
	address := events[at].Payload()
	for {
		if in.Quick-trace.Read <= trace.Write-trace.Read {
			chunk := directory.Chunk(address)
			if chunk == nil {
				break
			}
			cell := shadow.CellIn(chunk, address, uintptr(c.detail))
			if (uint8(cell.A)^in.Tag)&shadow.TagMask != 0 {
				break
			}
			ready := cell.A >> shadow.TagBits
			if in.Quick == trace.Read {
				if in.Hints[0] != 0 && ready > now+in.Ticks {
					break
				}
				now = max(now+in.Ticks, ready)
				cell.B = max(now, cell.B&c.earlierReads)
				goto done
			}
			if ready = max(ready, cell.B); in.Hints[0] != 0 && ready > now+in.Ticks {
				break
			}
			now = max(now+in.Ticks, ready)
			cell.A, cell.B = now<<shadow.TagBits|uint64(in.Tag), 0
			if c.detail == withStamps {
				widen(cell).writeStamp = c.stamp
			}
			goto done
		}
		if in.Quick == trace.Iter {
			l := c.quickLoop
			if l == nil || !c.nest.InLoop() {
				break
			}
			now += in.Ticks
			c.stamp++
			l.iterationStamp = c.stamp
			l.endOwnIteration(sequential+in.Ticks-c.saved, now, 0)
			l.iterations++
			if l.parallel {
				l.finish.time, now = max(l.finish.time, now), l.start.time
			}
			goto done
		}
		if in.Quick == trace.Work {
			now += in.Ticks
			goto done
		}
		if in.Quick == trace.Slow {
			break
		}
		if slot := &c.slots[c.nest.Base+in.B]; in.Quick == trace.Use {
			if in.Hints[0] != 0 && slot.time > now+in.Ticks {
				break
			}
			now = max(now+in.Ticks, slot.time)
		} else if now += in.Ticks; in.Quick == trace.Define {
			slot.time, slot.stamp = now, c.stamp
		} else if in.Quick == trace.Copy {
			from := &c.slots[c.nest.Base+in.A]
			slot.time, slot.stamp = from.time, from.stamp
		} else {
			slot.time, slot.stamp = 0, 0
		}
	done:
		if sequential += in.Ticks; !in.Last {
			in = in.Next()
		} else if at++; uint(at) < uint(len(events)) {
			in, address = c.code.First(events[at]), events[at].Payload()
		} else {
			break
		}
	}
	c.now.time, c.sequential = now, sequential
	return at, in
}

// findQuickLoop follows each change of the innermost loop.
func (c *Clock) findQuickLoop() {
	c.quickLoop = nil
	if n := len(c.loops); n > 0 && (!c.loops[n-1].parallel || c.scenario.Procs == 0 && c.scenario.TaskCost == 0) {
		c.quickLoop = &c.loops[n-1]
	}
}
