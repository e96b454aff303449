// Package programs holds the C programs that come with headroom: stand-ins for the six that
// Larus measured in 1990, the kernels and examples of Nicolau's paper of 1989, a short tour for
// the demo, and a sketch for the 1990 paper's figures.
//
// The stand-ins are of the same kinds as the paper's programs and run for about as long, but
// share no code with them. Every program is one C11 file that needs only libc and libm, reads
// no input, and does the same work on every run. It checks its own answer, and exits with 0 if
// that is right, 1 if it is wrong, and 2 if its argument is bad.
package programs

import (
	"embed"
	"slices"
)

//go:embed c/*.c
var sources embed.FS

// A Program is one bundled C program.
type Program struct {
	Name      string
	Summary   string
	Argument  string // what the optional first argument means, and its default
	StandsFor string // the 1990 paper's name for the program that this replaces, or empty
	Group     Group
	// Kernel is the function to schedule, or empty. It is not static, and its hot loops call nothing.
	Kernel string
	// MoreKernels are the other functions of a program that has several to schedule.
	MoreKernels []string
}

// A Group is programs that are listed and measured together.
type Group string

// The groups.
const (
	Larus    Group = "larus"   // the stand-ins for the six of 1990
	Kernels  Group = "kernels" // the twenty of the 1989 paper's Table 2
	Examples Group = "examples"
)

// Groups names every group.
func Groups() []string { return []string{string(Larus), string(Kernels), string(Examples)} }

// Programs returns the group's programs, in their paper's order.
func (g Group) Programs() []Program {
	return slices.DeleteFunc(All(), func(p Program) bool { return p.Group != g })
}

// AllKernels returns Kernel and MoreKernels.
func (p Program) AllKernels() []string {
	if p.Kernel == "" {
		return nil
	}
	return append([]string{p.Kernel}, p.MoreKernels...)
}

// The stand-ins are in the order of the paper's tables.
var table = append([]Program{
	{
		Name:      "compiler",
		Summary:   "an optimizing compiler for a small part of C",
		Argument:  "functions to generate and compile (default 16)",
		StandsFor: "gcc",
		Group:     Larus,
	},
	{
		Name:      "lisp",
		Summary:   "a Lisp interpreter solving the N queens puzzle",
		Argument:  "queens (default 7)",
		StandsFor: "xlisp",
		Group:     Larus,
	},
	{
		Name:      "minimizer",
		Summary:   "a two-level logic minimizer on a PLA for 5x + 1",
		Argument:  "inputs of the PLA, which has three more outputs (default 7)",
		StandsFor: "espresso",
		Group:     Larus,
	},
	{
		Name:      "gauss",
		Summary:   "Gaussian elimination with partial pivoting on seven test matrices",
		Argument:  "order of the matrices (default 92)",
		StandsFor: "sgefa",
		Group:     Larus,
	},
	{
		Name:      "pcg",
		Summary:   "conjugate gradients on four sparse matrices with four preconditioners",
		Argument:  "side of the grid of unknowns (default 12)",
		StandsFor: "dcgc",
		Group:     Larus,
	},
	{
		Name:      "flow",
		Summary:   "minimum-cost flow by cost-scaling push-relabel",
		Argument:  "nodes in the network (default 300)",
		StandsFor: "costScale",
		Group:     Larus,
	},
	{
		Name:     "tour",
		Summary:  "a short image pipeline with doall, reduction, rename and doacross loops",
		Argument: "rows of the image (default 100)",
		Group:    Examples,
	},
	{
		Name:     "sketch",
		Summary:  "a nest, a loop and two calls, small enough for the paper's figures",
		Argument: "rows of the nest (default 7)",
		Group:    Examples,
	},
}, nicolau...)

// All returns the six stand-ins in the paper's order, then the others.
func All() []Program {
	return slices.Clone(table)
}

// Lookup returns the program with the given name.
func Lookup(name string) (Program, bool) {
	i := slices.IndexFunc(table, func(p Program) bool { return p.Name == name })
	if i < 0 {
		return Program{}, false
	}
	return table[i], true
}

// Source returns the program's file name, such as "lisp.c", and its text.
// It panics unless the program came from [All] or [Lookup].
func (p Program) Source() (file, text string) {
	file = p.Name + ".c"
	data, err := sources.ReadFile("c/" + file)
	if err != nil {
		panic(err)
	}
	return file, string(data)
}
