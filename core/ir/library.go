package ir

// This file keeps C++'s standard library out of sight. Its small functions are
// inlined, which turns iterators into induction variables; its loops are not
// the user's; and what it does belongs to the user's line that called it.

import (
	"maps"
	"slices"
	"strings"
)

// inlineBudget is the most operations, with those of its inlined callees, that a small function has.
const inlineBudget = 150

// InLibrary reports whether a scope or a declaration lies in the standard library's headers.
func (n *Node) InLibrary() bool {
	file := n.Node("file").Field("filename")
	return strings.Contains(file, "/c++/") && strings.Contains(file, "/include/")
}

// inLibrary tells the library's loops by their closing branch, wherever they were inlined.
func (l *Loop) inLibrary() bool {
	f := l.Header.Function
	return f.Subprogram.InLibrary() || f.Module.node(attachment(l.Latches[0].Terminator().attachments, "dbg")).Node("scope").InLibrary()
}

// inlinedSizes holds the size of each function that is to be inlined, and 0 for any other.
type inlinedSizes map[*Function]int

func (sizes inlinedSizes) of(f *Function) int {
	if size, known := sizes[f]; known || f == nil {
		return size
	}
	if sizes[f] = 0; !f.Subprogram.InLibrary() || f.HasAttribute("noinline") {
		return 0
	}
	size := 1
	for _, b := range f.Reachable {
		for _, v := range b.Instrs {
			switch {
			case v.IsCall() && v.Callee.Definition == f:
				return 0
			case v.IsCall():
				size += max(sizes.of(v.Callee.Definition), 2) - 1
			case v.Op != "alloca" && v.Op != "load" && v.Op != "store" && v.Op != "ret" && len(v.Targets) != 1: // those go with promotion
				size++
			}
		}
	}
	if size <= inlineBudget {
		sizes[f] = size
	}
	return sizes[f]
}

func (sizes inlinedSizes) header(f *Function) string {
	// Nothing else inlines the body of a C99 inline function or of an extern template, so it has to stay.
	header := strings.Replace(f.Header, "define available_externally ", "define linkonce_odr ", 1)
	if group := strings.LastIndex(header, " #"); group >= 0 && sizes.of(f) > 0 {
		return header[:group] + " alwaysinline" + header[group:]
	}
	return header
}

// choiceLoad finds the load of the reference that an invoke of std::max or the
// like returns. Its arguments stay in memory unless that load directly follows a plain call.
func (sizes inlinedSizes) choiceLoad(v *Value) *Value {
	if v.Op != "invoke" || sizes.of(v.Callee.Definition) == 0 || len(v.Targets[1].Phis()) > 0 {
		return nil
	}
	mayThrow := slices.ContainsFunc(v.Callee.Definition.Reachable, func(b *Block) bool { return slices.ContainsFunc(b.Instrs, (*Value).IsCall) })
	blocks, next := v.Block.Function.Blocks, v.Targets[0]
	if load := next.Instrs[0]; !mayThrow && load.Op == "load" && load.Operands[0] == v && len(next.Edges) == 1 && slices.Index(blocks, next) == slices.Index(blocks, v.Block)+1 {
		return load
	}
	return nil
}

func (v *Value) asCall(load *Value) string {
	call := strings.Replace(v.Text[:strings.LastIndex(v.Text, " to label ")], "= invoke ", "= call ", 1)
	return call + v.attachments + "\n  " + load.Text + load.attachments + "\n  br label " + v.Targets[0].Name
}

// IsShared reports whether other modules may hold copies of the function, of which the linker keeps one.
func (f *Function) IsShared() bool {
	return strings.HasPrefix(f.Header, "define linkonce_odr ") && !strings.Contains(f.Header, " comdat(") &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(f.Module.aliases)), func(alias *Value) bool { return alias.Definition == f })
}

// Declaration declares a shared function, for a module that leaves its body to another.
func (f *Function) Declaration() string {
	parts := words(strings.TrimPrefix(f.Header, "define linkonce_odr "))
	for i, word := range parts {
		if word[0] == '@' {
			parts = parts[:i+1]
			break
		}
	}
	return "declare " + strings.Join(parts, " ")
}

// IsFortran reports whether the function has debug information that says so.
func (f *Function) IsFortran() bool {
	return strings.Contains(f.Subprogram.Node("unit").Field("language"), "Fortran")
}
