package trace

// This file offers a stretch to a sink as Repeats. The sink takes one an instruction
// at a time, for all its iterations, at a fraction of the cost of an event at a time.

const (
	// leastCount is where a Repeat begins to repay what it costs to set up.
	leastCount = 40
	// MaxRepeats keeps what a sink touches between two instructions in the cache.
	MaxRepeats = 1024
	// maxRest is the most stretches of a loop that are not offered to a sink that keeps declining them.
	maxRest = 63
)

// A Repeat is Count iterations of the innermost loop, each of which is an Iter and then the Body.
// The body has only Plain instructions. A Loop in it is followed at once by its first Iter, and later by its End.
type Repeat struct {
	Iter  *Instruction
	Body  []Column
	Count int
	// Depth is how deeply loops nest in the body.
	Depth    int
	Meetings Meetings

	accesses []*Column
}

// A rest counts the stretches of a loop to pass over.
type rest struct{ left, length uint8 }

// runStretch takes a stretch that begins the events.
func (e *Engine) runStretch(events []Event, s stretch) error {
	e.head = append(e.head[:0], events[:2*s.period]...)
	s.head = e.head
	// The first period translates the ops.
	if err := e.runBetween(&s, 0, s.period); err != nil {
		return err
	}
	done, err := e.runRepeats(&s)
	if err != nil {
		return err
	}
	return e.runBetween(&s, done, s.length)
}

// runRepeats goes on from a stretch's first period, and says how far it got. One plain iteration follows each Repeat.
func (e *Engine) runRepeats(s *stretch) (done int, err error) {
	pause := &e.rests[s.head[0].Op()%uint32(len(e.rests))]
	if done = s.period; pause.left > 0 {
		pause.left--
		return done, nil
	}
	first := e.findIter(s)
	if first < 0 {
		return done, nil
	}
	for at := done + first; s.length-at > leastCount*s.period; at += s.period {
		r := e.lay(s, at, min((s.length-at-1)/s.period, MaxRepeats))
		if r.survey(); r.Count < leastCount {
			at += r.Count * s.period
			continue
		}
		if err := e.runBetween(s, done, at); err != nil {
			return 0, err
		}
		taken, err := e.offer(s, at)
		if err != nil || !taken {
			pause.length = min(2*pause.length+1, maxRest)
			pause.left = pause.length / 2
			return at + 1, err
		}
		at += r.Count * s.period
		done, pause.length, e.gap = at+1, 0, 0
	}
	return done, nil
}

// offer carries out an event, with the Repeat in the middle of it if the sink agrees.
func (e *Engine) offer(s *stretch, at int) (taken bool, err error) {
	r := &e.repeat
	for in := e.Code.First(s.head[at%s.period]); in != r.Iter; in = in.Next() {
		if err := e.Step(in, s.at(at).Payload()); err != nil {
			return false, err
		}
	}
	if taken = e.Repeat(r); taken {
		at += r.Count * s.period
	}
	return taken, e.Step.finish(r.Iter, s.at(at).Payload())
}

// findIter gives the event that has the one Iter of a period's outermost loop, or -1 if the period is not a plain iteration.
func (e *Engine) findIter(s *stretch) int {
	found, depth, least, most, outermost := -1, 0, 0, 0, 0
	for j, event := range s.head[:s.period] {
		if event.Op() != s.head[j+s.period].Op() { // the program wrote over them
			return -1
		}
		for in := e.Code.First(event); ; in = in.Next() {
			switch {
			case !in.Plain || in.Kind == Loop && (!in.BeginsLoop() || in.Next().Ticks != 0 && e.Code.machine != nil):
				return -1
			case in.Kind == Loop:
				depth++
			case in.Kind == End && depth == least:
				depth, least, outermost = depth-1, least-1, 0
			case in.Kind == End:
				depth--
			case in.Kind == Iter && depth == least:
				found, e.repeat.Iter, outermost = j, in, outermost+1
			}
			if most = max(most, depth); in.Last {
				break
			}
		}
	}
	if e.repeat.Depth = most - least; depth != 0 || outermost != 1 {
		return -1
	}
	return found
}

// lay makes a Repeat of the instructions from the Iter of one event round to that of the next period.
func (e *Engine) lay(s *stretch, at, count int) *Repeat {
	r := &e.repeat
	r.Body, r.Count = r.Body[:0], count
	for in, j, end := r.Iter, at%s.period, at+s.period; ; {
		if in.Last {
			at, j = at+1, j+1
			in = e.Code.First(s.head[j])
		} else {
			in = in.Next()
		}
		if in == r.Iter && at == end { // an inner loop may have the same op
			return r
		}
		r.Body = append(r.Body, Column{Instruction: in})
		if in.Kind.IsAccess() {
			r.Body[len(r.Body)-1].place(s, at)
		}
	}
}
