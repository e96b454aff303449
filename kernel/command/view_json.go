package command

// This file gives a result's JSON the view of its tables. No command has to say
// which list is which table: a list is known by holding the table's values.

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/reports/doc"
)

func (v *view) json(result *Result, subjects []*analysis.Subject) ([]byte, error) {
	var whole bytes.Buffer
	encoder := json.NewEncoder(&whole)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result.JSON); err != nil || !v.changesRows() {
		return whole.Bytes(), err
	}
	d := result.Document(false)
	viewed, err := v.tables(d, subjects)
	if err != nil {
		return nil, err
	}
	r := rowFinder{tables: slices.Collect(doc.All[*doc.Table](d)), viewed: viewed}
	text := r.rewrite(whole.Bytes())
	if !r.found {
		return nil, errors.New("no list in this result's JSON is its table's rows, so use --csv with --top, --sort or --function")
	}
	return text, nil
}

// A rowFinder works on text from the encoder, which is well formed and keeps the order of fields.
type rowFinder struct {
	tables []*doc.Table
	viewed map[*doc.Table]*doc.Table
	found  bool
}

// members lists the values in an object or a list, and where each ends.
func members(value []byte) (values []json.RawMessage, ends []int64) {
	if value[0] != '{' && value[0] != '[' {
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	for _, _ = decoder.Token(); decoder.More(); {
		if value[0] == '{' {
			_, _ = decoder.Token()
		}
		var member json.RawMessage
		_ = decoder.Decode(&member)
		values, ends = append(values, member), append(ends, decoder.InputOffset())
	}
	return values, ends
}

func (r *rowFinder) rewrite(value []byte) []byte {
	items, ends := members(value)
	if t := r.tableOf(items); value[0] == '[' && t != nil {
		r.found = true
		itemOf := map[*doc.Row][]byte{}
		for i, row := range t.Rows {
			itemOf[row] = items[i]
		}
		var kept [][]byte
		for _, row := range r.viewed[t].Rows {
			kept = append(kept, itemOf[row])
		}
		return slices.Concat([]byte("["), bytes.Join(kept, []byte(",")), []byte("]"))
	}
	var text []byte
	copied := 0
	for i, item := range items {
		text = append(append(text, value[copied:int(ends[i])-len(item)]...), r.rewrite(item)...)
		copied = int(ends[i])
	}
	return append(text, value[copied:]...)
}

// tableOf finds the table that has a row for each item, beginning with one of
// that item's values. Of several, it takes the one that shares the most values.
func (r *rowFinder) tableOf(items []json.RawMessage) (best *doc.Table) {
	most := -1
	for _, t := range r.tables {
		shared, matches := 0, len(t.Rows) == len(items)
		for i := 0; matches && i < len(items); i++ {
			values := map[string]bool{"": true} // an empty cell has no field
			gatherValues(items[i], values)
			matches = items[i][0] == '{' && values[cellValue(t.Rows[i].Cell(0))]
			for _, cell := range t.Rows[i].Cells {
				if values[cellValue(cell)] {
					shared++
				}
			}
		}
		if matches && shared > most {
			best, most = t, shared
		}
	}
	return best
}

func numberValue(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func cellValue(cell doc.Cell) string {
	if n, numeric := cell.Number(); numeric {
		return numberValue(n)
	}
	return cell.Raw()
}

func gatherValues(value json.RawMessage, into map[string]bool) {
	var text string
	if n, err := strconv.ParseFloat(string(value), 64); err == nil {
		into[numberValue(n)] = true
	} else if json.Unmarshal(value, &text) == nil {
		into[text] = true
	}
	inner, _ := members(value)
	for _, member := range inner {
		gatherValues(member, into)
	}
}
