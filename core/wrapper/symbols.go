package wrapper

// This file finds and renames the symbols in a unit's text, which is far quicker than parsing it.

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

// weakened makes strong definitions give way to others.
func weakened(text string, names map[string]bool) string {
	var changed strings.Builder
	for line := range strings.Lines(text) {
		if strong := symbolsOf(line).strong; len(strong) > 0 && names[strong[0]] {
			if line[0] == '@' {
				line = strings.Replace(line, " = ", " = weak ", 1)
			} else {
				line = strings.Replace(line, "define ", "define weak ", 1)
			}
		}
		changed.WriteString(line)
	}
	return changed.String()
}

// symbolOrString matches strings too, so that an @ inside one is left alone.
var symbolOrString = regexp.MustCompile(symbolPattern.String() + `|"[^"]*"`)

func withSuffix(text string, names map[string]bool, suffix string) string {
	if len(names) == 0 {
		return text
	}
	var renamed strings.Builder
	for line := range strings.Lines(text) {
		if strings.Contains(line, "@") {
			line = symbolOrString.ReplaceAllStringFunc(line, func(word string) string {
				if name := strings.Trim(word, `@"`); word[0] == '@' && names[name] {
					return strings.Replace(word, name, name+suffix, 1)
				}
				return word
			})
		}
		renamed.WriteString(line)
	}
	return renamed.String()
}
