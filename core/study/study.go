// Package study measures many programs, inputs, build variants and scenarios, all named in one TOML file.
//
// Each combination is one line of the simulate command. Worker processes run the lines, on this machine or as a Slurm job array, and keep
// each result with what it rests on, so that a study which was killed goes on where it stopped.
package study

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/core/toolchain"
)

// Default names the input, variant or scenario of a study that lists none.
const Default = "default"

// variantPlaceholder in a source's path stands for the variant's name.
const variantPlaceholder = "{variant}"

// A Study is what a study file says.
type Study struct {
	Title     string
	Programs  []Program
	Variants  []Part
	Scenarios []Part
	// Baseline is what the others are compared with. An empty name means each result's own.
	Baseline Setup
	// Timeout limits each simulation, with its build.
	Timeout time.Duration
	Slurm   Slurm

	places places
}

// A Part is a name and the flags that it adds to a command line.
type Part struct {
	Name  string
	Flags []string
}

// A Program is sources, a bundled program or a trace.
type Program struct {
	Part
	Sources []string
	Inputs  []Input
	// Reads, if not nil, has patterns for all the files that the program reads, on the user's word.
	Reads []string
}

// An Input is one way to run a program.
type Input struct {
	Part
	Args []string
}

// A Workload is a program on one input.
type Workload struct {
	Program string `json:"program"`
	Input   string `json:"input"`
}

// A Setup is how a workload is built and simulated.
type Setup struct {
	Variant  string `json:"variant,omitempty"`
	Scenario string `json:"scenario,omitempty"`
}

// A Point is one combination, and the command line that measures it.
type Point struct {
	Workload
	Setup
	Line []string `json:"command"`
	// Reads is its program's.
	Reads []string `json:"-"`
}

// Setups lists the variants' scenarios, in the file's order.
func (s *Study) Setups() (setups []Setup) {
	for _, variant := range s.Variants {
		for _, scenario := range s.Scenarios {
			setups = append(setups, Setup{variant.Name, scenario.Name})
		}
	}
	return setups
}

// Size counts the points.
func (s *Study) Size() (points int) {
	for _, program := range s.Programs {
		points += len(program.Inputs) * len(s.Variants) * len(s.Scenarios)
	}
	return points
}

// Points lists every combination, in the file's order. Paths are relative to the folder.
func (s *Study) Points(folder string) (points []Point) {
	for _, program := range s.Programs {
		for _, input := range program.Inputs {
			for _, variant := range s.Variants {
				var sources []string
				for _, source := range program.Sources {
					for _, path := range Matches(folder, strings.ReplaceAll(source, variantPlaceholder, variant.Name)) {
						sources = append(sources, toolchain.Operand(path))
					}
				}
				for _, scenario := range s.Scenarios {
					line := slices.Concat([]string{"simulate"}, sources, program.Flags, input.Flags, variant.Flags, scenario.Flags)
					if len(input.Args) > 0 {
						line = append(append(line, "--"), input.Args...)
					}
					points = append(points, Point{Workload{program.Name, input.Name}, Setup{variant.Name, scenario.Name}, line, program.Reads})
				}
			}
		}
	}
	return points
}

var literal = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// Matches expands a pattern within a folder. As in a shell, one that matches nothing stands for itself.
func Matches(folder, pattern string) []string {
	prefix := folder + string(filepath.Separator)
	if filepath.IsAbs(pattern) {
		prefix = ""
	}
	_, absent := os.Stat(prefix + pattern)
	paths, _ := filepath.Glob(literal.Replace(prefix) + pattern) // a malformed pattern matches nothing
	if absent == nil || len(paths) == 0 {
		return []string{pattern}
	}
	for i, path := range paths {
		if relative, err := filepath.Rel(folder, path); err == nil && prefix != "" {
			paths[i] = relative
		}
	}
	return paths
}
