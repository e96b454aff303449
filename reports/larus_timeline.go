package reports

// This file shows a timeline as a chart and a table: the 1990 paper's Figures 2 and 4.

import (
	"github.com/headroom/headroom/core/timeline"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// A Lane is a row of a Gantt chart in numbers. Its times count from the earliest start.
type Lane struct {
	Name  string     `json:"name"`
	Start uint64     `json:"start"`
	End   uint64     `json:"end"`
	Work  uint64     `json:"sequential_ticks"`
	Idle  uint64     `json:"waiting_ticks"`
	Waits []LaneWait `json:"waits"`
}

// A LaneWait is one of a lane's longest waits.
type LaneWait struct {
	From  uint64 `json:"from"`
	Until uint64 `json:"until"`
	Cause string `json:"cause"`
}

// Lanes gives the numbers behind a Gantt chart.
func Lanes(p *trace.Program, t *timeline.Timeline) (lanes []Lane) {
	for i, row := range ganttChart(p, t).Rows {
		lane := Lane{Name: row.Label, Work: t.Rows[i].Ticks, Idle: t.Rows[i].Unlisted, Waits: []LaneWait{}}
		if n := len(row.Spans); n > 0 {
			lane.Start, lane.End = uint64(row.Spans[0].Start), uint64(row.Spans[n-1].End)
		}
		for _, s := range row.Spans {
			if s.Wait {
				lane.Waits, lane.Idle = append(lane.Waits, LaneWait{uint64(s.Start), uint64(s.End), s.Label}), lane.Idle+uint64(s.End-s.Start)
			}
		}
		lanes = append(lanes, lane)
	}
	return lanes
}

// Overlap shows the timeline of a loop or a function.
func Overlap(p *trace.Program, t *timeline.Timeline, name string) []doc.Block {
	gantt := ganttChart(p, t)
	table := doc.NewTable(
		doc.CodeColumn(gantt.RowLabel), doc.IntegerColumn("work").Explained("Its ticks in sequence"), doc.IntegerColumn("waits"), doc.IntegerColumn("ends at"),
		doc.TextColumn("longest wait").IfRoom(),
	)
	var work, end uint64
	for _, lane := range Lanes(p, t) {
		var longest LaneWait
		for _, w := range lane.Waits {
			if w.Until-w.From > longest.Until-longest.From {
				longest = w
			}
		}
		table.Add(doc.Str(lane.Name), doc.Int(lane.Work), doc.Int(lane.Idle), doc.Int(lane.End), doc.Str(longest.Cause))
		work, end = work+lane.Work, max(end, lane.End)
	}
	opening := "The "
	if t.More {
		opening = "The first "
	}
	return []doc.Block{
		doc.Plain(opening+display.Count(t.Trips(), gantt.RowLabel)+" of ").Code(name).
			Plainf(": %s ticks of work, done by tick %s.", display.Integer(work), display.Integer(end)),
		doc.Figure{Chart: gantt, Caption: doc.Plainf("Each %s has a processor of its own. Thick bars work and thin bars wait.", gantt.RowLabel)},
		table,
	}
}
