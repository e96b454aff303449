package reports

// This file shows the audit of a program's OpenMP pragmas.

import (
	"github.com/headroom/headroom/core/audit"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

const (
	briefPragmaWidth = 48
	raceContext      = 3
)

var pragmaTones = map[audit.Status]tone.Tone{audit.Racy: tone.Bad, audit.NotAudited: tone.Unknown, audit.Clean: tone.Good}

// Audit is the answer of the audit command.
func Audit(p *trace.Program, result *audit.Result, brief bool) *doc.Document {
	d := doc.New("OpenMP in "+p.Name, auditSummary(result), PragmaTable(result, brief))
	if result.Count(audit.Clean) > 0 {
		d.Add(doc.Note(doc.Plain("Clean holds for the input that was run; another may bring other dependences.")))
	}
	for _, file := range p.Sources {
		if listing := raceListing(file, result); !brief && len(listing.Links) > 0 {
			d.Add(listing.Around(raceContext))
		}
	}
	return d
}

// WithAudit puts what is wrong with the program's pragmas, if it has any, at the head of another answer.
func WithAudit(d *doc.Document, result *audit.Result, brief bool) *doc.Document {
	if result == nil {
		return d
	}
	blocks := []doc.Block{doc.Note(doc.Plain("The program has OpenMP pragmas, and was traced without them. ").Code("headroom audit").Plain(" judges each one."))}
	for _, pragma := range result.Pragmas {
		if len(pragma.Races) > 0 && (!brief || len(blocks) <= briefDependences) {
			text := doc.Plain("The pragma at ").Code(pragma.Name).Plain(" has a race: ").With(raceText(&pragma.Races[0], pragma.File)...)
			if more := len(pragma.Races) - 1; more > 0 {
				text = text.Plainf("; and %d more", more)
			}
			blocks = append(blocks, doc.Warning(text.Plain(".")))
		}
	}
	if hidden := result.Count(audit.Racy) - (len(blocks) - 1); hidden > 0 {
		blocks = append(blocks, doc.Warning(doc.Plainf("There are races under %s too.", display.Count(hidden, "more pragma"))))
	}
	d.Blocks = append(blocks, d.Blocks...)
	return d
}

func auditSummary(r *audit.Result) doc.Text {
	return doc.Plainf("%s: ", display.Count(len(r.Pragmas), "OpenMP construct")).
		Emphasis(display.Integer(r.Count(audit.Racy))+" with a race").Plainf(", %d not audited, %d clean.", r.Count(audit.NotAudited), r.Count(audit.Clean))
}

// PragmaTable has a row for each OpenMP construct.
func PragmaTable(result *audit.Result, brief bool) *doc.Table {
	table := doc.NewTable(doc.CodeColumn("pragma"), doc.CodeColumn("function").IfRoom(), doc.CodeColumn("directive"), doc.TextColumn("status"))
	for _, p := range result.Pragmas {
		text := doc.Str(p.Text)
		if brief {
			text = text.ShownAs(display.Shorten(p.Text, briefPragmaWidth))
		}
		row := table.Add(doc.Str(p.Name).LinkTo(doc.LineAnchor(p.File, p.Line)), doc.Str(p.Function), text, doc.Badge(string(p.Status), pragmaTones[p.Status]))
		for i := range p.Races {
			if brief && i == briefDependences {
				row.Detail(moreWithAll("and " + display.Count(len(p.Races)-i, "more race")))
				break
			}
			row.Detail(raceText(&p.Races[i], p.File))
		}
		for _, doubt := range p.Doubts {
			var text doc.Text
			if p.Status == audit.Racy {
				text = doc.Plain("not audited: ")
			}
			if s := doubt.Suspect; s != nil {
				text = text.With(variableText(s.Variable)...).Plain(", ").With(between(s.From, s.To, p.File)...).Plain(": ")
			}
			row.Detail(text.Plain(doubt.Reason))
		}
	}
	return table
}

func raceText(r *audit.Race, file string) doc.Text {
	name := variableText(r.Variable)
	var text doc.Text
	switch r.Cause {
	case audit.Carried:
		text = doc.Emphasis(r.Kind.String()).Plain(" on shared ").With(name...)
	case audit.SharedTemporary:
		text = doc.Emphasis("shared temporary").Plain(" ").With(name...)
	case audit.OutOfReach:
		text = doc.Plain("a callee names the ").Emphasis("original").Plain(" ").With(name...).Plain(", which no clause reaches")
	case audit.PrivateFlow:
		text = doc.Plain("private ").With(name...).Plain(" ").Emphasis("needs a value").Plain(" from outside the iteration")
	case audit.WrongOperator:
		text = doc.Emphasis("wrong operator").Plain(" in the reduction of ").With(name...)
	}
	if text = text.Plain(": ").With(between(r.From, r.To, file)...); r.Cure != "" {
		text = text.Plain("; it needs ").Code(r.Cure)
	}
	return text
}

func raceListing(file trace.SourceFile, result *audit.Result) doc.Listing {
	listing := doc.Listing{File: file.File, Source: file.Text}
	for _, p := range result.Pragmas {
		if p.File == file.File && p.Status == audit.Racy {
			listing.Marks = append(listing.Marks, doc.Mark{Line: p.Line, Text: string(p.Status), Tone: tone.Bad})
		}
		for _, r := range p.Races {
			if r.From.File == file.File && r.To.File == file.File {
				listing.Links = append(listing.Links, doc.Link{From: r.From.Line, To: r.To.Line, Label: r.Variable + ": " + string(r.Cause), Tone: tone.Bad})
			}
		}
	}
	return listing
}
