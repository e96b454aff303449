package tracefile_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

const headerBytes, trailerBytes = 12, 8

// FuzzSaved changes what the records hold, and seals the file again, so that the checksum lets it through.
func FuzzSaved(f *testing.F) {
	sample, err := os.ReadFile("testdata/version2.hrt")
	if err != nil {
		f.Fatal(err)
	}
	records := recordsOf(f, sample)
	f.Add(records['P'], records['O'], records['E'])
	packer, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	machine := tracertest.Machine(f)
	f.Fuzz(func(t *testing.T, program, ops, events []byte) {
		file := bytes.Clone(sample[:headerBytes])
		for i, content := range [][]byte{program, ops, events, records['Z']} {
			frame := packer.EncodeAll(content, nil)
			file = append(binary.AppendUvarint(append(file, "POEZ"[i]), uint64(len(frame))), frame...)
		}
		file = append(file, "END."...)
		saved, err := open(binary.LittleEndian.AppendUint32(file, crc32.Checksum(file, crc32.MakeTable(crc32.Castagnoli))))
		var profile *analysis.Profile
		if err == nil {
			subject := analysis.NewSubject(saved, machine)
			defer subject.Close()
			if profile, err = subject.Profile(t.Context(), trace.Exact); err == nil {
				profile.Loops()
				_, err = subject.Simulate(t.Context(), analysis.Question{Strategy: sim.Doacross | sim.Calls})
			}
		}
		if err != nil && bytes.Equal(program, records['P']) && bytes.Equal(ops, records['O']) && bytes.Equal(events, records['E']) {
			t.Errorf("the sample itself is refused: %v", err)
		}
	})
}

// recordsOf gives the first record of each kind.
func recordsOf(t testing.TB, file []byte) map[byte][]byte {
	records := map[byte][]byte{}
	unpacker, _ := zstd.NewReader(nil)
	defer unpacker.Close()
	for rest := file[headerBytes : len(file)-trailerBytes]; len(rest) > 0; {
		length, size := binary.Uvarint(rest[1:])
		content, err := unpacker.DecodeAll(rest[1+size:][:length], nil)
		if err != nil {
			t.Fatal(err)
		}
		if records[rest[0]] == nil {
			records[rest[0]] = content
		}
		rest = rest[1+size:][length:]
	}
	return records
}
