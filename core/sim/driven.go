package sim

// This file lets another sink drive a clock an instruction at a time. The
// driver says what work costs, and where and when each task starts; the clock
// says what each access waits for. A driver's Observer keeps its marks.

import (
	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// Drive carries out an instruction and its ticks, from a time and with a mark of the
// driver's choice, and gives the time after its waits.
func (c *Clock) Drive(in *trace.Instruction, payload uint64, now Tick, mark Mark) (Tick, error) {
	c.now = moment{now, mark}
	err := c.step(in, payload)
	return c.now.time, err
}

// Trips is the trip count of the parallel loop that began last, if the scenario has a log of them.
func (c *Clock) Trips() uint64 { return c.limited.trips }

// Inputs visits each write, later than a time, whose value a Read or a Use is about to take,
// unless it has the given mark or the scenario drops the flow. Ready includes the sync cost.
func (c *Clock) Inputs(in *trace.Instruction, address uint64, after Tick, except Mark, visit func(ready Tick, mark Mark)) {
	input := func(from origin) {
		if from.mark == except || from.time <= after {
			return
		}
		carrier := c.carrier(from.stamp)
		for _, drop := range c.drops[in.A] {
			if c.matches(drop, trace.Flow, carrier, in.A, address) {
				return
			}
		}
		if carrier != nil && carrier.parallel {
			from.time += c.scenario.SyncCost
		}
		visit(from.time, from.mark)
	}
	written := func(cell *shadow.Cell) {
		h := widen(cell)
		input(origin{moment: moment{cell.A >> shadow.TagBits, h.writeMark}, stamp: h.writeStamp})
	}
	if in.Kind == trace.Use {
		address = 0
		input(c.slots[c.nest.Base+in.B])
	} else if cell := c.memory.Single(address, c.nest.SizeOf(in)); cell != nil {
		written(cell)
	} else {
		c.memory.Each(address, c.nest.SizeOf(in), written)
	}
}
