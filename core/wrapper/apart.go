package wrapper

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file keeps apart the symbols of an executable and its shared libraries, which are traced as one file.

// keepApart lets the images be linked as one file. It renames the symbols that an image keeps to itself and another
// has too. Of several exported definitions it weakens all but the first, which the loader would give to everyone.
func keepApart(images []*image) {
	defined, users := make([]map[string]bool, len(images)), map[string]int{}
	for i, im := range images {
		defined[i] = map[string]bool{}
		mentioned := map[string]bool{}
		for _, r := range im.records {
			if r.Unit == nil {
				continue
			}
			s := symbolsOf(r.Unit.IR)
			for _, name := range slices.Concat(s.strong, s.weak, s.needed) {
				mentioned[name] = true
			}
			for _, name := range slices.Concat(s.strong, slices.DeleteFunc(s.weak, isCXX)) {
				defined[i][name] = true
			}
		}
		for name := range mentioned {
			users[name]++
		}
	}
	offered := map[string]bool{}
	for i, im := range images {
		private, overridden := map[string]bool{}, map[string]bool{}
		for name := range defined[i] {
			if im.exported[name] {
				overridden[name], offered[name] = offered[name], true
			} else if users[name] > 1 && name != "main" && !strings.HasPrefix(name, "_QQ") && !strings.HasPrefix(name, "__clang") {
				private[name] = true
			}
		}
		for _, r := range im.records {
			if r.Unit != nil {
				r.Unit.IR = withSuffix(weakened(r.Unit.IR, overridden), private, ".image"+strconv.Itoa(i))
			}
		}
	}
}

// isCXX picks out the weak symbols whose copies the language requires to be alike.
func isCXX(symbol string) bool { return strings.HasPrefix(symbol, "_Z") }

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
