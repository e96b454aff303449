// Tests of printable text and of numbers.

package display

import (
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestSpellings(t *testing.T) {
	for _, c := range [][2]string{
		{Integer(-1234567), "-1,234,567"},
		{Decimal(0.01234), "0.0123"}, {Decimal(9.996), "10.0"}, {Decimal(1234.5), "1,235"}, {Decimal(1e30), "1e+30"},
		{Number(12), "12"}, {Number(math.NaN()), "n/a"},
		{Ratio(1.875), "1.88×"}, {Ratio(12.34), "12.3×"}, {Ratio(math.Inf(1)), "∞×"},
		{Percent(0.1234), "12.3%"}, {Percent(0.0001), "<0.1%"}, {Percent(0), "0.0%"},
		{Count(1, "row"), "1 row"}, {Count(1000, "row"), "1,000 rows"},
		{Line("a\x1b[2J\n\u202e\u009b\xffé"), `a\x1b[2J \u202e\u009b\xffé`},
		{Shorten("solver_main.c:120", 10), "solve…:120"},
		{LaTeX(`\a_b --x [中]`), `\textbackslash{}a\_b -{}-x {[}{[}U+4E2D{]}{]}`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestLinesExpandTabsByDisplayWidth(t *testing.T) {
	got, want := Lines("\ta\r\n\n中\tb"), []string{"    a", "", "中  b"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnyBytesBecomePrintable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := Line(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + rapid.String().Draw(t, "runes"))
		if !utf8.ValidString(s) || strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsGraphic(r) }) || Line(s) != s {
			t.Fatalf("%q is not printable", s)
		}
	})
}

func TestShortenFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, width := rapid.StringMatching(`[aé中 ]{0,30}`).Draw(t, "s"), rapid.IntRange(2, 20).Draw(t, "width")
		if short := Shorten(s, width); Width(short) > width {
			t.Fatalf("%q is wider than %d", short, width)
		}
	})
}
