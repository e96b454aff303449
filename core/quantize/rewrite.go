package quantize

// This file rewrites a function's IR. Each loop of the nest becomes, for all the rows of a box together:
//
//	if every row has a whole box's worth of trips:
//	    each row runs its lead, by itself
//	    while every row has another side's worth:
//	        the statements before the inner loop, for each iteration in the box
//	        the inner loop, whose rows these iterations are, in the same way
//	        the statements after it, for each iteration
//	each row runs what is left, in a copy of the source's loop
//
// The outermost loop itself runs what is left of it, so all that follows the nest finds its values where they were.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// boxHeader begins the name of the block that begins each box.
const boxHeader = "%quantum.box"

// A scope has the names that one copy of some blocks gives to the source's values and blocks.
type scope struct {
	names  map[string]string
	around *scope
}

func (s *scope) inner() *scope { return &scope{map[string]string{}, s} }

func (s *scope) lookup(name string) string {
	for ; s != nil; s = s.around {
		if found, known := s.names[name]; known {
			return found
		}
	}
	return name
}

func (s *scope) of(v *ir.Value) string { return s.lookup(v.Name) }

// A variable is something that a new loop carries, with the name of its value at the line being written.
type variable struct{ typ, value string }

// A row is one invocation of a loop, and so one iteration of the loop around it.
type row struct {
	*scope
	places []int
	// state parallels the phis of the loop.
	state []*variable
	// steps has the value of each step that is no constant.
	steps map[*induction]string
}

type writer struct {
	*Nest
	box   Box
	lines []ir.Line
	names int
	// block is the one being written, and level the loop that it serves.
	block string
	level *Level
}

// Rewrite gives the function with the nest in boxes, in a copy of its module, and the loop over the boxes.
// It does as it is told, whether or not the box is legal.
func (n *Nest) Rewrite(b Box) (*ir.Function, *ir.Loop, error) {
	// Outer loops with a side of 1 stay as they are.
	first := slices.IndexFunc(b.Sides, func(side int) bool { return side > 1 })
	if first < 0 {
		first = len(b.Sides) - 1
	}
	w, top := &writer{Nest: n, box: b}, n.Levels[first]
	start, whole := w.fresh(), &row{places: make([]int, first)}
	w.label(start)
	w.boxes(first, []*row{whole})
	w.jump(top.loop.Header.Name)

	var body []ir.Line
	for _, block := range n.Function.Blocks {
		for _, line := range block.Lines() {
			if i := slices.Index(top.phis, line.Origin); i >= 0 {
				phi := line.Origin
				line.Text = phiText(phi.Name, phi.Type, whole.state[i].value, w.block, phi.From(top.latch).Name, top.latch.Name)
			} else if line.Origin == top.entry.Terminator() {
				line.Text = ir.ReplaceLocals(line.Text, (&scope{names: map[string]string{top.loop.Header.Name: start}}).lookup)
			}
			body = append(body, line)
		}
	}
	f, err := n.Function.Rewritten(append(body, w.lines...))
	if err != nil {
		return nil, nil, err
	}
	return f, f.Loops[slices.IndexFunc(f.Loops, func(l *ir.Loop) bool { return l.Header.Name == boxHeader })], nil
}

func phiText(name, typ, first, firstFrom, second, secondFrom string) string {
	return fmt.Sprintf("%s = phi %s [ %s, %s ], [ %s, %s ]", name, typ, first, firstFrom, second, secondFrom)
}

// phiWithin leaves out what a phi gets from other blocks than these.
func phiWithin(phi *ir.Value, blocks []*ir.Block) string {
	var entries []string
	for i, from := range phi.Targets {
		if slices.Contains(blocks, from) {
			entries = append(entries, fmt.Sprintf("[ %s, %s ]", phi.Operands[i].Name, from.Name))
		}
	}
	return fmt.Sprintf("%s = phi %s %s", phi.Name, phi.Type, strings.Join(entries, ", "))
}

// fresh has a letter before its number, since LLVM names the versions of a variable quantum.0, quantum.1 and so on.
func (w *writer) fresh() string {
	w.names++
	return "%quantum.t" + strconv.Itoa(w.names)
}

func (w *writer) label(name string) {
	w.lines, w.block = append(w.lines, ir.Line{Text: name[1:] + ":"}), name
}

func (w *writer) say(format string, args ...any) {
	w.lines = append(w.lines, ir.Line{Text: fmt.Sprintf(format, args...), Origin: w.level.exiting.Terminator()})
}

func (w *writer) let(format string, args ...any) string {
	name := w.fresh()
	w.say("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (w *writer) jump(to string) { w.say("br label %s", to) }

// unless leaves for a label if a condition is false.
func (w *writer) unless(condition, otherwise string) {
	next := w.fresh()
	w.say("br i1 %s, label %s, label %s", condition, next, otherwise)
	w.label(next)
}

// copyBlocks writes blocks of the level's loop, whose phis the scope has named, and goes on where they end.
// Exits has the labels of other ways out. Unless the loop's own exit is one, its test is taken to hold.
func (w *writer) copyBlocks(s *scope, blocks []*ir.Block, exits map[*ir.Block]string) {
	l, next := w.level, w.fresh()
	var written []*ir.Value
	for _, b := range blocks {
		s.names[b.Name] = w.fresh()
		for _, v := range b.Instrs {
			switch {
			case v.Op == "phi" && b == l.loop.Header:
				continue
			case v.Op == "phi" && b == blocks[0]:
				s.names[v.Name] = s.of(v.Operands[0])
				continue
			case w.forwarded[v] != nil:
				s.names[v.Name] = s.of(w.forwarded[v])
				continue
			case v.Name != "":
				s.names[v.Name] = w.fresh()
			}
			written = append(written, v)
		}
	}
	w.jump(s.lookup(blocks[0].Name))
	for i, v := range written {
		if i == 0 || written[i-1].Block != v.Block {
			w.label(s.lookup(v.Block.Name))
		}
		text, names := v.Text, s.inner()
		for _, target := range v.Block.Succs {
			if v == v.Block.Terminator() && (target == l.loop.Header || !slices.Contains(blocks, target)) {
				names.names[target.Name] = cmp.Or(exits[target], next)
			}
		}
		if v == l.exiting.Terminator() && exits[l.exit] == "" {
			text = "br label " + l.body.Name
		} else if v.Op == "phi" {
			text = phiWithin(v, blocks)
		}
		w.lines = append(w.lines, ir.Line{Text: ir.ReplaceLocals(v.Records(), s.lookup)}, ir.Line{Text: ir.ReplaceLocals(text, names.lookup), Origin: v})
	}
	w.label(next)
}

// repeat writes a loop that carries variables. Its body must leave before it has changed any.
func (w *writer) repeat(header string, variables []*variable, body func(exit string)) {
	l, entry, exit, first := w.level, w.block, w.fresh(), slices.Clone(variables)
	w.jump(header)
	w.label(header)
	phis, at := make([]string, len(variables)), len(w.lines)
	for i, v := range variables {
		first[i], phis[i] = new(*v), w.fresh()
		v.value = phis[i]
		w.say("")
	}
	body(exit)
	w.lines = append(w.lines, ir.Line{Text: "br label " + header, Origin: l.latch.Terminator()})
	for i, v := range variables {
		w.lines[at+i].Text, v.value = phiText(phis[i], v.typ, first[i].value, entry, v.value, w.block), phis[i]
	}
	w.label(exit)
}

// count writes a loop that goes round while a number, from 0 and by a step, is at most last. It gives the number's final value.
func (w *writer) count(header string, step int, last string, variables []*variable, body func()) string {
	done := &variable{"i64", "0"}
	w.repeat(header, append(slices.Clone(variables), done), func(exit string) {
		w.unless(w.let("icmp sle i64 %s, %s", done.value, last), exit)
		body()
		done.value = w.let("add nsw i64 %s, %d", done.value, step)
	})
	return done.value
}

// enter gives a scope in which the loop's phis have the row's values.
func (w *writer) enter(r *row) *scope {
	s := r.inner()
	for i, phi := range w.level.phis {
		s.names[phi.Name] = r.state[i].value
	}
	return s
}

// iterate writes one whole iteration of a row.
func (w *writer) iterate(r *row, exit string) *scope {
	s := w.enter(r)
	w.copyBlocks(s, w.level.loop.Blocks, map[*ir.Block]string{w.level.exit: exit})
	for i, phi := range w.level.phis {
		r.state[i].value = s.of(phi.From(w.level.latch))
	}
	return s
}

// boxes writes the leads and the whole boxes of a loop's rows, and leaves their state at what remains.
func (w *writer) boxes(depth int, rows []*row) {
	l := w.Levels[depth]
	w.level = l
	var variables []*variable
	for _, r := range rows {
		for _, phi := range l.phis {
			r.state = append(r.state, &variable{phi.Type, r.of(phi.From(l.entry))})
		}
		variables = append(variables, r.state...)
	}
	skip, initial := w.fresh(), valuesOf(variables)
	last := w.lastBox(depth, rows, skip)
	w.unless(w.let("icmp sge i64 %s, 0", last), skip)
	for _, r := range rows {
		w.lead(r)
	}
	led, header := valuesOf(variables), w.fresh()
	if l.after == nil {
		header = boxHeader
	}
	done := w.count(header, w.box.Sides[depth], last, variables, func() { w.fill(depth, rows, variables) })
	// With their last values worked out afresh, the counters that only make addresses die in the loop.
	for i, v := range variables {
		if in := l.inductions[l.phis[i%len(l.phis)]]; in != nil {
			v.value = w.moved(rows[i/len(l.phis)], in, led[i], done)
		}
	}
	w.otherwise(skip, variables, initial, func() {})
}

func valuesOf(variables []*variable) (values []string) {
	for _, v := range variables {
		values = append(values, v.value)
	}
	return values
}

// otherwise writes another path, which begins at a label with the variables at earlier values, and joins this one.
func (w *writer) otherwise(label string, variables []*variable, earlier []string, path func()) {
	from, values, join := w.block, valuesOf(variables), w.fresh()
	w.jump(join)
	w.label(label)
	for i, v := range variables {
		v.value = earlier[i]
	}
	path()
	other := w.block
	w.jump(join)
	w.label(join)
	for i, v := range variables {
		name := w.fresh()
		w.say("%s", phiText(name, v.typ, values[i], from, v.value, other))
		v.value = name
	}
}

// lastBox gives how far past their leads the rows can be when a whole box begins. It leaves for skip if one has no trips.
func (w *writer) lastBox(depth int, rows []*row, skip string) (last string) {
	l, measured := w.level, rows
	if w.isRectangular(depth) {
		measured = []*row{slices.MaxFunc(rows, func(a, b *row) int { return int(w.box.Lead(a.places) - w.box.Lead(b.places)) })}
	}
	for _, r := range measured {
		s := w.enter(r)
		w.copyBlocks(s, l.test, map[*ir.Block]string{l.exit: skip})
		w.findSteps(r)
		own := w.let("sub nsw i64 %s, %d", w.trips(r, s), w.box.Lead(r.places)+int64(w.box.Sides[depth]))
		if last != "" {
			own = w.let("select i1 %s, i64 %s, i64 %s", w.let("icmp slt i64 %s, %s", own, last), own, last)
		}
		last = own
	}
	for _, r := range rows {
		w.findSteps(r)
	}
	return last
}

// isRectangular holds if all the rows of a loop make the same number of trips.
func (n *Nest) isRectangular(depth int) bool {
	l, steady := n.Levels[depth], n.steadyIn(n.Levels[0].loop, nil)
	in := l.follows
	steady.known[in.phi] = steady.varies(in.phi.From(l.entry)) || in.by != nil && steady.varies(in.by)
	return !steady.varies(l.comparison)
}

// alone runs some iterations of a row, which it is known to have, by itself.
func (w *writer) alone(r *row, iterations int64) {
	if iterations == 1 {
		w.iterate(r, "")
	} else if iterations > 1 {
		w.count(w.fresh(), 1, strconv.FormatInt(iterations-1, 10), r.state, func() { w.iterate(r, "") })
	}
}

// lead runs the iterations that a row has before the first box.
func (w *writer) lead(r *row) {
	iterations, start := w.box.Lead(r.places), valuesOf(r.state)
	w.alone(r, iterations)
	w.advance(r, start, iterations)
}

// advance sets a row's inductions from earlier values, so that disambiguation sees how those of the rows stand to each other.
func (w *writer) advance(r *row, earlier []string, iterations int64) {
	for i, phi := range w.level.phis {
		if in := w.level.inductions[phi]; in != nil {
			r.state[i].value = w.advanced(r, in, earlier[i], iterations)
		}
	}
}

// fill writes one box. If any of its iterations skips the inner loop, they all run in the source's order.
func (w *writer) fill(depth int, rows []*row, variables []*variable) {
	l, side := w.level, w.box.Sides[depth]
	earlier, slow, exits := valuesOf(variables), w.fresh(), map[*ir.Block]string{}
	for _, b := range l.bypasses {
		exits[b] = slow
	}
	var cells []*row
	for _, r := range rows {
		for place := range side {
			cell := &row{scope: w.enter(r), places: append(slices.Clip(r.places), place)}
			for i, phi := range l.phis {
				if in := l.inductions[phi]; in != nil {
					cell.names[phi.Name] = w.advanced(r, in, r.state[i].value, int64(place))
				}
			}
			w.copyBlocks(cell.scope, l.before, exits)
			w.carry(r, cell, false)
			cells = append(cells, cell)
		}
	}
	if l.after != nil {
		w.boxes(depth+1, cells)
		for _, cell := range cells {
			w.repeat(w.fresh(), cell.state, func(exit string) { cell.scope = w.iterate(cell, exit) })
		}
		w.level = l
		for i, cell := range cells {
			r := rows[i/side]
			for k, phi := range l.phis {
				if l.late[phi] {
					cell.names[phi.Name] = r.state[k].value
				}
			}
			w.copyBlocks(cell.scope, l.after, nil)
			w.carry(r, cell, true)
		}
	}
	if l.bypasses != nil {
		w.otherwise(slow, variables, earlier, func() {
			for _, r := range rows {
				w.alone(r, int64(side))
			}
		})
	}
	for i, r := range rows {
		w.advance(r, earlier[i*len(l.phis):], int64(side))
	}
}

// carry hands an iteration's scalars, the late ones or the others, to the next of its row.
func (w *writer) carry(r, cell *row, late bool) {
	l := w.level
	for i, phi := range l.phis {
		if l.inductions[phi] == nil && l.late[phi] == late {
			r.state[i].value = cell.of(phi.From(l.latch))
		}
	}
}
