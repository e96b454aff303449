package plan

// This file compares what two runs printed.

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	maxOutputBytes = 256 << 20
	excerptLength  = 80
)

var (
	streamNames = [2]string{"standard output", "standard error"}
	number      = regexp.MustCompile(`[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`)
)

// An expectation is what the untouched program prints.
type expectation struct {
	ending string
	lines  [2][]string
	// varies marks the lines that differ between its runs, such as timings.
	varies [2][]bool
	// erratic says that its runs differ in length.
	erratic bool
}

func readLines(path string) ([]string, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxOutputBytes {
		return nil, fmt.Errorf("the program prints more than the %d MiB that --verify compares; try a smaller input", maxOutputBytes>>20)
	}
	text, err := os.ReadFile(path)
	return linesOf(string(text)), err
}

func (want *expectation) learn(e execution) error {
	for s, path := range e.streams {
		lines, err := readLines(path)
		if err != nil {
			return err
		}
		if want.ending == "" {
			want.lines[s], want.varies[s] = lines, make([]bool, len(lines))
		}
		if want.erratic = want.erratic || len(lines) != len(want.lines[s]); want.erratic {
			continue
		}
		for i, line := range lines {
			want.varies[s][i] = want.varies[s][i] || line != want.lines[s][i]
		}
	}
	want.ending = e.ending
	return nil
}

func (want *expectation) compare(got execution, tolerance float64) (Status, string, error) {
	if want.erratic {
		return Unverified, "the original prints another number of lines each time; give --check", nil
	}
	var compared, varying, near int
	for s, path := range got.streams {
		lines, err := readLines(path)
		if err != nil {
			return "", "", err
		}
		if len(lines) != len(want.lines[s]) {
			return Differs, fmt.Sprintf("%s has %d lines, not %d", streamNames[s], len(lines), len(want.lines[s])), nil
		}
		for i, line := range lines {
			switch expected := want.lines[s][i]; {
			case want.varies[s][i]:
				varying++
			case line == expected:
				compared += min(len(strings.TrimSpace(line)), 1)
			case nearlyEqual(expected, line, tolerance):
				compared, near = compared+1, near+1
			default:
				return Differs, fmt.Sprintf("line %d of %s is %s, not %s", i+1, streamNames[s], excerpt(line), excerpt(expected)), nil
			}
		}
	}
	if compared == 0 {
		return Unverified, "the program prints nothing that repeats; print its results, or give --check", nil
	}
	var notes []string
	if near > 0 {
		notes = append(notes, fmt.Sprintf("lines equal only within the tolerance: %d", near))
	}
	if varying > 0 {
		notes = append(notes, fmt.Sprintf("lines left out, as they vary in the original too: %d", varying))
	}
	return Verified, strings.Join(notes, "; "), nil
}

// nearlyEqual lets numbers differ that are not whole, and nothing else.
func nearlyEqual(a, b string, tolerance float64) bool {
	return slices.Equal(number.Split(a, -1), number.Split(b, -1)) && slices.EqualFunc(number.FindAllString(a, -1), number.FindAllString(b, -1), func(a, b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		return a == b || errX == nil && errY == nil && strings.ContainsAny(a+b, ".eE") && math.Abs(x-y) <= tolerance*max(math.Abs(x), math.Abs(y))
	})
}

func excerpt(text string) string { return fmt.Sprintf("%.*q", excerptLength, strings.TrimSpace(text)) }
