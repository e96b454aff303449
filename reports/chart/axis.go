// Axes: how values become coordinates, and where the ticks go.

package chart

import (
	"math"
	"slices"
	"strconv"

	"github.com/headroom/headroom/reports/doc/display"
)

// An Axis describes one quantity.
type Axis struct {
	Label string
	Unit  string // written straight after each value, such as "×" or "%"
	Scale Scale
}

// A Scale spaces values along an axis.
type Scale uint8

// The scales. Log2 is Log with ticks at powers of two, as for processor counts.
const (
	Linear Scale = iota
	Log
	Log2
)

// Format writes a value with the axis's unit.
func (a Axis) Format(v float64) string {
	if math.IsNaN(v) {
		return display.Number(v)
	}
	return display.Number(v) + display.Line(a.Unit)
}

// position is the coordinate of v, if it has one. Values so large that the
// span between two of them could overflow have none.
func (a Axis) position(v float64) (float64, bool) {
	if a.Scale != Linear {
		v = math.Log10(v)
	}
	return v, math.Abs(v) < 1e300
}

// A ruler is an axis laid out.
type ruler struct {
	label    string
	unit     string
	min, max float64
	ticks    []tick
	kind     rulerKind
	downward bool
}

type rulerKind uint8

const (
	hidden      rulerKind = iota
	linear                // a live chart picks its own ticks, to follow zooming
	logarithmic           // coordinates are logarithms
	categorical           // slot i runs from i to i+1
)

type tick struct {
	at    float64
	label string
}

func (r ruler) gridLines() []tick {
	if r.kind == categorical {
		return nil
	}
	return r.ticks
}

func hiddenRuler(length float64) ruler { return ruler{max: length} }

func categoryRuler(label string, names []string) ruler {
	r := ruler{label: display.Line(label), max: float64(len(names)), kind: categorical}
	for i, name := range names {
		r.ticks = append(r.ticks, tick{float64(i) + 0.5, display.Shorten(display.Line(name), 36)})
	}
	return r
}

// ruler lays the axis out over the coordinates from low to high.
func (a Axis) ruler(low, high float64) ruler {
	if high-low <= math.Max(math.Abs(high)*1e-12, 1e-300) {
		high = low + math.Max(1, math.Abs(low)/10)
	}
	r := ruler{label: display.Line(a.Label), unit: display.Line(a.Unit), min: low, max: high, kind: linear}
	values := roundValues(low, high)
	if a.Scale != Linear {
		r.kind, values = logarithmic, a.Scale.powers(low, high)
	}
	for _, v := range values {
		if at, ok := a.position(v); ok && at >= low-(high-low)*1e-9 && at <= high+(high-low)*1e-9 {
			r.ticks = append(r.ticks, tick{min(max(at, low), high), abbreviate(v) + r.unit})
		}
	}
	return r
}

// roundValues covers a range with about six multiples of 1, 2 or 5 times a power of ten.
func roundValues(low, high float64) []float64 {
	rough := (high - low) / 7
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough {
			step *= factor
			break
		}
	}
	var values []float64
	for i := range 10 {
		values = append(values, (math.Floor(low/step)+float64(i))*step)
	}
	return values
}

// powers covers a range of logarithms with round values: more than the powers
// of the base if those are few, and not all of them if they are many.
func (s Scale) powers(low, high float64) []float64 {
	base, factors := 10.0, []float64{1}
	switch {
	case high-low < 0.6:
		return roundValues(math.Pow(10, low), math.Pow(10, high))
	case s == Log2:
		base = 2
	case high-low < 2.5:
		factors = []float64{1, 2, 5}
	}
	first, last := low/math.Log10(base), high/math.Log10(base)
	stride := math.Ceil((last - first) / 12)
	var values []float64
	for power := math.Floor(first/stride) * stride; power <= last+1; power += stride {
		for _, factor := range factors {
			values = append(values, factor*math.Pow(base, power))
		}
	}
	return values
}

// abbreviate writes a tick's value: 2.5M, but 1,024 in full.
func abbreviate(v float64) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 13, 64), 64) // drops rounding error
	size := math.Abs(v)
	for i, suffix := range slices.Backward([]string{"k", "M", "G", "T"}) {
		unit := math.Pow(1000, float64(i+1))
		if size >= max(unit, 1e4) && size < 1000*unit && math.Mod(size, unit/10) == 0 {
			return strconv.FormatFloat(v/unit, 'f', -1, 64) + suffix
		}
	}
	if v == math.Trunc(v) && size < 1e15 {
		return display.Integer(int64(v))
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// An extent is the range of the coordinates seen so far.
type extent struct {
	low, high float64
	seen      bool
}

func (e *extent) include(at float64) {
	if !e.seen {
		*e = extent{at, at, true}
	}
	e.low, e.high = min(e.low, at), max(e.high, at)
}
