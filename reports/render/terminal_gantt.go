// Gantt charts in block characters, without their arrows.

package render

import (
	"math"
	"slices"

	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

const longestTimeline = 60

func ganttLines(g chart.Gantt, width int) []line {
	end := 0.0
	labels := []line{styled(display.Shorten(display.Line(g.RowLabel), width/3), faint)}
	for _, row := range g.Rows {
		labels = append(labels, styled(display.Shorten(display.Line(row.Label), width/3), ""))
		for _, span := range row.Spans {
			if drawable(span) {
				end = max(end, span.End)
			}
		}
	}
	if end == 0 {
		return []line{styled("No data.", faint)}
	}
	labelWidth := widest(labels) + columnGap
	room := max(min(longestTimeline, width-labelWidth), 1)
	lines := hanging(labels[0].padded(labelWidth, false), styled("0 to "+display.Number(end)+" "+display.Line(g.TimeLabel), faint), width)
	for i, row := range g.Rows {
		lines = append(lines, join(labels[i+1].padded(labelWidth, false), timelineCells(row.Spans, end, room)))
	}
	return lines
}

func drawable(s chart.Span) bool { return 0 <= s.Start && s.Start <= s.End && !math.IsInf(s.End, 0) }

// timelineCells gives every span a cell at least, and lets work cover waiting.
func timelineCells(spans []chart.Span, end float64, room int) line {
	working, waiting := run{"▆", tone.Reduction.ANSI()}, run{"─", tone.Rename.ANSI()}
	cells, used := slices.Repeat(spaces(1), room), 0
	for _, span := range spans {
		if !drawable(span) {
			continue
		}
		first := min(int(math.Round(span.Start/end*float64(room))), room-1)
		last := max(int(math.Round(span.End/end*float64(room))), first+1)
		for i := first; i < last; i++ {
			if !span.Wait {
				cells[i] = working
			} else if cells[i] != working {
				cells[i] = waiting
			}
		}
		used = max(used, last)
	}
	return cells[:used]
}
