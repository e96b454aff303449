package native

// This file prints a function that holds several versions of itself. They share
// one executable and one stack frame, so all of them see the same addresses.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/vliw"
)

const declarations = `
@headroom_counters = external global ptr
@headroom_version = external global i32
@headroom_nowhere = external global i8
declare ptr @headroom_readable(ptr, i64)
declare void @headroom_clear(ptr, i64)
declare void @headroom_note(i32, ptr, i64)
`

type function struct {
	source      *ir.Function
	program     *Program
	slots, code strings.Builder
	// numbered are the values and blocks that have numbers for names. LLVM wants those in order, so they get names.
	numbered map[string]bool
	names    int
}

// text prints the untouched function, as it was before any rewriting, as version 0, and then each version that has a graph for it.
func (p *Program) text(source *ir.Function) string {
	f := &function{source: source, program: p, numbered: map[string]bool{}}
	isNumber := func(name string) bool { return len(name) > 1 && name[1] >= '0' && name[1] <= '9' }
	for _, b := range source.Blocks {
		f.numbered[b.Name] = isNumber(b.Name)
		for _, v := range b.Instrs {
			f.numbered[v.Name] = isNumber(v.Name)
		}
	}
	f.untouched()
	var cases strings.Builder
	for i, v := range p.versions {
		if at := slices.IndexFunc(v.graphs, func(g *vliw.Graph) bool { return g.Function == source }); at >= 0 {
			prefix := "h.v" + strconv.Itoa(i)
			f.emit(v.graphs[at], v, prefix)
			fmt.Fprintf(&cases, " i32 %d, label %%%s", i, prefix)
		}
	}
	return fmt.Sprintf("%s {\nh.entry:\n%s  %%h.counters = load ptr, ptr @headroom_counters\n  %%h.version = load i32, ptr @headroom_version\n"+
		"  switch i32 %%h.version, label %s [%s ]\n%s}\n", source.Header, &f.slots, f.renamed(source.Blocks[0].Name), &cases, &f.code)
}

func (f *function) fresh() string {
	f.names++
	return "h.t" + strconv.Itoa(f.names)
}

func (f *function) renamed(text string) string {
	return ir.ReplaceLocals(text, func(name string) string {
		if f.numbered[name] {
			return "%h.n" + name[1:] // a variable h gives %h.0
		}
		return ""
	})
}

var undefined = regexp.MustCompile(`([ \[])(undef|poison)([,) ]|$)`)

func (f *function) untouched() {
	for _, b := range cmp.Or(f.source.Origin, f.source).Blocks {
		f.code.WriteString(f.renamed(b.Name)[1:] + ":\n")
		for _, v := range b.Instrs {
			text := f.renamed(strings.Replace(v.Text, "musttail call", "call", 1))
			if v.Op != "shufflevector" && slices.ContainsFunc(v.Operands, (*ir.Value).IsUndefined) {
				text = undefined.ReplaceAllString(text, "${1}zeroinitializer$3")
			}
			switch {
			case vliw.IsFixedSlot(v):
				f.slots.WriteString("  " + text + "\n" + f.program.clearing(v, f.renamed(v.Name)))
				continue
			case v.Op == "ret" && len(v.Operands) > 0:
				text = f.noteReturn(v, f.renamed(vliw.Defined(v.Operands[0]))) + "\n  " + text
			case v.Op == "store" && vliw.IsPlainAccess(v):
				text += "\n" + f.note(v, v.OperandTypes[0], f.renamed(v.Operands[1].Name))
			}
			f.code.WriteString("  " + text + "\n")
		}
	}
	fmt.Fprintf(&f.slots, "  %%h.returned = alloca [%d x i8]\n", vliw.MaxAccessBytes)
}

// note prints the call that adds what an instruction has just stored to its sums.
func (f *function) note(v *ir.Value, typ, address string) string {
	if !isComparable(typ) {
		return ""
	}
	p, v := f.program, cmp.Or(v.Origin, v)
	site, known := p.siteOf[v]
	if !known {
		site, p.sites = len(p.sites), append(p.sites, v)
		p.siteOf[v] = site
	}
	return fmt.Sprintf("  call void @headroom_note(i32 %d, ptr %s, i64 %d)", site, address, f.source.Module.SizeOf(typ))
}

func (f *function) noteReturn(v *ir.Value, value string) string {
	typ := v.OperandTypes[0]
	if !isComparable(typ) || f.source.Module.SizeOf(typ) > vliw.MaxAccessBytes {
		return ""
	}
	return fmt.Sprintf("store %s %s, ptr %%h.returned, align 1\n%s", typ, value, f.note(v, typ, "%h.returned"))
}

// increment prints the code that adds 1 to a new counter.
func (f *function) increment() string {
	name := f.fresh()
	text := fmt.Sprintf("  %%%s = getelementptr i64, ptr %%h.counters, i64 %d\n", name, f.program.counters)
	if f.program.counters++; f.program.threaded {
		return text + fmt.Sprintf("  %%%s.old = atomicrmw add ptr %%%[1]s, i64 1 monotonic", name)
	}
	return text + fmt.Sprintf("  %%%s.old = load i64, ptr %%%[1]s\n  %%%[1]s.new = add i64 %%%[1]s.old, 1\n  store i64 %%%[1]s.new, ptr %%%[1]s", name)
}
