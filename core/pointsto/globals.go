package pointsto

// This file does the linker's work: it joins the modules' symbols, gives them
// their initial values, and finds what unseen code can reach.

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// A symbolKey has a module only if other modules cannot name the symbol.
type symbolKey struct {
	module *ir.Module
	name   string
}

type symbol struct {
	address node
	// bodies are several if some are weak.
	bodies                       []*body
	isVariable, isAlias, defined bool
}

func (a *analysis) define(m *ir.Module, name string, isLocal bool) *symbol {
	key := symbolKey{name: name}
	if isLocal {
		key.module = m
	}
	if a.symbols[key] == nil {
		a.symbols[key] = &symbol{defined: true}
	}
	return a.symbols[key]
}

// symbol needs all definitions to have been made. What has none lies outside.
func (a *analysis) symbol(m *ir.Module, name string) *symbol {
	if local := a.symbols[symbolKey{m, name}]; local != nil {
		return local
	}
	key := symbolKey{name: name}
	if a.symbols[key] == nil {
		a.symbols[key] = &symbol{address: node{regions: Regions{anywhereOutside}}}
	}
	return a.symbols[key]
}

// A global is the line that defines a variable or an alias.
type global struct {
	*symbol
	module     *ir.Module
	name, text string
	linkage    []string
}

func (g global) is(words ...string) bool {
	return slices.ContainsFunc(g.linkage, func(word string) bool { return slices.Contains(words, word) })
}

func (a *analysis) link() {
	for _, f := range a.Functions {
		s, b := a.define(f.Module, f.Symbol, f.IsLocal()), a.bodies[f]
		s.bodies, b.address = append(s.bodies, b), a.allocate(&object{body: b})
		a.flow(b.address, &s.address)
	}
	var globals []global
	for _, m := range a.Modules {
		globals = append(globals, a.defineGlobals(m)...)
	}
	for _, g := range globals {
		a.initialize(g)
	}
	for _, f := range a.Functions {
		switch {
		case f.HasAttribute("naked"):
			a.giveUp()
		case f.IsLocal():
		case f.Symbol == "main" || f.Symbol == "_QQmain":
			a.enter(a.bodies[f], a.newInstance(nil))
		case a.InLibrary(f.Symbol) && !f.Subprogram.InLibrary():
			a.giveUp() // with its own malloc or memcpy, any library call and many an instruction can run the program's code
		case !a.Closed || strings.HasPrefix(f.Symbol, "__") || isAlsoCompiled(f):
			a.flow(a.bodies[f].address, a.escaped)
		}
	}
}

// isAlsoCompiled holds for what C++'s compiled library may have too, and so would call here. It has no containers or algorithms.
func isAlsoCompiled(f *ir.Function) bool {
	if f.Subprogram == nil {
		return hasPrefixIn(f.Symbol, "_ZS _ZNS _ZNKS")
	}
	return f.Subprogram.InLibrary() && !hasPrefixIn(path.Base(f.Subprogram.File()), "stl_ vector. deque. hashtable predefined_ops. new_allocator. alloc_traits.")
}

func hasPrefixIn(name, prefixes string) bool {
	return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (a *analysis) defineGlobals(m *ir.Module) (globals []global) {
	for _, line := range m.Preamble {
		if strings.HasPrefix(line, "module asm") {
			a.giveUp()
		}
		a.derivedTypes = a.derivedTypes || strings.HasPrefix(line, "%_QM__fortran_type_info")
		if line[0] != '@' {
			continue
		}
		g := global{module: m}
		ir.ReplaceGlobals(line, func(name string) string {
			g.name = cmp.Or(g.name, name)
			return ""
		})
		g.text = line[len(m.Globals()[g.name].Name):]
		for word := range strings.FieldsSeq(g.text) {
			if g.linkage = append(g.linkage, word); g.is("global", "constant", "alias", "ifunc") {
				break
			}
		}
		if g.is("external", "extern_weak") {
			continue
		}
		g.symbol = a.define(m, g.name, g.is("internal", "private"))
		if g.is("alias", "ifunc") {
			g.isAlias = true
		} else if !g.isVariable {
			g.isVariable = true
			a.flow(a.allocate(&object{}), &g.address)
		}
		globals = append(globals, g)
	}
	return globals
}

// libraryVariables begin the names of those that a library uses even if the program defines them.
const libraryVariables = "llvm. __ _ZSt _ZNSt _ZZNSt _ZTVSt _ZTVNSt optarg environ stdin stdout stderr tzname program_invocation_ argp_ error_print_progname obstack_"

func (a *analysis) initialize(g global) {
	initial := a.named(g.module, g.text)
	switch target := g.module.Globals()[g.name].Definition; {
	case g.name == "llvm.global_ctors":
		a.watch(initial, func(r Region) {
			if b := a.objectAt(r.Object).body; b != nil {
				a.enter(b, a.newInstance(nil))
			}
		})
		return
	case g.is("ifunc") || g.is("alias") && !g.is("internal", "private") && a.InLibrary(g.name) && (target == nil || !target.Subprogram.InLibrary()):
		a.giveUp()
	case g.is("alias"):
		a.flow(initial, &g.address)
	default:
		a.store(initial, &g.address, 0)
	}
	isShared := !g.is("internal", "private") && (!a.Closed || hasPrefixIn(g.name, libraryVariables))
	if isShared || g.is("available_externally") || strings.Contains(g.text, `, section "`) {
		a.flow(&g.address, a.escaped)
	}
}

// named gives all that a constant's text may point to.
func (a *analysis) named(m *ir.Module, text string) *node {
	all := &node{}
	ir.ReplaceGlobals(text, func(name string) string {
		a.flow(&a.symbol(m, name).address, all)
		return ""
	})
	if strings.Contains(text, "ptrtoint (") && strings.Contains(text, "@") { // without a name it is a sizeof
		a.expose(all, all)
	}
	if strings.Contains(text, "inttoptr (") {
		a.flow(a.input(), all)
	}
	return a.blurred(all)
}

// escape lets unseen code read and write an object, or call a function.
func (a *analysis) escape(id Object) {
	o := a.objectAt(id)
	if o.escaped {
		return
	}
	if o.escaped = true; o.body != nil {
		a.enter(o.body, a.unseen)
		return
	}
	for i := range o.words {
		a.flow(&o.words[i], a.escaped)
		a.add(&o.words[i], anywhereOutside)
	}
}
