package study

// This file reads the values of TOML tables, and notes the first that is wrong.

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/tomlfile"
)

// A file keeps the first fault that its tables find, so that reading need not stop to ask.
type file struct {
	places places
	fault  error
}

type table struct {
	*file
	at     tomlfile.Place
	title  string // as in "[[program]]"
	values map[string]any
}

func readTOML(name string, raw []byte) (table, error) {
	f, err := tomlfile.Read(name, raw)
	if err != nil {
		return table{}, err
	}
	return table{&file{places: places{}}, f.Top(), "a study", f.Values}, nil
}

func (t table) failf(key, format string, operands ...any) {
	t.failAt(t.at.Key(key), format, operands...)
}

func (t table) failAt(at tomlfile.Place, format string, operands ...any) {
	if t.fault == nil {
		t.fault = at.Errorf(format, operands...)
	}
}

// places has the first position of each word that has been read, by the word as a message would quote it.
type places map[string]string

var firstQuotation = regexp.MustCompile(`^[^"\n]*("[^"\n]*")`)

// before puts its position before a message that is about a word of the file. A wrong program, machine or loop is found only when it is used.
func (p places) before(message string) string {
	if match := firstQuotation.FindStringSubmatch(message); match != nil && p[match[1]] != "" {
		return p[match[1]] + ": " + message
	}
	return message
}

// keys are in the file's order.
func (t table) keys() []string {
	return slices.SortedFunc(maps.Keys(t.values), func(a, b string) int { return cmp.Compare(t.at.Key(a).Offset(), t.at.Key(b).Offset()) })
}

func (t table) has(key string) bool { return t.values[key] != nil }

func (t table) allow(known ...string) {
	for _, key := range t.keys() {
		if !slices.Contains(known, key) {
			t.unknown(key, known)
		}
	}
}

func (t table) unknown(key string, known []string) {
	t.failf(key, "%s has no key %q%s", t.title, key, cmp.Or(spell.Hint(key, known), "; headroom help study lists the keys"))
}

// items takes a lone value for a list of one.
func (t table) items(key string) []any {
	switch value := t.values[key].(type) {
	case nil:
		return nil
	case []any:
		return value
	default:
		return []any{value}
	}
}

// words gives a value, or a list of them, as a command line would. It is nil only if the key is absent.
func (t table) words(key string) []string {
	if !t.has(key) {
		return nil
	}
	words := []string{}
	for index, item := range t.items(key) {
		switch item := item.(type) {
		case string, int64, bool:
			words = append(words, fmt.Sprint(item))
		case float64:
			words = append(words, strconv.FormatFloat(item, 'f', -1, 64))
		default:
			t.failAt(t.at.Key(key).Item(index), "%s must be text or a number, or a list of those", key)
		}
	}
	if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "\x00") }) {
		t.failf(key, "%s has a zero byte, which no command line can carry", key)
	}
	for index, word := range words {
		if quoted := strconv.Quote(word); t.places[quoted] == "" {
			t.places[quoted] = t.at.Key(key).Item(index).String()
		}
	}
	return words
}

func (t table) word(key string) string {
	if _, list := t.values[key].([]any); list {
		t.failf(key, "%s takes one value, not a list", key)
	}
	return strings.Join(t.words(key), " ")
}

func (t table) number(key string, least, most, otherwise int) int {
	if !t.has(key) {
		return otherwise
	}
	number, err := strconv.Atoi(t.word(key))
	if err != nil || number < least || number > most {
		t.failf(key, "%s must be a whole number from %d to %d", key, least, most)
	}
	return number
}

// tables gives those of a list, or a lone one. Where a table has a name, the name alone may stand for it.
func (t table) tables(key, title string) (tables []table) {
	_, list := t.values[key].([]any)
	for index, item := range t.items(key) {
		inner := table{file: t.file, at: t.at.Key(key), title: title}
		if list {
			inner.at = inner.at.Item(index)
		}
		switch item := item.(type) {
		case map[string]any:
			inner.values = item
		case string:
			inner.values = map[string]any{"name": item}
		default:
			t.failAt(inner.at, "%s must be a table; write %s above its keys", key, title)
		}
		tables = append(tables, inner)
	}
	return tables
}

// table gives an empty one if the key is absent.
func (t table) table(key string) table {
	values, ok := t.values[key].(map[string]any)
	if !ok && t.has(key) {
		t.failf(key, "%s must be one table; write [%[1]s] above its keys", key)
	}
	return table{t.file, t.at.Key(key), "[" + key + "]", values}
}
