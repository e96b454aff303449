// Package instrument rewrites a program's IR so that it writes events as it
// runs, and builds the trace.Program that gives those events their meaning.
//
// Each block is planned as a list of items: the original instructions, and
// between them the events. Steps that need no payload cost nothing at run time.
// They wait in a pending list and ride on the next event, across blocks if need
// be (see paths.go). The planned blocks are then printed (see emit.go).
package instrument

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/core/idiom"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// An Instrumenter handles all the modules of one program, one after another.
type Instrumenter struct {
	// CallsUnknown says that some call has no model.
	CallsUnknown bool
	// Closed may be set to say that only the modules and the languages' libraries will be linked, so that more sites are settled.
	Closed bool

	callersOf map[string]uint32
	shared    map[string]bool // the templates and inline functions that a module has defined already
	program   *trace.Program
	modules   []*ir.Module
	analyzer  *idiom.Analyzer
	// exported holds the functions and variables that other modules can name.
	exported map[string]*ir.Value
	sites    map[trace.Site]uint32
	loops    map[loopKey]uint32
	links    *Links
	memory   memoryUse
}

// New prepares to instrument the modules, which must have been through
// ir.Module.MarkAssignments and promotion to registers.
func New(name string, modules []*ir.Module) *Instrumenter {
	in := &Instrumenter{
		program: trace.NewProgram(name), modules: modules, shared: map[string]bool{}, callersOf: map[string]uint32{},
		exported: map[string]*ir.Value{}, sites: map[trace.Site]uint32{}, loops: map[loopKey]uint32{},
	}
	for _, m := range modules {
		for symbol, g := range m.Globals() {
			if g.Definition != nil && !g.Definition.IsLocal() || g.Variable != nil && g.Variable.Field("isLocal") != "true" {
				in.exported[symbol] = g
			}
		}
	}
	in.analyzer = idiom.NewAnalyzer(in.definition, isHarmless, func(store *ir.Value) string {
		return in.place(store.Operands[1], store.Block.Function.Module, 0, true).Variable
	})
	in.findCallers()
	return in
}

// Module returns one module's instrumented text.
func (in *Instrumenter) Module(m *ir.Module) string {
	var out strings.Builder
	thunks := in.thunksFor(m)
	out.WriteString(thunks.redirectPreamble(m.PlainPreamble()))
	out.WriteString(runtimeDeclarations)
	for _, f := range m.Functions {
		if f.IsShared() && in.shared[f.Symbol] {
			out.WriteString(f.Declaration() + "\n")
			continue
		}
		in.shared[f.Symbol] = in.shared[f.Symbol] || f.IsShared()
		in.function(&out, f, thunks)
	}
	for _, f := range thunks.functions {
		in.function(&out, f, thunks)
	}
	return out.String()
}

// Program returns the static half of the trace, once every module is done.
func (in *Instrumenter) Program() (*trace.Program, error) {
	if len(in.program.Ops) > trace.MaxOps || len(in.program.Loops) > trace.MaxLoops || len(in.program.Sites) > trace.MaxSites {
		return nil, fmt.Errorf("the program is too large: it has %d distinct events (limit %d) at %d sites (limit %d); trace fewer source files, and link the rest as a library",
			len(in.program.Ops), trace.MaxOps, len(in.program.Sites), trace.MaxSites)
	}
	nameLoops(in.program.Loops)
	in.settle()
	return in.program, nil
}

// definition finds the body of a callee in any of the modules.
func (in *Instrumenter) definition(callee *ir.Value) *ir.Function {
	if callee.Definition != nil {
		return callee.Definition
	}
	if g := in.exported[callee.Symbol()]; g != nil {
		return g.Definition
	}
	return nil
}

func (in *Instrumenter) site(s trace.Site) uint32 {
	id, known := in.sites[s]
	if !known {
		id = uint32(len(in.program.Sites))
		in.program.Sites, in.sites[s] = append(in.program.Sites, s), id
	}
	return id
}

func (in *Instrumenter) op(steps ...trace.Step) int {
	in.program.Ops = append(in.program.Ops, steps)
	return len(in.program.Ops) - 1
}
