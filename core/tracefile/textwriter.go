package tracefile

// This file writes a run as a text trace.

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/trace"
)

// firstRegister is where registers' made-up addresses begin, above all real ones.
const firstRegister = 1 << 60

// A TextWriter is a trace.Sink.
type TextWriter struct {
	out     *bufio.Writer
	program *trace.Program
	machine *machine.Machine
	code    trace.Code
	nest    trace.Nest
	ticks   uint64
	statics trace.Statics

	// Each slot and port holds the address of the definition that it stands for,
	// or 0. An address is used again once nothing holds it.
	slots   []uint64
	ports   [trace.Ports]uint64
	holders map[uint64]int
	unused  []uint64
}

// NewTextWriter writes the ticks that the machine gives.
func NewTextWriter(out io.Writer, p *trace.Program, m *machine.Machine) *TextWriter {
	w := &TextWriter{out: bufio.NewWriterSize(out, 1<<16), program: p, machine: m, holders: map[uint64]int{}}
	w.code = trace.NewCode(p, m, func(trace.Step, *trace.Instruction) bool { return true })
	w.nest = trace.NewNest(p, w)
	return w
}

// Consume implements trace.Sink.
func (w *TextWriter) Consume(events []trace.Event) error {
	if err := w.code.Interpret(events, w.step); err != nil {
		return err
	}
	return w.out.Flush()
}

// Finish implements trace.Sink.
func (w *TextWriter) Finish() error {
	w.nest.Close()
	w.write(w.begin(""))
	return w.out.Flush()
}

func (w *TextWriter) step(in *trace.Instruction, payload uint64) error {
	w.ticks += in.Ticks
	switch in.Kind {
	case trace.Ticks:
		w.ticks += payload
	case trace.Bulk:
		w.ticks += w.machine.Bulk(machine.Class(in.A), w.nest.SizeOf(in))
	case trace.Static:
		w.statics.Add(payload, w.nest.Size)
	case trace.Read:
		w.access("read", in, payload)
	case trace.Write:
		w.access("write", in, payload)
	case trace.Release:
		w.access("write", in, payload)
		fallthrough
	case trace.Free:
		w.place("free", payload, w.nest.SizeOf(in), "")
	case trace.Use, trace.Define, trace.Copy, trace.Clear, trace.Send, trace.Receive:
		w.register(in)
	default:
		return w.nest.Follow(in, payload)
	}
	return nil
}

func (w *TextWriter) access(event string, in *trace.Instruction, address uint64) {
	site, tags := &w.program.Sites[in.A], ""
	if site.Element {
		tags += " element"
	}
	if site.Static || w.statics.Contain(address) {
		tags += " static"
	}
	if site.Register {
		tags += " register"
	}
	w.place(event, address, w.nest.SizeOf(in), tags)
}

func (w *TextWriter) register(in *trace.Instruction) {
	w.slots = trace.Slots(&w.nest, w.slots)
	slot := &w.slots[w.nest.Base+in.B]
	switch in.Kind {
	case trace.Use:
		if *slot != 0 {
			w.place("read", *slot, 8, " register")
		}
	case trace.Define:
		w.hold(slot, 0)
		address := firstRegister + 8*uint64(len(w.holders))
		if n := len(w.unused); n > 0 {
			address, w.unused = w.unused[n-1], w.unused[:n-1]
		}
		w.hold(slot, address)
		w.place("write", address, 8, " register")
	case trace.Copy:
		w.hold(slot, w.slots[w.nest.Base+in.A])
	case trace.Clear:
		w.hold(slot, 0)
	case trace.Send:
		w.hold(&w.ports[in.A], *slot)
	case trace.Receive:
		w.hold(slot, w.ports[in.A])
		w.hold(&w.ports[in.A], 0)
	}
}

func (w *TextWriter) hold(holder *uint64, address uint64) {
	if address != 0 {
		w.holders[address]++
	}
	if old := *holder; old != 0 {
		if w.holders[old]--; w.holders[old] == 0 {
			w.unused = append(w.unused, old)
		}
	}
	*holder = address
}

// begin starts a line, after one for the ticks since the last.
func (w *TextWriter) begin(text string) []byte {
	line := w.out.AvailableBuffer()
	if w.ticks > 0 {
		line, w.ticks = append(strconv.AppendUint(append(line, "tick "...), w.ticks, 10), '\n'), 0
	}
	return append(line, text...)
}

// write leaves errors to Flush, which repeats the first.
func (w *TextWriter) write(text []byte) { _, _ = w.out.Write(text) }

func (w *TextWriter) line(text string) { w.write(append(w.begin(text), '\n')) }

func (w *TextWriter) place(event string, address, size uint64, tags string) {
	line := strconv.AppendUint(append(w.begin(event), " 0x"...), address, 16)
	line = strconv.AppendUint(append(line, ' '), size, 10)
	w.write(append(append(line, tags...), '\n'))
}

// word makes a name one word that starts no comment.
func word(name string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(name, "#", " ")), "_")
}

// BeginLoop implements trace.Follower.
func (w *TextWriter) BeginLoop(loop uint32) { w.line("loop " + word(w.program.Loops[loop].Name)) }

// Iterate implements trace.Follower.
func (w *TextWriter) Iterate() { w.line("iter") }

// EndLoop implements trace.Follower.
func (w *TextWriter) EndLoop(bool) { w.line("end") }

// Enter implements trace.Follower.
func (w *TextWriter) Enter(function uint32) {
	w.line("call " + word(w.program.Functions[function].Name))
}

// Leave implements trace.Follower.
func (w *TextWriter) Leave() { w.line("return") }
