package disambiguate

// This file has what one function cannot tell by itself: who else can reach a
// global, what callers pass, and what callees do with their pointers.

import (
	"os"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/tracer"
)

// A Program shares what is known of whole modules among the analyses of their functions.
type Program struct {
	// StrictAliasing trusts the rule of C and C++ that objects of different types do not overlap, which many programs break.
	StrictAliasing bool
	// OwnDimensions trusts the rule that a subscript stays in its own dimension, which a few break.
	OwnDimensions bool

	modules []*ir.Module
	// closed says that no other code is linked in, and texts are the sources that have no file.
	closed bool
	texts  map[string]string

	defined   map[string]bool
	globals   map[*ir.Value]*global
	arguments map[*ir.Value]*interval
	leaks     map[leakKey]bool
	effects   map[*ir.Function]effect
	// targets holds the names that a Fortran file may declare so, or nil if it cannot be told.
	targets map[string]map[string]bool
}

// NewProgram prepares for the analysis of any of a program's functions.
func NewProgram(c *tracer.Compiled) *Program {
	defined := map[string]bool{}
	for _, m := range c.Modules {
		for _, f := range m.Functions {
			defined[f.Symbol] = defined[f.Symbol] || !f.IsLocal()
		}
	}
	linksMore := slices.ContainsFunc(c.Recipe.LinkFlags, func(flag string) bool { return flag != "-l" && flag != "m" && flag != "-lm" })
	return &Program{
		modules: c.Modules, closed: c.HasMain() && !linksMore, texts: c.Recipe.Texts, defined: defined,
		arguments: map[*ir.Value]*interval{}, leaks: map[leakKey]bool{}, effects: map[*ir.Function]effect{}, targets: map[string]map[string]bool{},
	}
}

// source gives a file's text, or "".
func (p *Program) source(file string) string {
	if text, found := p.texts[file]; found {
		return text
	}
	text, _ := os.ReadFile(file) // what needs the text does without
	return string(text)
}

// A global is one symbol, in all the modules that share it.
type global struct {
	// uses are the pointers into it: itself in each module, and constant offsets from it.
	uses []*ir.Value
	size int64
	// hidden says that only these modules name it, and exposed that its address is inside some constant.
	hidden, exposed, isAlias bool
}

func (p *Program) global(v *ir.Value) *global {
	if p.globals == nil {
		p.globals = map[*ir.Value]*global{}
		shared := map[string]*global{}
		for _, m := range p.modules {
			p.declare(m, shared)
			p.findUses(m)
		}
	}
	return p.globals[v]
}

func (p *Program) declare(m *ir.Module, shared map[string]*global) {
	lines := map[string]string{}
	for _, line := range m.Preamble {
		if name, rest, _ := strings.Cut(line, " ="); line[0] == '@' {
			lines[name] = rest
		}
	}
	for symbol, v := range m.Globals() {
		line := lines[v.Name]
		linkage, rest, isVariable := strings.Cut(line, " global ")
		if !isVariable || v.ReadOnly {
			linkage, rest, isVariable = strings.Cut(line, " constant ")
		}
		has := func(words ...string) bool {
			return slices.ContainsFunc(strings.Fields(linkage), func(word string) bool { return slices.Contains(words, word) })
		}
		g := &global{hidden: has("internal", "private") || v.Definition != nil && v.Definition.IsLocal()}
		if !g.hidden && shared[symbol] != nil {
			g = shared[symbol]
		} else if !g.hidden {
			shared[symbol] = g
		}
		g.uses, g.isAlias, p.globals[v] = append(g.uses, v), g.isAlias || has("alias", "ifunc"), g
		if isVariable && !has("external", "extern_weak") {
			g.hidden = g.hidden || p.closed && !strings.Contains(rest, ", section ")
			if typ, _, _ := strings.Cut(rest, " "); !has("weak") && !strings.ContainsAny(typ[:1], "[{<") && (p.closed || !has("common")) {
				g.size = max(g.size, int64(m.SizeOf(typ)))
			} else {
				g.size = infinity
			}
		}
	}
}

func (p *Program) findUses(m *ir.Module) {
	expose := func(text string) {
		ir.ReplaceGlobals(text, func(symbol string) string {
			if g := p.globals[m.Globals()[symbol]]; g != nil {
				g.exposed = true
			}
			return ""
		})
	}
	for _, line := range m.Preamble {
		if _, initial, _ := strings.Cut(line, " = "); line[0] == '@' {
			expose(initial)
		}
	}
	for _, f := range m.Functions {
		for _, b := range f.Blocks {
			for _, v := range b.Instrs {
				for _, operand := range v.Operands {
					if operand.Block != nil || operand.Op == ir.OpGlobal || operand.Op == ir.OpParam {
						continue
					}
					if g := p.globals[operand.Object()]; g != nil {
						g.uses = append(g.uses, operand)
					} else {
						expose(operand.Name)
					}
				}
			}
		}
	}
}

// passed bounds an integer parameter of a static function to which every call passes a constant.
func (p *Program) passed(f *ir.Function, index int) (interval, bool) {
	param, name := f.Params[index], f.Module.Globals()[f.Symbol]
	if _, seen := p.arguments[param]; !seen {
		if p.arguments[param] = nil; f.IsLocal() && ir.IsInteger(param.Type) && len(name.Users) > 0 {
			p.arguments[param] = p.hullOfArguments(name, param)
		}
	}
	if found := p.arguments[param]; found != nil {
		return *found, true
	}
	return everything, false
}

func (p *Program) hullOfArguments(name, param *ir.Value) *interval {
	hull := interval{infinity, -infinity}
	for _, call := range name.Users {
		if call.Callee != name || slices.Contains(call.Operands, name) || param.Index >= len(call.Operands) || call.OperandTypes[param.Index] != param.Type {
			return nil
		}
		argument := call.Operands[param.Index].Original()
		n, known := argument.Int()
		span := interval{n, n}
		if argument.Op == ir.OpParam {
			span, known = p.passed(call.Block.Function, argument.Index)
		}
		if hull = hull.hull(span); !known || n < -infinity {
			return nil
		}
	}
	if g := p.global(name); g.exposed || len(g.uses) > 1 {
		return nil
	}
	return &hull
}

type leakKey struct {
	pointer *ir.Value
	// byReturn counts a return as a leak.
	byReturn bool
}

// leaked reports whether a copy of a pointer may be left where the analysis cannot follow it.
func (p *Program) leaked(pointer *ir.Value, byReturn bool) bool {
	key := leakKey{pointer, byReturn}
	if _, known := p.leaks[key]; !known {
		p.leaks[key] = true // for a recursive callee
		p.leaks[key] = p.findLeak(pointer, byReturn)
	}
	return p.leaks[key]
}

// passesPointer holds for the instructions that rootsOf looks through.
func passesPointer(v *ir.Value) bool {
	return v.Op == "getelementptr" || v.Op == "phi" || v.Op == "select" || v.IsCopy() || isThreadLocal(v)
}

func (p *Program) findLeak(pointer *ir.Value, byReturn bool) bool {
	seen := map[*ir.Value]bool{pointer: true}
	for queue := []*ir.Value{pointer}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		for _, user := range v.Users {
			switch {
			case passesPointer(user):
				if !seen[user] {
					seen[user], queue = true, append(queue, user)
				}
			case user.Op == "load", user.Op == "icmp", user.Op == "store" && user.Operands[0] != v, user.Op == "ret" && !byReturn:
			case !user.IsCall() || p.keeps(user, v):
				return true
			}
		}
	}
	return false
}

// forgetful are the library functions that neither keep nor return a pointer that they are given.
var forgetful = []string{"free", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm", "printf", "fprintf", "sprintf", "snprintf", "puts", "strlen", "strcmp", "memcmp",
	"scanf", "fscanf", "sscanf", "__isoc99_scanf", "__isoc99_fscanf", "__isoc99_sscanf", "__isoc23_scanf", "__isoc23_fscanf", "__isoc23_sscanf", "fread", "fwrite"}

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// bodyOf gives what a call runs, if the linker cannot put something else there.
func bodyOf(call *ir.Value) *ir.Function {
	if f := call.Callee.Definition; f != nil && !strings.HasPrefix(f.Header, "define weak ") && !f.HasAttribute("naked") {
		return f
	}
	return nil
}

// libraryName gives a callee's symbol, or "" if some module has a function of its own by that name.
func (p *Program) libraryName(call *ir.Value) string {
	if symbol := call.Callee.Symbol(); !p.defined[symbol] {
		return symbol
	}
	return ""
}

func (p *Program) keeps(call, pointer *ir.Value) bool {
	f := bodyOf(call)
	if f == nil {
		return !slices.Contains(forgetful, p.libraryName(call)) && !hasAnyPrefix(call.Callee.Symbol(), "llvm.mem", "llvm.lifetime.", "llvm.prefetch")
	}
	for i, argument := range call.Operands {
		if argument == pointer && (i >= len(f.Params) || p.leaked(f.Params[i], true)) {
			return true
		}
	}
	return false
}

// An effect is the most that a call writes, besides its own frame.
type effect uint8

const (
	writesAnything effect = iota
	writesErrno
	writesNothing
)

func (p *Program) effectOf(v *ir.Value) effect {
	if !v.IsCall() {
		return writesAnything
	}
	name, f := p.libraryName(v), bodyOf(v)
	switch {
	case f != nil:
	case strings.HasPrefix(name, "llvm.") && !slices.ContainsFunc(v.OperandTypes, ir.IsPointer), isThreadLocal(v):
		return writesNothing
	case name != "" && v.CallsMath():
		return writesErrno
	default:
		return writesAnything
	}
	if _, known := p.effects[f]; !known {
		p.effects[f] = writesAnything // for a recursive callee
		most := writesNothing
		for _, b := range f.Reachable {
			for _, write := range b.Instrs {
				if most != writesAnything && mayWrite(write) && (write.Op != "store" || pointerOf(write).Object().Op != "alloca") {
					most = min(most, p.effectOf(write))
				}
			}
		}
		p.effects[f] = most
	}
	return p.effects[f]
}

// allocators return memory that no live object has.
var allocators = []string{"malloc", "calloc", "aligned_alloc", "memalign", "strdup", "_Znwm", "_Znam", "_ZnwmSt11align_val_t", "_ZnamSt11align_val_t"}

// allocates holds for the allocators, and for functions that only return what one gave them.
func (p *Program) allocates(call *ir.Value, depth int) bool {
	if !call.IsCall() || depth == 0 {
		return false
	}
	f := bodyOf(call)
	if f == nil {
		return slices.Contains(allocators, p.libraryName(call))
	}
	return !slices.ContainsFunc(f.Reachable, func(b *ir.Block) bool {
		end := b.Terminator()
		return end.Op == "ret" && (len(end.Operands) == 0 || slices.ContainsFunc(rootsOf(end.Operands[0]), func(root *ir.Value) bool {
			return !p.allocates(root, depth-1) || p.leaked(root, false)
		}))
	})
}
