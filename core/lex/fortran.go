package lex

// This file reads Fortran, in free and fixed form, as statements.

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Kind says who reads a statement.
type Kind uint8

// The kinds.
const (
	Code Kind = iota
	// Directive is what follows !$omp.
	Directive
	// Conditional is code that only a compiler with OpenMP sees, or an #if that asks for one.
	Conditional
)

// A Statement has at least one token, in lower case. Each string is two quotes.
type Statement struct {
	Kind   Kind
	Label  string
	Tokens []Token
	// First and Last are its lines. Another statement may share them.
	First, Last int
}

// Statements are those of a file, in order.
type Statements []Statement

// IsFixedForm goes by a file's name, as compilers do.
func IsFixedForm(file string) bool {
	return slices.Contains([]string{".f", ".for"}, strings.ToLower(filepath.Ext(file)))
}

var (
	freeSentinel  = regexp.MustCompile(`(?i)^\s*!\$(?:(omp)|\s)`)
	fixedSentinel = regexp.MustCompile(`(?i)^(?:\s*!|[c*])\$(?:(omp)|\s)`)
	fixedComment  = regexp.MustCompile(`(?i)^[c*]`)
	fixedCarryOn  = regexp.MustCompile(`^(?: {5}[^\s0]|\t[1-9])`)
	cardNumber    = regexp.MustCompile(`^(.{71} )[A-Za-z]*\d+\s*$`)
	fortranToken  = regexp.MustCompile(`!.*|'[^']*'?|"[^"]*"?|\.[A-Za-z]+\.|[\w$]+|[=/<>]=|=>|::|\S`)
)

type fortranReader struct {
	Statements
	fixed bool
	// carriesOn says that the last line ended with an ampersand, and quote is the one that it left open.
	carriesOn bool
	quote     string
}

// Fortran leaves out comments, and joins continuation lines.
func Fortran(file, text string) Statements {
	r := fortranReader{fixed: IsFixedForm(file)}
	number, offset := 1, 0
	for line := range strings.Lines(plainBlanks.Replace(text)) {
		r.read(strings.TrimRight(line, " \t\r\n"), number, offset)
		number, offset = number+1, offset+len(line)
	}
	return slices.DeleteFunc(r.Statements, func(s Statement) bool { return len(s.Tokens) == 0 })
}

// classify gives a line's kind, and where the text after its sentinel begins. It gives -1 for a line to pass over.
func (r *fortranReader) classify(line string) (kind Kind, start int) {
	sentinel := freeSentinel
	if r.fixed {
		sentinel = fixedSentinel
	}
	switch found, trimmed := sentinel.FindStringSubmatch(line), strings.TrimSpace(line); {
	case found != nil && found[1] != "":
		return Directive, len(found[0])
	case found != nil:
		return Conditional, len(found[0])
	case strings.HasPrefix(line, "#") && strings.Contains(line, "_OPENMP"):
		return Conditional, 0
	case r.fixed && fixedCarryOn.MatchString(line):
	case trimmed == "" || trimmed[0] == '!' || line[0] == '#' || r.fixed && fixedComment.MatchString(line):
		return Code, -1
	}
	return Code, 0
}

// continuation says whether a line carries on the statement before, and where its text begins after the mark.
func (r *fortranReader) continuation(line string, kind Kind, start int) (continues bool, text int) {
	rest := line[start:]
	switch trimmed := strings.TrimLeft(rest, " \t"); {
	case r.fixed && kind == Code:
		mark := fixedCarryOn.FindString(line)
		return mark != "", len(mark)
	case r.fixed && kind == Directive && rest != "" && !strings.ContainsAny(rest[:1], " \t0"):
		return true, start + 1
	case r.carriesOn && strings.HasPrefix(trimmed, "&"):
		return true, len(line) - len(trimmed) + 1
	}
	return r.carriesOn, start
}

func (r *fortranReader) read(line string, number, offset int) {
	if card := cardNumber.FindStringSubmatch(line); r.fixed && card != nil {
		line = card[1]
	}
	kind, start := r.classify(line)
	if start < 0 {
		return
	}
	continues, start := r.continuation(line, kind, start)
	if n := len(r.Statements); !continues || n == 0 || r.Statements[n-1].Kind != kind {
		r.Statements, r.quote = append(r.Statements, Statement{Kind: kind, First: number}), ""
	}
	if r.quote != "" {
		_, rest, closed := strings.Cut(line[start:], r.quote)
		if start = len(line) - len(rest); closed {
			r.quote = ""
		}
	}
	r.carriesOn = false
	for _, at := range fortranToken.FindAllStringIndex(line[start:], -1) {
		r.add(Token{strings.ToLower(line[start+at[0] : start+at[1]]), number, offset + start + at[0]})
	}
	r.carriesOn = r.carriesOn || r.quote != "" && strings.HasSuffix(line, "&")
}

func (r *fortranReader) add(t Token) {
	s := &r.Statements[len(r.Statements)-1]
	switch first := t.Text[:1]; {
	case first == "!":
	case first == "&":
		r.carriesOn = true
	case first == ";":
		r.Statements = append(r.Statements, Statement{Kind: s.Kind, First: t.Line})
	case first == "'" || first == `"`:
		if len(t.Text) == 1 || !strings.HasSuffix(t.Text, first) {
			r.quote = first
		}
		s.Tokens, s.Last = append(s.Tokens, Token{"''", t.Line, t.Offset}), t.Line
	case len(s.Tokens) == 0 && s.Label == "" && strings.Trim(t.Text, "0123456789") == "":
		s.Label = strings.TrimLeft(t.Text, "0")
	default:
		s.Tokens, s.Last = append(s.Tokens, t), t.Line
	}
}

// On gives the index of the first statement that has not ended before a line.
func (all Statements) On(line int) int {
	i, _ := slices.BinarySearchFunc(all, line, func(s Statement, line int) int { return s.Last - line })
	return i
}

// Spaced gives the tokens with one space between each two, which suits a regular expression.
func (s Statement) Spaced() string {
	words := make([]string, len(s.Tokens))
	for i, t := range s.Tokens {
		words[i] = t.Text
	}
	return strings.Join(words, " ")
}

var (
	doStatement  = regexp.MustCompile(`^(?:\w+ : )?do(?: 0*(\d+))?(?: ,)?(?: (\w+) = | while \(| concurrent \(|$)`)
	endDo        = regexp.MustCompile(`^end ?do(?: \w+)?$`)
	endProcedure = regexp.MustCompile(`^end(?: ?(?:subroutine|function|program|procedure)\b.*)?$`)
)

// DoVariable is empty unless the statement begins a counted DO.
func (s Statement) DoVariable() string {
	if parts := doStatement.FindStringSubmatch(s.Spaced()); parts != nil {
		return parts[2]
	}
	return ""
}

// OnlyEndsDo holds for an END DO or a CONTINUE.
func (s Statement) OnlyEndsDo() bool {
	return endDo.MatchString(s.Spaced()) || s.Spaced() == "continue"
}

// EndOfDo gives the index of the statement that ends the DO at an index. Any other statement ends itself.
func (all Statements) EndOfDo(first int) int {
	var labels []string
	for i := first; i < len(all); i++ {
		if all[i].Kind != Code {
			continue
		}
		text := all[i].Spaced()
		if parts := doStatement.FindStringSubmatch(text); parts != nil {
			labels = append(labels, parts[1])
		} else if at := slices.Index(labels, all[i].Label); at >= 0 && all[i].Label != "" {
			labels = labels[:at]
		} else if endDo.MatchString(text) && len(labels) > 0 {
			labels = labels[:len(labels)-1]
		}
		if len(labels) == 0 {
			return i
		}
	}
	return len(all) - 1
}

// EndOfProcedure gives the index of the first statement from an index on that ends one, or else the last.
func (all Statements) EndOfProcedure(from int) int {
	for i := from; i < len(all); i++ {
		if s := all[i]; s.Kind == Code && strings.HasPrefix(s.Tokens[0].Text, "end") && endProcedure.MatchString(s.Spaced()) {
			return i
		}
	}
	return len(all) - 1
}

// LikeC gives tokens of which the same questions can be asked as of C's. A semicolon ends each
// statement, a directive is one token, and only an assignment or a DO has an equals sign.
func (all Statements) LikeC() (flat []Token) {
	for _, s := range all {
		switch s.Kind {
		case Directive:
			flat = append(flat, Token{Text: "#pragma omp " + s.Tokens[0].Text, Line: s.First})
		case Code:
			depth := 0
			for _, t := range s.Tokens {
				if depth += strings.Count(t.Text, "(") - strings.Count(t.Text, ")"); t.Text != "=" || depth > 0 {
					t.Text = cmp.Or(spellingInC[t.Text], t.Text)
				}
				flat = append(flat, t)
			}
			flat = append(flat, Token{Text: ";", Line: s.Last})
		}
	}
	return flat
}

var spellingInC = map[string]string{"/=": "!=", "%": ".", "::": ",", "=": "=="}

// Allocatables are the names that some of the statements declare allocatable, and none a pointer.
func (all Statements) Allocatables() map[string]bool {
	names := map[string]bool{}
	for _, attribute := range []string{"allocatable", "pointer"} {
		for _, s := range all {
			if !Has(s.Tokens, attribute) {
				continue
			}
			depth := 0
			for _, t := range s.Tokens {
				if depth += strings.Count(t.Text, "(") - strings.Count(t.Text, ")"); depth == 0 {
					names[t.Text] = attribute == "allocatable"
				}
			}
		}
	}
	return names
}
