package machine

// This file words what is wrong with a description, with its position and the nearest name.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/tomlfile"
)

var keys = []string{
	"format", "name", "summary", "word_bytes", "latency", "assumed", "megahertz", "like", "unit", "unit.name", "unit.count", "unit.classes", "unit.busy",
	"cluster", "cluster.count", "cluster.processors", "cluster.partitions", "cluster.register_banks", "cluster.memory_banks", "cluster.bank_busy",
	"cluster.conflicts", "cluster.slack", "cluster.drift", "network", "network.topology", "network.startup", "network.hop", "network.overlap", "network.fetch_bytes",
}

// between checks a key of a table. NaN is in no range.
func between[T int | uint64 | float64](table tomlfile.Place, key string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return table.Key(key).Errorf("%s must be between %d and %d", key, int(least), int(most))
}

func classHint(name string) string {
	return spell.HintOr(name, classNames[:], "; the classes are "+strings.Join(classNames[:], ", "))
}

// keyHint knows a key that is spelt right but stands in the wrong table.
func keyHint(path []string) string {
	last := path[len(path)-1]
	switch i := slices.IndexFunc(keys, func(key string) bool { return strings.HasSuffix(key, "."+last) }); {
	case slices.Contains(keys, last):
		return "; put " + last + " above the first table"
	case slices.Contains(classNames[:], last):
		return "; put " + last + " under [latency]"
	case i >= 0:
		return "; did you mean " + keys[i] + "?"
	}
	return spell.HintOr(strings.Join(path, "."), keys, "; the keys are "+strings.Join(keys, ", "))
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

// explain words an error of the decoder.
func explain(file *tomlfile.File, err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := &strict.Errors[0]
		return file.Reword(first, fmt.Sprintf("unknown key %q%s", strings.Join(first.Key(), "."), keyHint(first.Key())))
	}
	if kinds := mismatch.FindStringSubmatch(err.Error()); kinds != nil {
		return file.Reword(err, fmt.Sprintf("this %s should be %s", kinds[1], kindOf(kinds[2])))
	}
	return file.Reword(err, strings.TrimPrefix(err.Error(), "toml: "))
}
