package ir

// This file reads debug metadata: positions and scopes.

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Ref is the number of a metadata node.
type Ref uint32

// A Node is numbered metadata. Its methods accept nil, as LLVM's null.
type Node struct {
	module *Module
	ref    Ref
	text   string
	kind   string
	fields []string
	path   string // of a DIFile
}

func (m *Module) readMetadata(line string) bool {
	name, text, _ := strings.Cut(line, " = ")
	ref, ok := parseRef(name)
	if ok {
		m.metadata[ref], m.order = &Node{module: m, ref: ref, text: text}, append(m.order, ref)
	}
	return ok
}

func parseRef(text string) (Ref, bool) {
	if len(text) < 2 || text[0] != '!' || text[1] < '0' || text[1] > '9' {
		return 0, false
	}
	n, err := strconv.ParseUint(text[1:], 10, 32)
	return Ref(n), err == nil
}

func (m *Module) node(text string) *Node {
	if ref, ok := parseRef(text); ok {
		return m.metadata[ref]
	}
	return nil
}

// read splits the node's text when it is first needed, since most nodes never are.
func (n *Node) read() []string {
	if n == nil {
		return nil
	}
	if n.fields == nil {
		text := strings.TrimPrefix(n.text, "distinct ")
		if opening := strings.IndexAny(text, "({"); opening > 0 {
			n.kind, n.fields = text[1:opening], fields(inner(text[opening:]))
		}
	}
	return n.fields
}

// Kind is the node's class, such as DILocation, or "" for a plain list.
func (n *Node) Kind() string {
	if n.read() == nil {
		return ""
	}
	return n.kind
}

// Field gives a field's value, with quotes decoded.
func (n *Node) Field(name string) string {
	for _, field := range n.read() {
		if rest, ok := strings.CutPrefix(field, name); ok && strings.HasPrefix(rest, ": ") {
			return unquote(rest[2:])
		}
	}
	return ""
}

// Int gives a numeric field, or 0.
func (n *Node) Int(name string) int {
	value, _ := strconv.Atoi(n.Field(name))
	return value
}

// Node follows a field that refers to another node.
func (n *Node) Node(name string) *Node {
	if n == nil {
		return nil
	}
	return n.module.node(n.Field(name))
}

// Elements gives the nodes of a list.
func (n *Node) Elements() []*Node {
	var elements []*Node
	for _, field := range n.read() {
		elements = append(elements, n.module.node(field))
	}
	return elements
}

// maxNesting stops walks through metadata that refers to itself.
const maxNesting = 1000

// File gives the file that a scope lies in: as the compiler was given it or,
// if that was in another folder, as it is reached from here.
func (n *Node) File() string {
	file := n.Node("file")
	if file == nil {
		return ""
	}
	if file.path == "" {
		file.path = file.Field("filename")
		folder := file.Field("directory")
		if !filepath.IsAbs(folder) {
			folder = n.module.Folder
		}
		if folder != "" {
			file.path = fromHere(folder, file.path)
		} else if strings.HasPrefix(file.path, "/usr/") {
			file.path = filepath.Clean(file.path)
		}
	}
	return file.path
}

func fromHere(folder, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	here, _ := os.Getwd() // without it, the whole path does
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return filepath.Clean(path)
}

// Encloses reports whether a scope is, or lies around, another.
func (n *Node) Encloses(scope *Node) bool {
	for range maxNesting {
		if scope == nil || scope == n {
			break
		}
		scope = scope.Node("scope")
	}
	return scope == n
}

// A Location is a place in the source. Line 0 means none.
type Location struct {
	Line, Column int
	Scope        *Node
}

// locationOf places what was inlined from the library, or has no place, where it was called.
func locationOf(n *Node) Location {
	for range maxNesting {
		caller := n.Node("inlinedAt")
		if caller == nil || n.Int("line") != 0 && !n.Node("scope").InLibrary() {
			break
		}
		n = caller
	}
	return Location{n.Int("line"), n.Int("column"), n.Node("scope")}
}

// Location gives an instruction's place in the source.
func (v *Value) Location() Location {
	if v.Block == nil {
		return Location{}
	}
	return locationOf(v.Block.Function.Module.node(attachment(v.attachments, "dbg")))
}

// Extent gives where the loop's statement begins and ends. A loop made of gotos
// is placed at its first instruction that has a place.
func (l *Loop) Extent() (first, last Location) {
	for _, latch := range l.Latches {
		for _, n := range latch.Function.Module.node(attachment(latch.Terminator().attachments, "llvm.loop")).Elements() {
			if n.Kind() == "DILocation" {
				if last = locationOf(n); first.Line == 0 {
					first = last
				}
			}
		}
		if first.Line != 0 {
			return first, last
		}
	}
	for _, b := range l.Blocks {
		for _, v := range b.Instrs[len(b.Phis()):] {
			if at := v.Location(); at.Line != 0 && first.Line == 0 {
				first, last = at, at
			} else if at.Line > last.Line {
				last = at
			}
		}
	}
	return first, last
}

// EnteredInTheMiddle places the loop statements whose blocks form a cycle that is no natural loop.
func (f *Function) EnteredInTheMiddle() (starts []Location) {
	irreducible := slices.ContainsFunc(f.Reachable, func(b *Block) bool {
		return slices.ContainsFunc(b.Succs, func(s *Block) bool { return s.Order <= b.Order && !s.Dominates(b) })
	})
	if !irreducible {
		return nil
	}
	for _, b := range f.Reachable {
		if b.Loop != nil && slices.Contains(b.Loop.Latches, b) {
			continue
		}
		if start, _ := (&Loop{Latches: []*Block{b}}).Extent(); start.Line != 0 && !start.Scope.InLibrary() {
			starts = append(starts, start)
		}
	}
	return starts
}
