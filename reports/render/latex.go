// LaTeX: an article that pdfLaTeX compiles, from which any table or figure can
// be lifted into a paper.

package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

const latexPreamble = `\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{lmodern,booktabs,longtable,graphicx,pgf}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\sloppy
\begin{document}
`

// About how many characters fit across the page in the small type of tables and listings.
const latexWidth = 110

// LaTeX writes the document as one file, with its figures drawn in PGF.
func LaTeX(w io.Writer, d *doc.Document) error {
	var l latex
	l.WriteString(latexPreamble)
	if d.Title != "" {
		l.printf(`{\LARGE\bfseries %s\par}`, display.LaTeX(d.Title))
	}
	if err := l.blocks(withProvenance(d), 0); err != nil {
		return err
	}
	_, err := io.WriteString(w, l.String()+"\\end{document}\n")
	return err
}

type latex struct{ strings.Builder }

func (l *latex) printf(format string, args ...any) { fmt.Fprintf(l, format+"\n", args...) }

func (l *latex) blocks(blocks []doc.Block, depth int) error {
	for _, block := range blocks {
		l.printf("")
		if err := l.block(block, depth); err != nil {
			return err
		}
	}
	return nil
}

func (l *latex) block(block doc.Block, depth int) error {
	switch b := block.(type) {
	case doc.Section:
		l.printf(`\%ssection*{%s}`, strings.Repeat("sub", min(depth, 2)), display.LaTeX(b.Title))
		return l.blocks(b.Blocks, depth+1)
	case doc.Details:
		l.printf(`\textbf{%s}`, display.LaTeX(b.Summary))
		return l.blocks(b.Blocks, depth)
	case doc.Text:
		l.printf("%s", latexText(b))
	case doc.Notice:
		l.printf(`\begin{quote}\textbf{%s:} %s\end{quote}`, b.Label(), latexText(b.Text))
	case doc.Facts:
		l.printf(`\begin{tabular}{@{}lp{0.7\linewidth}@{}}`)
		for _, fact := range b {
			l.printf(`%s & %s \\`, display.LaTeX(fact.Name), latexText(fact.Value))
		}
		l.printf(`\end{tabular}`)
	case doc.Preformatted:
		l.typewritten(display.Lines(string(b)))
	case doc.Figure:
		l.printf(`\begin{center}\resizebox{\linewidth}{!}{\sffamily`)
		if err := chart.PGF(l, b.Chart); err != nil {
			return err
		}
		l.printf(`}\\*{\small %s}\end{center}`, latexText(b.Caption))
	case *doc.Table:
		l.printf("%s\n", latexText(b.Caption))
		l.table(b)
	case doc.Listing:
		l.printf("%s\n", latexText(doc.Code(b.File)))
		ascii := strings.NewReplacer("│", "|", "─", "-", "╭", ",", "╰", "`", "┬", "+", "┴", "+", "┼", "+", "↻", "o", "⋮", ":")
		l.typewritten(strings.Split(ascii.Replace(strings.Join(uncolored(listingLines(b, latexWidth)), "\n")), "\n"))
	}
	return nil
}

// typewritten escapes its lines, because no verbatim environment can hold its own end.
func (l *latex) typewritten(lines []string) {
	l.printf(`{\footnotesize\ttfamily\setlength{\parskip}{0pt}`)
	for _, text := range lines {
		l.printf(`\mbox{%s}\par`, strings.ReplaceAll(display.LaTeX(text), " ", "~"))
	}
	l.printf(`}`)
}

func (l *latex) table(t *doc.Table) {
	l.printf(`{\footnotesize\begin{longtable}[l]{@{}%s@{}}`, latexColumns(t))
	l.printf("\\toprule\n%s \\\\\n\\midrule\\endhead", latexHeading(t))
	l.rows(t)
	l.printf("\\bottomrule\n\\end{longtable}}\n%s", t.Footnote())
}

func (l *latex) rows(t *doc.Table) {
	for _, row := range t.Rows {
		var cells []string
		for _, span := range t.Spans(row) {
			cells = append(cells, latexText(doc.Text{span}))
		}
		l.printf(`%s \\`, strings.Join(cells, " & "))
		for _, detail := range row.Details {
			// The box takes no width, or it would stretch the last column.
			l.printf(`\multicolumn{%d}{@{\qquad}l}{\makebox[0pt][l]{\parbox[t]{0.9\linewidth}{%s\strut}}} \\`, len(cells), latexText(detail))
		}
	}
}

func latexHeading(t *doc.Table) string {
	var names []string
	for _, column := range t.Columns {
		names = append(names, display.LaTeX(column.Name))
	}
	return strings.Join(names, " & ")
}

// latexColumns aligns numbers right, and wraps columns of long text.
func latexColumns(t *doc.Table) string {
	spec := ""
	for i, column := range t.Columns {
		switch {
		case column.Type.Numeric():
			spec += "r"
		case slices.ContainsFunc(t.Rows, func(r *doc.Row) bool { return len(r.Cell(i).Raw()) > latexWidth/3 }):
			spec += `p{0.3\linewidth}`
		default:
			spec += "l"
		}
	}
	if spec == "" {
		return "l"
	}
	return spec
}

func latexText(text doc.Text) string {
	var b strings.Builder
	for _, span := range text {
		format := "%s"
		switch span.Style {
		case doc.EmphasisStyle:
			format = `\textbf{%s}`
		case doc.CodeStyle:
			format = `\texttt{%s}`
		case doc.BadgeStyle:
			format = `\textsf{%s}`
		}
		fmt.Fprintf(&b, format, display.LaTeX(span.Text))
	}
	return b.String()
}
