package tracertest

// This file makes subjects of text traces, which need no compiler.

import (
	"strings"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/tracefile"
)

// TextSubject reads a text trace, in which a semicolon also ends a line.
func TextSubject(t testing.TB, text string) *analysis.Subject {
	t.Helper()
	source, err := tracefile.ReadText("test.trace", strings.NewReader(strings.ReplaceAll(text, ";", "\n")))
	if err != nil {
		t.Fatal(err)
	}
	return analysis.NewSubject(source, Machine(t))
}
