// GitHub-flavoured Markdown.

package render

import (
	"io"
	"strings"

	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// Markdown writes the document as one file. The details of rows
// follow their table as a list. Bars are text; other figures are embedded images.
func Markdown(w io.Writer, d *doc.Document) error {
	var m markdown
	if d.Title != "" {
		m.add("# " + markdownEscape(d.Title))
	}
	if err := m.blocks(withProvenance(d), 2); err != nil {
		return err
	}
	_, err := io.WriteString(w, strings.Join(m.chunks, "\n\n")+"\n")
	return err
}

// markdown collects chunks, which blank lines will part.
type markdown struct{ chunks []string }

func (m *markdown) add(lines ...string) {
	if chunk := strings.Join(lines, "\n"); chunk != "" {
		m.chunks = append(m.chunks, chunk)
	}
}

func (m *markdown) blocks(blocks []doc.Block, level int) error {
	for _, block := range blocks {
		if err := m.block(block, level); err != nil {
			return err
		}
	}
	return nil
}

func (m *markdown) block(block doc.Block, level int) error {
	switch b := block.(type) {
	case doc.Section:
		m.add(strings.Repeat("#", min(level, 6)) + " " + markdownEscape(b.Title))
		return m.blocks(b.Blocks, level+1)
	case doc.Details:
		m.add(markdownText(doc.Emphasis(b.Summary)))
		return m.blocks(b.Blocks, level)
	case doc.Text:
		m.add(markdownText(b))
	case doc.Notice:
		m.add("> **" + b.Label() + ":** " + markdownText(b.Text))
	case doc.Facts:
		var items []string
		for _, fact := range b {
			items = append(items, "- "+markdownText(doc.Emphasis(fact.Name).Plain(": ").With(fact.Value...)))
		}
		m.add(items...)
	case doc.Preformatted:
		m.fenced(display.Lines(string(b)))
	case doc.Figure:
		if bars, ok := b.Chart.(chart.Bars); ok {
			m.fenced(uncolored(barLines(bars, unlimited)))
		} else {
			image, err := stillURL(b.Chart)
			if err != nil {
				return err
			}
			m.add("![Chart](" + image + ")")
		}
		m.add(markdownText(b.Caption))
	case *doc.Table:
		m.table(b)
	case doc.Listing:
		m.add(markdownText(doc.Code(b.File)))
		m.fenced(uncolored(listingLines(b, unlimited)))
	}
	return nil
}

func uncolored(lines []line) []string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.encode(false)
	}
	return texts
}

func (m *markdown) fenced(lines []string) {
	body := strings.Join(lines, "\n")
	fence := backticksFor(body, 3)
	m.add(fence+"text", body, fence)
}

// backticksFor is a run of at least so many backticks that s does not contain.
func backticksFor(s string, least int) string {
	fence := strings.Repeat("`", least)
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence
}

func (m *markdown) table(t *doc.Table) {
	record := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
	var names, rules []string
	for _, column := range t.Columns {
		rule := "---"
		if column.Type.Numeric() {
			rule = "--:"
		}
		names, rules = append(names, markdownEscape(column.Name)), append(rules, rule)
	}
	lines := []string{record(names), record(rules)}
	var details []string
	for _, row := range t.Rows {
		var cells []string
		for _, span := range t.Spans(row) {
			// Parsers disagree on a bar inside a code span inside a table.
			if strings.Contains(span.Text, "|") {
				span.Style = doc.PlainStyle
			}
			cells = append(cells, markdownText(doc.Text{span}))
		}
		lines = append(lines, record(cells))
		for i, text := range row.Details {
			if i == 0 {
				details = append(details, "- "+cells[0])
			}
			details = append(details, "  - "+markdownText(text))
		}
	}
	m.add(markdownText(t.Caption))
	m.add(lines...)
	m.add(t.Footnote())
	m.add(details...)
}

func markdownText(text doc.Text) string {
	var b strings.Builder
	for _, span := range text {
		whole := display.Line(span.Text)
		core := strings.TrimSpace(whole)
		before, after, _ := strings.Cut(whole, core)
		switch {
		case core == "" || span.Style == doc.PlainStyle:
			b.WriteString(markdownEscape(whole))
			continue
		case span.Style == doc.CodeStyle:
			if strings.HasSuffix(b.String(), "`") {
				before += " " // two fences side by side would read as one
			}
			fence := backticksFor(core, 1)
			if len(fence) > 1 {
				core = " " + core + " "
			}
			core = fence + core + fence
		default:
			core = "**" + markdownEscape(core) + "**"
		}
		b.WriteString(before + core + after)
	}
	return strings.TrimSpace(b.String())
}

// markdownEscape keeps s from being markup, mathematics or a link, wherever in a line it stands.
func markdownEscape(s string) string {
	s = display.Line(s)
	var b strings.Builder
	for i, r := range s {
		before, after := s[:i], s[i+1:]
		opensLine := strings.TrimLeft(before, " 0123456789") == ""
		if strings.ContainsRune("\\`*_[]<>|&~$#@", r) ||
			strings.ContainsRune("-+=", r) && strings.TrimSpace(before) == "" ||
			strings.ContainsRune(".)", r) && opensLine && strings.TrimSpace(before) != "" && (after == "" || after[0] == ' ') ||
			r == ':' && strings.HasPrefix(after, "//") ||
			r == '.' && strings.HasSuffix(before, "www") {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
