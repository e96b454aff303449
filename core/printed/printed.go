// Package printed compares what a changed program prints with what the untouched
// one does. Lines that differ between untouched runs, such as timings, are left out.
package printed

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// MaxBytes is the most that a program may print on one stream.
const MaxBytes = 256 << 20

// ErrTooMuch refuses more than that.
var ErrTooMuch = fmt.Errorf("the program prints more than the %d MiB that can be compared; try a smaller input", MaxBytes>>20)

// Streams are standard output and standard error.
type Streams [2]string

var streamNames = Streams{"standard output", "standard error"}

// An Expectation is what the untouched program prints.
type Expectation struct {
	// Erratic says that its runs differ in length, so that no line can be matched.
	Erratic bool

	streams [len(Streams{})]Lines
}

// Learn takes in one untouched run.
func (want *Expectation) Learn(run Streams) {
	for s, text := range run {
		want.Erratic = want.Erratic || !want.streams[s].Learn(text)
	}
}

// A Tally counts lines. Those Compared are not blank, and those Near are among them.
type Tally struct{ Compared, Near, Varying int }

// Compare describes the first difference, or gives "". Numbers that are not whole may differ by a relative tolerance.
func (want *Expectation) Compare(run Streams, tolerance float64) (t Tally, difference string) {
	for s, text := range run {
		if difference = want.streams[s].Compare(streamNames[s], text, tolerance, &t); difference != "" {
			break
		}
	}
	return t, difference
}

// Lines are what the untouched program writes to one stream or file.
type Lines struct {
	first  []string
	varies []bool
}

// Learn takes in one untouched run, and reports whether it has as many lines as the first.
func (want *Lines) Learn(text string) bool {
	lines := slices.Collect(strings.Lines(text))
	if want.varies == nil {
		want.first, want.varies = lines, make([]bool, len(lines))
	}
	if len(lines) != len(want.first) {
		return false
	}
	for i, line := range lines {
		want.varies[i] = want.varies[i] || line != want.first[i]
	}
	return true
}

// Compare is that of an Expectation, for the stream or file of this name. It adds to the tally.
func (want *Lines) Compare(name, text string, tolerance float64, t *Tally) (difference string) {
	lines := slices.Collect(strings.Lines(text))
	if len(lines) != len(want.first) {
		return fmt.Sprintf("%s has %d lines, not %d", name, len(lines), len(want.first))
	}
	for i, line := range lines {
		switch expected := want.first[i]; {
		case want.varies[i]:
			t.Varying++
		case line == expected:
			t.Compared += min(len(strings.TrimSpace(line)), 1)
		case tolerance > 0 && nearlyEqual(expected, line, tolerance):
			t.Compared, t.Near = t.Compared+1, t.Near+1
		default:
			return fmt.Sprintf("line %d of %s is %s, not %s", i+1, name, Excerpt(line), Excerpt(expected))
		}
	}
	return ""
}

var number = regexp.MustCompile(`[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`)

func nearlyEqual(a, b string, tolerance float64) bool {
	return slices.Equal(number.Split(a, -1), number.Split(b, -1)) && slices.EqualFunc(number.FindAllString(a, -1), number.FindAllString(b, -1), func(a, b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		return a == b || errX == nil && errY == nil && strings.ContainsAny(a+b, ".eE") && math.Abs(x-y) <= tolerance*max(math.Abs(x), math.Abs(y))
	})
}

// Excerpt quotes the beginning of a text.
func Excerpt(text string) string { return fmt.Sprintf("%.80q", strings.TrimSpace(text)) }
