// Numbers as people read them: grouped digits and about three figures.

package display

import (
	"math"
	"strconv"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var english = sync.OnceValue(func() *message.Printer { return message.NewPrinter(language.English) })

// Whole is any type that counts.
type Whole interface {
	~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64
}

// Integer gives 1,234,567.
func Integer[N Whole](n N) string { return english().Sprintf("%d", n) }

// Count gives "1 loop" or "1,200 loops", for nouns whose plural adds an s.
func Count[N Whole](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Integer(n) + " " + noun
}

// Decimal gives three significant figures, or all of the whole part:
// 0.0123, 1.50, 12.3, 1,234.
func Decimal(v float64) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return "n/a"
	case math.IsInf(v, 1):
		return "∞"
	case math.IsInf(v, -1):
		return "-∞"
	case size == 0:
		return "0"
	case size < 0.1 || size >= 1e18:
		return strconv.FormatFloat(v, 'g', 3, 64)
	case size < 9.995:
		return strconv.FormatFloat(v, 'f', 2, 64)
	case size < 99.95:
		return strconv.FormatFloat(v, 'f', 1, 64)
	}
	return Integer(int64(math.Round(v)))
}

// Number is Decimal, except that a whole number has no fraction.
func Number(v float64) string {
	if v == math.Trunc(v) && math.Abs(v) < 100 {
		return Integer(int64(v))
	}
	return Decimal(v)
}

// Ratio gives 12.3×.
func Ratio(v float64) string { return Decimal(v) + "×" }

// Percent gives 12.3% for the fraction 0.123. A small share is not shown as none.
func Percent(fraction float64) string {
	switch {
	case math.IsNaN(fraction) || math.IsInf(fraction, 0):
		return Decimal(fraction)
	case fraction > 0 && fraction < 0.0005:
		return "<0.1%"
	}
	return english().Sprintf("%.1f%%", 100*fraction)
}
