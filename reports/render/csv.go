// CSV: raw values, one record for each row.

package render

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// CSV writes the document's first table. A percentage is its fraction. What
// stands beneath the rows, if anything, is in a last column, "details".
func CSV(w io.Writer, d *doc.Document) error {
	t, found := doc.First[*doc.Table](d)
	if !found {
		return ErrNoTable
	}
	detailed := slices.ContainsFunc(t.Rows, func(r *doc.Row) bool { return len(r.Details) > 0 })
	var header []string
	for _, column := range t.Columns {
		header = append(header, inert(column.Name))
	}
	if detailed {
		header = append(header, "details")
	}
	records := [][]string{header}
	for _, row := range t.Rows {
		var record []string
		for i := range t.Columns {
			field := row.Cell(i).Raw()
			if n, ok := row.Cell(i).Number(); !ok {
				field = inert(field)
			} else if math.IsInf(n, 0) {
				field = inert(strings.TrimPrefix(field, "+"))
			}
			record = append(record, field)
		}
		if detailed {
			record = append(record, inert(joinedDetails(row)))
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// inert puts an apostrophe before text that a spreadsheet would run as a formula.
func inert(s string) string {
	s = display.Line(s)
	if strings.IndexAny(strings.TrimSpace(s), "=+-@＝＋－＠") == 0 {
		return "'" + s
	}
	return s
}

func joinedDetails(row *doc.Row) string {
	var lines []string
	for _, line := range row.Details {
		lines = append(lines, line.String())
	}
	return strings.Join(lines, " | ")
}
