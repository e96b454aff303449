package reports

// This file draws a timeline.

import (
	"fmt"
	"strconv"

	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/timeline"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/chart"
)

// arrowsPerRow keeps arrows from hiding the rows. The other waits name their cause when pointed at.
const arrowsPerRow = 3

// ganttChart numbers the rows from 1, and counts time from the earliest start.
func ganttChart(p *trace.Program, t *timeline.Timeline) chart.Gantt {
	g := chart.Gantt{TimeLabel: "ticks", RowLabel: "iteration"}
	if t.Target.Segments {
		g.RowLabel = "segment"
	}
	origin := ^sim.Tick(0)
	for _, row := range t.Rows {
		origin = min(origin, row.Start)
	}
	at := func(time sim.Tick) float64 { return float64(max(time, origin) - origin) }
	for i, row := range t.Rows {
		drawn, arrows := chart.Row{Label: rowLabel(p, t, i)}, 0
		work := func(from, until sim.Tick) {
			if from < until {
				drawn.Spans = append(drawn.Spans, chart.Span{Start: at(from), End: at(until)})
			}
		}
		resumed := row.Start
		for _, w := range row.Waits {
			work(resumed, w.From)
			cause := waitCause(p, g.RowLabel, w)
			drawn.Spans, resumed = append(drawn.Spans, chart.Span{Start: at(w.From), End: at(w.Until), Wait: true, Label: cause}), w.Until
			if w.Row != timeline.None && w.Row != i && w.Sent <= w.Until && arrows < arrowsPerRow {
				g.Arrows = append(g.Arrows, chart.Arrow{From: chart.Moment{Row: w.Row, Time: at(w.Sent)}, To: chart.Moment{Row: i, Time: at(w.Until)}, Label: cause})
				arrows++
			}
		}
		work(resumed, row.End)
		g.Rows = append(g.Rows, drawn)
	}
	return g
}

func rowLabel(p *trace.Program, t *timeline.Timeline, i int) string {
	switch row := &t.Rows[i]; {
	case row.Test:
		return "test"
	case t.Target.Segments && row.Function != timeline.None:
		return fmt.Sprintf("%d %s", i+1, p.Functions[row.Function].Name)
	}
	return strconv.Itoa(i + 1)
}

func waitCause(p *trace.Program, rowNoun string, w timeline.Wait) string {
	source, sink := &p.Sites[w.Source], &p.Sites[w.Sink]
	cause := w.Kind.String()
	if variable := trace.VariableOf(source, sink); variable != "" {
		cause += " on " + variable
	}
	if !p.Handwritten {
		cause += ": " + between(source.Position, sink.Position, sink.File).String()
	}
	if w.Row == timeline.None {
		return cause + ", from before the first " + rowNoun
	}
	return fmt.Sprintf("%s, from %s %d", cause, rowNoun, w.Row+1)
}
