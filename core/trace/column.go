package trace

// This file tells where the accesses of a Repeat lie, and how they meet.

// A Column is one instruction of a Repeat. An access has its first address, and its stride unless it is scattered.
type Column struct {
	*Instruction
	Address uint64
	Stride  int64

	// A scattered access has its addresses in these events, a period apart.
	listed []Event
	period int
	// An access lies from low to before high.
	low, high uint64
}

func (c *Column) place(s *stretch, at int) {
	first := s.at(at)
	if c.Address, c.Stride = first.Payload(), int64(s.at(at+s.period)-first)>>OpBits; s.listed != nil {
		c.listed, c.period = s.listed[at:], s.period
	}
}

// IsAccess reports whether the column reads or writes memory.
func (c *Column) IsAccess() bool { return c.Kind.IsAccess() }

// IsScattered reports whether the column's addresses have no stride.
func (c *Column) IsScattered() bool { return c.listed != nil }

// IsFixed reports whether the column accesses the same place in every iteration.
func (c *Column) IsFixed() bool { return c.IsAccess() && c.Stride == 0 && !c.IsScattered() }

// At gives the address in an iteration.
func (c *Column) At(iteration int) uint64 {
	if c.IsScattered() {
		return c.listed[iteration*c.period].Payload()
	}
	return c.Address + uint64(int64(iteration)*c.Stride)
}

// GoesWith reports whether two columns access the same bytes in each iteration.
func (c *Column) GoesWith(other *Column) bool {
	return c.Address == other.Address && c.Stride == other.Stride && c.B == other.B && len(c.listed) == len(other.listed) && c.IsAccess() && other.IsAccess()
}

// measure finds the column's range, and whether listed addresses have a stride after all.
func (c *Column) measure(count int) {
	if c.IsScattered() {
		expected, step, even := c.listed[0], Event(c.Stride)<<OpBits, 0
		for end := count * c.period; even < end && c.listed[even] == expected; even += c.period {
			expected += step
		}
		if even < count*c.period {
			low, high := c.listed[0], c.listed[0]
			for listed, i := c.listed[:(count-1)*c.period+1], 0; uint(i) < uint(len(listed)); i += c.period {
				low, high = min(low, listed[i]), max(high, listed[i])
			}
			c.Stride, c.low, c.high = 0, low.Payload(), high.Payload()+uint64(c.B)
			return
		}
		c.listed = nil
	}
	last := c.At(count - 1)
	c.low, c.high = min(c.Address, last), max(c.Address, last)+uint64(c.B)
}

func (c *Column) step() uint64 { return uint64(max(c.Stride, -c.Stride)) }

// Meetings says how columns touch one place in different iterations. It errs towards yes. It leaves
// aside a scattered column's own accesses, and columns that go with each other, as those of a sum in memory do.
type Meetings struct {
	// Reads says that two reads meet, and Writes that a write meets any access.
	Reads, Writes bool
	// OutOfStep says that some that meet differ in stride, in size or in where their pieces begin.
	OutOfStep bool
}

// survey compares every two accesses. It ends the Repeat before a moving one crosses a fixed one.
func (r *Repeat) survey() {
	count := r.Count
	r.accesses, r.Meetings = r.accesses[:0], Meetings{}
	for i := range r.Body {
		a := &r.Body[i]
		if !a.IsAccess() {
			continue
		}
		if n := len(r.accesses); a.IsScattered() && n > 0 && len(r.accesses[n-1].listed) == len(a.listed) && r.accesses[n-1].B == a.B {
			read := r.accesses[n-1] // this is an update's write
			a.Stride, a.low, a.high = 0, read.low, read.high
		} else if a.measure(count); a.Stride != 0 && a.step() < uint64(a.B) {
			r.Meetings = Meetings{true, true, true}
		}
		if a.At(count-1) > MaxPayload || a.high > MaxPayload { // its addresses wrap, so it has no range
			r.Count = 0
		}
		for _, b := range r.accesses {
			if a.low < b.high && b.low < a.high && !a.GoesWith(b) {
				r.meet(a, b)
			}
		}
		r.accesses = append(r.accesses, a)
	}
}

// meet takes columns whose ranges overlap.
func (r *Repeat) meet(a, b *Column) {
	if a.IsFixed() {
		a, b = b, a
	}
	inStep := false
	if step := a.step(); step != 0 && (a.Stride == b.Stride || b.IsFixed()) {
		gap := (b.low%step + step - a.low%step) % step
		if gap >= uint64(a.B) && gap+uint64(b.B) <= step { // members of the elements of one array never meet
			return
		}
		if b.IsFixed() {
			r.Count = min(r.Count, a.before(b))
			return
		}
		inStep = gap == 0 && a.B == b.B
	}
	m, writes := &r.Meetings, a.Kind == Write || b.Kind == Write
	m.Reads, m.Writes, m.OutOfStep = m.Reads || !writes, m.Writes || writes, m.OutOfStep || !inStep
}

// before counts the iterations in which a moving column has yet to reach a fixed one that lies in its range.
func (c *Column) before(fixed *Column) int {
	clearance := int64(fixed.low - c.Address - uint64(c.B))
	if c.Stride < 0 {
		clearance = int64(c.Address - fixed.high)
	}
	if clearance < 0 {
		return 0
	}
	return int(uint64(clearance)/c.step()) + 1
}

// Shares counts the fixed columns that have this one's place, itself included, and says whether any writes it.
func (r *Repeat) Shares(c *Column) (columns int, written bool) {
	if !c.IsFixed() {
		return 0, false
	}
	for _, other := range r.accesses {
		if other.Address == c.Address && other.IsFixed() {
			columns, written = columns+1, written || other.Kind == Write
		}
	}
	return columns, written
}
