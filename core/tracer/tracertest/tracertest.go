// Package tracertest builds and traces C programs for tests.
package tracertest

import (
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/tracer"
)

// File is the name under which Subject compiles its source.
const File = "test.c"

// Tools finds LLVM, without which the test fails.
func Tools(t testing.TB) *toolchain.Toolchain {
	t.Helper()
	tools, err := toolchain.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return tools
}

// Build builds a program, and removes it when the test ends.
func Build(t testing.TB, recipe tracer.Recipe) *tracer.Executable {
	t.Helper()
	compiled, err := tracer.Compile(t.Context(), Tools(t), recipe)
	if err != nil {
		t.Fatal(err)
	}
	executable, err := tracer.Build(t.Context(), compiled)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = executable.Close() })
	return executable
}

// Run prepares a run of a C source.
func Run(t testing.TB, source string, args ...string) *tracer.Run {
	t.Helper()
	return &tracer.Run{Executable: Build(t, tracer.Recipe{Name: File, Texts: map[string]string{File: source}}), Args: args}
}

// Machine is the default machine.
func Machine(t testing.TB) *machine.Machine {
	t.Helper()
	m, err := machine.Open(machine.Default)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Subject returns a run of a C source on the default machine, ready for any number of passes.
func Subject(t testing.TB, source string, args ...string) *analysis.Subject {
	t.Helper()
	subject := analysis.NewSubject(Run(t, source, args...), Machine(t))
	subject.ExpectPasses()
	t.Cleanup(subject.Close)
	return subject
}
