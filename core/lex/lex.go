// Package lex cuts C, C++ and Fortran into tokens, for the commands that read or
// write pragmas. It expands no macro, and takes any text, even one that no compiler would.
package lex

import (
	"regexp"
	"slices"
	"strings"
)

// A Token is a word, a number, a string or a mark. Its offset is in bytes from the start of the file.
type Token struct {
	Text         string
	Line, Offset int
}

// Join spells tokens with one space wherever the source had anything between them.
func Join(tokens []Token) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && tokens[i-1].Offset+len(tokens[i-1].Text) != t.Offset {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}

// plainBlanks keeps every offset, while it ends each line with a line feed and replaces no-break spaces.
var plainBlanks = strings.NewReplacer("\r\n", "\r\n", "\r", "\n", "\u00a0", "  ", "\ufeff", "   ")

const (
	cComment = `//(?:\\\r?\n|[^\n])*|/\*.*?\*/`
	cString  = `R"\(.*?\)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`
)

var cToken = regexp.MustCompile(`(?s)` + cComment + `|\\\r?\n|#(?:` + cComment + `|` + cString + `|\\\r?\n|[^\n])*|` + cString +
	`|\.?\d(?:[eEpP][-+]|'\w|[\w.])*|[\w$\x{80}-\x{10FFFF}]+|\+\+|--|->|::|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S`)

// C leaves out comments. A line for the preprocessor is one token, so nothing in a macro's definition is taken for code.
func C(text string) (tokens []Token) {
	text = plainBlanks.Replace(text)
	line, done := 1, 0
	for _, at := range cToken.FindAllStringIndex(text, -1) {
		line, done = line+strings.Count(text[done:at[0]], "\n"), at[0]
		if word := text[at[0]:at[1]]; !strings.HasPrefix(word, "//") && !strings.HasPrefix(word, "/*") && word[0] != '\\' {
			tokens = append(tokens, Token{word, line, at[0]})
		}
	}
	return tokens
}

// IsControl holds for a line for C's preprocessor.
func (t Token) IsControl() bool { return strings.HasPrefix(t.Text, "#") }

// Words gives the tokens of such a line, all on its first line and without any #.
func (t Token) Words() []Token {
	words := C(strings.ReplaceAll(t.Text, "#", " "))
	for i := range words {
		words[i].Line, words[i].Offset = t.Line, t.Offset+words[i].Offset
	}
	return words
}

// Has reports whether any of the tokens is one of the words.
func Has(tokens []Token, words ...string) bool {
	return slices.ContainsFunc(tokens, func(t Token) bool { return slices.Contains(words, t.Text) })
}

// Alias reports whether the tokens give a variable a second name: by p = &x or T &r = x, or by Fortran's => or EQUIVALENCE.
func Alias(tokens []Token, variable string) bool {
	is := func(i int, words ...string) bool { return i >= 0 && i < len(tokens) && Has(tokens[i:i+1], words...) }
	inEquivalence := false
	for i, t := range tokens {
		inEquivalence = t.Text == "equivalence" && is(i+1, "(") || inEquivalence && t.Text != ";"
		if t.Text != variable {
			continue
		}
		pointer := is(i-1, "&") && is(i-2, "=", "?", ":", "{")
		reference := is(i-1, "=", "(", "{") && is(i-3, "&") && is(i+1, ";", ",", ")", "}")
		if pointer || reference || inEquivalence || is(i-1, "=>") && is(i+1, ";", ",", ")") {
			return true
		}
	}
	return false
}
