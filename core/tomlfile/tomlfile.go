// Package tomlfile reads the TOML of machines and studies, and knows where each key and item stands, so that an error can say.
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/headroom/headroom/core/spell"
)

// A File is well-formed TOML.
type File struct {
	name   string
	Text   []byte
	Values map[string]any
	// offsets go by a place's path, and folded by that in lower case, as a decoder of structs matches keys.
	offsets, folded map[string]int
}

// Read decodes a file's bytes; the name is for errors.
func Read(name string, raw []byte) (*File, error) {
	text, err := io.ReadAll(spell.Reader(bytes.NewReader(raw)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f := &File{name: name, Text: text, offsets: map[string]int{}, folded: map[string]int{}}
	if err := toml.Unmarshal(text, &f.Values); err != nil {
		return nil, f.Reword(err, strings.TrimPrefix(err.Error(), "toml: "))
	}
	f.locateKeys()
	return f, nil
}

// Reword gives a message the position of a decoder's error.
func (f *File) Reword(err error, message string) error {
	if decoding, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := decoding.Position()
		return fmt.Errorf("%s:%d:%d: %s", f.name, line, column, message)
	}
	return fmt.Errorf("%s: %s", f.name, message)
}

// A Place is a table, a key or an item of a list. One that the file lacks stands where the nearest around it does.
type Place struct {
	file *File
	path string
}

const separator = "\x00"

// Top is the place of the whole file.
func (f *File) Top() Place { return Place{file: f} }

// Key goes into a table.
func (p Place) Key(key string) Place { return Place{p.file, p.path + separator + key} }

// Item goes into a list.
func (p Place) Item(index int) Place { return p.Key(strconv.Itoa(index)) }

// Offset counts the bytes before a place.
func (p Place) Offset() int {
	for path := p.path; path != ""; path = path[:strings.LastIndex(path, separator)] {
		if offset, found := p.file.offsets[path]; found {
			return offset
		} else if offset, found := p.file.folded[path]; found {
			return offset
		}
	}
	return 0
}

// String gives the file, the line and the column.
func (p Place) String() string {
	before := p.file.Text[:p.Offset()]
	line, column := bytes.Count(before, []byte("\n"))+1, len(bytes.Runes(before[bytes.LastIndexByte(before, '\n')+1:]))+1
	return fmt.Sprintf("%s:%d:%d", p.file.name, line, column)
}

// Errorf makes an error that begins with the place.
func (p Place) Errorf(format string, operands ...any) error {
	return fmt.Errorf("%s: %s", p, fmt.Sprintf(format, operands...))
}

func (f *File) locateKeys() {
	var parser unstable.Parser
	parser.Reset(f.Text)
	lengths, table := map[Place]int{}, f.Top()
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			table.locate(node)
			continue
		}
		table = f.Top()
		for keys := node.Key(); keys.Next(); {
			table = table.Key(string(keys.Node().Data)).mark(keys.Node())
			if keys.IsLast() && node.Kind == unstable.ArrayTable {
				lengths[table]++
			}
			if length := lengths[table]; length > 0 {
				table = table.Item(length - 1).mark(keys.Node())
			}
		}
	}
}

// mark notes where a place first stands. The parser gives no position to some kinds of node.
func (p Place) mark(node *unstable.Node) Place {
	if _, seen := p.file.offsets[p.path]; !seen && node.Raw.Length > 0 {
		p.file.offsets[p.path], p.file.folded[strings.ToLower(p.path)] = int(node.Raw.Offset), int(node.Raw.Offset)
	}
	return p
}

func (p Place) locate(node *unstable.Node) {
	switch node.Kind {
	case unstable.KeyValue:
		for keys := node.Key(); keys.Next(); {
			p = p.Key(string(keys.Node().Data)).mark(keys.Node())
		}
		p.locate(node.Value())
	case unstable.InlineTable:
		for children := node.Children(); children.Next(); {
			p.locate(children.Node())
		}
	case unstable.Array:
		for index, children := 0, node.Children(); children.Next(); index++ {
			p.Item(index).mark(children.Node()).locate(children.Node())
		}
	default:
	}
}
