package plan

// This file reads a DO loop, and spells its directives.

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/lex"
	"github.com/headroom/headroom/core/trace"
)

// directiveWidth leaves room for a continuation mark within fixed form's 72 columns.
const directiveWidth = 70

// standsAlone holds for a statement that shares no line with another.
func standsAlone(all lex.Statements, i int) bool {
	return (i == 0 || all[i-1].Last < all[i].First) && (i+1 == len(all) || all[i].Last < all[i+1].First)
}

// statementsOf gives a DO and all up to its end.
func (p *planner) statementsOf(c *candidate) lex.Statements {
	all := p.statements[c.info.File]
	first := all.On(c.info.Line)
	return all[first : all.EndOfDo(first)+1]
}

func (p *planner) checkDo(c *candidate) *Obstacle {
	all := p.statements[c.info.File]
	first := all.On(c.info.Line)
	if first == len(all) || all[first].DoVariable() == "" || all[first].Label != "" || first > 0 && all[first-1].Last == all[first].First {
		return &Obstacle{Form, "its line does not begin with a counted DO", "Write it as do i = first, last, with no label before it."}
	}
	loop := p.statementsOf(c)
	switch {
	case c.info.Parent != 0 && all.EndOfDo(all.On(p.program.Loops[c.info.Parent-1].Line)) == first+len(loop)-1:
		return &Obstacle{Form, "it shares its first line or its last statement with the loop around it", "Give it a line and an end do of its own."}
	case slices.ContainsFunc(loop, func(s lex.Statement) bool { return s.Kind == lex.Directive }) || first > 0 && all[first-1].Kind == lex.Directive && all[first-1].Tokens[0].Text != "end":
		return obstacle(HasPragma, "it has a directive on it or in it")
	case p.isIncluded(c.info.File):
		return obstacle(Unsupported, "it lies in an included file")
	}
	_, limits, _ := tokens(loop[0].Tokens).cut("=")
	c.header = header{keyword: loop[0].Tokens[0], counter: loop[0].DoVariable(), limits: limits, body: loop[1:].LikeC(), relation: "<="}
	_, rest, _ := limits.cut(",")
	if _, stride, written := rest.cut(","); !written || stride.String() == "1" {
		c.header.step = 1
	}
	for _, name := range slices.Sorted(maps.Keys(c.needs)) {
		if clause := c.needs[name].Clause; clause == trace.Linear || clause == trace.ConditionalLast {
			return obstacle(Unsupported, "%s needs %s, which plan does not write in Fortran", name, clause)
		}
	}
	for _, s := range loop {
		name := s.DoVariable()
		if _, needed := c.needs[name]; name != "" && (!needed || name == c.header.counter) && p.counterEscapes(c, name) {
			return obstacle(SharedScalar, "%s lies in memory, where code outside the loop may read it", name)
		} else if name != "" {
			c.header.ownNames = append(c.header.ownNames, token{Text: name})
		}
	}
	return nil
}

// fortranOperators has the spellings of the operators that C has otherwise: for integers, and for logicals.
var fortranOperators = map[trace.Operator][2]string{"&": {"iand", ".and."}, "|": {"ior", ".or."}, "^": {"ieor", ".neqv."}, "&&": {"iand", ".and."}, "||": {"ior", ".or."}}

// fortranOperator tells an integer by the intrinsic that the loop gives it to.
func (c *candidate) fortranOperator(need trace.Need) string {
	spellings, differs := fortranOperators[need.Operator]
	if !differs {
		return string(need.Operator)
	}
	for body := c.header.body; len(body) > 0; {
		statement, rest, _ := body.cut(";")
		if _, value, _ := statement.cut("="); value.at(0) == spellings[0] && value.has(need.Variable) {
			return spellings[0]
		}
		body = rest
	}
	return spellings[1]
}

// isWholeDo holds for a DO that is all the body of another.
func (p *planner) isWholeDo(outer, inner *candidate) bool {
	around, inside := p.statementsOf(outer), p.statementsOf(inner)
	return len(around) == len(inside)+2 && around[1].First == inside[0].First && around[len(around)-1].OnlyEndsDo()
}

// doWaitEdits is waitEdits for Fortran. It gives nil if an iteration could skip its signal, or there is no line for that.
func (p *planner) doWaitEdits(c *candidate) []Edit {
	inner, file := c.wave.inner, c.info.File
	loop := p.statementsOf(inner)
	last := len(loop) - 1
	namesEnd := func(s lex.Statement) bool { return lex.Has(s.Tokens, loop[last].Label) } // as an arithmetic IF or an inner DO may
	if last < 2 || !loop[last].OnlyEndsDo() || loop[1].First == loop[0].Last || loop[last].First == loop[last-1].Last ||
		inner.header.body.has("cycle", "go", "goto") || slices.ContainsFunc(loop[1:last], namesEnd) {
		return nil
	}
	waits := fmt.Sprintf("!$omp ordered depend(sink: %s - 1, %s)", c.header.counter, inner.header.counter)
	for ahead := range c.wave.lead {
		waits += fmt.Sprintf(" depend(sink: %s - 1, %s + %d)", c.header.counter, inner.header.counter, ahead+1)
	}
	return []Edit{before(file, loop[1].Tokens[0], waits), before(file, loop[last].Tokens[0], "!$omp ordered depend(source)")}
}

func (p *planner) isIncluded(file string) bool {
	include := regexp.MustCompile(`(?i)include\s*["'<](?:\S*/)?` + regexp.QuoteMeta(strings.ToValidUTF8(filepath.Base(file), "")))
	return slices.ContainsFunc(p.program.Sources, func(s trace.SourceFile) bool { return include.MatchString(s.Text) })
}

// counterEscapes is for a DO variable in memory, which the directive makes private, as it does those of inner loops.
func (p *planner) counterEscapes(c *candidate, name string) bool {
	i := slices.IndexFunc(p.program.Sites, func(s trace.Site) bool { return !s.Register && s.Variable == name && p.inLoop(c.id, s.Position) })
	if i < 0 {
		return false
	}
	// What follows, up to the end of its procedure, must not read it, nor begin procedures that could.
	all := p.statements[c.info.File]
	end := all.EndOfDo(all.On(c.info.Line))
	rest := tokens(all[end+1 : all.EndOfProcedure(end)+1].LikeC())
	next := slices.IndexFunc(rest, func(t token) bool { return t.Text == name })
	isArgument := lex.Has(all[all.On(p.startOfFunction(c))].Tokens, name)
	return p.program.Sites[i].Static || isArgument || rest.has("contains") || next >= 0 && rest.at(next+1) != "="
}

// continued breaks a directive into lines that suit the file's form.
func continued(directive, file string) string {
	mark := " &\n!$omp&"
	if lex.IsFixedForm(file) {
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
