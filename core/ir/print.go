package ir

// This file writes a module back, whole or without its debug information.

import (
	"fmt"
	"regexp"
	"strings"
)

// print writes the module with the header and the lines that each function is given.
func (m *Module) print(preamble []string, define func(*Function) (header string, body []Line)) string {
	var out strings.Builder
	out.WriteString(strings.Join(preamble, "\n") + "\n")
	for _, f := range m.Functions {
		header, body := define(f)
		out.WriteString(header + f.attachments + " {\n")
		for _, line := range body {
			if line.Origin != nil {
				out.WriteString("  " + line.Text + line.Origin.attachments + "\n")
			} else if line.Text != "" {
				out.WriteString(line.Text + "\n")
			}
		}
		out.WriteString("}\n")
	}
	for _, ref := range m.order {
		fmt.Fprintf(&out, "!%d = %s\n", ref, m.metadata[ref].text)
	}
	return out.String()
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

// PlainText prints a function without its debug information.
func (f *Function) PlainText() string {
	var out strings.Builder
	out.WriteString(f.Header + " {\n")
	for _, b := range f.Blocks {
		out.WriteString(b.Label())
		for _, v := range b.Instrs {
			out.WriteString("  " + v.Text + "\n")
		}
	}
	return out.String() + "}\n"
}
