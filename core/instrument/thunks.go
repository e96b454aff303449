package instrument

// This file keeps library functions modelled when they are called through a
// pointer, as in destroy(list, free). Wherever the program takes such a
// function's address, it gets that of a traced function which makes the call.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

const thunkPrefix = "__headroom_thunk."

type thunks struct {
	wrapped   map[string]bool
	functions []*ir.Function
}

func (in *Instrumenter) thunksFor(m *ir.Module) *thunks {
	t := &thunks{wrapped: map[string]bool{}}
	named := map[string]bool{}
	for _, line := range m.Preamble {
		if line[0] == '@' {
			ir.ReplaceGlobals(line, func(symbol string) string {
				named[symbol] = true
				return ""
			})
		}
	}
	var text strings.Builder
	for _, symbol := range slices.Sorted(maps.Keys(m.Globals())) {
		g := m.Globals()[symbol]
		taken := named[symbol] || slices.ContainsFunc(g.Users, func(user *ir.Value) bool { return slices.Contains(user.Operands, g) })
		if _, modelled := models()[plainName(symbol)]; taken && modelled && in.definition(g) == nil {
			t.wrapped[symbol] = writeThunk(&text, g)
		}
	}
	if written, err := ir.Parse(text.String()); err == nil { // it is our own text
		t.functions = written.Functions
	}
	return t
}

func thunkName(symbol string) string { return fmt.Sprintf("@%q", thunkPrefix+plainName(symbol)) }

func writeThunk(out *strings.Builder, g *ir.Value) bool {
	result, params, ok := g.Signature()
	if !ok {
		return false
	}
	for i := range params {
		params[i] += fmt.Sprintf(" %%p%d", i)
	}
	list := strings.Join(params, ", ")
	body := fmt.Sprintf("%%r = call %[1]s %s(%s)\n  ret %[1]s %%r", result, g.Name, list)
	if result == "void" {
		body = fmt.Sprintf("call void %s(%s)\n  ret void", g.Name, list)
	}
	fmt.Fprintf(out, "define linkonce_odr hidden %s %s(%s) {\nentry:\n  %s\n}\n", result, thunkName(g.Symbol()), list, body)
	return true
}

// redirect rewrites text in which every function's name stands for its address.
func (t *thunks) redirect(text string) string {
	if len(t.wrapped) == 0 {
		return text
	}
	return ir.ReplaceGlobals(text, func(symbol string) string {
		if t.wrapped[symbol] {
			return thunkName(symbol)
		}
		return ""
	})
}

// redirectArguments rewrites a call, which keeps its callee unless there is a substitute.
func (t *thunks) redirectArguments(call *ir.Value, substitute string) string {
	head, arguments, direct := strings.Cut(call.Text, call.Callee.Name+"(")
	if !direct {
		return call.Text
	}
	callee := call.Callee.Name
	if substitute != "" {
		callee = "@" + substitute
	}
	return head + callee + "(" + t.redirect(arguments)
}

func (t *thunks) redirectPreamble(preamble string) string {
	lines := strings.SplitAfter(preamble, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "@") {
			lines[i] = t.redirect(line)
		}
	}
	return strings.Join(lines, "")
}
