package command

// This file has the commands that list what is built in.

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/tracefile"
	"github.com/headroom/headroom/notebooks/programs"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

func withoutFlags(action Action) func(*pflag.FlagSet) Action {
	return func(*pflag.FlagSet) Action { return action }
}

func always(d *doc.Document) func(bool) *doc.Document { return func(bool) *doc.Document { return d } }

var programsCommand = Command{
	Name: "programs", Operands: "[GROUP]", Summary: "List the bundled programs", Example: "programs\nprograms kernels",
	Help:  "The groups are `larus`, the stand-ins for the 1990 paper's six programs; `kernels`, the twenty of the 1989 paper's Table 2; and `examples`.",
	Names: programs.Groups, Setup: withoutFlags(listPrograms),
}

func listPrograms(_ context.Context, call *Call) (*Result, error) {
	listed := programs.All()
	if group := strings.Join(call.Operands, " "); group != "" {
		if listed = programs.Group(group).Programs(); len(listed) == 0 {
			return nil, fmt.Errorf("there is no group of programs %q%s", group, spell.Hint(group, programs.Groups()))
		}
	}
	type entry struct {
		Name      string         `json:"name"`
		Summary   string         `json:"summary"`
		Argument  string         `json:"argument"`
		StandsFor string         `json:"stands_for,omitempty"`
		Group     programs.Group `json:"group"`
		Kernels   []string       `json:"kernels,omitempty"`
	}
	var entries []entry
	for _, p := range listed {
		entries = append(entries, entry{p.Name, p.Summary, p.Argument, p.StandsFor, p.Group, p.AllKernels()})
	}
	return &Result{JSON: map[string][]entry{"programs": entries}, Document: func(brief bool) *doc.Document {
		return describePrograms(listed, brief && len(call.Operands) == 0)
	}}, nil
}

// describePrograms gives each program a row; or if folded, only names the twenty kernels.
func describePrograms(listed []programs.Program, folded bool) *doc.Document {
	table := doc.NewTable(doc.CodeColumn("name"), doc.TextColumn("what it does"), doc.TextColumn("argument").IfRoom(),
		doc.TextColumn("stands in for").IfRoom(), doc.CodeColumn("functions to schedule").IfRoom())
	var named []string
	for _, p := range listed {
		if folded && p.Group == programs.Kernels {
			named = append(named, p.Name)
			continue
		}
		kernels := p.AllKernels()
		if len(kernels) > 5 {
			kernels = []string{p.Kernel + " … " + kernels[len(kernels)-1]}
		}
		table.Add(doc.Str(p.Name), doc.Str(p.Summary), doc.Str(p.Argument), doc.Str(p.StandsFor), doc.Str(strings.Join(kernels, ", ")))
	}
	if !folded {
		return doc.New("", table)
	}
	return doc.New("", table, doc.Plainf("\"programs kernels\" describes the rest: %s.", strings.Join(named, ", ")))
}

var machinesCommand = Command{
	Name: "machines", Operands: "[MACHINE...]", Summary: "List the built-in machines and their costs",
	Help:    "Given names, files or cells, it checks and describes those instead.",
	Example: "machines\nmachines cray1 mine.toml", Names: machine.Names, Setup: withoutFlags(listMachines),
}

type machineJSON struct {
	Name      string            `json:"name"`
	Summary   string            `json:"summary"`
	WordBytes uint64            `json:"word_bytes"`
	Latency   map[string]uint64 `json:"latency"`
	Assumed   []string          `json:"assumed"`
	Megahertz float64           `json:"megahertz,omitempty"`
	Units     []unitJSON        `json:"units"`
	Clusters  *machine.Clusters `json:"cluster,omitempty"`
	Network   *machine.Network  `json:"network,omitempty"`
}

type unitJSON struct {
	machine.Unit
	Classes []string `json:"classes"`
}

func describeMachine(m *machine.Machine) machineJSON {
	j := machineJSON{m.Name, m.Summary, m.WordBytes, map[string]uint64{}, reports.ClassNames(m.Assumed), m.Megahertz, []unitJSON{}, m.Clusters, nil}
	for class, ticks := range m.Latency {
		j.Latency[machine.Class(class).String()] = ticks
	}
	for _, u := range m.Units {
		j.Units = append(j.Units, unitJSON{u, reports.ClassNames(u.Classes)})
	}
	if m.Clusters != nil {
		j.Network = &m.Network
	}
	return j
}

func listMachines(_ context.Context, call *Call) (*Result, error) {
	names, open := call.Operands, call.Machine
	if len(names) == 0 {
		names, open = machine.Names(), machine.Open
	}
	var entries []machineJSON
	table := doc.NewTable(doc.CodeColumn("name"), doc.TextColumn("what it is"))
	for _, name := range names {
		m, err := open(name)
		if err != nil {
			return nil, err
		}
		entries = append(entries, describeMachine(m))
		table.Add(doc.Str(m.Name), doc.Str(m.Summary)).Details = reports.Specification(m)
	}
	return &Result{JSON: map[string][]machineJSON{"machines": entries}, Document: always(doc.New("", table))}, nil
}

// version is set by the linker in builds from the Makefile.
var version string

// Version names this build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

var versionCommand = Command{Name: "version", Summary: "Print headroom's version", Example: "version", Tableless: true, Setup: withoutFlags(showVersion)}

func showVersion(context.Context, *Call) (*Result, error) {
	v := struct {
		Version     string `json:"version"`
		Go          string `json:"go"`
		Platform    string `json:"platform"`
		TraceFormat int    `json:"trace_format"`
	}{Version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, tracefile.Version}
	return &Result{JSON: v, Document: always(doc.New("", doc.Plainf("headroom %s (%s, %s)", v.Version, v.Go, v.Platform)))}, nil
}
