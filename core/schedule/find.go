package schedule

// This file finds the function that a user names.

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/percolate/enabling"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/tracer"
)

// Functions lists the functions of the user's own that the linker keeps.
func Functions(compiled *tracer.Compiled) (functions []*ir.Function) {
	linked := map[string]bool{}
	for _, m := range compiled.Modules {
		for _, f := range m.Functions {
			if !f.Subprogram.InLibrary() && (f.IsLocal() || !linked[f.Symbol]) {
				functions = append(functions, f)
			}
			linked[f.Symbol] = linked[f.Symbol] || !f.IsLocal()
		}
	}
	return functions
}

func placeOf(f *ir.Function) string {
	return fmt.Sprintf("%s:%d", filepath.Base(f.Subprogram.File()), f.Subprogram.Int("line"))
}

// IsCalled reports whether a function has a name, a linker's symbol, or a place such as a.c:12.
func IsCalled(f *ir.Function, name string) bool {
	return f.Name() == name || f.Symbol == name || placeOf(f) == name || strings.HasSuffix(f.Name(), "::"+name) || f.IsFortran() && strings.EqualFold(f.Name(), name)
}

// Find gives the one function that IsCalled so.
func Find(compiled *tracer.Compiled, name string) (*ir.Function, error) {
	var found []*ir.Function
	var known, places, symbols []string
	for _, f := range Functions(compiled) {
		known = append(known, f.Name())
		if IsCalled(f, name) {
			found, places, symbols = append(found, f), append(places, placeOf(f)), append(symbols, f.Symbol)
		}
	}
	if exact := slices.DeleteFunc(slices.Clone(found), func(f *ir.Function) bool { return f.Name() != name }); len(exact) == 1 {
		return exact[0], nil
	}
	switch {
	case len(found) == 0:
		return nil, fmt.Errorf("%s has no function %q%s", compiled.Recipe.Name, name, spell.Hint(name, slices.Compact(slices.Sorted(slices.Values(known)))))
	case len(found) == 1:
		return found[0], nil
	case len(slices.Compact(slices.Sorted(slices.Values(places)))) < len(places): // instances of a template
		places = symbols
	}
	return nil, fmt.Errorf("%d functions are called %s; choose one of %s", len(found), name, strings.Join(places, ", "))
}

// Inline gives a program in which a function's small callees are inlined, the function in it, and the callees' symbols.
func Inline(ctx context.Context, compiled *tracer.Compiled, f *ir.Function) (*tracer.Compiled, *ir.Function, []string, error) {
	m, symbols, err := enabling.Inline(ctx, compiled.Tools, f)
	if err != nil {
		return nil, nil, nil, err
	}
	return compiled.Replacing(f.Module, m), m.Globals()[f.Symbol].Definition, symbols, nil
}
