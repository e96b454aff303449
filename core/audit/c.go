package audit

// This file reads C and C++ as far as the audit needs: pragmas, the extent of
// statements, and the preprocessor's branches. It expands no macro.

import (
	"slices"

	"github.com/headroom/headroom/core/lex"
)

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
	all := lex.C(text)
	r.words = all
	for i, t := range all {
		words := all[i : i+1]
		if t.IsControl() {
			words = t.Words()
		}
		isAttribute := t.Text == "omp" && i > 1 && all[i-1].Text == "[" && all[i-2].Text == "["
		if (isAttribute || lex.Has(words, "_Pragma")) && !r.skipping() && !r.hasDirectiveOn(t.Line) {
			r.addDirective([]lex.Token{{Text: "_Pragma"}}, t.Line)
		}
		if t.IsControl() && len(words) > 0 {
			r.preprocess(words[0].Text, words[1:], t.Line)
		} else if !r.skipping() {
			r.tokens = append(r.tokens, tokensOf(words)...)
		}
	}
	r.findBodies()
	r.findDeclarations()
	return r.source
}

func (r *cReader) hasDirectiveOn(line int) bool {
	return len(r.directives) > 0 && r.directives[len(r.directives)-1].line == line
}

func (r *cReader) skipping() bool {
	return slices.ContainsFunc(r.open, func(g group) bool { return g.skipped })
}

func (r *cReader) preprocess(command string, rest []lex.Token, line int) {
	words, asksForOpenMP := tokensOf(rest), lex.Has(rest, "_OPENMP")
	switch last := len(r.open) - 1; {
	case isAny(command, "if", "ifdef", "ifndef"):
		r.open = append(r.open, group{line, len(r.tokens), len(r.directives), asksForOpenMP, joined(words) == "0", false})
	case isAny(command, "else", "elif") && last >= 0:
		r.open[last].skipped, r.open[last].openMP = false, r.open[last].openMP || asksForOpenMP
	case command == "endif" && last >= 0:
		r.closeGroup(r.open[last], line)
		r.open = r.open[:last]
	case r.skipping():
	case command == "define" && len(words) > 0:
		r.macros[words[0].Text] = append(r.macros[words[0].Text], words[1:]...)
		for i := range r.open {
			r.open[i].defines = true
		}
	case command == "pragma" && textAt(words, 0) == "omp":
		d := r.addDirective(rest[1:], line)
		if r.tokens = append(r.tokens, token{lex.Token{Line: line}, d}); d.is("threadprivate") {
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
			d.body = span{s.tokens[i+1].Line, s.tokens[end].Line}
			d.crowded = slices.ContainsFunc(s.tokens[end+1:s.index(d.body.last+1)], func(t token) bool { return t.Text != "}" })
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
	switch tokens[i].Text {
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
	for ; i < len(tokens)-1 && !isAny(tokens[i].Text, ";", "}"); i++ {
		// A macro may stand for the head of a loop.
		isBlock := tokens[i].Text == "{" && textAt(tokens, i-1) == ")"
		if i = closing(tokens, i); isBlock && textAt(tokens, i+1) != ";" {
			break
		}
	}
	return min(i, len(tokens)-1)
}

// cFunction gives the lines of the function that begins on a line.
func (s *source) cFunction(line int) span {
	for i := s.index(line); i < len(s.tokens); i++ {
		if s.tokens[i].Text == "{" {
			return span{line, s.tokens[closing(s.tokens, i)].Line}
		}
	}
	return span{line, line}
}

// counterOf names the variable that the for with which the tokens begin counts with.
func counterOf(tokens []token) string {
	if i := slices.IndexFunc(tokens, func(t token) bool { return isAny(t.Text, "=", ";", ":") }); textAt(tokens, i) == "=" {
		return tokens[i-1].Text
	}
	return ""
}
