// Package reports turns results into documents: tables, sentences and charts.
// Package render then writes those as text, CSV or pages.
package reports

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// Outcome warns of a run that failed, or that was not all traced. It is empty for any other.
func Outcome(program string, o trace.Outcome) (blocks []doc.Block) {
	if o.Failure != "" {
		text := doc.Code(program).Plainf(" %s, so these results cover only what it did until then.", o.Failure)
		if o.Stderr == "" {
			blocks = append(blocks, doc.Warning(text))
		} else {
			blocks = append(blocks, doc.Warning(text.Plain(" Its standard error ended:")), doc.Preformatted(o.Stderr))
		}
	}
	if len(o.Untraced) > 0 {
		blocks = append(blocks, doc.Warning(doc.Plainf("Not traced: %s. Their loops and dependences are missing from these results.", strings.Join(o.Untraced, "; "))))
	}
	return blocks
}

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

func integer(n uint64) string { return display.Integer(int64(n)) }

// span writes a range of whole numbers, or the one number.
func span(least, greatest uint64) string {
	if least == greatest {
		return integer(least)
	}
	return integer(least) + "–" + integer(greatest)
}

// codeList sets names as code, with commas between them.
func codeList(names []string) (text doc.Text) {
	for i, name := range names {
		if i > 0 {
			text = text.Plain(", ")
		}
		text = text.Code(name)
	}
	return text
}
