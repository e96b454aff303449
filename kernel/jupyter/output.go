// This file is what a cell shows. Clients pay by the message, so text and updates
// are held for a moment and sent merged. Anything else first sends what is held,
// which keeps the order in which things were shown.

package jupyter

import (
	"encoding/json"
	"io"
	"maps"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
)

// Text and updates are held for at most holdTime, and text up to holdBytes.
const (
	holdTime  = 50 * time.Millisecond
	holdBytes = 64 << 10
)

type publishFunc func(kind string, content json.RawMessage)

func publishNothing(string, json.RawMessage) {}

// Output shows things under the running cell. It is safe for concurrent use, and
// waits when clients fall behind. What it is given after Execute has returned, or
// in a silent request, is discarded.
type Output struct {
	executionCount int
	stdout, stderr stream

	mu          sync.Mutex
	publish     publishFunc
	last        Bundle // the latest result or display
	heldText    []byte
	heldStream  *stream // whose text is held
	heldUpdates map[string]Bundle
	timer       *time.Timer // nil unless a flush is due
}

func newOutput(executionCount int, publish publishFunc) *Output {
	out := &Output{executionCount: executionCount, publish: publish, heldUpdates: map[string]Bundle{}}
	out.stdout = stream{out: out, name: "stdout"}
	out.stderr = stream{out: out, name: "stderr"}
	return out
}

// Stdout shows plain text. Writing to it never fails.
func (out *Output) Stdout() io.Writer { return &out.stdout }

// Stderr shows plain text as a warning. Writing to it never fails.
func (out *Output) Stderr() io.Writer { return &out.stderr }

// displayContent is the content of every message that shows a bundle.
type displayContent struct {
	mimeData
	ExecutionCount *int      `json:"execution_count,omitempty"`
	Transient      transient `json:"transient,omitzero"`
}

type transient struct {
	DisplayID string `json:"display_id"`
}

// Result shows the value of the cell, which clients label with its number.
func (out *Output) Result(bundle Bundle) {
	out.show("execute_result", bundle, displayContent{ExecutionCount: &out.executionCount})
}

// Display shows a bundle.
func (out *Output) Display(bundle Bundle) { out.show("display_data", bundle, displayContent{}) }

// Live shows a bundle that can be replaced where it stands, such as a progress bar.
func (out *Output) Live(bundle Bundle) *LiveDisplay {
	id := uuid.NewString()
	out.send("display_data", encodeJSON(displayContent{mimeData: bundle.encode(), Transient: transient{id}}))
	return &LiveDisplay{out: out, id: id}
}

func (out *Output) show(kind string, bundle Bundle, content displayContent) {
	content.mimeData = bundle.encode()
	out.send(kind, encodeJSON(content))
	out.mu.Lock()
	defer out.mu.Unlock()
	out.last = maps.Clone(bundle)
}

func (out *Output) send(kind string, content json.RawMessage) {
	out.mu.Lock()
	defer out.mu.Unlock()
	out.flush()
	out.publish(kind, content)
}

// LiveDisplay is a place in a cell's output whose contents can change.
type LiveDisplay struct {
	out *Output
	id  string
}

// Update replaces what is shown. Call it as often as is convenient: of updates in
// quick succession only the last is sent.
func (d *LiveDisplay) Update(bundle Bundle) {
	d.out.mu.Lock()
	defer d.out.mu.Unlock()
	d.out.heldUpdates[d.id] = maps.Clone(bundle)
	d.out.flushSoon()
}

type stream struct {
	out  *Output
	name string
	// partial is the start of a character whose end has yet to be written. In a
	// message of its own, JSON would turn each half into U+FFFD.
	partial []byte
}

func (s *stream) Write(text []byte) (int, error) {
	s.out.mu.Lock()
	defer s.out.mu.Unlock()
	s.partial = append(s.partial, text...)
	whole := wholeCharacters(s.partial)
	s.out.hold(s, s.partial[:whole])
	s.partial = append(s.partial[:0], s.partial[whole:]...)
	return len(text), nil
}

// wholeCharacters is the length of text without an unfinished last character.
func wholeCharacters(text []byte) int {
	for start := len(text) - 1; start >= max(0, len(text)-utf8.UTFMax); start-- {
		if utf8.RuneStart(text[start]) && !utf8.FullRune(text[start:]) {
			return start
		}
	}
	return len(text)
}

// finish sends all that is held, silences the output and returns its last bundle.
func (out *Output) finish() Bundle {
	out.mu.Lock()
	defer out.mu.Unlock()
	out.hold(&out.stdout, out.stdout.partial)
	out.hold(&out.stderr, out.stderr.partial)
	out.flush()
	out.publish = publishNothing
	return out.last
}

// The remaining methods are called with mu held.

func (out *Output) hold(from *stream, text []byte) {
	if len(text) == 0 {
		return
	}
	if from != out.heldStream {
		out.flush()
	}
	out.heldStream, out.heldText = from, append(out.heldText, text...)
	if len(out.heldText) >= holdBytes {
		out.flush()
	} else {
		out.flushSoon()
	}
}

func (out *Output) flushSoon() {
	if out.timer != nil {
		return
	}
	out.timer = time.AfterFunc(holdTime, func() {
		out.mu.Lock()
		defer out.mu.Unlock()
		out.flush()
	})
}

func (out *Output) flush() {
	if out.timer != nil {
		out.timer.Stop()
		out.timer = nil
	}
	if len(out.heldText) > 0 {
		out.publish("stream", encodeJSON(map[string]string{"name": out.heldStream.name, "text": string(out.heldText)}))
		out.heldText = out.heldText[:0]
	}
	for id, bundle := range out.heldUpdates {
		out.publish("update_display_data", encodeJSON(displayContent{mimeData: bundle.encode(), Transient: transient{id}}))
	}
	clear(out.heldUpdates)
}
