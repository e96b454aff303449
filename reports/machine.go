package reports

// This file describes a machine, in a line or in full.

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// Machine describes a machine in a line.
func Machine(m *machine.Machine) doc.Text { return doc.Code(m.Name).Plain(": ").With(Costs(m)...) }

// Costs lists a machine's latencies.
func Costs(m *machine.Machine) doc.Text {
	var costs []string
	for class, ticks := range m.Latency {
		if ticks != 1 {
			costs = append(costs, fmt.Sprintf("%s %d", strings.ReplaceAll(machine.Class(class).String(), "_", " "), ticks))
		}
	}
	if len(costs) == 0 {
		return doc.Plainf("every operation 1 tick; %d-byte words", m.WordBytes)
	}
	return doc.Plainf("%s, all else 1 tick; %d-byte words", strings.Join(costs, ", "), m.WordBytes)
}

// Processors says how wide a machine is.
func Processors(procs int) string {
	if procs == 0 {
		return "unlimited processors"
	}
	return display.Count(procs, "processor")
}

// ClassNames gives classes as a description writes them.
func ClassNames(classes []machine.Class) []string {
	names := make([]string, len(classes))
	for i, class := range classes {
		names[i] = class.String()
	}
	return names
}

func classWords(classes []machine.Class) string {
	return strings.ReplaceAll(strings.Join(ClassNames(classes), ", "), "_", " ")
}

// Specification has a line for each part of a machine's description.
func Specification(m *machine.Machine) []doc.Text {
	lines := []doc.Text{Costs(m)}
	if len(m.Assumed) > 0 {
		lines = append(lines, doc.Plainf("assumed, for want of a source: the latencies of %s", classWords(m.Assumed)))
	}
	if m.Megahertz > 0 {
		lines = append(lines, doc.Plainf("clock %s MHz", display.Number(m.Megahertz)))
	}
	for _, u := range m.Units {
		line := doc.Plainf("%s for %s", display.Count(u.Count, u.Name+" unit"), classWords(u.Classes))
		if u.Busy > 1 {
			line = line.Plainf(", held for %d cycles", u.Busy)
		}
		lines = append(lines, line)
	}
	if c, n := m.Clusters, m.Network; c != nil {
		lines = append(lines, doc.Plainf("%s of %s; %s network, where a message takes %d cycles and %d more a link",
			display.Count(c.Count, "cluster"), display.Count(c.Processors, "processor"), n.Topology, n.Startup, n.Hop))
		if c.Drift > 0 {
			lines = append(lines, doc.Plainf("with a drift of %g, a cycle lasts %.3g ticks", c.Drift, c.Cycle()))
		}
	}
	return lines
}

func targetText(t vliw.Target) doc.Text { return doc.Code(t.Name).Plain(", " + Processors(t.Procs)) }
