package ir

// This file writes a module back, whole or without its debug information.

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// MarkAssignments prints the module with a copy before each store to a local
// variable. Promotion to registers erases stores, but keeps the copies, so each
// assignment of the source stays an instruction with a place and a variable,
// even x = 0 and x = y.
func (m *Module) MarkAssignments() string {
	var out strings.Builder
	for _, line := range m.Preamble {
		if strings.HasPrefix(line, "attributes ") { // IR from clang -O0 would refuse the promotion
			line = strings.Replace(line, " optnone ", " ", 1)
		}
		fmt.Fprintln(&out, line)
	}
	inlined := inlinedSizes{}
	for _, f := range m.Functions {
		fmt.Fprintf(&out, "%s%s {\n", inlined.header(f), f.attachments)
		copies, isUsers := f.lastCopy(), !f.Subprogram.InLibrary()
		var moved *Value
		for _, b := range f.Blocks {
			out.WriteString(b.Label())
			for _, v := range b.Instrs {
				for _, record := range v.debug {
					out.WriteString(record + "\n")
				}
				text := v.Text
				if isUsers && v.assignsLocal() {
					copies++
					text = v.throughCopy(copyPrefix + strconv.Itoa(copies))
				}
				if load := inlined.choiceLoad(v); load != nil {
					text, moved = v.asCall(load), load
				}
				if v != moved {
					out.WriteString("  " + text + v.attachments + "\n")
				}
			}
		}
		out.WriteString("}\n")
	}
	for _, ref := range m.order {
		fmt.Fprintf(&out, "!%d = %s\n", ref, m.metadata[ref].text)
	}
	return out.String()
}

const copyPrefix = "%headroom.copy."

// lastCopy is the highest number that an earlier marking left in the function, or 0.
func (f *Function) lastCopy() (last int) {
	for _, b := range f.Blocks {
		for _, v := range b.Instrs {
			if number, isCopy := strings.CutPrefix(v.Name, copyPrefix); isCopy {
				n, _ := strconv.Atoi(number) // a name that inlining has extended is no rival
				last = max(last, n)
			}
		}
	}
	return last
}

func (v *Value) assignsLocal() bool {
	if v.Op != "store" || v.Operands[1].Object().Op != "alloca" {
		return false
	}
	typ := v.OperandTypes[0]
	return !strings.ContainsRune("%[{", rune(typ[0])) && !strings.HasPrefix(typ, "<{")
}

func (v *Value) throughCopy(name string) string {
	typ, location := v.OperandTypes[0], ""
	if ref := attachment(v.attachments, "dbg"); ref != "" {
		location = ", !dbg " + ref
	}
	operand := typ + " " + v.Operands[0].Name
	return fmt.Sprintf("%s = bitcast %s to %s%s\n  %s", name, operand, typ, location, strings.Replace(v.Text, operand, typ+" "+name, 1))
}

// Label is the line that opens the block. An entry block may have none.
func (b *Block) Label() string {
	if !b.labelled {
		return ""
	}
	return b.Name[1:] + ":\n"
}

var (
	declaredWithDebug = regexp.MustCompile(`^declare( !\S+ !\d+)+`)
	refs              = regexp.MustCompile(`![0-9]+`)
)

// PlainPreamble is the module without its functions and its debug information.
// It keeps the metadata that module flags and the operands of calls refer to.
func (m *Module) PlainPreamble() string {
	var out strings.Builder
	kept := map[*Node]bool{}
	var keep func(text string)
	keep = func(text string) {
		for _, ref := range refs.FindAllString(text, -1) {
			if n := m.node(ref); n != nil && !kept[n] {
				kept[n] = true
				fmt.Fprintf(&out, "%s = %s\n", ref, n.text)
				keep(n.text)
			}
		}
	}
	for _, line := range m.Preamble {
		switch {
		case strings.HasPrefix(line, "!llvm.dbg."):
			continue
		case line[0] == '!':
			keep(line)
		case line[0] == '@':
			line, _ = cutAttachments(line)
		default:
			line = declaredWithDebug.ReplaceAllString(line, "declare")
		}
		out.WriteString(line + "\n")
	}
	for _, g := range m.globals {
		for _, call := range g.Users {
			if call.Callee == g && strings.Contains(call.Text, "metadata !") {
				keep(call.Text)
			}
		}
	}
	return out.String()
}

// ReplaceGlobals gives the text with each @name replaced by what rename returns for its symbol, unless that is "".
func ReplaceGlobals(text string, rename func(symbol string) string) string {
	return replaceNames(text, '@', func(name string) string { return rename(unquote(name[1:])) })
}

func replaceNames(text string, sigil byte, rename func(name string) string) string {
	var out strings.Builder
	done := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = closingQuote(text, i)
		case sigil:
			end := i + nameLength(text[i:])
			if name := rename(text[i:end]); name != "" {
				out.WriteString(text[done:i] + name)
				done = end
			}
			i = end - 1
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// Signature gives a declared function's result type and parameter types. It fails for a variadic one.
func (v *Value) Signature() (result string, params []string, ok bool) {
	parts := words(v.Text)
	for i, word := range parts {
		if _, list, isCall := cutGroup(word); word[0] == '@' && isCall && i > 0 && !strings.HasSuffix(list, "...") {
			for _, param := range fields(list) {
				params = append(params, words(param)[0])
			}
			return parts[i-1], params, true
		}
	}
	return "", nil, false
}

// HasAttribute reports whether a define line has a function attribute, directly or in its group.
func (f *Function) HasAttribute(name string) bool {
	for _, word := range words(f.Header) {
		if word == name || word[0] == '#' && strings.Contains(f.Module.attributes[word], " "+name+" ") {
			return true
		}
	}
	return false
}
