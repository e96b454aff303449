package machine

// This file words what the TOML decoder finds wrong, with its line and the nearest key.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/headroom/headroom/core/spell"
)

// placeOf adds to a file's name the line that sets a key, which the decoder does not tell of a map's.
func placeOf(key, source string, text []byte) string {
	at := regexp.MustCompile(`(?m)^([^#\n]*\W)?` + regexp.QuoteMeta(key) + `["']?[ \t]*=`).FindIndex(text)
	if at == nil {
		return source
	}
	return fmt.Sprintf("%s:%d", source, 1+bytes.Count(text[:at[1]], []byte("\n")))
}

// mismatch matches the decoder's complaint about a value of the wrong kind, which speaks of Go's types.
var mismatch = regexp.MustCompile(`cannot decode TOML (.+?) into (?:.* of type )?\*?(\S+)`)

func kindOf(goType string) string {
	switch {
	case strings.HasPrefix(goType, "[]"):
		return "a list"
	case strings.HasPrefix(goType, "int"), strings.HasPrefix(goType, "uint"):
		return "a whole number without quotes"
	}
	return cmp.Or(map[string]string{"string": "text in quotes", "float64": "a number without quotes", "bool": "true or false"}[goType], "a table")
}

func positioned(source string, err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := strict.Errors[0]
		line, _ := first.Position()
		key := strings.Join(first.Key(), ".")
		known := []string{"format", "name", "summary", "word_bytes", "latency", "assumed", "megahertz", "unit", "unit.name", "unit.count", "unit.classes", "unit.busy"}
		return fmt.Errorf("%s:%d: unknown key %q%s", source, line, key, spell.Hint(key, append(known, clusterKeys...)))
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		if kinds := mismatch.FindStringSubmatch(err.Error()); kinds != nil {
			return fmt.Errorf("%s:%d: this %s should be %s", source, line, kinds[1], kindOf(kinds[2]))
		}
		return fmt.Errorf("%s:%d: %w", source, line, err)
	}
	return fmt.Errorf("%s: %w", source, err)
}
