package command

// This file has the machines command.

import (
	"context"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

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
