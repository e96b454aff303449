package instrument

// This file is the vocabulary in which library.go models what a call touches.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// An effect is one thing that a call does. Apply runs before the call, and
// returns what to do after it.
type effect struct {
	apply func(*libraryCall) (after func())
	// writes puts the effect after the call's own work, and readsOnly says that it changes nothing.
	writes, readsOnly bool
}

// A quantity is an address or a size. Value gives it as an i64.
type quantity struct {
	value func(*libraryCall) string
	// named is the pointer that names the data at an address, if there is one.
	named func(*libraryCall) *ir.Value
	// state names a hidden object of the library.
	state string
}

// arg is an argument. One that the call lacks, or passes in a wrong type, is 0.
func arg(i int) quantity {
	usable := func(c *libraryCall) bool {
		return i < len(c.v.Operands) && (ir.IsPointer(c.v.OperandTypes[i]) || ir.IsInteger(c.v.OperandTypes[i]))
	}
	return quantity{
		value: func(c *libraryCall) string {
			if !usable(c) {
				return "0"
			}
			if n, constant := c.v.Operands[i].Int(); constant {
				return strconv.FormatInt(n, 10)
			}
			return c.word(c.v.OperandTypes[i], c.v.Operands[i].Name)
		},
		named: func(c *libraryCall) *ir.Value {
			if !usable(c) || !ir.IsPointer(c.v.OperandTypes[i]) {
				return nil
			}
			return c.v.Operands[i]
		},
	}
}

var result = quantity{
	value: func(c *libraryCall) string {
		if c.v.Name == "" || !ir.IsPointer(c.v.Type) && !ir.IsInteger(c.v.Type) {
			return "0"
		}
		return c.word(c.v.Type, c.v.Name)
	},
	named: func(c *libraryCall) *ir.Value {
		if !ir.IsPointer(c.v.Type) {
			return nil
		}
		return c.v
	},
}

func bytes(n int) quantity {
	return quantity{value: func(*libraryCall) string { return strconv.Itoa(n) }}
}

var unbounded = bytes(-1)

// calc makes a quantity from one instruction, in which each %s is an operand.
// It is named as its first operand is.
func calc(instruction string, operands ...quantity) quantity {
	return quantity{named: operands[0].named, value: func(c *libraryCall) string {
		values := make([]any, len(operands))
		for i, operand := range operands {
			values[i] = operand.value(c)
		}
		return c.compute(instruction, values...)
	}}
}

func plus(a, b quantity) quantity  { return calc("add i64 %s, %s", a, b) }
func minus(a, b quantity) quantity { return calc("sub i64 %s, %s", a, b) }
func times(a, b quantity) quantity { return calc("mul i64 %s, %s", a, b) }

// when is a if x and y stand in the relation, and else b.
func when(x quantity, relation string, y, a, b quantity) quantity {
	return calc("select i1 %s, i64 %s, i64 %s", calc("icmp "+relation+" i64 %s, %s", x, y), a, b)
}

// stringUpTo is the size of a string with its terminator, but at most limit. It is 0 for a null pointer.
func stringUpTo(s, limit quantity) quantity {
	return calc("call i64 @__headroom_string(i64 %s, i64 %s)", wholePointer(s), limit)
}

// wholePointer is null for a pointer that an undeclared function passed as an int, and so cut short.
func wholePointer(p quantity) quantity {
	return quantity{named: p.named, value: func(c *libraryCall) string {
		if p.named != nil && p.named(c) == nil {
			return "0"
		}
		return p.value(c)
	}}
}

func stringAt(s quantity) quantity { return stringUpTo(s, unbounded) }

// The ways in which __headroom_compared stops.
const (
	atDifference = iota
	atDifferenceOrEnd
	atDifferenceOrEndIgnoringCase
)

func compared(limit quantity, mode int) quantity {
	return calc("call i64 @__headroom_compared(i64 %s, i64 %s, i64 %s, i64 %s)", arg(0), arg(1), limit, bytes(mode))
}

// blockAt is the size of a block from the allocator.
func blockAt(p quantity) quantity { return calc("call i64 @__headroom_block(i64 %s)", wholePointer(p)) }

// pointerAt loads a pointer, if its address is not null.
func pointerAt(p quantity) quantity {
	return calc("call i64 @__headroom_pointee(i64 %s)", wholePointer(p))
}

var hiddenStates []string

// hidden is a state that the library keeps, such as that of rand.
func hidden(name string) quantity {
	if !slices.Contains(hiddenStates, name) {
		hiddenStates = append(hiddenStates, name)
	}
	address := fmt.Sprintf("ptr getelementptr (i64, ptr @__headroom_state, i64 %d)", slices.Index(hiddenStates, name))
	return quantity{state: name, value: func(c *libraryCall) string { return c.compute("ptrtoint %s to i64", address) }}
}

// standard is stdin, stdout or stderr.
func standard(descriptor int) quantity {
	stream := calc("call i64 @__headroom_stream(i64 %s)", bytes(descriptor))
	stream.state = []string{"stdin", "stdout", "stderr"}[descriptor]
	return stream
}

// measure takes a quantity now, for use after the call.
func (c *libraryCall) measure(q quantity) quantity {
	measured := q.value(c)
	return quantity{value: func(*libraryCall) string { return measured }}
}

// touch writes the events of one access.
func (c *libraryCall) touch(kind trace.Kind, at, size quantity) {
	var pointer *ir.Value
	if at.named != nil {
		pointer = at.named(c)
	}
	var steps []trace.Step
	switch {
	case pointer != nil:
		steps = c.blockSteps(c.v, kind, pointer, 0)
	case at.state != "":
		steps = []trace.Step{{Kind: kind, A: c.site(trace.Site{Position: c.position(c.v), Variable: at.state, Object: true, Static: true})}}
	default:
		steps = []trace.Step{{Kind: kind, A: c.site(trace.Site{Position: c.position(c.v)})}}
	}
	if pointer == nil {
		c.note(steps[0], c.v, nil)
	}
	c.helper("call void @__headroom_range(i32 %d, i64 %s, i64 %s)", c.op(steps...), at.value(c), size.value(c))
}

func after(writes bool, do func(*libraryCall)) effect {
	return effect{writes: writes, readsOnly: !writes, apply: func(c *libraryCall) func() { return func() { do(c) } }}
}

func before(do func(*libraryCall)) effect {
	return effect{apply: func(c *libraryCall) func() {
		do(c)
		return func() {}
	}}
}

// early moves an effect before the call, where its sizes can still be measured.
func early(e effect) effect { return before(func(c *libraryCall) { e.apply(c)() }) }

func reads(at, size quantity) effect {
	return after(false, func(c *libraryCall) { c.touch(trace.Read, at, size) })
}

func writes(at, size quantity) effect {
	return after(true, func(c *libraryCall) { c.touch(trace.Write, at, size) })
}

func releases(at, size quantity) effect {
	return after(true, func(c *libraryCall) { c.touch(trace.Release, at, size) })
}

// renews clears the history of memory that is handed out, in case untraced code freed it.
func renews(at, size quantity) effect {
	return after(true, func(c *libraryCall) { c.touch(trace.Free, at, size) })
}

func readsString(i int) effect { return reads(arg(i), stringAt(arg(i))) }

// updates reads a state or a stream before the call's work, and writes it afterwards.
func updates(state quantity) effect {
	return effect{writes: true, apply: func(c *libraryCall) func() {
		c.touch(trace.Read, state, bytes(1))
		return func() { c.touch(trace.Write, state, bytes(1)) }
	}}
}

// moves is an access by memcpy or memset. Most have a fixed size, and need no call of the runtime.
func moves(kind trace.Kind, pointer, size int) effect {
	return after(kind == trace.Write, func(c *libraryCall) {
		const largest = 1 << 30
		at := arg(pointer).named(c)
		if n, err := strconv.Atoi(arg(size).value(c)); err == nil && at != nil && n >= 0 && n <= largest {
			c.blockAccess(c.v, kind, at, uint64(n))
		} else {
			c.touch(kind, arg(pointer), arg(size))
		}
	})
}

// reallocates copies and frees a block that moved. One that grew in place keeps
// its history, and only its first byte is updated, so growing costs no more here than it does natively.
func reallocates(size quantity) effect {
	return effect{writes: true, apply: func(c *libraryCall) func() {
		old := c.measure(blockAt(arg(0)))
		failed := when(size, "eq", bytes(0), bytes(0), when(result, "eq", bytes(0), bytes(1), bytes(0)))
		moved := when(result, "eq", arg(0), bytes(0), when(failed, "eq", bytes(1), bytes(0), old))
		copied := when(result, "eq", arg(0), bytes(1), when(size, "ult", moved, size, moved))
		return func() {
			c.touch(trace.Read, arg(0), copied)
			c.touch(trace.Release, arg(0), moved)
			c.touch(trace.Free, result, when(result, "eq", arg(0), bytes(0), size))
			c.touch(trace.Write, result, copied)
		}
	}}
}

// formatOps makes a read op and a write op for the format and for each argument after it.
func (c *libraryCall) formatOps(format int) (first int, arguments string, ok bool) {
	if arg(format).named(c) == nil {
		return 0, "", false
	}
	var pairs [][]trace.Step
	for _, operand := range c.v.Operands[format:] {
		pairs = append(pairs, c.blockSteps(c.v, trace.Read, operand, 0), c.blockSteps(c.v, trace.Write, operand, 0))
	}
	first = len(c.program.Ops)
	c.program.Ops = append(c.program.Ops, pairs...)
	return first, strings.Join(c.v.Arguments[format:], ", "), true
}

func prints(format int) effect {
	return before(func(c *libraryCall) {
		if first, arguments, ok := c.formatOps(format); ok {
			c.helper("call void (i32, i32, ptr, ...) @__headroom_printf(i32 %d, i32 %d, %s)", first, len(c.v.Operands)-format, arguments)
		}
	})
}

func printsList(format int) effect {
	return before(func(c *libraryCall) {
		if first, arguments, ok := c.formatOps(format); ok && len(c.v.Operands) == format+2 && arg(format+1).named(c) != nil {
			c.helper("call void @__headroom_vprintf(i32 %d, i32 2, %s)", first, arguments)
		}
	})
}

func scans(format int) effect {
	return after(true, func(c *libraryCall) {
		if first, arguments, ok := c.formatOps(format); ok {
			c.helper("call void (i32, i32, i64, ptr, ...) @__headroom_scanf(i32 %d, i32 %d, i64 %s, %s)", first, len(c.v.Operands)-format, result.value(c), arguments)
		}
	})
}

// opens tells the runtime of a file that the run depends on.
func opens(path int) effect {
	return before(func(c *libraryCall) {
		c.line(fmt.Sprintf("call void @__headroom_opened(i64 %s)", arg(path).value(c)))
	})
}

var (
	// exits closes every loop and call, so that exit handlers run outside them.
	exits = before(func(c *libraryCall) { c.event("", trace.Step{Kind: trace.Unwind}) })
	jumps = before(func(c *libraryCall) { c.helper("call void @__headroom_jumping()") })
	lands = after(true, func(c *libraryCall) { c.land() })
	pops  = before(func(c *libraryCall) { c.pop(arg(0).value(c)) })
	// endsLife takes llvm.lifetime markers, whose object is their last argument.
	endsLife = before(func(c *libraryCall) { c.free(c.v.Operands[len(c.v.Operands)-1].Object()) })
	// vaList is the size of the va_list that the first argument points to.
	vaList = quantity{value: func(c *libraryCall) string {
		if object := c.v.Operands[0].Object(); c.sizeOf(object) > 0 && c.sizeOf(object) <= 32 {
			return strconv.FormatUint(c.sizeOf(object), 10)
		}
		return "8"
	}}
)
