package depend

// This file finds what each instruction usually meets, so that its machine code
// can test for just that, with constants. An op is watched while it is still
// interpreted. Once compiled code has had enough surprises, all ops are
// interpreted, watched and compiled again.

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/x86"
)

const (
	maxHabits, maxWatched = 4, 12
	// Compiling again takes about as long as this many surprises for each instruction.
	surprisesPerInstruction = 4000
	leastPatience           = 100_000
)

// A setting decides a transition. Of a register, low is the site that defined it.
type setting struct {
	low           uint32 // the low bits of a cell's words
	written, read zoneName
}

type zoneName struct {
	index uint32
	label label
}

type habit struct {
	setting
	transition
	weight float32
}

func (d *Profiler) watch(in *trace.Instruction, s setting, t *transition) {
	habits := d.habits[in]
	if i := slices.IndexFunc(habits, func(h habit) bool { return h.setting == s }); i >= 0 {
		habits[i].weight++
	} else if len(habits) < maxWatched {
		h := habit{s, *t, 1}
		h.fromReads = slices.Clone(t.fromReads)
		d.habits[in] = append(habits, h)
	} else {
		in.Hints[strays]++
	}
}

// habitsOf lists the few settings that are worth a test, the commonest first.
func (d *Profiler) habitsOf(in *trace.Instruction) []habit {
	habits, total := d.habits[in], float32(in.Hints[strays])
	slices.SortStableFunc(habits, func(a, b habit) int { return cmp.Compare(b.weight, a.weight) })
	for _, h := range habits {
		total += h.weight
	}
	count, covered := 0, float32(0)
	for ; count < min(len(habits), maxHabits) && habits[count].weight > total/16; count++ {
		covered += habits[count].weight
	}
	if covered < total/2 {
		return nil
	}
	return habits[:count]
}

// reconsider runs between batches. Patience grows, so an erratic program is compiled only so often.
func (d *Profiler) reconsider() {
	if d.surprises < d.patience+uint64(len(d.habits))*surprisesPerInstruction {
		return
	}
	d.surprises, d.patience = 0, d.patience+d.patience/2
	for in, habits := range d.habits {
		for i := range habits {
			habits[i].weight *= 0.6
		}
		d.habits[in], in.Hints[strays] = habits[:min(len(habits), maxWatched/2)], 0
	}
	d.engine.Recompile()
}

// byHabit tests for each habit in turn, the first in line, and else does what any case needs.
func (t *templates) byHabit(habits []habit, usual func(h *habit, otherwise *x86.Label), general func()) {
	if len(habits) == 0 {
		t.Add(t.self.Field(&t.profiler.surprises), x86.Imm(1))
		general()
		return
	}
	var done x86.Label
	usual(&habits[0], t.Cold(func() {
		t.byHabit(habits[1:], usual, general)
		t.Jump(&done)
	}))
	t.Bind(&done)
}

// zoneAt gives a field of a zone, once zoneB points to the first.
func zoneAt(name zoneName, field func(*zone) any) x86.Mem {
	z := x86.ViewOf[zone](zoneB)
	return z.Field(field(z.Like)).Plus(int(name.index) * z.Size())
}

func (t *templates) requireZone(stamp x86.Reg, name zoneName, otherwise *x86.Label) {
	from := zoneAt(name, func(z *zone) any { return &z.from })
	if name.index > 0 {
		t.If(stamp, x86.Below, from, otherwise)
	}
	t.If(stamp, x86.AtLeast, from.Plus(int(zoneBytes)), otherwise)
}

// accessAsUsual has the cell's words in wordA and wordB.
func (t *templates) accessAsUsual(in *trace.Instruction, h *habit, otherwise *x86.Label) {
	cell := x86.ViewOf[shadow.Cell](shadow.CellReg)
	cellA, cellB := cell.Field(&cell.Like.A), cell.Field(&cell.Like.B)
	t.If(wordA.Low16(), x86.Unequal, x86.Imm(int16(h.low)), otherwise)
	if neverRead := h.read.index == 0 && t.profiler.states.layers[h.low>>shadow.TagBits].readers == 0; neverRead && h.low>>stampShift == 0 {
		t.If(wordB, x86.Unequal, x86.Imm(0), otherwise)
	} else {
		t.If(wordB.Low16(), x86.Unequal, x86.Imm(int16(h.low>>stampShift)), otherwise)
		t.requireZone(wordB, h.read, otherwise)
	}
	t.requireZone(wordA, h.written, otherwise)
	for _, name := range slices.Compact([]zoneName{h.written, h.read}) {
		if name.index > 0 {
			t.If(zoneAt(name, func(z *zone) any { return &z.label }), x86.Unequal, x86.Imm(name.label), otherwise)
		}
	}

	if in.Kind == trace.Write {
		t.Lea(t.x, t.stamp.At(int(h.a)+int(in.Tag)))
		t.Mov(cellA, t.x)
		t.Mov(cellB, x86.Imm(h.b))
	} else {
		t.Lea(t.x, t.stamp.At(int(h.b)))
		if t.Mov(cellB, t.x); h.a != 0 {
			t.Xor(cellA, x86.Imm(h.a))
		}
	}
	if h.fromWrite != nil {
		t.countAsUsual(h.fromWrite, h.written, wordA)
	}
	for _, anti := range h.fromReads {
		if anti.measured {
			t.countAsUsual(anti.row, h.read, wordB)
		} else {
			t.increment(&anti.unmeasured)
		}
	}
}

func (t *templates) increment(counter *uint64) {
	t.Mov(t.x, x86.AddressOf(counter))
	t.Add(t.x.At(0), x86.Imm(1))
}

// countAsUsual keeps wordB and zoneB.
func (t *templates) countAsUsual(r *row, name zoneName, stamp x86.Reg) {
	measure := func() {
		if stamp != wordA {
			t.Mov(wordA, stamp)
		}
		t.Lea(zoneA, zoneB.At(int(name.index*zoneBytes)))
		t.Mov(rowReg, x86.AddressOf(r))
		t.count()
	}
	if _, greatest, _ := r.distances.Range(); r.usual != 1 || max(greatest, r.greatest) > 1 {
		measure()
		return
	}
	var done x86.Label
	t.If(stamp, x86.Below, zoneAt(name, func(z *zone) any { return &z.previous }), t.Cold(func() {
		measure()
		t.Jump(&done)
	}))
	t.increment(&r.atOne)
	t.Bind(&done)
}

// useAsUsual takes a value from the iteration before, whose stamp is in wordA.
func (t *templates) useAsUsual(in *trace.Instruction, h *habit, otherwise *x86.Label) {
	_, site := slot(in.B)
	t.If(wordA, x86.Below, t.odd(&t.top.Like.previous), otherwise)
	t.If(site, x86.Unequal, x86.Imm(h.low), otherwise)
	t.If(t.odd(&t.top.Like.label), x86.Unequal, x86.Imm(h.written.label), otherwise)
	t.increment(&h.fromWrite.atOne)
}
