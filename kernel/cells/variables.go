package cells

// This file expands $name, ~ and patterns of file names.

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/spell"
)

// Variables hold words. A $name that stands alone gives each of them; inside a
// word or double quotes it gives them joined by spaces.
type Variables map[string][]string

// Names lists the variables as they are written in a command.
func (v Variables) Names() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		names = append(names, "$"+name)
	}
	return names
}

// Variable is the name of the variable that is the whole word, or "".
func (w Word) Variable() string {
	if len(w.pieces) == 1 && w.pieces[0].variable {
		return w.pieces[0].text
	}
	return ""
}

// Expand gives the words as a command gets them.
func (v Variables) Expand(words []Word) ([]string, error) {
	var expanded []string
	for _, word := range words {
		more, err := v.expand(word)
		if err != nil {
			return nil, err
		}
		expanded = append(expanded, more...)
	}
	return expanded, nil
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

func (v Variables) expand(word Word) ([]string, error) {
	var text, pattern strings.Builder
	wild := false
	for i, p := range word.pieces {
		if p.variable {
			value, set := v[p.text]
			if !set {
				return nil, fmt.Errorf("$%s is not set%s", p.text, spell.HintOr("$"+p.text, v.Names(), "; set it first, with a line "+p.text+" = VALUE"))
			}
			if word.Variable() != "" {
				return value, nil
			}
			p = piece{text: strings.Join(value, " "), quoted: true}
		}
		if home, err := os.UserHomeDir(); i == 0 && strings.HasPrefix(word.Raw, "~/") && err == nil {
			p = piece{text: home, quoted: true}
		}
		text.WriteString(p.text)
		if p.quoted {
			p.text = patternEscaper.Replace(p.text)
		} else if strings.ContainsAny(p.text, "*?[") {
			wild = true
		}
		pattern.WriteString(p.text)
	}
	if wild {
		if files, _ := filepath.Glob(pattern.String()); len(files) > 0 { // a bad pattern stays as it is, as in a shell
			return files, nil
		}
	}
	return []string{text.String()}, nil
}
