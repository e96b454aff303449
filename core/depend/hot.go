package depend

// This file is the profiler's hot loop: the cases of Profiler.step in which every hint is right, without their calls.

import (
	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

func (d *Profiler) hot(events []trace.Event) (err error) {
	for _, event := range events {
		for in := d.engine.Code.First(event); ; in = in.Next() {
			if in.Quick.IsAccess() {
				chunk := d.directory.Chunk(event.Payload())
				if chunk == nil {
					goto slow
				}
				cell := shadow.CellIn(chunk, event.Payload(), cellBytes)
				written := d.guessed(in.Hints[writeZone])
				if !written.holds(cell.A) {
					written = d.search(cell.A, &in.Hints[writeZone])
				}
				read := d.guessed(in.Hints[readZone])
				if !read.holds(cell.B) {
					read = d.search(cell.B, &in.Hints[readZone])
				}
				was := *cell
				k, t := keyOf(in, was, written, read), d.cache.at(in.Hints[lastTransition])
				if !t.fits(k, read) {
					in.Hints[lastTransition] = k.offset(0)
					if t = d.cache.at(in.Hints[lastTransition]); !t.fits(k, read) {
						if !cell.Has(in.Tag) {
							goto slow
						}
						t = d.secondLook(in, k, written, read)
					}
				}
				if in.Quick == trace.Read {
					t.read(cell, d.stamp)
				} else if t.write(cell, d.stamp); len(t.fromReads) > 0 {
					d.tally(t, written, read, was, 1)
					goto done
				}
				if t.fromWrite == nil {
					goto done
				}
				if was.A >= written.start {
					t.fromWrite.distances.Add(written.evenDistance(was.A))
				} else {
					t.fromWrite.distances.Add(d.distance(written, was.A))
				}
				goto done
			}
			if in.Quick == trace.Work {
				goto done
			}
			switch in.Quick {
			case trace.Iter:
				if d.top == 0 {
					goto slow
				} else if !d.iterateEvenly(d.current()) {
					d.Iterate()
				}
			case trace.Use:
				slot, written := &d.frame[in.B], d.guessed(in.Hints[writeZone])
				if !written.holds(slot.stamp) {
					d.use(in, slot, 1)
				} else if t := d.cache.at(in.Hints[lastTransition]); !written.label.carried() {
					break
				} else if t.key != registerKey(in, slot.site, written) || slot.stamp < written.start {
					d.use(in, slot, 1)
				} else {
					t.fromWrite.distances.Add(written.evenDistance(slot.stamp))
				}
			case trace.Define:
				d.frame[in.B] = register{d.stamp, in.A}
			case trace.Copy, trace.Clear:
				d.move(in)
			case trace.Loop, trace.End, trace.Call, trace.Return:
				if err := d.nest.Follow(in, event.Payload()); err != nil {
					return err
				}
			default:
				goto slow
			}
			goto done
		slow:
			if in, err = d.engine.Code.Take(in, event, d.engine.Step); err != nil {
				return err
			}
		done:
			if in.Last {
				break
			}
		}
	}
	return nil
}
