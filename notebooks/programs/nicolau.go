package programs

// This file lists the programs for the 1989 paper: the twenty of its Table 2, in that order, then its other examples.
// The paper gives only the names of the twenty, so what each computes is our reading.

var nicolau = []Program{
	{
		Name: "dotprod", Group: Kernels, Kernel: "dot_product",
		Summary:  "the inner product of two vectors",
		Argument: "length of the vectors (default 20000)",
	},
	{
		Name: "ln", Group: Kernels, Kernel: "logarithms",
		Summary:  "natural logarithms, by the series for artanh",
		Argument: "logarithms (default 1000)",
	},
	{
		Name: "matmul", Group: Kernels, Kernel: "multiply",
		Summary:  "the product of two square matrices",
		Argument: "order of the matrices (default 32)",
	},
	{
		Name: "sqrt", Group: Kernels, Kernel: "square_roots",
		Summary:  "square roots, by Newton's method",
		Argument: "roots (default 2000)",
	},
	{
		Name: "conduc", Group: Kernels, Kernel: "conduct",
		Summary:  "heat conduction in a plate, by alternating implicit sweeps",
		Argument: "side of the plate (default 32)",
	},
	{
		Name: "fft", Group: Kernels, Kernel: "fft",
		Summary:  "a fast Fourier transform of radix 2, in place",
		Argument: "stages, for 2^stages points (default 10)",
	},
	{
		Name: "trid", Group: Kernels, Kernel: "tridiagonalize",
		Summary:  "tridiagonalization of a symmetric matrix, by Householder's reflections",
		Argument: "order of the matrix (default 36)",
	},
	{
		Name: "quanc", Group: Kernels, Kernel: "integrate",
		Summary:  "adaptive quadrature, by Newton and Cotes's rule of eight panels",
		Argument: "integrals (default 40)",
	},
	{
		Name: "svd", Group: Kernels, Kernel: "singular_values",
		Summary:  "singular values, by Jacobi's rotations of pairs of rows",
		Argument: "order of the matrix (default 16)",
	},
	{
		Name: "solve", Group: Kernels, Kernel: "solve",
		Summary:  "a system of linear equations, by elimination with partial pivoting",
		Argument: "equations (default 44)",
	},
	{
		Name: "invert", Group: Kernels, Kernel: "invert",
		Summary:  "the inverse of a permutation",
		Argument: "length of the permutation (default 20000)",
	},
	{
		Name: "binsort", Group: Kernels, Kernel: "bin_sort",
		Summary:  "sorting small keys into bins, by counting",
		Argument: "keys (default 10000)",
	},
	{
		Name: "bubblesort", Group: Kernels, Kernel: "bubble_sort",
		Summary:  "sorting by exchanges of neighbours",
		Argument: "keys (default 200)",
	},
	{
		Name: "shellsort", Group: Kernels, Kernel: "shell_sort",
		Summary:  "Shell's sort, with gaps of 1, 4, 13, ...",
		Argument: "keys (default 1500)",
	},
	{
		Name: "radixsort", Group: Kernels, Kernel: "radix_sort",
		Summary:  "sorting by one byte at a time, the lowest first",
		Argument: "keys (default 4000)",
	},
	{
		Name: "prime", Group: Kernels, Kernel: "sieve",
		Summary:  "prime numbers, by Eratosthenes' sieve",
		Argument: "largest number to try (default 10000)",
	},
	{
		Name: "trcl", Group: Kernels, Kernel: "close_transitively",
		Summary:  "the transitive closure of a graph, by Warshall's method",
		Argument: "nodes (default 56)",
	},
	{
		Name: "unions", Group: Kernels, Kernel: "unite",
		Summary:  "unions of disjoint sets, by size and with halving of paths",
		Argument: "elements, and of unions (default 5000)",
	},
	{
		Name: "inserts", Group: Kernels, Kernel: "insert_keys",
		Summary:  "insertions into a hash table with chains",
		Argument: "keys (default 10000)",
	},
	{
		Name: "shortestpaths", Group: Kernels, Kernel: "shortest_paths",
		Summary:  "the shortest paths between all pairs of nodes, by Floyd's method",
		Argument: "nodes (default 32)",
	},
	{
		Name: "livermore", Group: Examples, Kernel: "ll1",
		MoreKernels: []string{"ll2", "ll3", "ll4", "ll5", "ll6", "ll7", "ll8", "ll9", "ll10", "ll11", "ll12", "ll13", "ll14"},
		Summary:     "Livermore loops 1 to 14",
		Argument:    "length of the loops (default 1000)",
	},
	{
		Name: "ambiguity", Group: Examples, Kernel: "figure1",
		MoreKernels: []string{"figure2", "figure3", "figure5"},
		Summary:     "the ambiguous references of the 1989 paper's Figures 1 to 3, and a function for Figure 5",
		Argument:    "iterations (default 4000)",
	},
	{
		Name: "quantum", Group: Examples, Kernel: "figure7",
		MoreKernels: []string{"wavefront"},
		Summary:     "two nests to quantize: the 1989 paper's Figure 7, and a wavefront",
		Argument:    "side of the nests (default 100)",
	},
	{
		Name: "recurrence", Group: Examples, Kernel: "fractional",
		MoreKernels: []string{"saxpy", "clip", "search", "chase"},
		Summary:     "five small loops for learning software pipelining",
		Argument:    "iterations (default 4000)",
	},
	{
		Name: "treeinsert", Group: Examples, Kernel: "insert",
		MoreKernels: []string{"insert_all"},
		Summary:     "insertions into a binary search tree, one call for each key",
		Argument:    "keys (default 2000)",
	},
	{Name: "treepairs", Group: Examples, Kernel: "insert_all", Summary: "the same insertions, two at a time with a run-time test", Argument: "keys (default 2000)"},
}
