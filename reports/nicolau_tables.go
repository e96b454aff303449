package reports

// This file shows the 1989 paper's Tables 1 and 2, with our results beside its own.

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/headroom/headroom/core/nicolau"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
)

// nicolauCaveat says where each column's figures come from.
func nicolauCaveat(target vliw.Target, published bool) doc.Text {
	text := doc.Plain("Cycles were counted just now, in verified runs of ").Code("--method percolate").Plain(" on ").Code(target.Name).Plain(" with " + Processors(target.Procs) + ". ")
	if !published {
		return text.Plain("The paper did not measure this function. ")
	}
	return text.Plain("Columns headed “paper” are as printed in Nicolau 1989, for the Bulldog compiler and for programs that it only names; ours are of the same kinds, but other code. ")
}

// NicolauStatic is the paper's Table 1, and its chart.
func NicolauStatic(rows []nicolau.StaticRow, target vliw.Target) (blocks, extra []doc.Block) {
	published := rows[0].Paper != nil
	table := doc.NewTable(doc.CodeColumn("program"), doc.IntegerColumn("unwinding"),
		doc.IntegerColumn("without").Explained("Cycles, when any two references may meet"), doc.IntegerColumn("with").Explained("Cycles, with static disambiguation"),
		doc.RatioColumn("gain").Explained("Without over with"))
	bars := chart.Bars{Value: chart.Axis{Label: "gain", Unit: "×"}, Series: []chart.Series{{Name: "ours"}}}
	caveat := nicolauCaveat(target, published)
	if published {
		table.Columns = append(table.Columns, doc.CodeColumn("paper's row").IfRoom(), doc.IntegerColumn("paper without"), doc.IntegerColumn("paper with"), doc.RatioColumn("paper gain"))
		bars.Series = append(bars.Series, chart.Series{Name: "paper"})
		caveat = caveat.Plain("The paper counts “instructions produced”. They fall as it unwinds, so we read them as wide instructions run, one a cycle. " +
			"It gives no input sizes, so compare only the gains. It gives TRCL no unwinding, which we take as 1.")
	}
	for _, r := range rows {
		row := table.Add(doc.Str(r.Program), doc.Int(r.Unwind), doc.Int(r.Without), doc.Int(r.With), doc.Num(r.Gain))
		bars.Categories, bars.Series[0].Values = append(bars.Categories, fmt.Sprint(r.Program, " ", r.Unwind)), append(bars.Series[0].Values, r.Gain)
		if p := r.Paper; p != nil {
			gain := float64(p.Without) / float64(p.With)
			row.Cells = append(row.Cells, doc.Str(p.Name), doc.Int(p.Without), doc.Int(p.With), doc.Num(gain))
			bars.Series[1].Values = append(bars.Series[1].Values, gain)
		}
	}
	return []doc.Block{table, doc.Note(caveat)}, []doc.Block{doc.Figure{Chart: bars, Caption: doc.Plain("What static disambiguation gains, by program and unwinding.")}}
}

// NicolauRuntime is the paper's Table 2, and its chart.
func NicolauRuntime(rows []nicolau.RuntimeRow, target vliw.Target) (blocks, extra []doc.Block) {
	published := rows[0].PaperProgram != ""
	table := doc.NewTable(doc.CodeColumn("program"), doc.IntegerColumn("unwinding"), doc.IntegerColumn("without").Explained("Cycles, with static disambiguation alone").IfRoom())
	for _, e := range rows[0].Entries {
		table.Columns = append(table.Columns, doc.DecimalColumn(e.Column).Explained("Our net speedup with --tests "+e.Choice))
		if published {
			table.Columns = append(table.Columns, doc.DecimalColumn("paper "+e.Column))
		}
	}
	for _, r := range rows {
		row := table.Add(doc.Str(r.Program), doc.Int(r.Unwind), doc.Int(r.Without))
		for _, e := range r.Entries {
			// Adding 0 turns a rounded -0 into 0.
			if row.Cells = append(row.Cells, doc.Num(e.Net).ShownAs(fmt.Sprintf("%.2f", math.Round(100*e.Net)/100+0))); published {
				row.Cells = append(row.Cells, printedNet(e.Paper))
			}
		}
	}
	caveat := nicolauCaveat(target, published).Plain("RTD tests the pairs that seldom met in a traced run. The paper never defines AU and TR, so ours are our reading: ").
		Code("--tests merged").Plain(" has one test for the range that a store covers, and ").Code("--tests hot").Plain(" tests only along the likeliest path.")
	return []doc.Block{table, doc.Note(caveat)}, []doc.Block{runtimeChart(rows, published)}
}

func printedNet(text string) doc.Cell {
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return doc.Num(value).ShownAs(text)
	}
	return doc.Str(text)
}

func runtimeChart(rows []nicolau.RuntimeRow, published bool) doc.Figure {
	unwind := rows[len(rows)-1].Unwind
	bars := chart.Bars{Value: chart.Axis{Label: "net speedup"}, Series: []chart.Series{{Name: "ours"}, {Name: "paper"}}}
	for _, r := range slices.DeleteFunc(slices.Clone(rows), func(r nicolau.RuntimeRow) bool { return r.Unwind != unwind }) {
		paper, _ := printedNet(r.Entries[0].Paper).Number()
		bars.Categories = append(bars.Categories, r.Program)
		bars.Series[0].Values, bars.Series[1].Values = append(bars.Series[0].Values, r.Entries[0].Net), append(bars.Series[1].Values, paper)
	}
	if !published {
		bars.Series = bars.Series[:1]
	}
	return doc.Figure{Chart: bars, Caption: doc.Plainf("The RTD column at unwinding %d.", unwind)}
}
