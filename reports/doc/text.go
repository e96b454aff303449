// Running text, built by chaining: Plain("Privatize ").Code(name).Plain(".").

package doc

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/reports/doc/tone"
)

// An Anchor names a place in a document. Any string will do. A link to an
// anchor that the document lacks is shown as ordinary text.
type Anchor string

// A Style is how a span is set.
type Style uint8

// The styles.
const (
	PlainStyle Style = iota
	EmphasisStyle
	CodeStyle
	BadgeStyle
)

// A Span is a run of text in one style.
type Span struct {
	Text  string
	Style Style
	Tone  tone.Tone // of a badge
	Link  Anchor
}

// Text is a sequence of spans. As a block it is a paragraph. Its methods return
// a longer copy, so one beginning can have several endings.
type Text []Span

// Plain begins a text with ordinary words.
func Plain(s string) Text { return Text{}.Plain(s) }

// Plainf is Plain of fmt.Sprintf.
func Plainf(format string, args ...any) Text { return Text{}.Plainf(format, args...) }

// Emphasis begins a text with words that stand out.
func Emphasis(s string) Text { return Text{}.Emphasis(s) }

// Code begins a text with a name or command.
func Code(s string) Text { return Text{}.Code(s) }

// Plain adds ordinary words.
func (t Text) Plain(s string) Text { return t.With(Span{Text: s}) }

// Plainf is Plain of fmt.Sprintf.
func (t Text) Plainf(format string, args ...any) Text { return t.Plain(fmt.Sprintf(format, args...)) }

// Emphasis adds words that stand out.
func (t Text) Emphasis(s string) Text { return t.With(Span{Text: s, Style: EmphasisStyle}) }

// Code adds a name or command.
func (t Text) Code(s string) Text { return t.With(Span{Text: s, Style: CodeStyle}) }

// Badge adds a word in a tone.
func (t Text) Badge(s string, of tone.Tone) Text {
	return t.With(Span{Text: s, Style: BadgeStyle, Tone: of})
}

// With adds spans, such as those of another text.
func (t Text) With(spans ...Span) Text { return append(t[:len(t):len(t)], spans...) }

// LinkTo makes the last span a link.
func (t Text) LinkTo(anchor Anchor) Text {
	if len(t) == 0 {
		return t
	}
	last := t[len(t)-1]
	last.Link = anchor
	return t[:len(t)-1].With(last)
}

// String is the text without its styles.
func (t Text) String() string {
	var b strings.Builder
	for _, span := range t {
		b.WriteString(span.Text)
	}
	return b.String()
}
