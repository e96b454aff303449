// Package display turns values into the characters that a reader sees, in the
// same way for every renderer and chart. This file makes any text printable.
package display

import (
	"fmt"
	"image/color"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

const tabStop = 4

// A fixed condition, because the default one follows the locale and the same
// document must give the same output everywhere.
var cells = runewidth.Condition{StrictEmojiNeutral: true}

// Width is the number of terminal cells that s takes.
func Width(s string) int { return cells.StringWidth(s) }

// Cut splits s after at most width cells. The head is empty only if s is, so
// that repeated cutting ends.
func Cut(s string, width int) (head, tail string) {
	head = cells.Truncate(s, width, "")
	if head == "" {
		_, size := utf8.DecodeRuneInString(s)
		head = s[:size]
	}
	return head, s[len(head):]
}

// Shorten fits s into width cells by dropping its middle: names tend to differ
// at both ends, as in "solver.c:120".
func Shorten(s string, width int) string {
	if Width(s) <= width {
		return s
	}
	head := cells.Truncate(s, width/2, "")
	return head + cells.TruncateLeft(s, Width(s)-(width-Width(head)-1), "…")
}

// Line returns s as one printable line. Line breaks and tabs become spaces.
// Whatever could steer a terminal, reorder text or break XML is spelled out,
// as in \x1b or \u202e.
func Line(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n' || r == '\t':
			b.WriteByte(' ')
		case size == 1 && (r == utf8.RuneError || !unicode.IsGraphic(r)):
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case !unicode.IsGraphic(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// Lines splits s into printable lines, with tabs expanded.
func Lines(s string) []string {
	var lines []string
	for raw := range strings.Lines(s) {
		var b strings.Builder
		column := 0
		for i, piece := range strings.Split(strings.TrimRight(raw, "\r\n"), "\t") {
			if piece = Line(piece); i > 0 {
				piece = strings.Repeat(" ", tabStop-column%tabStop) + piece
			}
			column += Width(piece)
			b.WriteString(piece)
		}
		lines = append(lines, b.String())
	}
	return lines
}

// Hex writes a colour as CSS does.
func Hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
