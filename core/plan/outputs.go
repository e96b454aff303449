package plan

// This file judges what a run printed.

import (
	"fmt"
	"os"
	"strings"

	"github.com/headroom/headroom/core/printed"
)

// An expectation is what the untouched program prints, and how it ends.
type expectation struct {
	printed.Expectation
	ending string
}

func (e execution) read() (streams printed.Streams, err error) {
	for s, path := range e.streams {
		if info, err := os.Stat(path); err == nil && info.Size() > printed.MaxBytes {
			return streams, printed.ErrTooMuch
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return streams, err
		}
		streams[s] = string(text)
	}
	return streams, nil
}

func (want *expectation) learn(e execution) error {
	streams, err := e.read()
	if err == nil {
		want.Learn(streams)
		want.ending = e.ending
	}
	return err
}

func (want *expectation) compare(got execution, tolerance float64) (Status, string, error) {
	if want.Erratic {
		return Unverified, "the original prints another number of lines each time; give --check", nil
	}
	streams, err := got.read()
	if err != nil {
		return "", "", err
	}
	tally, difference := want.Compare(streams, tolerance)
	if difference != "" {
		return Differs, difference, nil
	}
	if tally.Compared == 0 {
		return Unverified, "the program prints nothing that repeats; print its results, or give --check", nil
	}
	var notes []string
	if tally.Near > 0 {
		notes = append(notes, fmt.Sprintf("lines equal only within the tolerance: %d", tally.Near))
	}
	if tally.Varying > 0 {
		notes = append(notes, fmt.Sprintf("lines left out, as they vary in the original too: %d", tally.Varying))
	}
	return Verified, strings.Join(notes, "; "), nil
}
