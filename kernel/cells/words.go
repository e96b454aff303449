package cells

// This file splits a line into words as a shell would. It keeps their places,
// which completion needs, and leaves variables for later.

import (
	"regexp"
	"strconv"
	"strings"
)

const identifier = `[A-Za-z_][A-Za-z0-9_]*`

var (
	reference = regexp.MustCompile(`^\$(?:(` + identifier + `)|\{(` + identifier + `)\})`)
	// papermill writes a list as Python does.
	pythonList = regexp.MustCompile(`^\[([^][\n]*)\]`)
)

// A Word is one word of a line.
type Word struct {
	Start int
	// Raw is the word as it was typed.
	Raw    string
	pieces []piece
}

// End is the offset just after the word.
func (w Word) End() int { return w.Start + len(w.Raw) }

// A piece is text, or the name of a variable.
type piece struct {
	text             string
	variable, quoted bool
}

type scanner struct {
	code       string
	at         int
	unfinished bool
}

func (s *scanner) sees(text string) bool { return strings.HasPrefix(s.code[s.at:], text) }
func (s *scanner) done() bool            { return s.at >= len(s.code) }

// words stops at the end of the line, and says where its comment began.
func (s *scanner) words(value bool) (words []Word, end int) {
	for !s.done() && !s.sees("\n") {
		switch {
		case s.sees("#"):
			comment, _, _ := strings.Cut(s.code[s.at:], "\n")
			end, s.at = s.at, s.at+len(comment)
			return words, end
		case s.sees("\\\n"):
			s.at += 2
			s.unfinished = s.done()
		case strings.IndexByte(" \t\r", s.code[s.at]) >= 0:
			s.at++
		default:
			words = append(words, s.word(value))
		}
	}
	return words, s.at
}

func (s *scanner) word(value bool) Word {
	w := Word{Start: s.at}
	if match := pythonList.FindStringSubmatch(s.code[s.at:]); match != nil && value {
		for _, item := range strings.Split(match[1], ", ") {
			element := scanner{code: strings.TrimSpace(item)}
			w.pieces = append(append(w.pieces, element.word(true).pieces...), piece{text: ",", quoted: true})
		}
		w.pieces, s.at = w.pieces[:len(w.pieces)-1], s.at+len(match[0])
	}
	for !s.done() && strings.IndexByte(" \t\r\n", s.code[s.at]) < 0 && !s.sees("\\\n") {
		if quote := s.code[s.at]; quote == '\'' || quote == '"' {
			w.pieces = append(w.pieces, s.quoted(quote, value)...)
		} else {
			w.pieces = append(w.pieces, s.piece())
		}
	}
	w.Raw = s.code[w.Start:s.at]
	return w
}

func (s *scanner) take(bytes int) string {
	s.at += bytes
	return s.code[s.at-bytes : s.at]
}

func (s *scanner) piece() piece {
	if s.sees("$") {
		if match := reference.FindStringSubmatch(s.code[s.at:]); match != nil {
			s.at += len(match[0])
			return piece{text: match[1] + match[2], variable: true}
		}
	}
	if s.sees(`\`) {
		if s.at++; s.done() {
			s.unfinished = true
			return piece{}
		}
		return piece{text: s.take(1), quoted: true}
	}
	return piece{text: s.take(1)}
}

// quoted reads to the closing quote. In a value, double quotes have Python's escapes, as papermill writes them.
func (s *scanner) quoted(quote byte, value bool) []piece {
	pieces := []piece{{quoted: true}}
	for s.at++; !s.done() && s.code[s.at] != quote; {
		var next piece
		char, _, rest, err := strconv.UnquoteChar(s.code[s.at:], '"')
		switch double := quote == '"'; {
		case double && value && s.sees(`\`) && err == nil:
			next.text, s.at = string(char), len(s.code)-len(rest)
		case double && (s.sees("$") || s.sees(`\"`) || s.sees(`\\`) || s.sees(`\$`)):
			next = s.piece()
		default:
			next.text = s.take(1)
		}
		next.quoted = true
		pieces = append(pieces, next)
	}
	if s.done() {
		s.unfinished = true
	} else {
		s.at++
	}
	return pieces
}
