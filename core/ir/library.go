package ir

// This file keeps C++'s standard library out of sight. Its small functions are
// inlined, which turns iterators into induction variables; its loops are not
// the user's; and what it does belongs to the user's line that called it.

import (
	"strings"
)

// inlineBudget is the most operations, with those of its inlined callees, that a small function has.
const inlineBudget = 150

// InLibrary reports whether a scope or a declaration lies in the standard library's headers.
func (n *Node) InLibrary() bool {
	file := n.Node("file").Field("filename")
	return strings.Contains(file, "/c++/") && strings.Contains(file, "/include/")
}

// isHidden tells the library's loops by their closing branch, wherever they were inlined.
// The retries that clang makes of an atomic update are no loop of the user's either.
func (l *Loop) isHidden() bool {
	f := l.Header.Function
	return f.Subprogram.InLibrary() || strings.HasPrefix(l.Header.Name, "%atomic_op") ||
		f.Module.node(attachment(l.Latches[0].Terminator().attachments, "dbg")).Node("scope").InLibrary()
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
