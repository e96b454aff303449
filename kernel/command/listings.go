package command

// This file has the commands that list what is built in.

import (
	"context"
	"runtime"
	"runtime/debug"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/tracefile"
	"github.com/headroom/headroom/notebooks/programs"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

func withoutFlags(action Action) func(*pflag.FlagSet) Action {
	return func(*pflag.FlagSet) Action { return action }
}

func always(d *doc.Document) func(bool) *doc.Document { return func(bool) *doc.Document { return d } }

var programsCommand = Command{Name: "programs", Summary: "List the bundled programs", Example: "programs", Setup: withoutFlags(listPrograms)}

func listPrograms(context.Context, *Call) (*Result, error) {
	type entry struct {
		Name      string `json:"name"`
		Summary   string `json:"summary"`
		Argument  string `json:"argument"`
		StandsFor string `json:"stands_for,omitempty"`
	}
	var entries []entry
	table := doc.NewTable(doc.CodeColumn("name"), doc.TextColumn("what it does"), doc.TextColumn("argument").IfRoom(), doc.TextColumn("stands in for").IfRoom())
	for _, p := range programs.All() {
		entries = append(entries, entry{p.Name, p.Summary, p.Argument, p.StandsFor})
		table.Add(doc.Str(p.Name), doc.Str(p.Summary), doc.Str(p.Argument), doc.Str(p.StandsFor))
	}
	return &Result{JSON: map[string][]entry{"programs": entries}, Document: always(doc.New("", table))}, nil
}

var machinesCommand = Command{Name: "machines", Summary: "List the built-in machines and their costs", Example: "machines", Setup: withoutFlags(listMachines)}

func listMachines(context.Context, *Call) (*Result, error) {
	type entry struct {
		Name      string            `json:"name"`
		Summary   string            `json:"summary"`
		WordBytes uint64            `json:"word_bytes"`
		Latency   map[string]uint64 `json:"latency"`
	}
	var entries []entry
	table := doc.NewTable(doc.CodeColumn("name"), doc.TextColumn("what it is"))
	for _, name := range machine.Names() {
		m, err := machine.Open(name)
		if err != nil {
			return nil, err
		}
		e := entry{m.Name, m.Summary, m.WordBytes, map[string]uint64{}}
		for class, ticks := range m.Latency {
			e.Latency[machine.Class(class).String()] = ticks
		}
		entries = append(entries, e)
		table.Add(doc.Str(m.Name), doc.Str(m.Summary)).Detail(reports.Costs(m))
	}
	return &Result{JSON: map[string][]entry{"machines": entries}, Document: always(doc.New("", table))}, nil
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
