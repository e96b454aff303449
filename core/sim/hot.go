package sim

// This file is the clock's hot loop: the common cases of Clock.step, without their calls.

import (
	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// mayDrop is the hint that marks an instruction whose waits a Drop may cover.
const mayDrop = 0

// admit lets the hot loop take an instruction, if the scenario needs nothing that it lacks.
func (c *Clock) admit(in *trace.Instruction) {
	if in.Kind.IsBoundary() || in.Plain && c.detail != everything && c.scenario.SyncCost == 0 {
		in.Quick = in.Kind
	}
	if in.Kind == trace.Read || in.Kind == trace.Write || in.Kind == trace.Use {
		in.Hints[mayDrop] = uint32(len(c.drops[in.A]))
	}
}

// The jumps keep the compiler from merging the cases' values, which costs a third of the speed.
func (c *Clock) hot(events []trace.Event) (err error) {
	now, sequential := c.now.time, c.sequential
	for _, event := range events {
		for in := c.engine.Code.First(event); ; in = in.Next() {
			now, sequential = now+in.Ticks, sequential+in.Ticks
			if in.Quick.IsAccess() {
				chunk := c.directory.Chunk(event.Payload())
				if chunk == nil {
					goto slow
				}
				cell := shadow.CellIn(chunk, event.Payload(), uintptr(c.detail))
				if !cell.Has(in.Tag) {
					goto slow
				}
				ready := cell.A >> shadow.TagBits
				if in.Quick == trace.Read {
					if in.Hints[mayDrop] != 0 && ready > now {
						goto slow
					}
					now = max(now, ready)
					cell.B = max(now, cell.B&c.earlierReads)
					goto done
				}
				if ready = max(ready, cell.B); in.Hints[mayDrop] != 0 && ready > now {
					goto slow
				}
				now = max(now, ready)
				cell.A, cell.B = now<<shadow.TagBits|uint64(in.Tag), 0
				if c.detail == withStamps {
					widen(cell).writeStamp = c.stamp
				}
				goto done
			}
			if in.Quick == trace.Work {
				goto done
			}
			if in.Quick == trace.Iter {
				l := c.quickLoop
				if l == nil || c.counts != nil && !c.counts.IterateQuickly(sequential) {
					goto boundary
				}
				c.stamp++
				l.iterationStamp = c.stamp
				l.endOwnIteration(sequential-c.saved, now, 0)
				l.iterations++
				if l.parallel {
					l.finish.time, now = max(l.finish.time, now), l.start.time
				}
				goto done
			}
			if in.Quick == trace.Use {
				ready := c.slots[c.nest.Base+in.B].time
				if in.Hints[mayDrop] != 0 && ready > now {
					goto slow
				}
				now = max(now, ready)
				goto done
			}
			if in.Quick == trace.Define {
				slot := &c.slots[c.nest.Base+in.B]
				slot.time, slot.stamp = now, c.stamp
				goto done
			}
			if in.Quick == trace.Copy {
				c.slots[c.nest.Base+in.B] = c.slots[c.nest.Base+in.A]
				goto done
			}
			if !in.Quick.IsBoundary() {
				goto slow
			}
		boundary:
			c.now.time, c.sequential = now, sequential
			err = c.nest.Follow(in, event.Payload())
			goto resume
		slow:
			c.now.time, c.sequential = now-in.Ticks, sequential-in.Ticks
			in, err = c.engine.Code.Take(in, event, c.engine.Step)
		resume:
			if now, sequential = c.now.time, c.sequential; err != nil {
				return err
			}
		done:
			if in.Last {
				break
			}
		}
	}
	c.now.time, c.sequential = now, sequential
	return nil
}

// findQuickLoop follows each change of the innermost loop.
func (c *Clock) findQuickLoop() {
	c.quickLoop = nil
	if n := len(c.loops); n > 0 && (!c.loops[n-1].parallel || c.scenario.Procs == 0 && c.scenario.TaskCost == 0) {
		c.quickLoop = &c.loops[n-1]
	}
}
