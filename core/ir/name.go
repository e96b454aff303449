package ir

// This file names functions as their source does.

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
