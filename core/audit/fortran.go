package audit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/lex"
)

// This file reads Fortran as far as the audit needs: directives, and the lines that they govern.

var (
	// joinedWords matches the keywords that may be written without a space between them.
	joinedWords = regexp.MustCompile(`^(end|parallel)(parallel|do|critical|single|master|ordered|sections)`)
	commonBlock = regexp.MustCompile(`/ (\w+) /([^/]*)`)
)

func readFortran(file, text string) *source {
	s := &source{file: file, fortran: true, statements: lex.Fortran(file, text)}
	for _, statement := range s.statements {
		switch {
		case statement.Kind == lex.Code:
			s.tokens = append(s.tokens, tokensOf(statement.Tokens)...)
		case statement.Kind == lex.Directive:
			words := lex.C(joinedWords.ReplaceAllString(lex.Join(statement.Tokens), "$1 $2"))
			s.tokens = append(s.tokens, token{lex.Token{Line: statement.First}, s.addDirective(words, statement.First)})
		case !strings.Contains(statement.Spaced(), "omp_lib"):
			s.branches = append(s.branches, span{statement.First, statement.Last})
		}
	}
	s.words = s.statements.LikeC()
	s.findFortranBodies()
	return s
}

func (s *source) findFortranBodies() {
	var open []*directive
	for _, d := range s.directives {
		next := s.statements.On(s.statements[s.statements.On(d.line)].Last + 1)
		switch {
		case d.is("threadprivate"):
			s.perThread = append(s.perThread, s.withCommonBlocks(d.clauses[0].argument)...)
		case d.is("end"):
			open = closeFortran(open, d)
		case d.standsAlone() || d.is("section") || next == len(s.statements):
		default:
			if d.body = (span{s.statements[next].First, s.statements[next].Last}); d.isLoop() {
				d.body.last = s.statements[s.statements.EndOfDo(next)].Last
			}
			open = append(open, d)
		}
	}
	s.directives = slices.DeleteFunc(s.directives, func(d *directive) bool { return d.is("end") })
}

// closeFortran takes an end directive. Those of loops and of atomic are optional, so it may close several.
func closeFortran(open []*directive, end *directive) []*directive {
	for i, d := range slices.Backward(open) {
		if len(end.clauses) > 1 && d.constructs[0] == end.clauses[1].name && !slices.ContainsFunc(d.constructs, func(c string) bool { return !end.has(c) }) {
			if !d.isLoop() {
				d.body.last = end.line
			}
			if end.has("nowait") {
				d.clauses = append(d.clauses, clause{name: "nowait"})
			}
			return open[:i]
		}
	}
	return open
}

// withCommonBlocks lists the names in a clause, and the members of the common blocks among them.
func (s *source) withCommonBlocks(list string) []string {
	names := namePattern.FindAllString(list, -1)
	for _, statement := range s.statements {
		if statement.Tokens[0].Text != "common" {
			continue
		}
		for _, block := range commonBlock.FindAllStringSubmatch(statement.Spaced(), -1) {
			if strings.Contains(list, "/"+block[1]+"/") {
				for _, member := range split(block[2], ",") {
					names = append(names, rootOf(member))
				}
			}
		}
	}
	return names
}

// doVariable names the variable of the DO that a token begins, if it does.
func (s *source) doVariable(t token) string {
	for _, statement := range s.statements[s.statements.On(t.Line):] {
		if statement.First > t.Line {
			break
		} else if slices.Contains(statement.Tokens, t.Token) {
			return statement.DoVariable()
		}
	}
	return ""
}
