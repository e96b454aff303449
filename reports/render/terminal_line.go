// Lines of styled text, which are measured, padded and wrapped before any
// escape sequence is put in.

package render

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// SGR parameters.
const (
	bold  = "1"
	faint = "2"
)

// A run is printable text in one style.
type run struct{ text, style string }

type line []run

// styled is the only way for text to enter a line, and makes it printable.
func styled(text, style string) line { return line{{display.Line(text), style}} }

func spaces(n int) line { return styled(strings.Repeat(" ", max(n, 0)), "") }

func join(parts ...line) line { return slices.Concat(parts...) }

func textLine(text doc.Text) line {
	var l line
	for _, span := range text {
		style := ""
		switch span.Style {
		case doc.EmphasisStyle:
			style = bold
		case doc.BadgeStyle:
			style = span.Tone.ANSI()
		}
		l = append(l, styled(span.Text, style)...)
	}
	return l
}

func (l line) width() int {
	width := 0
	for _, r := range l {
		width += display.Width(r.text)
	}
	return width
}

func widest(lines []line) int {
	width := 0
	for _, l := range lines {
		width = max(width, l.width())
	}
	return width
}

func (l line) padded(width int, alignRight bool) line {
	if alignRight {
		return join(spaces(width-l.width()), l)
	}
	return join(l, spaces(width-l.width()))
}

// cut splits the line after at most width cells, and after at least one character.
func (l line) cut(width int) (head, tail line) {
	used := 0
	for i, r := range l {
		if used+display.Width(r.text) <= width {
			used += display.Width(r.text)
			continue
		}
		before, after := display.Cut(r.text, width-used)
		if used > 0 && used+display.Width(before) > width {
			return l[:i:i], l[i:]
		}
		return append(l[:i:i], run{before, r.style}), join(line{{after, r.style}}, l[i+1:])
	}
	return l, nil
}

// words splits the line at spaces. A word may change style midway.
func (l line) words() []line {
	words := []line{nil}
	for _, r := range l {
		for i, piece := range strings.Split(r.text, " ") {
			if i > 0 {
				words = append(words, nil)
			}
			words[len(words)-1] = append(words[len(words)-1], run{piece, r.style})
		}
	}
	return words
}

// wrap breaks the line between words, and inside those that are longer than width.
func (l line) wrap(width int) []line {
	if l.width() == 0 {
		return nil
	}
	if l.width() <= width {
		return []line{l}
	}
	var lines []line
	for _, word := range l.words() {
		if last := len(lines) - 1; last >= 0 && lines[last].width()+1+word.width() <= width {
			lines[last] = join(lines[last], spaces(1), word)
			continue
		}
		lines = append(lines, word.fold(width)...)
	}
	return lines
}

// fold breaks the line every width cells.
func (l line) fold(width int) []line {
	var lines []line
	for len(l) > 0 {
		var head line
		if head, l = l.cut(width); head.width() > 0 {
			lines = append(lines, head)
		}
	}
	return lines
}

// hanging wraps body to the right of head.
func hanging(head, body line, width int) []line {
	wrapped := body.wrap(max(width-head.width(), narrowest/4))
	if len(wrapped) == 0 {
		return []line{head}
	}
	return append([]line{join(head, wrapped[0])}, indented(head.width(), wrapped[1:])...)
}

func indented(by int, lines []line) []line { return prefixed(spaces(by), lines) }

func prefixed(prefix line, lines []line) []line {
	for i := range lines {
		lines[i] = join(prefix, lines[i])
	}
	return lines
}

// encode gives the line as the terminal takes it, without trailing spaces.
func (l line) encode(color bool) string {
	var b strings.Builder
	for _, r := range l {
		if color && r.style != "" && strings.TrimSpace(r.text) != "" {
			b.WriteString("\x1b[" + r.style + "m" + r.text + "\x1b[0m")
		} else {
			b.WriteString(r.text)
		}
	}
	return strings.TrimRight(b.String(), " ")
}
