package perfect

// This file describes what is left to schedule. Registers are numbered as they
// come, and iterations from the oldest, so two stretches of code that differ only in those are equal.

import (
	"encoding/binary"
	"slices"

	"github.com/headroom/headroom/core/vliw"
)

type describer struct {
	key []byte
	// inputs are the registers that the code reads and finished nodes wrote, and size counts its operations.
	inputs []vliw.Reg
	size   int
	// firstOwn is the first register that the unwinding made. Those before it never change in the loop.
	firstOwn vliw.Reg
	notes    []regNote
	// clock orders the walks' steps, so that notes need no clearing.
	clock, began, numbers int
}

type regNote struct{ needed, numbered, number int }

func (d *describer) note(r vliw.Reg) *regNote {
	if missing := int(r-d.firstOwn) + 1 - len(d.notes); missing > 0 {
		d.notes = append(d.notes, make([]regNote, missing)...)
	}
	return &d.notes[r-d.firstOwn]
}

func (d *describer) need(operands ...vliw.Operand) {
	for _, o := range operands {
		if o.Reg >= d.firstOwn {
			d.note(o.Reg).needed = d.clock
		}
	}
}

func (d *describer) put(numbers ...int) {
	for _, n := range numbers {
		d.key = binary.AppendVarint(d.key, int64(n))
	}
}

func (d *describer) number(r vliw.Reg) {
	d.numbers++
	note := d.note(r)
	note.numbered, note.number = d.began, d.numbers
}

func (d *describer) operand(o vliw.Operand) {
	if o.Reg < d.firstOwn {
		d.put(-int(o.Reg), len(o.Constant))
		d.key = append(d.key, o.Constant...)
		return
	}
	if d.note(o.Reg).numbered != d.began {
		d.number(o.Reg)
		d.inputs = append(d.inputs, o.Reg)
	}
	d.put(d.note(o.Reg).number)
}

func (d *describer) describe(t *template, top *vliw.Edge, flight *vliw.Flight, oldest int) string {
	d.clock++
	d.key, d.inputs, d.size, d.numbers, d.began = d.key[:0], d.inputs[:0], 0, 0, d.clock
	d.tree(t, top, oldest)
	for _, r := range d.inputs {
		d.put(flight.Wait(r.Use()))
	}
	for unit, holders := range flight.Held() {
		for _, cycles := range holders {
			d.put(unit, cycles)
		}
	}
	return string(d.key)
}

func (d *describer) op(t *template, op *vliw.Op, oldest int) {
	d.size++
	d.put(int(op.Place), t.iteration(op)-oldest)
	for _, arg := range op.Args {
		d.operand(arg)
	}
	if op.Dest != 0 {
		d.number(op.Dest)
	}
}

func (d *describer) tree(t *template, e *vliw.Edge, oldest int) {
	for ; e.Jump == nil && !e.To.IsRoot(); e = e.To.Tree {
		for _, op := range e.To.Ops {
			d.op(t, op, oldest)
		}
	}
	if e.Jump != nil {
		d.op(t, e.Jump, oldest)
		d.tree(t, e.Then, oldest)
		d.tree(t, e.Else, oldest)
		return
	}
	closed := len(e.Closes)
	if t.Holds(e.To) {
		closed -= oldest
	}
	d.put(-int(e.To.ID), closed, len(e.Copies))
	e.Copies = slices.SortedFunc(slices.Values(e.Copies), func(a, b vliw.Copy) int { return int(a.Dest - b.Dest) })
	for _, c := range e.Copies {
		d.put(int(c.Dest))
		d.operand(c.Source)
	}
}
