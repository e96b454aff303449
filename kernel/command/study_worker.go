package command

// This file is a study's worker. It runs each request as the simulate command, unless a result that was kept still holds.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/study"
)

type studyWorker struct {
	silence
	session  *Session
	premises premises
	// warnings go by build, since only the request that compiles it hears them.
	warnings map[string][]string

	request study.Request
	reply   study.Reply
}

func serveStudy(ctx context.Context) error {
	w := &studyWorker{warnings: map[string][]string{}}
	simulate := simulateCommand
	simulate.Setup = func(flags *pflag.FlagSet) Action {
		action := simulateCommand.Setup(flags)
		return func(ctx context.Context, call *Call) (*Result, error) { return nil, w.measure(ctx, call, action) }
	}
	w.session = &Session{commands: []Command{simulate}}
	defer w.session.Close()
	return study.Serve(ctx, os.Stdin, os.Stdout, w.answer)
}

func (w *studyWorker) Warn(message string) {
	w.warnings[w.request.Build] = append(w.warnings[w.request.Build], message)
}

func (w *studyWorker) answer(ctx context.Context, request study.Request) study.Reply {
	w.request, w.reply = request, study.Reply{}
	err := w.define(request.Cells)
	if err == nil {
		err = w.session.Execute(ctx, request.Line, w)
	}
	if err != nil {
		w.reply = study.Reply{Failure: err.Error()}
	}
	w.reply.Warnings = w.warnings[request.Build]
	return w.reply
}

func (w *studyWorker) define(cells []study.Cell) error {
	if w.session.notebook = nil; len(cells) == 0 {
		return nil
	}
	n := newNotebook(w.session)
	for _, cell := range cells {
		m, err := findMagic(cell.Words[0])
		if err != nil {
			return err
		}
		d, err := m.read(cell.Words[1:], cell.Text)
		if err != nil {
			return err
		}
		n.definitions[d.name] = d
	}
	return nil
}

// measure shares its call with the action, so both see one build.
func (w *studyWorker) measure(ctx context.Context, call *Call, action Action) error {
	store := w.request.Store
	basis, err := w.premises.before(ctx, call, w.request)
	if err != nil {
		return err
	}
	if record, found := store.Load(w.request.Line); found && w.request.Reuse != study.ReuseNever && basis.holds(record) {
		w.reply = study.Reply{Measure: &record.Measure, Reused: true}
		return nil
	}
	if w.request.Reuse == study.ReuseOnly {
		return nil
	}
	result, err := action(ctx, call)
	if err != nil {
		return err
	}
	if w.reply.Measure, err = measureOf(result); err != nil {
		return err
	}
	record := study.Record{Line: w.request.Line, Fingerprint: basis.fingerprint, Read: basis.after(call), Measure: *w.reply.Measure}
	if w.reply.Unkept = basis.doubt; basis.doubt == "" {
		if err := store.Save(record); err != nil {
			w.reply.Unkept = fmt.Sprintf("its result could not be written: %v", err)
		}
	}
	return nil
}

// measureOf goes by simulate's JSON, whose names are fixed. Part of a run is no measure of it.
func measureOf(result *Result) (*study.Measure, error) {
	var answer struct {
		study.Measure
		Bounds          json.RawMessage
		Failure, Stderr string
	}
	text, err := json.Marshal(result.JSON)
	if err == nil {
		err = errors.Join(json.Unmarshal(text, &answer), result.Failure)
	}
	if err != nil {
		return nil, err
	}
	if answer.Failure != "" {
		return nil, errors.New(strings.TrimSpace("the program " + answer.Failure + "\n" + answer.Stderr))
	}
	answer.Bounded = answer.Bounds != nil
	return &answer.Measure, nil
}
