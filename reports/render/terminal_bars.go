// Bar charts in block characters.

package render

import (
	"math"
	"strings"

	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

const longestBar = 40

func barLines(b chart.Bars, width int) []line {
	if len(b.Categories) == 0 || len(b.Series) == 0 {
		return []line{styled("No data.", faint)}
	}
	label := func(text, style string) line { return styled(display.Shorten(display.Line(text), width/3), style) }
	var categories, names, values []line
	var fractions []float64
	measure := b.Measure()
	for i, category := range b.Categories {
		for _, series := range b.Series {
			categories, category = append(categories, label(category, "")), ""
			values, fractions = append(values, styled(b.Value.Format(series.At(i)), "")), append(fractions, measure(series.At(i)))
			if len(b.Series) > 1 {
				names = append(names, join(label(series.Name, faint), spaces(columnGap)))
			} else {
				names = append(names, nil)
			}
		}
	}
	heading := label(b.CategoryLabel, faint)
	categoryWidth, nameWidth, valueWidth := max(widest(categories), heading.width())+columnGap, widest(names), widest(values)
	room := min(longestBar, width-categoryWidth-nameWidth-valueWidth-1)

	var lines []line
	quantity := b.Value.Label
	if b.Value.Scale != chart.Linear {
		quantity = strings.TrimSpace(quantity + " (log scale)")
	}
	if b.CategoryLabel+quantity != "" {
		lines = hanging(heading.padded(categoryWidth+nameWidth, false), styled(quantity, faint), width)
	}
	for i := range values {
		lines = append(lines, join(
			categories[i].padded(categoryWidth, false), names[i].padded(nameWidth, false),
			values[i].padded(valueWidth, true), spaces(1), styled(bar(fractions[i]*float64(room)), tone.Reduction.ANSI()),
		))
	}
	return lines
}

// bar is so many cells long, rounded up to an eighth so that little is not nothing.
func bar(cells float64) string {
	eighths := max(0, int(math.Ceil(8*cells)))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
