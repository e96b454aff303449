package audit

// This file holds what the audit knows of a source file, in any language: its
// tokens, its directives, and the lines that each directive governs.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/headroom/headroom/core/lex"
	"github.com/headroom/headroom/core/trace"
)

type token struct {
	lex.Token
	// directive is set where the token stands for a whole pragma.
	directive *directive
}

func (t token) isName() bool {
	return t.Text != "" && (t.Text[0] == '_' || t.Text[0] >= 0x80 || unicode.IsLetter(rune(t.Text[0])))
}

func tokensOf(words []lex.Token) []token {
	tokens := make([]token, len(words))
	for i, word := range words {
		if tokens[i].Token = word; strings.HasSuffix(word.Text, `"`) || strings.HasSuffix(word.Text, "'") {
			tokens[i].Text = "0" // so that no pattern matches inside a string
		}
	}
	return tokens
}

func textAt(tokens []token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].Text
}

func isAny(word string, words ...string) bool { return slices.Contains(words, word) }

// closing finds the bracket that closes the one at i, or else the last token.
func closing(tokens []token, i int) int {
	for depth := 0; i < len(tokens); i++ {
		switch tokens[i].Text {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth <= 0 {
			return i
		}
	}
	return len(tokens) - 1
}

func isMember(tokens []token, i int) bool { return isAny(textAt(tokens, i-1), ".", "->") }

// mentions lists where the tokens name a variable, and not a member of that name.
func mentions(tokens []token, name string) (at []int) {
	for i, t := range tokens {
		if t.Text == name && !isMember(tokens, i) {
			at = append(at, i)
		}
	}
	return at
}

// A span is a range of lines, both ends included.
type span struct{ first, last int }

func (s span) has(line int) bool { return s.first <= line && line <= s.last }

type source struct {
	file       string
	fortran    bool
	statements lex.Statements // of Fortran
	words      []lex.Token    // as lex gives them
	tokens     []token
	directives []*directive
	// branches are the code that is compiled differently with OpenMP.
	branches     []span
	macros       map[string][]token
	declarations map[string][]*declaration
	// perThread are the names of threadprivate variables.
	perThread []string
}

func (s *source) index(line int) int {
	i, _ := slices.BinarySearchFunc(s.tokens, line, func(t token, line int) int { return cmp.Compare(t.Line, line) })
	return i
}

func (s *source) wordOn(line int) int {
	i, _ := slices.BinarySearchFunc(s.words, line, func(t lex.Token, line int) int { return cmp.Compare(t.Line, line) })
	return i
}

func (s *source) in(lines span) []token {
	return s.tokens[s.index(lines.first):s.index(max(lines.last+1, lines.first))]
}

// spaced gives a line's tokens with one space between each two.
func (s *source) spaced(line int) string {
	var words []string
	for _, t := range s.in(span{line, line}) {
		words = append(words, t.Text)
	}
	return strings.Join(words, " ")
}

// function gives the lines of the function that begins on a line.
func (s *source) function(line int) span {
	if !s.fortran {
		return s.cFunction(line)
	}
	if end := s.statements.EndOfProcedure(s.statements.On(line)); end >= 0 {
		return span{line, max(line, s.statements[end].Last)}
	}
	return span{line, line}
}

// around lists the directives that govern a line, innermost first.
func (s *source) around(line int) (found []*directive) {
	for _, d := range slices.Backward(s.directives) {
		if d.body.has(line) {
			found = append(found, d)
		}
	}
	return found
}

// inside lists the directives within another's statement.
func (s *source) inside(outer *directive) (found []*directive) {
	for _, d := range s.directives {
		if d.line > outer.line && d.line <= outer.body.last {
			found = append(found, d)
		}
	}
	return found
}

type clause struct{ name, argument string }

type directive struct {
	source *source
	line   int
	// text is what follows "omp".
	text       string
	constructs []string
	clauses    []clause
	// body is empty for a directive that stands alone.
	body span
	// unsure says that the preprocessor decides whether it is there, and crowded that other code shares its last line.
	unsure, crowded bool
}

var (
	loopConstructs = []string{"for", "do", "simd", "distribute", "loop", "taskloop"}
	// combinable are the constructs that may follow another in one directive.
	combinable = append([]string{"parallel", "teams", "sections", "workshare", "master", "masked"}, loopConstructs...)
)

func (s *source) addDirective(words []lex.Token, line int) *directive {
	d := &directive{source: s, line: line, text: lex.Join(words)}
	for tokens, i := tokensOf(words), 0; i < len(tokens); i++ {
		if !tokens[i].isName() {
			continue
		}
		c := clause{name: tokens[i].Text}
		if textAt(tokens, i+1) == "(" {
			end := closing(tokens, i+1)
			c.argument, i = joined(tokens[i+2:max(end, i+2)]), end
		}
		if len(d.constructs) == 0 || len(d.constructs) == len(d.clauses) && isAny(c.name, combinable...) && !d.is("ordered", "declare") {
			d.constructs = append(d.constructs, c.name)
		}
		d.clauses = append(d.clauses, c)
	}
	s.directives = append(s.directives, d)
	return d
}

func joined(tokens []token) string {
	var text strings.Builder
	for _, t := range tokens {
		text.WriteString(t.Text)
	}
	return text.String()
}

func (d *directive) is(constructs ...string) bool {
	return slices.ContainsFunc(d.constructs, func(c string) bool { return isAny(c, constructs...) })
}

func (d *directive) clause(name string) (argument string, found bool) {
	for _, c := range d.clauses {
		if c.name == name {
			return c.argument, true
		}
	}
	return "", false
}

func (d *directive) has(names ...string) bool {
	return slices.ContainsFunc(d.clauses, func(c clause) bool { return isAny(c.name, names...) })
}

func (d *directive) standsAlone() bool {
	return len(d.constructs) == 0 || d.is("barrier", "flush", "taskwait", "taskyield", "threadprivate", "declare", "end", "begin", "requires",
		"cancel", "cancellation", "scan", "depobj", "allocate", "nothing", "error", "_Pragma") ||
		d.is("ordered") && d.has("depend", "doacross") || d.is("target") && d.has("update", "enter", "exit")
}

func (d *directive) isLoop() bool { return d.is(loopConstructs...) && !d.standsAlone() }

func (d *directive) startsThreads() bool { return d.is("parallel", "teams") }

func (d *directive) tokens() []token { return d.source.in(d.body) }

func (d *directive) at(line int) trace.Position {
	return trace.Position{File: d.source.file, Line: line}
}

func (d *directive) governs(p trace.Position) bool {
	return p.File == d.source.file && d.body.has(p.Line)
}

// split cuts a clause's argument at a separator that no bracket encloses.
func split(argument, separator string) (parts []string) {
	tokens, start := tokensOf(lex.C(argument)), 0
	for i := 0; i < len(tokens); i++ {
		if tokens[i].Text == separator {
			parts, start = append(parts, joined(tokens[start:i])), i+1
		} else if isAny(tokens[i].Text, "(", "[") {
			i = closing(tokens, i)
		}
	}
	return append(parts, joined(tokens[start:]))
}

var namePattern = regexp.MustCompile(`[\w\x{80}-\x{10FFFF}]+`)

// rootOf gives the variable with which an expression such as (*p)[].x begins.
func rootOf(expression string) string { return namePattern.FindString(expression) }

// A listing is a variable's place in a data-sharing clause.
type listing struct {
	clause, operator string
	// conditional is lastprivate's modifier.
	section, conditional bool
}

func (d *directive) lists(name string) (listing, bool) {
	for _, c := range d.clauses {
		if !isAny(c.name, "private", "firstprivate", "lastprivate", "linear", "reduction", "shared") {
			continue
		}
		parts := split(c.argument, ":")
		found, list := listing{clause: c.name, conditional: strings.Contains(d.text, "conditional")}, parts[len(parts)-1]
		switch c.name {
		case "linear":
			list = parts[0]
		case "reduction":
			found.operator = parts[0][strings.LastIndexByte(parts[0], ',')+1:]
		}
		for _, item := range split(list, ",") {
			if found.section = strings.Contains(item, "["); rootOf(item) == name {
				if c.name == "firstprivate" && d.listsAsLast(name) {
					found.clause = "lastprivate"
				}
				return found, true
			}
		}
	}
	return listing{}, false
}

func (d *directive) listsAsLast(name string) bool {
	return slices.ContainsFunc(d.clauses, func(c clause) bool {
		return c.name == "lastprivate" && slices.Contains(namePattern.FindAllString(c.argument, -1), name)
	})
}
