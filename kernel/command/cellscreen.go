package command

// This file is a notebook cell's screen.

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/headroom/headroom/kernel/jupyter"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/render"
)

// cellQuietFor is how long a cell's command may take before it shows progress.
const cellQuietFor = 300 * time.Millisecond

// A notebookScreen also shows help in Markdown, and the value of a variable.
type notebookScreen interface {
	Screen
	markdown(text string)
	value(text string)
}

type cellScreen struct {
	out *jupyter.Output

	mutex   sync.Mutex
	message string
	timer   *time.Timer
	// place holds the progress, and then the result, since a display cannot be taken away.
	place *jupyter.LiveDisplay
}

func plainBundle(text string) jupyter.Bundle { return jupyter.Bundle{"text/plain": text} }

func markdownBundle(text string) jupyter.Bundle {
	return jupyter.Bundle{"text/plain": text, "text/markdown": text}
}

func bundleOf(d *doc.Document) (jupyter.Bundle, error) {
	var plain, html strings.Builder
	if err := (render.Terminal{}).Render(&plain, d); err != nil {
		return nil, err
	}
	if err := render.Fragment(&html, d); err != nil {
		return nil, err
	}
	return jupyter.Bundle{"text/plain": strings.TrimRight(plain.String(), "\n"), "text/html": html.String()}, nil
}

func (s *cellScreen) Show(d *doc.Document) error {
	bundle, err := bundleOf(d)
	if err == nil && !s.replaceProgress(bundle) {
		s.out.Display(bundle)
	}
	return err
}

func (s *cellScreen) markdown(text string) { s.out.Display(markdownBundle(text)) }
func (s *cellScreen) value(text string)    { s.out.Result(plainBundle(text)) }
func (s *cellScreen) Text() io.Writer      { return s.out.Stdout() }

func (s *cellScreen) Warn(message string) {
	fmt.Fprintln(s.out.Stderr(), strings.Join(display.Lines(message), "\n"))
}

func (s *cellScreen) Progress(message string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.message = display.Line(message)
	switch {
	case s.place != nil:
		s.place.Update(plainBundle(s.message))
	case s.timer == nil && message != "":
		s.timer = time.AfterFunc(cellQuietFor, s.beginProgress)
	}
}

func (s *cellScreen) beginProgress() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.timer = nil; s.message != "" && s.place == nil {
		s.place = s.out.Live(plainBundle(s.message))
	}
}

// replaceProgress reports whether any was showing.
func (s *cellScreen) replaceProgress(bundle jupyter.Bundle) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.timer != nil {
		s.timer.Stop()
	}
	place := s.place
	if s.message, s.timer, s.place = "", nil, nil; place != nil {
		place.Update(bundle)
	}
	return place != nil
}

func (s *cellScreen) close() { s.replaceProgress(plainBundle("")) }
