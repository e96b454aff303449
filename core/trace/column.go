package trace

// This file tells where the accesses of a Repeat lie, and how they meet.

// A Column is one instruction of a Repeat. An access has its first address and its stride.
type Column struct {
	*Instruction
	Address uint64
	Stride  int64

	// An access lies from low to before high.
	low, high uint64
}

// IsAccess reports whether the column reads or writes memory.
func (c *Column) IsAccess() bool { return c.Kind.IsAccess() }

// IsFixed reports whether the column accesses the same place in every iteration.
func (c *Column) IsFixed() bool { return c.IsAccess() && c.Stride == 0 }

// At gives the address in an iteration.
func (c *Column) At(iteration int) uint64 { return c.Address + uint64(int64(iteration)*c.Stride) }

// GoesWith reports whether two columns access the same bytes in each iteration.
func (c *Column) GoesWith(other *Column) bool {
	return c.Address == other.Address && c.Stride == other.Stride && c.B == other.B && c.IsAccess() && other.IsAccess()
}

// Meetings says how columns touch one place in different iterations. It errs towards yes,
// and leaves aside columns that go with each other, as those of a sum in memory do.
type Meetings struct {
	// Reads says that two reads meet, and Writes that a write meets any access.
	Reads, Writes bool
	// OutOfStep says that some that meet differ in stride, in size or in where their pieces begin.
	OutOfStep bool
}

// Meetings compares every two accesses.
func (r *Repeat) Meetings() (m Meetings) {
	r.accesses = r.accesses[:0]
	for i := range r.Body {
		a := &r.Body[i]
		if !a.IsAccess() {
			continue
		}
		if a.Stride != 0 && a.step() < uint64(a.B) {
			return Meetings{true, true, true}
		}
		last := a.At(r.Count - 1)
		a.low, a.high = min(a.Address, last), max(a.Address, last)+uint64(a.B)
		for _, b := range r.accesses {
			if a.high <= b.low || b.high <= a.low || a.GoesWith(b) {
				continue
			}
			if meet, inStep := meeting(a, b); meet {
				writes := a.Kind == Write || b.Kind == Write
				m = Meetings{m.Reads || !writes, m.Writes || writes, m.OutOfStep || !inStep}
			}
		}
		r.accesses = append(r.accesses, a)
	}
	return m
}

func (c *Column) step() uint64 { return uint64(max(c.Stride, -c.Stride)) }

// meeting takes columns whose ranges overlap.
func meeting(a, b *Column) (meet, inStep bool) {
	step := max(a.step(), b.step())
	if step == 0 || a.Stride != b.Stride && a.Stride != 0 && b.Stride != 0 {
		return true, false
	}
	if a.low > b.low {
		a, b = b, a
	}
	gap := (b.low - a.low) % step // members of the elements of one array never meet
	return gap < uint64(a.B) || gap+uint64(b.B) > step, gap == 0 && a.Stride == b.Stride && a.B == b.B
}

// Shares counts the fixed columns that have this one's place, itself included, and says whether any writes it.
// It follows Meetings.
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
