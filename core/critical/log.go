package critical

// This file keeps the waits in blocks. Only one is in memory: the last while
// the run goes on, and then each earlier one that the path leads through.

import (
	"encoding/binary"
	"fmt"
	"os"

	"github.com/headroom/headroom/core/janitor"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

const blockEntries = 1 << 14

type entry struct {
	sim.Wait
	region uint32
}

type log struct {
	file *os.File
	// block holds the entries from first+1 on, and the file has those before it up to offset.
	block  []entry
	first  sim.Mark
	offset int64
	bytes  []byte
	err    error
}

func newLog() (*log, error) {
	file, err := janitor.File()
	if err != nil {
		return nil, err
	}
	return &log{file: file}, os.Remove(file.Name()) // it vanishes with headroom, however that ends
}

func (l *log) close() { _ = l.file.Close() } // it has no name, and is read no more

func (l *log) add(e entry) sim.Mark {
	if len(l.block) == blockEntries {
		l.spill()
	}
	l.block = append(l.block, e)
	return l.first + sim.Mark(len(l.block))
}

// spill ends each block with its length, so that they can be read from last to first.
func (l *log) spill() {
	b := l.bytes[:0]
	var until sim.Tick
	for i, e := range l.block {
		b = binary.AppendVarint(b, int64(e.Until-until))
		back := uint64(l.first-e.Mark) + uint64(i)
		for _, n := range [...]uint64{e.Until - e.From, back, uint64(e.Source), uint64(e.Sink), uint64(e.region)<<3 | uint64(e.Kind)} {
			b = binary.AppendUvarint(b, n)
		}
		until = e.Until
	}
	b = binary.LittleEndian.AppendUint32(b, uint32(len(b)))
	if _, err := l.file.WriteAt(b, l.offset); err != nil && l.err == nil {
		l.err = fmt.Errorf("cannot log the waits; set TMPDIR to a folder with more room: %w", err)
	}
	l.bytes, l.block, l.first, l.offset = b, l.block[:0], l.first+blockEntries, l.offset+int64(len(b))
}

// get must be given ever smaller marks. Mark 0 is the start of the run, and has the zero entry.
func (l *log) get(mark sim.Mark) (entry, error) {
	for mark != 0 && mark <= l.first && l.err == nil {
		var length [4]byte
		if _, l.err = l.file.ReadAt(length[:], l.offset-4); l.err != nil {
			break
		}
		size := int64(binary.LittleEndian.Uint32(length[:]))
		if l.first, l.offset = l.first-blockEntries, l.offset-4-size; mark > l.first {
			l.load(size)
		}
	}
	if mark == 0 || l.err != nil {
		return entry{}, l.err
	}
	return l.block[mark-l.first-1], nil
}

func (l *log) load(size int64) {
	b := make([]byte, size)
	if _, l.err = l.file.ReadAt(b, l.offset); l.err != nil {
		return
	}
	next := func() uint64 {
		n, length := binary.Uvarint(b)
		b = b[length:]
		return n
	}
	var until sim.Tick
	l.block = l.block[:blockEntries]
	for i := range l.block {
		change, length := binary.Varint(b)
		b, until = b[length:], until+sim.Tick(change)
		w := sim.Wait{Until: until, From: until - next(), Mark: l.first + sim.Mark(i) - sim.Mark(next()), Source: uint32(next()), Sink: uint32(next())}
		label := next()
		w.Kind = trace.Dependence(label) & trace.AnyDependence
		l.block[i] = entry{w, uint32(label >> 3)}
	}
}
