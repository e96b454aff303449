package plan

// This file reads just enough C to tell whether a loop has the form that OpenMP takes.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type token struct {
	text         string
	line, offset int
}

// A directive is one token, so nothing inside a macro's definition is taken for code.
var tokenPattern = regexp.MustCompile(`(?s)//(?:\\\r?\n|[^\n])*|/\*.*?\*/|#(?:\\\r?\n|[^\n])*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` +
	`\.?\d(?:[eEpP][-+]|[\w.])*|[\pL\w$]+|\+\+|--|->|::|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S`)

var (
	identifier  = regexp.MustCompile(`^[\pL_$][\pL\w$]*$`)
	openMP      = regexp.MustCompile(`^#\s*pragma\s+omp\b`)
	loopHint    = regexp.MustCompile(`^#\s*pragma\s+(?:omp|acc|clang\s+loop|GCC\s+(?:ivdep|unroll)|unroll|nounroll)\b`)
	threadLocal = regexp.MustCompile(`^(?:__thread|_Thread_local|thread_local|#\s*pragma\s+omp\s+threadprivate.*)$`)
)

type tokens []token

func tokenize(text string) (all tokens) {
	line, done := 1, 0
	for _, at := range tokenPattern.FindAllStringIndex(text, -1) {
		line, done = line+strings.Count(text[done:at[0]], "\n"), at[0]
		if word := text[at[0]:at[1]]; !strings.HasPrefix(word, "//") && !strings.HasPrefix(word, "/*") {
			all = append(all, token{word, line, at[0]})
		}
	}
	return all
}

func (ts tokens) at(i int) string {
	if i < 0 || i >= len(ts) {
		return ""
	}
	return ts[i].text
}

func (ts tokens) has(words ...string) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return slices.Contains(words, t.text) })
}

func (ts tokens) matches(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return pattern.MatchString(t.text) })
}

// find gives the first of the words that lies in no brackets, or -1.
func (ts tokens) find(words ...string) int {
	depth := 0
	for i, t := range ts {
		if depth == 0 && slices.Contains(words, t.text) {
			return i
		}
		switch t.text {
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

// assigns reports whether a variable is visibly assigned.
func (ts tokens) assigns(name string) bool {
	for i, t := range ts {
		before, after := ts.at(i-1), ts.at(i+1)
		if t.text != name || before == "." || before == "->" {
			continue
		}
		if (before == "++" || before == "--") && !slices.Contains([]string{"[", ".", "->"}, after) || slices.Contains(assignments, after) && (before != "*" || after == "++" || after == "--") {
			return true
		}
	}
	return false
}

// declares errs towards yes: it takes a name after a type, a star or a comma for a declaration.
func (ts tokens) declares(name string) bool {
	for i, t := range ts {
		before := ts.at(i - 1)
		if t.text == name && slices.Contains([]string{"=", ";", ",", "(", "{", ":"}, ts.at(i+1)) &&
			(identifier.MatchString(before) && before != "else" && before != "do" || slices.Contains([]string{"*", "&", "&&", ",", ">", ">>"}, before)) {
			return true
		}
	}
	return false
}

func (ts tokens) String() string {
	var text strings.Builder
	for i, t := range ts {
		if i > 0 && ts[i-1].offset+len(ts[i-1].text) != t.offset {
			text.WriteByte(' ')
		}
		text.WriteString(t.text)
	}
	return text.String()
}

func (ts tokens) equal(other tokens) bool {
	return slices.EqualFunc(ts, other, func(a, b token) bool { return a.text == b.text })
}

func (ts tokens) count(words ...string) (n int) {
	for _, t := range ts {
		if slices.Contains(words, t.text) {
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
	if i := slices.IndexFunc(ts, func(t token) bool { return t.text == name }); i >= 0 {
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

// A header is the part of a for statement in parentheses.
type header struct {
	keyword token
	// counter is empty in a loop over a range.
	counter string
	// limits are the start, the bound and the step, which OpenMP evaluates just once.
	limits, start, bound tokens
	// relation is how the counter is compared, or "?" if it stands on the right.
	relation string
	// element is what a loop over a range declares.
	element tokens
	// step is 0 unless it is written as a number.
	step int64
	// body runs to the end of the loop's last line.
	body tokens
}

func (ts tokens) startOf(line int) int {
	i, _ := slices.BinarySearchFunc(ts, line, func(t token, line int) int { return t.line - line })
	return i
}

func (ts tokens) lines(first, last int) tokens { return ts[ts.startOf(first):ts.startOf(last+1)] }

// headerAt reads the loop that begins a line, or says why OpenMP cannot take it.
func (ts tokens) headerAt(line, lastLine int) (header, *Obstacle) {
	loop := ts.lines(line, max(line, lastLine))
	switch onLine := ts.lines(line, line); {
	case onLine.at(0) == "while" || onLine.at(0) == "do":
		return header{}, obstacle(Form, "it is no for loop, so OpenMP cannot count its trips")
	case !onLine.has("for"):
		return header{}, obstacle(Form, "no for stands on its line: it comes from a macro, or is a while or a goto")
	case loop.at(0) != "for" || loop.at(1) != "(":
		return header{}, obstacle(Form, "its for does not begin a line")
	case loopHint.MatchString(ts.at(ts.startOf(line)-1)) || loop.matches(openMP):
		return header{}, obstacle(HasPragma, "it has a pragma on it or in it")
	}
	inside, body, _ := loop[2:].cut(")")
	start, rest, counted := inside.cut(";")
	if element, over, ranged := inside.cut(":"); ranged && !counted {
		return header{keyword: loop[0], limits: over, element: element, body: body}, nil
	}
	test, advance, _ := rest.cut(";")
	declared, initial, assigned := start.cut("=")
	h := header{keyword: loop[0], start: initial, counter: declared.at(len(declared) - 1), body: body}
	if !assigned || !identifier.MatchString(h.counter) || start.find(",") >= 0 {
		return h, obstacle(Form, "it does not start by assigning just one counter")
	}
	left, bound, compared := test.cut("<", "<=", ">", ">=", "!=")
	if h.relation = test.at(len(left)); len(bound) == 1 && bound.at(0) == h.counter {
		left, bound, h.relation = bound, left, "?"
	}
	if !compared || len(left) != 1 || left.at(0) != h.counter || test.find("&&", "||", ",", "?") >= 0 || bound.has(h.counter) || bound.has(assignments...) {
		return h, obstacle(Form, "its test is not %s against a fixed bound", h.counter)
	}
	stride, stepped := h.readStep(advance)
	if !stepped || stride.has(h.counter) || stride.has(assignments...) || advance.find(",") >= 0 {
		return h, obstacle(Form, "its third part does not just add a fixed step to %s", h.counter)
	}
	if body.assigns(h.counter) {
		return h, obstacle(Form, "its body assigns %s", h.counter)
	}
	h.limits, h.bound = slices.Concat(initial, bound, stride), bound
	return h, nil
}

func (h *header) readStep(advance tokens) (stride tokens, ok bool) {
	var operator string
	switch {
	case len(advance) == 2 && advance.has(h.counter) && advance.has("++", "--"):
		operator, stride = advance.at(advance.find("++", "--")), tokens{{text: "1"}}
	case advance.at(0) != h.counter:
		return nil, false
	case advance.at(1) == "+=" || advance.at(1) == "-=":
		operator, stride = advance.at(1), advance[2:]
	case advance.at(1) == "=" && advance.at(2) == h.counter && (advance.at(3) == "+" || advance.at(3) == "-"):
		operator, stride = advance.at(3), advance[4:]
	default:
		return nil, false
	}
	if step, err := strconv.ParseInt(operator[:1]+stride.at(0), 0, 64); err == nil && len(stride) == 1 {
		h.step = step
	}
	return stride, true
}
