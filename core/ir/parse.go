package ir

// This file reads a module's top level and its functions' outlines. It expects
// text as LLVM prints it, so hand-written IR goes through opt first.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var errSyntax = errors.New("headroom cannot read this form of LLVM IR")

// Parse reads a module.
func Parse(text string) (*Module, error) {
	m := &Module{aliases: map[*Value]*Value{}, globals: map[string]*Value{}, attributes: map[string]string{},
		types: map[string]string{}, layouts: map[string]*layout{}, metadata: map[Ref]*Node{}}
	lines := strings.Split(text, "\n")
	var bodies [][]string
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		switch {
		case line == "" || line[0] == ';':
		case strings.HasPrefix(line, "define "):
			length := slices.Index(lines[i:], "}")
			if length < 0 {
				return nil, fmt.Errorf("%w: a function has no end: %.120s", errSyntax, line)
			}
			bodies, i = append(bodies, lines[i:i+length]), i+length
		case m.readMetadata(line):
		default:
			m.Preamble = append(m.Preamble, line)
		}
	}
	for _, line := range m.Preamble {
		m.readDeclaration(line)
	}
	for _, body := range bodies {
		f, err := m.readFunction(body)
		if err != nil {
			return nil, err
		}
		m.Functions = append(m.Functions, f)
	}
	for alias, target := range m.aliases {
		if alias.Definition = target.Definition; alias.Definition != nil {
			alias.Definition.aliased = true
		}
	}
	return m, nil
}

func (m *Module) global(name string) *Value {
	symbol := unquote(name[1:])
	if m.globals[symbol] == nil {
		m.globals[symbol] = &Value{Op: OpGlobal, Name: name, Type: "ptr"}
	}
	return m.globals[symbol]
}

func (m *Module) readDeclaration(line string) {
	if line[0] == '%' {
		if name, definition, ok := strings.Cut(line, " = type "); ok {
			m.types[name] = definition
		}
	} else if line[0] == '@' {
		text, attachments := cutAttachments(line)
		parts := words(text)
		g := m.global(parts[0])
		if target := parts[len(parts)-1]; slices.Contains(parts, "alias") && target[0] == '@' && len(target) > 1 {
			m.aliases[g] = m.global(target)
		}
		g.ReadOnly = slices.Contains(parts, "constant")
		g.Variable = m.variable(m.node(attachment(attachments, "dbg")).Node("var"), "", true)
	} else if group, ok := strings.CutPrefix(line, "attributes "); ok {
		name, members, _ := strings.Cut(group, " = ")
		m.attributes[name] = members
	} else if strings.HasPrefix(line, "declare ") {
		if name, _, ok := signature(line); ok {
			m.global(name).Text, m.global(name).attachments = line, line
		}
	}
}

// signature finds the name and parameters of a declare or define line.
func signature(line string) (name, params string, ok bool) {
	for _, word := range words(line) {
		if word[0] == '@' {
			return cutGroup(word)
		}
	}
	return "", "", false
}

// A reader holds one function's names while its instructions are read.
type reader struct {
	*Module
	values map[string]*Value
	blocks map[string]*Block
	failed bool
}

func (m *Module) readFunction(lines []string) (*Function, error) {
	f := &Function{Module: m}
	f.Header, f.attachments = cutAttachments(strings.TrimSuffix(lines[0], " {"))
	f.Subprogram = m.node(attachment(f.attachments, "dbg"))
	name, params, ok := signature(f.Header)
	if !ok {
		return nil, fmt.Errorf("%w: %.120s", errSyntax, lines[0])
	}
	m.global(name).Definition, f.Symbol = f, unquote(name[1:])
	r := &reader{Module: m, values: map[string]*Value{}, blocks: map[string]*Block{}}
	r.outline(f, lines[1:], r.readParams(f, params))
	if len(f.Blocks) == 0 {
		return nil, fmt.Errorf("%w: %s has no body", errSyntax, name)
	}
	for _, b := range f.Blocks {
		for _, v := range b.Instrs {
			r.readDebugRecords(v)
		}
	}
	for _, b := range f.Blocks {
		if len(b.Instrs) == 0 || b.Terminator().Op == "phi" {
			return nil, fmt.Errorf("%w: block %s of %s has no end", errSyntax, b.Name, name)
		}
		for _, v := range b.Instrs {
			if r.readInstruction(v); r.failed {
				return nil, fmt.Errorf("%w: in %s: %.120s", errSyntax, name, v.Text)
			}
		}
	}
	f.analyze()
	f.breakCircles()
	return f, nil
}

// breakCircles lets Object and Original end. In code that cannot run, LLVM allows an address to be an offset from itself.
func (f *Function) breakCircles() {
	reachedFrom := map[*Value]*Value{}
	for _, b := range f.Blocks {
		for _, start := range b.Instrs {
			for v := start; (v.IsCopy() || v.Op == "getelementptr") && reachedFrom[v] == nil; v = v.Operands[0] {
				if reachedFrom[v] = start; reachedFrom[v.Operands[0]] == start {
					v.Operands[0] = &Value{Op: OpConstant, Name: "poison"}
				}
			}
		}
	}
}

// readParams returns how many parameters have numbers, which is the number of an unlabelled entry block.
func (r *reader) readParams(f *Function, params string) (numbered int) {
	for _, param := range fields(params) {
		parts := words(param)
		name := parts[len(parts)-1]
		if name[0] != '%' {
			continue // the ... of a variadic function
		}
		v := &Value{Op: OpParam, Name: name, Type: parts[0], Index: len(f.Params), Detail: ByValueType(param)}
		f.Params, r.values[name] = append(f.Params, v), v
		if _, err := strconv.Atoi(name[1:]); err == nil {
			numbered++
		}
	}
	return numbered
}

// ByValueType gives the type that an argument or parameter copies to the stack, if it does.
func ByValueType(argument string) string {
	if strings.Contains(argument, " byval(") {
		for _, word := range words(argument) {
			if head, typ, ok := cutGroup(word); ok && head == "byval" {
				return typ
			}
		}
	}
	return ""
}

// outline makes the blocks and their instructions, which know only their names and text so far.
func (r *reader) outline(f *Function, lines []string, entryNumber int) {
	var block *Block
	begin := func(name string, labelled bool) {
		block = &Block{Function: f, Name: name, labelled: labelled, place: len(f.Blocks), Order: -1}
		f.Blocks, r.blocks[name] = append(f.Blocks, block), block
	}
	var debug []string
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "" || trimmed[0] == ';':
			continue
		case line[0] != ' ':
			begin("%"+strings.TrimSuffix(words(line)[0], ":"), true)
			continue
		case isDebugRecord(trimmed):
			debug, f.hasRecords = append(debug, line), trimmed[0] == '#'
			continue
		case block == nil:
			begin("%"+strconv.Itoa(entryNumber), false)
		}
		first := i
		for i+1 < len(lines) && continues(lines[i+1]) {
			i++
		}
		v := &Value{Block: block, Index: len(block.Instrs), debug: debug}
		if i > first {
			trimmed = strings.TrimSpace(strings.Join(lines[first:i+1], " "))
		}
		v.Text, v.attachments = cutAttachments(trimmed)
		if strings.HasPrefix(v.Text, "%") {
			v.Name = v.Text[:nameLength(v.Text)]
			r.values[v.Name] = v
		}
		if strings.HasPrefix(v.Body(), "phi ") {
			v.Op = "phi"
		}
		block.Instrs, debug = append(block.Instrs, v), nil
	}
}

// nameLength measures the %name or @name that the text begins with.
func nameLength(text string) int {
	if len(text) > 1 && text[1] == '"' {
		return closingQuote(text, 1) + 1
	}
	if end := strings.IndexAny(text, " ,()[]{}<>"); end >= 0 {
		return end
	}
	return len(text)
}

func isDebugRecord(trimmed string) bool {
	return strings.HasPrefix(trimmed, "#dbg_") || strings.HasPrefix(strings.TrimPrefix(trimmed, "tail "), "call void @llvm.dbg.")
}

// continues recognizes the later lines of a switch, an invoke or a landingpad.
func continues(line string) bool {
	return strings.HasPrefix(line, "  ]") || strings.HasPrefix(line, "    ") && !isDebugRecord(strings.TrimSpace(line))
}
