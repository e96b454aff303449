package ir

// This file answers what a function's first line and its debug information say of it.

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Readable gives a C++ symbol's qualified name, and any other as it is.
func Readable(symbol string) string {
	return strings.ReplaceAll(demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams), "[abi:cxx11]", "")
}

// Name gives the function's name in the source. Overloads share one.
func (f *Function) Name() string {
	switch name := f.Subprogram.Field("name"); {
	case strings.HasPrefix(f.Symbol, "_Z"):
		return Readable(f.Symbol)
	case name == "_QQmain": // a Fortran main program
		return "main"
	case name != "":
		return name
	}
	return f.Symbol
}

// IsLocal reports whether other modules cannot call the function by name.
func (f *Function) IsLocal() bool {
	return strings.HasPrefix(f.Header, "define internal ") || strings.HasPrefix(f.Header, "define private ")
}

// IsShared reports whether other modules may hold copies of the function, of which the linker keeps one.
func (f *Function) IsShared() bool {
	return strings.HasPrefix(f.Header, "define linkonce_odr ") && !strings.Contains(f.Header, " comdat(") && !f.aliased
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
