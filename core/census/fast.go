package census

// This file has the census's hot loop, and takes its Repeats.

import "github.com/headroom/headroom/core/trace"

func (c *Census) hot(events []trace.Event) (err error) {
	ticks, accesses := c.Ticks, c.Accesses
	for _, event := range events {
		for in := c.code.First(event); ; in = in.Next() {
			ticks, accesses = ticks+in.Ticks, accesses+uint64(in.Tag)
			if in.Quick == trace.Work {
				goto done
			}
			if loop := c.innermost; in.Quick == trace.Iter && loop.Costs.AddSmall(ticks-loop.iterationBegan) {
				loop.next(ticks)
				goto done
			}
			if c.Ticks, c.Accesses = ticks, accesses; in.Quick == trace.Slow {
				c.Ticks -= in.Ticks
				in, err = c.code.Take(in, event, c.part.Step)
			} else {
				err = c.nest.Follow(in, event.Payload())
			}
			if ticks, accesses = c.Ticks, c.Accesses; err != nil {
				return err
			}
		done:
			if in.Last {
				break
			}
		}
	}
	c.Ticks, c.Accesses = ticks, accesses
	return nil
}

// repeat counts one iteration for all.
func (c *Census) repeat(r *trace.Repeat) bool {
	if !c.nest.InLoop() {
		return false
	}
	c.Ticks += r.Iter.Ticks
	c.Iterate()
	began := c.Ticks
	c.weight = uint64(r.Count)
	for i := range r.Body {
		column := &r.Body[i]
		switch c.Ticks, c.Accesses = c.Ticks+column.Ticks, c.Accesses+c.weight*uint64(column.Tag); column.Kind {
		case trace.Loop:
			c.BeginLoop(column.A)
		case trace.Iter:
			c.Iterate()
		case trace.End:
			c.EndLoop(column.A == trace.FailedTest)
		}
	}
	body := c.Ticks - began
	c.Ticks, c.weight = began, 1
	in, more, whole := c.innermost, uint64(r.Count-1), body+r.Iter.Ticks
	in.Costs.AddRun(whole, more)
	in.iterations, in.iterationBegan = in.iterations+more, c.Ticks+more*whole
	c.Ticks = in.iterationBegan + body
	return true
}
