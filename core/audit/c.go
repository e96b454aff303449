package audit

// This file reads C and C++ as far as the audit needs: pragmas, the extent of
// statements, and the preprocessor's branches. It expands no macro.

import (
	"regexp"
	"slices"
	"strings"
)

var (
	commentOrString = regexp.MustCompile(`(?s)//(?:\\\r?\n|[^\n])*|/\*.*?\*/|R"\(.*?\)"|"(?:\\.|[^"\\\n])*"|\b\d[\w']*|'(?:\\.|[^'\\\n])*'`)
	control         = regexp.MustCompile(`^\s*#\s*(\w*)\s*(.*)`)
	pragmaOperator  = regexp.MustCompile(`\b_Pragma\b|\[\[\s*omp\s*::`)
)

// insideComment stands for a line's end within a comment, which does not end a pragma.
const insideComment = "\\\n"

// withoutComments empties strings too, and keeps every line where it was.
func withoutComments(text string) string {
	return commentOrString.ReplaceAllStringFunc(strings.ReplaceAll(text, "\r\n", "\n"), func(found string) string {
		switch ends := strings.Repeat(insideComment, strings.Count(found, "\n")); {
		case found[0] == '/':
			return " " + ends
		case found[0] >= '0' && found[0] <= '9':
			return found
		default:
			return "0" + ends
		}
	})
}

// A group is an #if that is still open.
type group struct {
	line, tokens, directives int
	// openMP says that its condition names _OPENMP, skipped that this branch is #if 0, and defines that it holds a #define.
	openMP, skipped, defines bool
}

type cReader struct {
	*source
	open []group
}

func readC(file, text string) *source {
	r := cReader{source: &source{file: file, macros: map[string][]token{}, declarations: map[string][]*declaration{}}}
	lines := strings.Split(withoutComments(text), "\n")
	for i := 0; i < len(lines); i++ {
		number, line := i+1, lines[i]
		for control.MatchString(line) && strings.HasSuffix(line, `\`) && i+1 < len(lines) {
			i++
			line = line[:len(line)-1] + lines[i]
		}
		if pragmaOperator.MatchString(line) && !r.skipping() {
			r.addDirective("_Pragma", number)
		}
		if parts := control.FindStringSubmatch(line); parts != nil {
			r.preprocess(parts[1], parts[2], number)
		} else if !r.skipping() {
			r.tokens = append(r.tokens, tokenize(strings.TrimSuffix(line, `\`), number)...)
		}
	}
	r.findBodies()
	r.findDeclarations()
	return r.source
}

func (r *cReader) skipping() bool {
	return slices.ContainsFunc(r.open, func(g group) bool { return g.skipped })
}

func (r *cReader) preprocess(command, rest string, line int) {
	words := tokenize(rest, line)
	switch last := len(r.open) - 1; {
	case isAny(command, "if", "ifdef", "ifndef"):
		r.open = append(r.open, group{line, len(r.tokens), len(r.directives), strings.Contains(rest, "_OPENMP"), joined(words) == "0", false})
	case isAny(command, "else", "elif") && last >= 0:
		r.open[last].skipped, r.open[last].openMP = false, r.open[last].openMP || strings.Contains(rest, "_OPENMP")
	case command == "endif" && last >= 0:
		r.closeGroup(r.open[last], line)
		r.open = r.open[:last]
	case r.skipping():
	case command == "define" && len(words) > 0:
		r.macros[words[0].text] = append(r.macros[words[0].text], words[1:]...)
		for i := range r.open {
			r.open[i].defines = true
		}
	case command == "pragma" && textAt(words, 0) == "omp":
		d := r.addDirective(strings.TrimPrefix(rest, "omp"), line)
		if r.tokens = append(r.tokens, token{line: line, directive: d}); d.is("threadprivate") {
			r.perThread = append(r.perThread, namePattern.FindAllString(d.clauses[0].argument, -1)...)
		}
	}
}

func (r *cReader) closeGroup(g group, line int) {
	held := r.tokens[g.tokens:]
	if g.openMP && (g.defines || slices.ContainsFunc(held, func(t token) bool { return t.directive == nil })) {
		r.branches = append(r.branches, span{g.line, line})
	}
	// Where a pragma's statement is in the group too, the run shows whether both were compiled.
	if !g.openMP && len(held) > 0 && held[len(held)-1].directive != nil {
		for _, d := range r.directives[g.directives:] {
			d.unsure = true
		}
	}
}

func (s *source) findBodies() {
	for i, t := range s.tokens {
		if d := t.directive; d != nil && !d.standsAlone() && i+1 < len(s.tokens) {
			end := statementEnd(s.tokens, i+1)
			d.body = span{s.tokens[i+1].line, s.tokens[end].line}
			d.crowded = slices.ContainsFunc(s.tokens[end+1:s.index(d.body.last+1)], func(t token) bool { return t.text != "}" })
		}
	}
}

// statementEnd gives the last token of the statement that begins at i.
func statementEnd(tokens []token, i int) int {
	if i >= len(tokens) {
		return len(tokens) - 1
	}
	if d := tokens[i].directive; d != nil && d.standsAlone() {
		return i
	} else if d != nil {
		return statementEnd(tokens, i+1)
	}
	switch tokens[i].text {
	case "{":
		return closing(tokens, i)
	case "for", "while", "switch":
		return statementEnd(tokens, closing(tokens, i+1)+1)
	case "do":
		return statementEnd(tokens, statementEnd(tokens, i+1)+1)
	case "if":
		end := statementEnd(tokens, closing(tokens, i+1)+1)
		if textAt(tokens, end+1) == "else" {
			return statementEnd(tokens, end+2)
		}
		return end
	}
	for ; i < len(tokens)-1 && !isAny(tokens[i].text, ";", "}"); i++ {
		// A macro may stand for the head of a loop.
		isBlock := tokens[i].text == "{" && textAt(tokens, i-1) == ")"
		if i = closing(tokens, i); isBlock && textAt(tokens, i+1) != ";" {
			break
		}
	}
	return min(i, len(tokens)-1)
}

// cFunction gives the lines of the function that begins on a line.
func (s *source) cFunction(line int) span {
	for i := s.index(line); i < len(s.tokens); i++ {
		if s.tokens[i].text == "{" {
			return span{line, s.tokens[closing(s.tokens, i)].line}
		}
	}
	return span{line, line}
}

// counterOf names the variable that the for with which the tokens begin counts with.
func counterOf(tokens []token) string {
	if i := slices.IndexFunc(tokens, func(t token) bool { return isAny(t.text, "=", ";", ":") }); textAt(tokens, i) == "=" {
		return tokens[i-1].text
	}
	return ""
}
