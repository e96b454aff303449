package plan

// This file answers small questions about a stretch of tokens.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/lex"
)

var (
	identifier  = regexp.MustCompile(`^[\pL_$][\pL\w$]*$`)
	openMP      = regexp.MustCompile(`^#\s*pragma\s+omp\b`)
	loopHint    = regexp.MustCompile(`^#\s*pragma\s+(?:omp|acc|clang\s+loop|GCC\s+(?:ivdep|unroll)|unroll|nounroll)\b`)
	threadLocal = regexp.MustCompile(`^(?:__thread|_Thread_local|thread_local|#\s*pragma\s+omp\s+threadprivate.*)$`)
)

type (
	token  = lex.Token
	tokens []token
)

func (ts tokens) at(i int) string {
	if i < 0 || i >= len(ts) {
		return ""
	}
	return ts[i].Text
}

func (ts tokens) has(words ...string) bool { return lex.Has(ts, words...) }

func (ts tokens) matches(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return pattern.MatchString(t.Text) })
}

// find gives the first of the words that lies in no brackets, or -1.
func (ts tokens) find(words ...string) int {
	depth := 0
	for i, t := range ts {
		if depth == 0 && slices.Contains(words, t.Text) {
			return i
		}
		switch t.Text {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
	}
	return -1
}

// cut splits around what find finds.
func (ts tokens) cut(words ...string) (before, after tokens, found bool) {
	if i := ts.find(words...); i >= 0 {
		return ts[:i], ts[i+1:], true
	}
	return ts, nil, false
}

var assignments = strings.Fields("= += -= *= /= %= &= |= ^= <<= >>= ++ --")

// assigned gives the variables that are visibly assigned.
func (ts tokens) assigned() map[string]bool {
	names := map[string]bool{}
	for i, t := range ts {
		before, after := ts.at(i-1), ts.at(i+1)
		steppedFirst := (before == "++" || before == "--") && !slices.Contains([]string{"[", ".", "->"}, after)
		isTarget := slices.Contains(assignments, after) && (before != "*" || after == "++" || after == "--")
		if (steppedFirst || isTarget) && before != "." && before != "->" && identifier.MatchString(t.Text) {
			names[t.Text] = true
		}
	}
	return names
}

func (ts tokens) assigns(name string) bool { return ts.assigned()[name] }

// declared errs towards yes: it takes a name after a type, a star or a comma for a declaration.
func (ts tokens) declared() map[string]bool {
	names := map[string]bool{}
	for i, t := range ts {
		before := ts.at(i - 1)
		if slices.Contains([]string{"=", ";", ",", "(", "{", ":"}, ts.at(i+1)) &&
			(identifier.MatchString(before) && before != "else" && before != "do" || slices.Contains([]string{"*", "&", "&&", ",", ">", ">>"}, before)) {
			names[t.Text] = true
		}
	}
	return names
}

func (ts tokens) String() string { return lex.Join(ts) }

func (ts tokens) equal(other tokens) bool {
	return slices.EqualFunc(ts, other, func(a, b token) bool { return a.Text == b.Text })
}

func (ts tokens) count(words ...string) (n int) {
	for _, t := range ts {
		if slices.Contains(words, t.Text) {
			n++
		}
	}
	return n
}

// group gives the length of the brackets that the tokens begin with, or 0.
func (ts tokens) group() int {
	if !slices.Contains([]string{"(", "[", "{"}, ts.at(0)) {
		return 0
	}
	if closing := ts[1:].find(")", "]", "}"); closing >= 0 {
		return closing + 2
	}
	return 0
}

// subscripts lists those that follow a token.
func (ts tokens) subscripts(i int) (all []tokens) {
	for rest := ts[i+1:]; rest.at(0) == "[" && rest.group() > 0; rest = rest[rest.group():] {
		all = append(all, rest[1:rest.group()-1])
	}
	return all
}

// firstUse gives the subscripts of a name where it first stands.
func (ts tokens) firstUse(name string) []tokens {
	if i := slices.IndexFunc(ts, func(t token) bool { return t.Text == name }); i >= 0 {
		return ts.subscripts(i)
	}
	return nil
}

// statement gives the length of the first statement, or 0 if it is of an unusual kind or does not end here.
func (ts tokens) statement() int {
	switch word := ts.at(0); word {
	case "{":
		return ts.group()
	case "for", "while", "if", "switch":
		head := 1 + ts[1:].group()
		length := head + ts[head:].statement()
		if length == head {
			return 0
		} else if word != "if" || ts.at(length) != "else" {
			return length
		} else if rest := ts[length+1:].statement(); rest > 0 {
			return length + 1 + rest
		}
		return 0
	}
	if length := ts.find(";") + 1; ts.at(0) != "do" && !ts[:length].has("{") && !strings.HasPrefix(ts.at(0), "#") {
		return length
	}
	return 0
}

func (ts tokens) startOf(line int) int {
	i, _ := slices.BinarySearchFunc(ts, line, func(t token, line int) int { return t.Line - line })
	return i
}

func (ts tokens) lines(first, last int) tokens { return ts[ts.startOf(first):ts.startOf(last+1)] }
