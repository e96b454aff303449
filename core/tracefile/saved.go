package tracefile

// This file is the saved form of a trace; docs/formats.md describes it.

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/headroom/headroom/core/trace"
)

const (
	// Version is that of the format which this package writes.
	Version = 2
	// Before firstWithGaps, records of events list no gaps.
	firstWithGaps = 2

	signature   = "\x89HRT\r\n\x1a\n"
	endMark     = "END."
	headerBytes = len(signature) + 4
	// The trailer is the end mark and a CRC-32C of all that comes before that sum.
	trailerBytes = len(endMark) + 4

	// A record lists at most batchEvents, and with its gaps stands for at most batchLength.
	batchEvents, batchLength = 1 << 16, 1 << 19
	maxRecordBytes           = 1 << 29
)

// The kinds of record, in the order in which they come.
const (
	programRecord = 'P'
	opsRecord     = 'O'
	eventsRecord  = 'E'
	outcomeRecord = 'Z'
)

var (
	castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })
	// Both fail only on options that are wrong.
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithEncoderConcurrency(2))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxRecordBytes))
		return d
	})
)

// A Writer is a trace.PackedSink that saves a run. The file is whole after Close.
type Writer struct {
	out       *bufio.Writer
	sum       uint32
	predictor predictor
	pending   trace.Packed
	coded     []byte
	frame     []byte
	// Bytes counts what has been written.
	Bytes uint64
}

// NewWriter begins a saved trace.
func NewWriter(out io.Writer, p *trace.Program) (*Writer, error) {
	w := &Writer{out: bufio.NewWriterSize(out, 1<<16), predictor: newPredictor(p)}
	description, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	return w, errors.Join(
		w.write(binary.LittleEndian.AppendUint32([]byte(signature), Version)),
		w.record(programRecord, description),
		w.record(opsRecord, appendOps(nil, p.Ops)))
}

func (w *Writer) write(data []byte) error {
	w.sum, w.Bytes = crc32.Update(w.sum, castagnoli(), data), w.Bytes+uint64(len(data))
	_, err := w.out.Write(data)
	return err
}

func (w *Writer) record(kind byte, content []byte) error {
	w.frame = encoder().EncodeAll(content, w.frame[:0])
	if err := w.write(binary.AppendUvarint([]byte{kind}, uint64(len(w.frame)))); err != nil {
		return err
	}
	return w.write(w.frame)
}

// Consume implements trace.Sink.
func (w *Writer) Consume(events []trace.Event) error {
	for some := range slices.Chunk(events, batchEvents/4) {
		if err := w.ConsumePacked(trace.Packed{Events: some}); err != nil {
			return err
		}
	}
	return nil
}

// ConsumePacked keeps the gaps, so that no later pass need look for them again.
func (w *Writer) ConsumePacked(p trace.Packed) error {
	if len(p.Events) > batchEvents || p.Len() > batchLength {
		return new(trace.Unpacker).Unpack(p, w.Consume)
	}
	if len(w.pending.Events)+len(p.Events) > batchEvents || w.pending.Len()+p.Len() > batchLength {
		if err := w.Finish(); err != nil {
			return err
		}
	}
	for _, gap := range p.Gaps {
		gap.At += uint32(len(w.pending.Events))
		w.pending.Gaps = append(w.pending.Gaps, gap)
	}
	w.pending.Events = append(w.pending.Events, p.Events...)
	return nil
}

// Finish implements trace.Sink.
func (w *Writer) Finish() (err error) {
	if w.coded, err = w.predictor.encode(appendGaps(w.coded[:0], w.pending.Gaps), w.pending.Events); err != nil {
		return err
	}
	w.pending.Events, w.pending.Gaps = w.pending.Events[:0], w.pending.Gaps[:0]
	return w.record(eventsRecord, w.coded)
}

// Close records how the run ended.
func (w *Writer) Close(outcome trace.Outcome) error {
	description, err := json.Marshal(outcome)
	if err != nil {
		return err
	}
	// A failed write is remembered, and Flush reports it.
	_ = w.record(outcomeRecord, description)
	_ = w.write([]byte(endMark))
	_ = w.write(binary.LittleEndian.AppendUint32(nil, w.sum))
	return w.out.Flush()
}

// Saved is a saved trace that has been checked. It is a trace.Source.
type Saved struct {
	name    string
	version uint32
	body    *io.SectionReader
	program *trace.Program
}

// Open checks a whole file against its checksum, and reads its program.
func Open(name string, file io.ReaderAt, size int64) (*Saved, error) {
	version, err := check(file, size)
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	s := &Saved{name: name, version: version, body: io.NewSectionReader(file, int64(headerBytes), size-int64(headerBytes+trailerBytes)), program: &trace.Program{}}
	records := s.records()
	description, err := records.expect(programRecord)
	if err == nil {
		err = json.Unmarshal(description, s.program)
	}
	if err == nil {
		description, err = records.expect(opsRecord)
	}
	if err == nil {
		s.program.Ops, err = readOps(description)
	}
	if err == nil {
		err = s.program.Check()
	}
	if err != nil {
		return nil, s.damaged(err)
	}
	return s, nil
}

func (s *Saved) damaged(cause error) error {
	return fmt.Errorf("%s is damaged (%w); save the trace again", s.name, cause)
}

func check(file io.ReaderAt, size int64) (version uint32, err error) {
	header, trailer := make([]byte, headerBytes), make([]byte, trailerBytes)
	length, _ := file.ReadAt(header, 0) // a short file fails below
	if !bytes.HasPrefix([]byte(signature), header[:min(length, len(signature))]) {
		return 0, errors.New("is not a saved trace; make one with headroom trace PROGRAM -o FILE.hrt")
	}
	if version = binary.LittleEndian.Uint32(header[len(signature):]); length == headerBytes && (version == 0 || version > Version) {
		return 0, fmt.Errorf("has format version %d, and this headroom reads up to version %d; upgrade headroom", version, Version)
	}
	if _, err := file.ReadAt(trailer, size-int64(trailerBytes)); err != nil || size < int64(headerBytes+trailerBytes) || !bytes.HasPrefix(trailer, []byte(endMark)) {
		return 0, errors.New("is cut short; copy it again, or save the trace again")
	}
	sum := crc32.New(castagnoli())
	if _, err := io.Copy(sum, io.NewSectionReader(file, 0, size-crc32.Size)); err != nil {
		return 0, fmt.Errorf("cannot be read: %w", err)
	}
	if sum.Sum32() != binary.LittleEndian.Uint32(trailer[len(endMark):]) {
		return 0, errors.New("is damaged (its checksum is wrong); copy it again, or save the trace again")
	}
	return version, nil
}

// Program implements trace.Source.
func (s *Saved) Program() *trace.Program { return s.program }

// Play implements trace.Source.
func (s *Saved) Play(ctx context.Context, sinks ...trace.Sink) (trace.Outcome, error) {
	fanout, fanoutCtx := trace.NewFanout(ctx, sinks)
	outcome, err := s.feed(fanoutCtx, fanout)
	if sinkErr := fanout.Close(); errors.Is(sinkErr, trace.ErrCorrupt) {
		err = sinkErr
	} else if sinkErr != nil {
		return outcome, sinkErr
	}
	if err != nil {
		return outcome, s.damaged(err)
	}
	return outcome, nil
}

func (s *Saved) feed(ctx context.Context, fanout *trace.Fanout) (outcome trace.Outcome, err error) {
	records, predictor := s.records(), newPredictor(s.program)
	buffers := make(chan []trace.Event, trace.BatchesInFlight/4)
	for range cap(buffers) {
		buffers <- make([]trace.Event, 0, batchEvents)
	}
	for {
		kind, content, err := records.next()
		switch {
		case err != nil:
			return outcome, err
		case kind == outcomeRecord:
			return outcome, json.Unmarshal(content, &outcome)
		case kind != eventsRecord:
			continue
		}
		var events []trace.Event
		select {
		case events = <-buffers:
		case <-trace.Halted(ctx):
			return outcome, nil
		case <-ctx.Done():
			return outcome, nil
		}
		batch, err := s.decode(&predictor, events[:0], content)
		if err != nil || !fanout.SendPacked(batch, func() { buffers <- events }) {
			return outcome, err
		}
	}
}

func (s *Saved) decode(predictor *predictor, buffer []trace.Event, content []byte) (batch trace.Packed, err error) {
	numbers := varints{in: content}
	if s.version >= firstWithGaps {
		batch.Gaps = readGaps(&numbers)
	}
	if batch.Events, err = predictor.decode(buffer, numbers); err != nil || batch.Len() > batchLength {
		return batch, trace.ErrCorrupt
	}
	return batch, batch.Check()
}

type recordReader struct {
	in      *bufio.Reader
	frame   bytes.Buffer
	content []byte
}

func (s *Saved) records() *recordReader {
	return &recordReader{in: bufio.NewReaderSize(io.NewSectionReader(s.body, 0, s.body.Size()), 1<<16)}
}

// next returns content that is valid until it is called again.
func (r *recordReader) next() (kind byte, content []byte, err error) {
	if kind, err = r.in.ReadByte(); err != nil {
		return 0, nil, err
	}
	length, err := binary.ReadUvarint(r.in)
	if err != nil {
		return 0, nil, err
	}
	r.frame.Reset()
	if _, err := io.CopyN(&r.frame, r.in, int64(min(length, maxRecordBytes))); err != nil {
		return 0, nil, err
	}
	r.content, err = decoder().DecodeAll(r.frame.Bytes(), r.content[:0])
	return kind, r.content, err
}

func (r *recordReader) expect(want byte) ([]byte, error) {
	kind, content, err := r.next()
	if err == nil && kind != want {
		err = errors.New("its records are out of order")
	}
	return content, err
}
