package shadow

import (
	"math/rand/v2"
	"testing"
)

// Random reads, writes and frees must leave each byte with the history that a
// plain array of bytes has, also across a chunk boundary.
func TestAgreesWithByteArray(t *testing.T) {
	const span = 200
	const base = 5*chunkBytes - span/2
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		m, err := New(32)
		if err != nil {
			t.Fatal(err)
		}
		var want [span]uint64
		for stamp := uint64(1); stamp < 200; stamp++ {
			size := []uint64{1, 2, 3, 4, 8, 8, 13, 70}[random.IntN(8)]
			offset := random.Uint64N(span - size)
			if random.IntN(3) > 0 {
				offset = max((base+offset)&^(min(size, 8)-1), base) - base
			}
			set := func(c *Cell) { c.B, m.words(c)[3] = stamp, stamp }
			value := stamp
			switch address := base + offset; random.IntN(4) {
			case 0:
				m.Forget(address, size, nil)
				value = 0
			case 1:
				m.Overwrite(address, size, set)
			case 2:
				m.Each(address, size, func(*Cell) {})
				continue
			default:
				if c := m.Match(address, TagOf(size)); c != nil {
					set(c)
				} else if c := m.Claim(address, TagOf(size)); c != nil {
					set(c)
				} else {
					m.Each(address, size, set)
				}
			}
			for i := range size {
				want[offset+i] = value
			}
		}
		var got [span]uint64
		m.All(func(address, width uint64, c *Cell) {
			if m.words(c)[3] != c.B {
				t.Fatalf("seed %d: a split lost part of a wide cell", seed)
			}
			for i := range width {
				got[address-base+i] += c.B
			}
		})
		if got != want {
			t.Fatalf("seed %d:\n got %v\nwant %v", seed, got, want)
		}
		m.Close()
	}
}

// A chunk that is all covered gives its bits back, and must still split, refuse and forget its pieces.
func TestAFullChunk(t *testing.T) {
	m, err := New(16)
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	const base = 3 * chunkBytes
	covered := func() (bytes uint64) {
		m.All(func(_, width uint64, _ *Cell) { bytes += width })
		return bytes
	}
	for range 2 {
		m.Each(base, chunkBytes, func(*Cell) {})
		if m.Claim(base+4, TagOf(4)) != nil || !headerOf(m.chunk(base)).shed || covered() != chunkBytes {
			t.Fatalf("a full chunk has room, keeps its bits, or has %d bytes", covered())
		}
		if m.Forget(base+3, 70, nil); covered() != chunkBytes-70 || m.Claim(base+4, TagOf(4)) == nil {
			t.Fatalf("after forgetting 70 bytes it has %d, or no room", covered())
		}
		if m.Forget(base, chunkBytes, nil); covered() != 0 {
			t.Fatalf("%d bytes are left", covered())
		}
	}
}
