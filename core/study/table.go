package study

// This file reads TOML into tables that know where each of their keys stands.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/headroom/headroom/core/spell"
)

// A file keeps the first fault that its tables find, so that reading need not stop to ask.
type file struct {
	name string
	text []byte
	// offsets go by a key's path, in which a table of a list has its index.
	offsets map[string]int
	places  places
	fault   error
}

type table struct {
	*file
	path   string
	title  string // as in "[[program]]"
	values map[string]any
}

func join(path, key string) string { return path + "\x00" + key }

func readTOML(name string, raw []byte) (table, error) {
	text, err := io.ReadAll(spell.Reader(bytes.NewReader(raw)))
	if err != nil {
		return table{}, fmt.Errorf("%s: %w", name, err)
	}
	top := table{file: &file{name: name, text: text, offsets: map[string]int{}, places: places{}}, title: "a study"}
	if err := toml.Unmarshal(text, &top.values); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := syntax.Position()
			return top, fmt.Errorf("%s:%d:%d: %s", name, line, column, strings.TrimPrefix(err.Error(), "toml: "))
		}
		return top, fmt.Errorf("%s: %w", name, err)
	}
	top.locateKeys()
	return top, nil
}

func (f *file) locateKeys() {
	var parser unstable.Parser
	parser.Reset(f.text)
	lengths, current := map[string]int{}, ""
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			f.locateValue(current, node)
			continue
		}
		current = ""
		for keys := node.Key(); keys.Next(); {
			current = f.mark(join(current, string(keys.Node().Data)), keys.Node())
			if keys.IsLast() && node.Kind == unstable.ArrayTable {
				lengths[current]++
			}
			if length := lengths[current]; length > 0 {
				current = f.mark(join(current, strconv.Itoa(length-1)), keys.Node())
			}
		}
	}
}

func (f *file) mark(path string, node *unstable.Node) string {
	if _, seen := f.offsets[path]; !seen {
		f.offsets[path] = int(node.Raw.Offset)
	}
	return path
}

func (f *file) locateValue(path string, node *unstable.Node) {
	switch node.Kind {
	case unstable.KeyValue:
		for keys := node.Key(); keys.Next(); {
			path = f.mark(join(path, string(keys.Node().Data)), keys.Node())
		}
		f.locateValue(path, node.Value())
	case unstable.InlineTable:
		f.mark(path, node)
		for children := node.Children(); children.Next(); {
			f.locateValue(path, children.Node())
		}
	case unstable.Array:
		for index, children := 0, node.Children(); children.Next(); index++ {
			f.locateValue(join(path, strconv.Itoa(index)), children.Node())
		}
	default:
	}
}

// offset is that of a key, or of its table if the key is not there.
func (t table) offset(key string) int {
	if offset, found := t.offsets[join(t.path, key)]; found {
		return offset
	}
	return t.offsets[t.path]
}

func (f *file) place(offset int) string {
	before := f.text[:offset]
	line, column := bytes.Count(before, []byte("\n"))+1, len(bytes.Runes(before[bytes.LastIndexByte(before, '\n')+1:]))+1
	return fmt.Sprintf("%s:%d:%d", f.name, line, column)
}

func (t table) failf(key, format string, operands ...any) {
	if t.fault == nil {
		t.fault = fmt.Errorf("%s: %s", t.place(t.offset(key)), fmt.Sprintf(format, operands...))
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
	return slices.SortedFunc(maps.Keys(t.values), func(a, b string) int { return cmp.Compare(t.offset(a), t.offset(b)) })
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
	for _, item := range t.items(key) {
		switch item := item.(type) {
		case string, int64, bool:
			words = append(words, fmt.Sprint(item))
		case float64:
			words = append(words, strconv.FormatFloat(item, 'f', -1, 64))
		default:
			t.failf(key, "%s must be text or a number, or a list of those", key)
		}
	}
	if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "\x00") }) {
		t.failf(key, "%s has a zero byte, which no command line can carry", key)
	}
	for _, word := range words {
		if quoted := strconv.Quote(word); t.places[quoted] == "" {
			t.places[quoted] = t.place(t.offset(key))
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
		inner := table{file: t.file, path: join(t.path, key), title: title}
		if _, located := t.offsets[join(inner.path, strconv.Itoa(index))]; list && located {
			inner.path = join(inner.path, strconv.Itoa(index))
		}
		switch item := item.(type) {
		case map[string]any:
			inner.values = item
		case string:
			inner.values = map[string]any{"name": item}
		default:
			t.failf(key, "%s must be a table; write %s above its keys", key, title)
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
	return table{t.file, join(t.path, key), "[" + key + "]", values}
}
