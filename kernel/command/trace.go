package command

// This file has the trace command.

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracefile"
	"github.com/headroom/headroom/reports/doc"
)

var traceCommand = Command{
	Name:    "trace",
	Summary: "Save a run, to ask about it later",
	Help: "A `.hrt` file is a PROGRAM for every command, without the sources or LLVM. " +
		"A `.trace` file is text for people and other tools: it is far larger, and keeps no variables or source lines.",
	Example:      "trace gauss -o gauss.hrt -- 50\nloops gauss.hrt",
	TakesProgram: true,
	OwnsOutput:   true,
	Setup:        setUpTrace,
}

type traceJSON struct {
	File     string `json:"file"`
	Bytes    uint64 `json:"bytes"`
	Accesses uint64 `json:"accesses"`
	Ticks    uint64 `json:"sequential_ticks"`
	trace.Outcome
}

func setUpTrace(flags *pflag.FlagSet) Action {
	name := flags.StringP("output", "o", "", "write this `FILE`: .hrt, or .trace for text")
	return func(ctx context.Context, call *Call) (*Result, error) {
		if !isTrace(*name) {
			return nil, errors.New("trace needs -o FILE.hrt, or -o FILE.trace for text")
		}
		subject, err := call.Subject(ctx)
		if err != nil {
			return nil, err
		}
		file, err := call.Create(*name)
		if err != nil {
			return nil, err
		}
		out, counts := &countingWriter{Writer: file}, census.NewTaker(subject.Program, subject.Machine)
		if extensionOf(*name) == textExtension {
			err = subject.Pass(ctx, counts, tracefile.NewTextWriter(out, subject.Program, subject.Machine))
		} else {
			err = saveTrace(ctx, subject, counts, out)
		}
		saved := traceJSON{*name, out.bytes, counts.Accesses, counts.Census.Ticks, subject.Outcome}
		return &Result{JSON: saved, Document: saved.document}, err
	}
}

func saveTrace(ctx context.Context, subject *analysis.Subject, counts *census.Taker, out io.Writer) error {
	writer, err := tracefile.NewWriter(out, subject.Program)
	if err != nil {
		return err
	}
	if err := subject.Pass(ctx, counts, writer); err != nil {
		return err
	}
	return writer.Close(subject.Outcome)
}

func (t traceJSON) document(bool) *doc.Document {
	table := doc.NewTable(doc.CodeColumn("file"), doc.IntegerColumn("ticks"), doc.IntegerColumn("accesses"), doc.IntegerColumn("bytes"), doc.DecimalColumn("bytes an access"))
	table.Add(doc.Str(t.File), doc.Int(t.Ticks), doc.Int(t.Accesses), doc.Int(t.Bytes), doc.Num(float64(t.Bytes)/float64(max(t.Accesses, 1))))
	return doc.New("", table)
}

type countingWriter struct {
	io.Writer
	bytes uint64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	w.bytes += uint64(len(p))
	return w.Writer.Write(p)
}
