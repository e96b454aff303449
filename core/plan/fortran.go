package plan

// This file reads a DO loop, and spells its directive.

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/trace"
)

// directiveWidth leaves room for a continuation mark within fixed form's 72 columns.
const directiveWidth = 70

var (
	fortranSkipped = regexp.MustCompile(`'[^'\n]*'|"[^"\n]*"|!.*`)
	fixedComment   = regexp.MustCompile(`^[c*]`)
	fortranOpenMP  = regexp.MustCompile(`^(?:\s*!|[c*])\$omp`)
	doHeader       = regexp.MustCompile(`^(?:\w+ : )?do (?:\d+ (?:, )?)?([a-z]\w*) = `)
)

func isFixedForm(file string) bool {
	return slices.Contains([]string{".f", ".for"}, strings.ToLower(filepath.Ext(file)))
}

// tokenizeFortran gives tokens that read like C's: in lower case, with a semicolon after each line. Their offsets mean nothing.
func tokenizeFortran(file, text string) tokens {
	lines := strings.Split(strings.ToLower(text), "\n")
	for i, line := range lines {
		switch {
		case fortranOpenMP.MatchString(line) && strings.Contains(line, "threadprivate"):
			lines[i] = "#pragma omp threadprivate"
		case fortranOpenMP.MatchString(line):
			lines[i] = "#pragma omp"
		case isFixedForm(file) && fixedComment.MatchString(line):
			lines[i] = ""
		default:
			lines[i] = strings.NewReplacer("/=", "!=", "//", "+", "/*", "/ *").Replace(fortranSkipped.ReplaceAllString(line, " "))
			if strings.TrimSpace(lines[i]) != "" {
				lines[i] += " ;"
			}
		}
	}
	return tokenize(strings.Join(lines, "\n"))
}

func (p *planner) checkDo(c *candidate) *Obstacle {
	ts, line := p.tokensOf(c.info.File), c.info.Line
	loop, first := ts.lines(line, max(line, c.info.LastLine)), ts.lines(line, line)
	words := make([]string, len(first))
	for i, t := range first {
		words[i] = t.text
	}
	match := doHeader.FindStringSubmatch(strings.Join(words, " "))
	switch {
	case match == nil:
		return &Obstacle{Form, "its line does not begin with a counted DO", "Write it as do i = first, last, with no label before it."}
	case openMP.MatchString(ts.at(ts.startOf(line)-1)) || loop.matches(openMP):
		return obstacle(HasPragma, "it has a directive on it or in it")
	case p.isIncluded(c.info.File):
		return obstacle(Unsupported, "it lies in an included file")
	}
	c.header = header{keyword: first[0], counter: match[1], body: loop[first.find(";"):]}
	for _, need := range c.needs {
		if need.Variable == c.header.counter || need.Clause == trace.Linear || need.Clause == trace.ConditionalLast ||
			!slices.Contains([]trace.Operator{"", "+", "*", "min", "max"}, need.Operator) {
			return obstacle(Unsupported, "%s needs %s, which plan does not write in Fortran", need.Variable, strings.TrimSpace(string(need.Clause)+" "+string(need.Operator)))
		}
	}
	if p.counterEscapes(c) {
		return obstacle(SharedScalar, "%s lies in memory, where code outside the loop may read it", c.header.counter)
	}
	return nil
}

func (p *planner) isIncluded(file string) bool {
	include := regexp.MustCompile(`(?i)include\s*["'<](?:\S*/)?` + regexp.QuoteMeta(strings.ToValidUTF8(filepath.Base(file), "")))
	return slices.ContainsFunc(p.program.Sources, func(s trace.SourceFile) bool { return include.MatchString(s.Text) })
}

// counterEscapes is for a DO variable in memory, which the directive makes private.
func (p *planner) counterEscapes(c *candidate) bool {
	name, ts := c.header.counter, p.tokensOf(c.info.File)
	i := slices.IndexFunc(p.program.Sites, func(s trace.Site) bool { return !s.Register && s.Variable == name && p.inLoop(c.id, s.Position) })
	if i < 0 {
		return false
	}
	// What follows, up to the end of its procedure, must not read it, nor begin procedures that could.
	rest := ts[ts.startOf(c.info.LastLine+1):]
	for k, t := range rest {
		if t.text == "end" && slices.Contains([]string{";", "subroutine", "function", "program"}, rest.at(k+1)) {
			rest = rest[:k]
			break
		}
	}
	next := slices.IndexFunc(rest, func(t token) bool { return t.text == name })
	home := slices.IndexFunc(p.program.Functions, func(f trace.Function) bool { return f.Name == c.info.Function && f.File == c.info.File })
	isArgument := home < 0 || ts.lines(p.program.Functions[home].Line, p.program.Functions[home].Line).has(name, "&")
	return p.program.Sites[i].Static || isArgument || rest.has("contains") || next >= 0 && rest.at(next+1) != "="
}

// continued breaks a directive into lines that suit the file's form.
func continued(directive, file string) string {
	mark := " &\n!$omp&"
	if isFixedForm(file) {
		mark = "\n!$omp&"
	}
	text, width := "", 0
	for word := range strings.FieldsSeq(directive) {
		if width+1+len(word) > directiveWidth {
			text, width = text+mark, len("!$omp&")
		}
		text, width = text+" "+word, width+1+len(word)
	}
	return text[1:]
}
