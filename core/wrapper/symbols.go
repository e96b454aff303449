package wrapper

// This file finds the symbols in a unit's text, which is far quicker than parsing it.

import (
	"regexp"
	"slices"
	"strings"
)

var symbolPattern = regexp.MustCompile(`@(?:"[^"]*"|[-\w$.]+)`)

// symbols are what a unit offers to others, and needs from them. Strong ones may be defined only once.
type symbols struct{ strong, weak, needed []string }

func symbolsOf(text string) (s symbols) {
	for line := range strings.Lines(text) {
		isVariable := strings.HasPrefix(line, "@")
		if !isVariable && !strings.HasPrefix(line, "define ") && !strings.HasPrefix(line, "declare ") {
			continue
		}
		symbol := symbolPattern.FindString(line)
		_, rest, _ := strings.Cut(line, " ")
		if isVariable {
			rest = strings.TrimPrefix(line, symbol+" = ")
		}
		name := strings.Trim(symbol, `@"`)
		switch linkage, _, _ := strings.Cut(rest, " "); {
		case slices.Contains([]string{"private", "internal", "appending", "extern_weak"}, linkage):
		case strings.HasPrefix(line, "declare ") || linkage == "external" || linkage == "available_externally":
			s.needed = append(s.needed, name)
		case linkage == "common" || strings.HasPrefix(linkage, "weak") || strings.HasPrefix(linkage, "linkonce"):
			s.weak = append(s.weak, name)
		default:
			s.strong = append(s.strong, name)
		}
	}
	return s
}

func definesMain(s symbols) bool {
	return slices.Contains(s.strong, "main") || slices.Contains(s.strong, "_QQmain")
}
