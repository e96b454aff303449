package depend

// This file counts, in machine code, the distances that differ from their row's
// usual one. Its buckets never grow, so counting cannot fail, and each lies within
// one of a stats.Histogram, so moving them there loses nothing.

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/headroom/headroom/core/x86"
)

// There are 1<<octaveBits buckets for each doubling of the distance.
const octaveBits = 6

// The padding keeps the same bucket of different rows out of one cache set.
type buckets [(64-stampShift)<<octaveBits + 20]struct {
	count uint64
	// excess sums how far each distance lies above the bucket's lowest.
	excess uint64
}

type scattered struct {
	least, greatest uint64
	buckets         *buckets
}

// newScattered takes its buckets from outside the heap, where only those in use cost memory.
func (d *Profiler) newScattered() scattered {
	const atOnce = 256
	if len(d.spareBuckets) == 0 {
		if region := d.memory.Reserve(atOnce * unsafe.Sizeof(buckets{})); region != nil {
			d.spareBuckets = unsafe.Slice((*buckets)(region), atOnce)
		} else { // the run ends with this batch
			d.spareBuckets = make([]buckets, 1)
		}
	}
	s := scattered{least: math.MaxUint64, buckets: &d.spareBuckets[0]}
	d.spareBuckets = d.spareBuckets[1:]
	return s
}

func bucketOf(distance uint64) (index, lowest uint64) {
	dropped := uint64(max(bits.Len64(distance)-1-octaveBits, 0))
	return dropped<<octaveBits + distance>>dropped, distance >> dropped << dropped
}

// writeScatter counts the distance in x.
func (t *templates) writeScatter() *x86.Label {
	const excess, bucketBits = wordB, 4
	entry, row := t.Here(), x86.ViewOf[row](rowReg)
	widen := func(c x86.Condition, bound *uint64) {
		var within x86.Label
		t.If(t.x, c, row.Field(bound), t.Cold(func() {
			t.Mov(row.Field(bound), t.x)
			t.Jump(&within)
		}))
		t.Bind(&within)
	}
	widen(x86.Below, &row.Like.least)
	widen(x86.Above, &row.Like.greatest)
	t.Push(excess)
	t.Mov(excess, t.x)
	t.Or(excess, x86.Imm(1<<octaveBits))
	t.LeadingZeros(excess, excess)
	t.Mov(t.y, x86.Imm(63-octaveBits))
	t.Sub(t.y, excess)
	t.LowBits(excess, t.x, t.y)
	t.ShrBy(t.x, t.x, t.y)
	t.Shl(t.y, octaveBits)
	t.Add(t.x, t.y)
	t.Shl(t.x, bucketBits)
	t.Add(t.x, row.Field(&row.Like.buckets))
	t.Add(t.x.At(0), x86.Imm(1))
	t.Add(t.x.At(8), excess)
	t.Pop(excess)
	t.Ret()
	return entry
}

// gather moves the buckets into the histogram. The extremes go as they are, and
// the rest of a bucket as the two whole numbers around its mean.
func (r *row) gather() {
	if r.greatest == 0 {
		return
	}
	for _, extreme := range [2]uint64{r.least, r.greatest} {
		if index, lowest := bucketOf(extreme); r.buckets[index].count > 0 {
			r.buckets[index].count--
			r.buckets[index].excess -= extreme - lowest
			r.add(extreme, 1)
		}
	}
	for distance := r.least; distance <= r.greatest; {
		index, lowest := bucketOf(distance)
		if b := r.buckets[index]; b.count > 0 {
			mean, above := lowest+b.excess/b.count, b.excess%b.count
			r.add(mean, b.count-above)
			r.add(mean+1, above)
		}
		distance = lowest + 1<<max(index>>octaveBits, 1)>>1
	}
	r.scattered = scattered{}
}
