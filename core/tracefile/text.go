// Package tracefile reads and writes traces: as text, for people and other
// tracers, and in the compact saved form that holds everything about a run.
package tracefile

// This file reads text traces.

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/trace"
)

const (
	maxAccessBytes = 1 << 30
	// maxFixedSize is the largest size that gets an op of its own.
	maxFixedSize = 16
	// maxPlaces is how many accesses of one iteration are told apart.
	maxPlaces = 64
)

var (
	eventNames = []string{"tick", "read", "write", "free", "loop", "iter", "end", "call", "return"}
	tagNames   = []string{"element", "static", "register"}
)

// Text is a text trace that has been read. It is a trace.Source.
type Text struct {
	program *trace.Program
	batches [][]trace.Event
}

// Program implements trace.Source.
func (t *Text) Program() *trace.Program { return t.program }

// Play implements trace.Source.
func (t *Text) Play(ctx context.Context, sinks ...trace.Sink) (trace.Outcome, error) {
	fanout, _ := trace.NewFanout(ctx, sinks)
	for _, batch := range t.batches {
		if !fanout.Send(batch, func() {}) {
			break
		}
	}
	return trace.Outcome{}, fanout.Close()
}

// A scope is an open loop or call.
type scope struct {
	step     trace.Step // the Loop or Call
	name     string
	line     int
	accesses int // in this iteration or call
}

// A text trace has no code, so the nth access of each iteration of a loop
// counts as one site, placed at the line where it first occurs.
type siteKey struct {
	scope trace.Step
	place int
	tags
}

type tags struct{ element, static, register bool }

type textReader struct {
	program   *trace.Program
	line      int
	entries   [][]entry
	open      []scope
	ops       map[trace.Step]uint32
	sites     map[siteKey]uint32
	loops     map[string]uint32
	functions map[string]uint32
}

// An entry is an event whose address has yet to be fitted into a payload.
type entry struct {
	op          uint32
	value, size uint64
}

// add keeps entries in chunks, so that a long trace is never copied.
func (r *textReader) add(step trace.Step, value, size uint64) {
	if n := len(r.entries); n == 0 || len(r.entries[n-1]) == batchEvents {
		r.entries = append(r.entries, nil)
	}
	op := uint32(trace.TicksOp)
	if step.Kind != trace.Ticks {
		op = intern(r.ops, step, &r.program.Ops, func() []trace.Step { return []trace.Step{step} })
	}
	last := &r.entries[len(r.entries)-1]
	*last = append(*last, entry{op, value, size})
}

// ReadText reads a text trace; name places its errors and its loops.
func ReadText(name string, input io.Reader) (*Text, error) {
	r := &textReader{
		program: trace.NewProgram(name), open: []scope{{}},
		ops: map[trace.Step]uint32{}, sites: map[siteKey]uint32{}, loops: map[string]uint32{}, functions: map[string]uint32{},
	}
	r.program.Handwritten = true
	lines := bufio.NewScanner(spell.Reader(input))
	lines.Split(scanAnyLines)
	var words []string
	for r.line = 1; lines.Scan(); r.line++ {
		text, _, _ := strings.Cut(lines.Text(), "#")
		if words = slices.AppendSeq(words[:0], strings.FieldsSeq(text)); len(words) > 0 {
			if err := r.event(strings.ToLower(words[0]), words[1:]); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", name, r.line, err)
			}
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, r.line, err)
	}
	if last := r.open[len(r.open)-1]; len(r.open) > 1 {
		return nil, fmt.Errorf("%s:%d: %s is never closed; add %s", name, last.line, last.name, closerOf(last.step.Kind))
	}
	if len(r.entries) == 0 {
		return nil, fmt.Errorf("%s has no events; a trace has lines such as \"tick 5\" and \"read 0x1000 8\"", name)
	}
	batches, err := r.pack()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &Text{r.program, batches}, nil
}

// scanAnyLines is bufio.ScanLines, but lets a carriage return by itself end a line too.
func scanAnyLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := slices.IndexFunc(data, func(c byte) bool { return c == '\r' || c == '\n' })
	if end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func closerOf(kind trace.Kind) string {
	if kind == trace.Loop {
		return `"end"`
	}
	return `"return"`
}

func expect(event string, operands []string, names ...string) error {
	if len(operands) != len(names) {
		return fmt.Errorf("expected %q", strings.Join(append([]string{event}, names...), " "))
	}
	return nil
}

func (r *textReader) event(event string, operands []string) error {
	switch event {
	case "tick":
		if err := expect(event, operands, "COUNT"); err != nil {
			return err
		}
		ticks, err := number("count of ticks", operands[0], trace.MaxPayload)
		r.add(trace.Step{Kind: trace.Ticks}, ticks, 0)
		return err
	case "read":
		return r.access(trace.Read, event, operands)
	case "write":
		return r.access(trace.Write, event, operands)
	case "free":
		return r.access(trace.Free, event, operands)
	case "loop", "call":
		if err := expect(event, operands, "NAME"); err != nil {
			return err
		}
		r.begin(event, operands[0])
		return nil
	case "iter":
		return r.within(trace.Loop, trace.Iter, event, operands)
	case "end":
		return r.within(trace.Loop, trace.End, event, operands)
	case "return":
		return r.within(trace.Call, trace.Return, event, operands)
	}
	return fmt.Errorf("unknown event %.40q%s", event, spell.Hint(event, eventNames))
}

func number(what, word string, limit uint64) (uint64, error) {
	digits, base := word, 10
	if len(word) > 2 && word[0] == '0' && (word[1] == 'x' || word[1] == 'X') {
		digits, base = word[2:], 16
	}
	n, err := strconv.ParseUint(digits, base, 64)
	switch {
	case errors.Is(err, strconv.ErrRange) || err == nil && n > limit:
		return 0, fmt.Errorf("the %s %.40s is above the limit of %d", what, word, limit)
	case err != nil:
		return 0, fmt.Errorf("the %s %.40q is not a whole number; write it as 4096 or 0x1000", what, word)
	case what == "address" && base == 10 && len(word) > 1 && word[0] == '0' && n > 7:
		return 0, fmt.Errorf("the address %s could be decimal or hexadecimal; drop its leading zeros, or begin it with 0x", word)
	}
	return n, nil
}

func (r *textReader) access(kind trace.Kind, event string, operands []string) error {
	limit, words := uint64(math.MaxUint64), []string(nil)
	if kind != trace.Free && len(operands) >= 2 {
		limit, operands, words = maxAccessBytes, operands[:2], operands[2:]
	}
	if err := expect(event, operands, "ADDRESS", "SIZE"); err != nil {
		return err
	}
	address, err := number("address", operands[0], math.MaxUint64)
	if err != nil {
		return err
	}
	size, err := number("size", operands[1], min(limit, math.MaxUint64-address))
	if err != nil || size == 0 {
		return err
	}
	step := trace.Step{Kind: kind}
	if kind != trace.Free {
		if step.A, err = r.site(words); size <= maxFixedSize {
			step.B = uint32(size)
		}
	}
	r.add(step, address, size)
	return err
}

func (r *textReader) site(words []string) (uint32, error) {
	in := &r.open[len(r.open)-1]
	in.accesses++
	key := siteKey{scope: in.step, place: min(in.accesses, maxPlaces)}
	for _, tag := range words {
		switch strings.ToLower(tag) {
		case "element":
			key.element = true
		case "static":
			key.static = true
		case "register":
			key.register = true
		default:
			return 0, fmt.Errorf("unknown tag %.40q%s", tag, spell.Hint(tag, tagNames))
		}
	}
	return intern(r.sites, key, &r.program.Sites, func() trace.Site {
		site := trace.Site{Position: r.here(), Variable: "memory", Element: key.element, Static: key.static, Register: key.register}
		if key.register {
			site.Variable = "register"
		}
		return site
	}), nil
}

func intern[K comparable, V any](ids map[K]uint32, key K, list *[]V, create func() V) uint32 {
	id, known := ids[key]
	if !known {
		id = uint32(len(*list))
		ids[key], *list = id, append(*list, create())
	}
	return id
}

func (r *textReader) here() trace.Position { return trace.Position{File: r.program.Name, Line: r.line} }

func (r *textReader) begin(event, name string) {
	step := trace.Step{Kind: trace.Call}
	if event == "call" {
		step.A = intern(r.functions, name, &r.program.Functions, func() trace.Function { return trace.Function{Name: name, Position: r.here()} })
	} else {
		step.Kind = trace.Loop
		step.A = intern(r.loops, name, &r.program.Loops, func() trace.LoopInfo {
			return trace.LoopInfo{Name: name, Position: r.here(), Function: r.function()}
		})
	}
	r.open = append(r.open, scope{step: step, name: event + " " + name, line: r.line})
	r.add(step, 0, 0)
}

func (r *textReader) function() string {
	for _, s := range slices.Backward(r.open) {
		if s.step.Kind == trace.Call {
			return r.program.Functions[s.step.A].Name
		}
	}
	return ""
}

// within takes an event that continues or closes the innermost scope, which must be of the given kind.
func (r *textReader) within(opener, kind trace.Kind, event string, operands []string) error {
	if err := expect(event, operands); err != nil {
		return err
	}
	switch in := &r.open[len(r.open)-1]; {
	case len(r.open) == 1:
		return fmt.Errorf("%q comes outside every loop and call", event)
	case in.step.Kind != opener:
		return fmt.Errorf("%q comes inside %s of line %d; close that first with %s", event, in.name, in.line, closerOf(in.step.Kind))
	case kind == trace.Iter:
		in.accesses = 0
	default:
		r.open = r.open[:len(r.open)-1]
	}
	r.add(trace.Step{Kind: kind}, 0, 0)
	return nil
}
