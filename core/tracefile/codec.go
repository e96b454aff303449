package tracefile

// This file codes events by prediction. Each op remembers the op that last
// followed it, and its own last payload and stride. Loops over arrays make
// nearly every guess right, and only the wrong ones are written:
//
//	varint(right guesses since the last << 2 | wrong op << 1 | wrong stride), varint(op), zigzag(stride)
//
// The last word of a batch has neither flag.

import (
	"encoding/binary"

	"github.com/headroom/headroom/core/trace"
)

const (
	wrongStride = 1 << iota
	wrongOp
	flagBits = iota
)

type guess struct {
	payload, stride uint64
	next            uint32
}

type predictor struct {
	guesses  []guess // by op
	previous uint32
}

func newPredictor(p *trace.Program) predictor { return predictor{guesses: make([]guess, len(p.Ops))} }

func (p *predictor) encode(out []byte, events []trace.Event) ([]byte, error) {
	right, before := uint64(0), &p.guesses[p.previous]
	for _, event := range events {
		op := event.Op()
		if int(op) >= len(p.guesses) {
			return nil, trace.ErrCorrupt
		}
		g, flags := &p.guesses[op], uint64(0)
		stride := event.Payload() - g.payload
		if before.next != op {
			flags |= wrongOp
		}
		if g.stride != stride {
			flags |= wrongStride
		}
		before.next, g.payload, g.stride = op, event.Payload(), stride
		before, p.previous = g, op
		if flags == 0 {
			right++
			continue
		}
		out, right = binary.AppendUvarint(out, right<<flagBits|flags), 0
		if flags&wrongOp != 0 {
			out = binary.AppendUvarint(out, uint64(op))
		}
		if flags&wrongStride != 0 {
			out = binary.AppendVarint(out, int64(stride))
		}
	}
	return binary.AppendUvarint(out, right<<flagBits), nil
}

// decode appends to events, but never beyond their capacity.
func (p *predictor) decode(events []trace.Event, numbers varints) ([]trace.Event, error) {
	op := p.previous
	for {
		word := numbers.unsigned()
		right, flags := word>>flagBits, word%(1<<flagBits)
		if numbers.failed || right+min(flags, 1) > uint64(cap(events)-len(events)) {
			return nil, trace.ErrCorrupt
		}
		for range right {
			op = p.guesses[op].next
			g := &p.guesses[op]
			g.payload += g.stride
			events = append(events, trace.NewEvent(op, g.payload))
		}
		if flags == 0 {
			p.previous = op
			return events, nil
		}
		if flags&wrongOp != 0 {
			p.guesses[op].next = uint32(numbers.below(uint64(len(p.guesses))))
		}
		op = p.guesses[op].next
		g := &p.guesses[op]
		if flags&wrongStride != 0 {
			g.stride = uint64(numbers.signed())
		}
		g.payload += g.stride
		events = append(events, trace.NewEvent(op, g.payload))
	}
}

// appendGaps writes a count, and for each gap the events since the one before, its period and its length.
func appendGaps(out []byte, gaps []trace.Gap) []byte {
	out, at := binary.AppendUvarint(out, uint64(len(gaps))), uint32(0)
	for _, gap := range gaps {
		for _, number := range [...]uint32{gap.At - at, gap.Period, gap.Length} {
			out = binary.AppendUvarint(out, uint64(number))
		}
		at = gap.At
	}
	return out
}

func readGaps(numbers *varints) []trace.Gap {
	gaps, at := make([]trace.Gap, numbers.below(batchEvents)), uint32(0)
	for i := range gaps {
		at += uint32(numbers.below(batchEvents + 1))
		gaps[i] = trace.Gap{At: at, Period: uint32(numbers.below(trace.MaxPeriod + 1)), Length: uint32(numbers.below(batchLength))}
	}
	return gaps
}

// varints reads numbers, and gives 0 once it has failed.
type varints struct {
	in     []byte
	failed bool
}

func (v *varints) unsigned() uint64 {
	n, length := binary.Uvarint(v.in)
	v.in, v.failed = v.in[max(length, 0):], v.failed || length <= 0
	return n
}

func (v *varints) signed() int64 {
	n := v.unsigned()
	return int64(n>>1) ^ -int64(n&1)
}

func (v *varints) below(limit uint64) uint64 {
	if n := v.unsigned(); n < limit {
		return n
	}
	v.failed = true
	return 0
}

func appendOps(out []byte, ops [][]trace.Step) []byte {
	out = binary.AppendUvarint(out, uint64(len(ops)))
	for _, steps := range ops {
		out = binary.AppendUvarint(out, uint64(len(steps)))
		for _, s := range steps {
			kind := uint64(s.Kind) << 1
			if s.Crossing {
				kind++
			}
			out = binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(out, kind), uint64(s.A)), uint64(s.B))
		}
	}
	return out
}

func readOps(in []byte) ([][]trace.Step, error) {
	numbers := varints{in: in}
	ops := make([][]trace.Step, numbers.below(trace.MaxOps+1))
	for i := range ops {
		ops[i] = make([]trace.Step, numbers.below(uint64(len(numbers.in))/3+1))
		for j := range ops[i] {
			kind := numbers.below(1 << 9)
			ops[i][j] = trace.Step{Kind: trace.Kind(kind >> 1), Crossing: kind&1 == 1, A: uint32(numbers.below(1 << 32)), B: uint32(numbers.below(1 << 32))}
		}
	}
	if numbers.failed {
		return nil, trace.ErrCorrupt
	}
	return ops, nil
}
