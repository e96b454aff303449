package disambiguate

// This file reads users' assertions: comments that say that a loop's references
// are independent. Nothing trusts one. It only asks for a test at run time.

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
)

const markerVerb = "independent"

// Assertions holds a program's markers. Nil has none.
type Assertions struct {
	// names holds, for each marked loop, the variables of each marker. A marker without any covers all.
	names     map[*ir.Loop][][]string
	variables map[*ir.Value]string
}

// Covers reports whether a marker on a loop around both references says that they do not meet.
func (as *Assertions) Covers(a, b *ir.Value) bool {
	if as.IsEmpty() {
		return false
	}
	for loop := commonLoop(a.Block.Loop, b.Block.Loop); loop != nil; loop = loop.Parent {
		for _, names := range as.names[loop] {
			if len(names) == 0 || isAmong(as.variables[a], names) && isAmong(as.variables[b], names) {
				return true
			}
		}
	}
	return false
}

// isAmong holds for the named variables, and for what lies in them or is reached through them.
func isAmong(variable string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		rest, begins := strings.CutPrefix(variable, name)
		return begins && (rest == "" || rest[0] == '.' || strings.HasPrefix(rest, "->")) || variable == "this->"+name || strings.HasPrefix(variable, "this->"+name+".")
	})
}

// variableIn takes the subscripts and stars out of a reference's text.
func variableIn(text string, fortran bool) string {
	opening, closing := '[', ']'
	if fortran {
		opening, closing = '(', ')'
	}
	depth := 0
	return strings.Map(func(r rune) rune {
		switch r {
		case opening:
			depth++
		case closing:
			depth--
		}
		if depth > 0 || strings.ContainsRune("]()*", r) {
			return -1
		}
		return r
	}, text)
}

// A placed loop knows the line of its statement.
type placed struct {
	loop *ir.Loop
	line int
}

// Assertions reads the markers in the files that hold the program's functions.
func (p *Program) Assertions() (*Assertions, error) {
	loops := map[string][]placed{}
	for _, m := range p.modules {
		for _, f := range m.Functions {
			if file := f.Subprogram.File(); file != "" && !f.Subprogram.InLibrary() && loops[file] == nil {
				loops[file] = []placed{}
			}
			for _, loop := range f.Loops {
				if first, _ := loop.Extent(); first.Line != 0 {
					loops[first.Scope.File()] = append(loops[first.Scope.File()], placed{loop, first.Line})
				}
			}
		}
	}
	as := &Assertions{map[*ir.Loop][][]string{}, map[*ir.Value]string{}}
	for _, file := range slices.Sorted(maps.Keys(loops)) {
		markers, err := markersIn(file, p.source(file))
		if err != nil {
			return nil, err
		}
		for _, m := range markers {
			if err := as.add(p, m, loops[file]); err != nil {
				return nil, fmt.Errorf("%s: %w", m.Position, err)
			}
		}
	}
	return as, nil
}

// add marks the outermost loop on the marker's line, in each function that has a copy of it.
func (as *Assertions) add(p *Program, m marker, loops []placed) error {
	var known []string
	var marked []*ir.Loop
	for _, l := range loops {
		if l.line != m.statement || slices.ContainsFunc(marked, func(outer *ir.Loop) bool { return outer.Contains(l.loop.Header) }) {
			continue
		}
		an := p.Analyze(l.loop.Header.Function)
		for _, access := range accessesIn(l.loop) {
			as.variables[access] = variableIn(an.Text(access), an.fortran)
			known = append(known, as.variables[access])
		}
		marked, as.names[l.loop] = append(marked, l.loop), append(as.names[l.loop], m.names)
	}
	// A loop that was not compiled, as in an unused inline function, has nothing to cover.
	if len(marked) == 0 && !m.atLoop {
		return errors.New("the marker is not at a loop; put it on the loop's first line, or just above")
	}
	slices.Sort(known)
	for _, name := range m.names {
		if len(marked) > 0 && !slices.ContainsFunc(known, func(variable string) bool { return isAmong(variable, []string{name}) }) {
			return fmt.Errorf("the loop has no load or store of %q%s", name, spell.Hint(name, slices.Compact(known)))
		}
	}
	return nil
}

func accessesIn(loop *ir.Loop) []*ir.Value { return accessesOf(loop.Blocks) }

func accessesOf(blocks []*ir.Block) (accesses []*ir.Value) {
	for _, b := range blocks {
		for _, v := range b.Instrs {
			if isAccess(v) {
				accesses = append(accesses, v)
			}
		}
	}
	return accesses
}

type marker struct {
	trace.Position
	names []string
	// statement is the line of the code that it is about, and atLoop says that a loop's keyword is there.
	statement int
	atLoop    bool
}

var (
	// The tokens of a source that can hold or hide a comment.
	cTokens       = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?m:^[ \t]*#[ \t]*pragma[^\n]*)`)
	freeTokens    = regexp.MustCompile(`![^\n]*|"[^"\n]*"|'[^'\n]*'`)
	fixedTokens   = regexp.MustCompile(`(?m)^[cC*][^\n]*|` + freeTokens.String())
	markerComment = regexp.MustCompile(`(?is)^(?://+|/\*+|!+|[c*])\s*(\w+)\s*(:?)\s*(\w*)(.*?)(?:\*/)?\s*$`)
	loopKeyword   = regexp.MustCompile(`(?i)^\s*(\w+\s*:\s*|\d+\s+)?(for|while|do)\b`)
)

func markersIn(file, text string) (markers []marker, err error) {
	if lower := strings.ToLower(text); !strings.Contains(lower, "headroom") && !strings.Contains(lower, markerVerb) {
		return nil, nil
	}
	tokens, isFortran := cTokens, toolchain.IsFortran(file)
	if lower := strings.ToLower(file); isFortran && (strings.HasSuffix(lower, ".f") || strings.HasSuffix(lower, ".for")) {
		tokens = fixedTokens
	} else if isFortran {
		tokens = freeTokens
	}
	code := strings.Split(tokens.ReplaceAllStringFunc(text, func(token string) string { return strings.Repeat("\n", strings.Count(token, "\n")) }), "\n")
	line, counted := 1, 0
	for _, at := range tokens.FindAllStringIndex(text, -1) {
		line, counted = line+strings.Count(text[counted:at[0]], "\n"), at[0]
		m := marker{Position: trace.Position{File: file, Line: line}, statement: line}
		rest, isMarker, err := readMarker(text[at[0]:at[1]])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.Position, err)
		} else if !isMarker {
			continue
		}
		if isFortran {
			rest = strings.ToLower(rest)
		}
		for m.statement < len(code) && strings.TrimSpace(code[m.statement-1]) == "" {
			m.statement++
		}
		m.names, m.atLoop = strings.Fields(strings.ReplaceAll(rest, ",", " ")), loopKeyword.MatchString(code[m.statement-1])
		markers = append(markers, m)
	}
	return markers, nil
}

// readMarker gives what follows a marker's two words. A comment that gets only one of them right is a mistake.
func readMarker(comment string) (rest string, isMarker bool, err error) {
	parts := markerComment.FindStringSubmatch(comment)
	if parts == nil {
		return "", false, nil
	}
	tool, hasColon, verb := strings.ToLower(parts[1]), parts[2] != "", strings.ToLower(parts[3])
	resembles := func(word, right string) bool {
		return word == right || strings.HasSuffix(spell.Hint(word, []string{right}), "?")
	}
	switch {
	case tool == "headroom" && hasColon && verb == markerVerb:
		return parts[4], true, nil
	case resembles(tool, "headroom") && resembles(verb, markerVerb), tool == "headroom" && hasColon && !strings.Contains(strings.TrimSpace(parts[4]), " "):
		return "", false, fmt.Errorf("cannot read the marker %q; write headroom: %s, and then any variables", strings.TrimSpace(comment), markerVerb)
	}
	return "", false, nil
}

// IsEmpty reports whether the program has no marker.
func (as *Assertions) IsEmpty() bool { return as == nil || len(as.names) == 0 }
