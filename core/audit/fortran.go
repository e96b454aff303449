package audit

// This file reads Fortran, in free and fixed form, as far as the audit needs.

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	fortranNoise  = regexp.MustCompile(`'[^']*'|"[^"]*"|!.*`)
	freeSentinel  = regexp.MustCompile(`^\s*!\$(omp|\s)(.*)`)
	fixedSentinel = regexp.MustCompile(`^(?:\s*!|[c*])\$(omp|\s)(.*)`)
	joinedWords   = regexp.MustCompile(`^\s*(end|parallel)(parallel|do|critical|single|master|ordered|sections)`)
	doStatement   = regexp.MustCompile(`^(?:\d+ )?(?:\w+ : )?do(?: (\d+))?(?: ,)?(?: (\w+) =| while| concurrent|$)`)
	endDo         = regexp.MustCompile(`^(?:\d+ )?end ?do\b`)
	endProcedure  = regexp.MustCompile(`^(?:\d+ )?end ?(?:subroutine|function|program|$)`)
	commonBlock   = regexp.MustCompile(`/ (\w+) /([^/]*)`)
)

func readFortran(file, text string) *source {
	s := &source{file: file, fortran: true}
	fixed, sentinel := isAny(strings.ToLower(filepath.Ext(file)), ".f", ".for"), freeSentinel
	if fixed {
		sentinel = fixedSentinel
	}
	lines := strings.Split(strings.ToLower(text), "\n")
	for i := 0; i < len(lines); i++ {
		number, line := i+1, lines[i]
		switch parts := sentinel.FindStringSubmatch(line); {
		case parts != nil && parts[1] == "omp":
			text := ""
			for more := true; more; {
				part, continued := strings.CutSuffix(strings.TrimSpace(fortranNoise.ReplaceAllString(parts[2], "")), "&")
				if text, more = text+" "+part, false; i+1 < len(lines) {
					parts = sentinel.FindStringSubmatch(lines[i+1])
					more = parts != nil && parts[1] == "omp" && parts[2] != "" && (continued || fixed && !strings.ContainsAny(parts[2][:1], " 0"))
				}
				if more && fixed {
					i, parts[2] = i+1, parts[2][1:]
				} else if more {
					i, parts[2] = i+1, strings.TrimPrefix(strings.TrimSpace(parts[2]), "&")
				}
			}
			s.tokens = append(s.tokens, token{line: number, directive: s.addDirective(joinedWords.ReplaceAllString(text, "$1 $2"), number)})
		case parts != nil && !strings.Contains(line, "omp_lib"), strings.HasPrefix(line, "#") && strings.Contains(line, "_openmp"):
			s.branches = append(s.branches, span{number, number})
		case !strings.HasPrefix(line, "#") && (!fixed || strings.IndexAny(line, "c*") != 0):
			s.tokens = append(s.tokens, tokenize(fortranNoise.ReplaceAllString(line, ""), number)...)
		}
	}
	s.findFortranBodies(len(lines))
	return s
}

// statement gives a line's tokens with single spaces between them.
func (s *source) statement(line int) string {
	var words []string
	for _, t := range s.in(span{line, line}) {
		words = append(words, t.text)
	}
	return strings.Join(words, " ")
}

func (s *source) findFortranBodies(lines int) {
	var open []*directive
	for _, d := range s.directives {
		next := s.index(d.line + 1)
		switch {
		case d.is("threadprivate"):
			s.perThread = append(s.perThread, s.withCommonBlocks(d.clauses[0].argument, lines)...)
		case d.is("end"):
			open = closeFortran(open, d)
		case d.standsAlone() || d.is("section") || next == len(s.tokens):
		default:
			if d.body = (span{s.tokens[next].line, s.tokens[next].line}); d.isLoop() {
				d.body.last = s.endOfDo(d.body.first, lines)
			}
			for d.is("atomic") && strings.HasSuffix(s.statement(d.body.last), "&") {
				d.body.last++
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

func (s *source) endOfDo(first, lines int) int {
	var labels []string
	for line := first; line <= lines; line++ {
		statement := s.statement(line)
		label, _, _ := strings.Cut(statement, " ")
		if parts := doStatement.FindStringSubmatch(statement); parts != nil {
			labels = append(labels, parts[1])
		} else if at := slices.Index(labels, label); at >= 0 && label != "" {
			labels = labels[:at]
		} else if endDo.MatchString(statement) && len(labels) > 0 {
			labels = labels[:len(labels)-1]
		}
		if len(labels) == 0 && statement != "" {
			return line
		}
	}
	return lines
}

// withCommonBlocks lists the names in a clause, and the members of the common blocks among them.
func (s *source) withCommonBlocks(list string, lines int) []string {
	names := namePattern.FindAllString(list, -1)
	for line := 1; line <= lines; line++ {
		if statement := s.statement(line); strings.HasPrefix(statement, "common ") {
			for _, block := range commonBlock.FindAllStringSubmatch(statement, -1) {
				if strings.Contains(list, "/"+block[1]+"/") {
					for _, member := range split(block[2], ",") {
						names = append(names, rootOf(member))
					}
				}
			}
		}
	}
	return names
}

// function gives the lines of the function that begins on a line.
func (s *source) function(line int) span {
	if !s.fortran {
		return s.cFunction(line)
	}
	last := line
	for s.index(last+1) < len(s.tokens) && !endProcedure.MatchString(s.statement(last)) {
		last++
	}
	return span{line, last}
}

// doVariable names the variable of the do statement on a line, if there is one.
func (s *source) doVariable(line int) string {
	if parts := doStatement.FindStringSubmatch(s.statement(line)); parts != nil {
		return parts[2]
	}
	return ""
}
