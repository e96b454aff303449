// This file tests what a cell shows: its form, its order, and that none is lost.

package jupyter

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// record returns an output, and a function that lists what it has published.
func record() (*Output, func() []message) {
	var published []message
	out := newOutput(7, func(kind string, content json.RawMessage) {
		published = append(published, message{kind: kind, content: content})
	})
	return out, func() []message {
		out.mu.Lock()
		defer out.mu.Unlock()
		return slices.Clone(published)
	}
}

func streamText(t *testing.T, messages []message) string {
	var text strings.Builder
	for _, m := range messages {
		text.WriteString(decoded[struct{ Text string }](t, m.content).Text)
	}
	return text.String()
}

func TestOutputIsMergedInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out, published := record()
		fmt.Fprint(out.Stdout(), "a")
		fmt.Fprint(out.Stdout(), "b")
		fmt.Fprint(out.Stderr(), "c")
		out.Display(plain("d"))
		fmt.Fprint(out.Stdout(), "e\xc3")
		out.finish()
		fmt.Fprint(out.Stdout(), "too late")
		out.Result(plain("too late"))
		expect(t, published(),
			`stream {"name":"stdout","text":"ab"}`,
			`stream {"name":"stderr","text":"c"}`,
			`display_data {"data":{"text/plain":"d"},"metadata":{}}`,
			`stream {"name":"stdout","text":"e\ufffd"}`)
	})
}

func TestLiveDisplaySendsOnlyTheLatestUpdate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out, published := record()
		progress := out.Live(plain("0"))
		for n := range 100 {
			progress.Update(plain(strconv.Itoa(n)))
		}
		time.Sleep(2 * holdTime)
		progress.Update(nil)
		out.finish()
		rest := fmt.Sprintf(`"metadata":{},"transient":{"display_id":%q}}`, progress.id)
		expect(t, published(),
			`display_data {"data":{"text/plain":"0"},`+rest,
			`update_display_data {"data":{"text/plain":"99"},`+rest,
			`update_display_data {"data":{},`+rest)
	})
}

func TestCharactersSurviveBeingWrittenInPieces(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.String().Draw(r, "text")
		out, published := record()
		for piece := range slices.Chunk([]byte(text), rapid.IntRange(1, 5).Draw(r, "piece")) {
			fmt.Fprint(out.Stdout(), string(piece))
			out.Display(nil) // sends what is held
		}
		out.finish()
		if got := streamText(t, published()); got != text {
			r.Fatalf("got %q", got)
		}
	})
}

func TestManyLinesArriveInFewMessages(t *testing.T) {
	const writers, lines, line = 5, 10_000, "a line\n"
	c := start(t, toy{other: func(out *Output) {
		var writing sync.WaitGroup
		for range writers {
			writing.Go(func() {
				for range lines {
					fmt.Fprint(out.Stdout(), line)
				}
			})
		}
		writing.Wait()
	}})
	messages := c.outputs("flood")
	if text := streamText(t, messages); text != strings.Repeat(line, writers*lines) || len(messages) > lines/10 {
		t.Errorf("got %d bytes in %d messages", len(text), len(messages))
	}
}

func TestCellWaitsForASlowClient(t *testing.T) {
	const displays = 1000
	finished := make(chan struct{})
	c := start(t, toy{other: func(out *Output) {
		defer close(finished)
		for range displays {
			out.Display(plain(strings.Repeat("x", 1000)))
		}
	}})
	cell := c.sendCell("flood")
	select {
	case <-finished:
		t.Error("the cell ran ahead of its client")
	case <-time.After(500 * time.Millisecond):
	}
	if got := len(c.broadcasts(cell)[1:]); got != displays {
		t.Errorf("got %d displays of %d", got, displays)
	}
}
