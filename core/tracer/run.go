package tracer

// This file runs an executable and pumps its events to the sinks.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
)

const (
	pollInterval = time.Millisecond
	// outputDelay is how long a process that outlives the program may hold its output open.
	outputDelay = 100 * time.Millisecond
	stderrBytes = 2000
)

// A Run is an executable with its input. It is a trace.Source; each Play runs it again.
type Run struct {
	Executable *Executable
	Args       []string
	// Stdin names the file that the program reads. Stdout, if not nil, takes what it prints.
	Stdin  string
	Stdout io.Writer

	// Opened lists the files that the latest run opened, if OpenedKnown.
	Opened      []string
	OpenedKnown bool
}

// Program implements trace.Source.
func (r *Run) Program() *trace.Program { return r.Executable.Program }

// IsLive is for trace.IsLive.
func (r *Run) IsLive() bool { return true }

// Play implements trace.Source.
func (r *Run) Play(ctx context.Context, sinks ...trace.Sink) (trace.Outcome, error) {
	ring, err := newRing()
	if err != nil {
		return trace.Outcome{}, fmt.Errorf("cannot make the event buffer: %w", err)
	}
	defer ring.close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var stderr tail
	alive, kill := context.WithCancel(ctx)
	defer kill()
	go func() {
		select {
		case <-trace.Halted(ctx):
			kill()
		case <-alive.Done():
		}
	}()
	cmd := toolchain.Command(alive, r.Executable.path(), r.Args...)
	cmd.Args[0] = r.Program().Name // the temporary path would differ from run to run
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), "HEADROOM_RING=3"), []*os.File{ring.file}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = r.Stdout, &stderr, outputDelay
	if r.Stdin != "" {
		input, err := OpenInput(ctx, r.Stdin)
		if err != nil {
			return trace.Outcome{}, fmt.Errorf("--stdin: %w", err)
		}
		defer input.Close()
		cmd.Stdin = input
	}

	var exit error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		exit = toolchain.RunRepeatably(cmd)
	}()
	fanout, fanoutCtx := trace.NewFanout(ctx, sinks)
	if err := pump(fanoutCtx, ring, fanout, ended); err != nil {
		stop(err)
	}
	err = fanout.Close()
	cause := context.Cause(ctx)
	stop(nil)
	<-ended
	if cmd.Process != nil {
		_ = cmd.Cancel() // ends whatever the program left running; there is usually nothing
	}
	switch {
	case cause != nil:
		return trace.Outcome{}, cause
	case errors.Is(err, trace.ErrCorrupt):
		return trace.Outcome{}, ErrScribbled
	case err != nil:
		return trace.Outcome{}, err
	}
	select {
	case <-trace.Halted(ctx):
		exit = nil // how it ended says nothing about the program
	default:
	}
	r.Opened, r.OpenedKnown = ring.opened()
	r.OpenedKnown = r.OpenedKnown && !r.Executable.callsUnknown
	return outcome(exit, ring, stderr.String())
}

// OpenInput opens what a program reads. It can be interrupted while a named pipe waits for its writer.
func OpenInput(ctx context.Context, name string) (*os.File, error) {
	stop := context.AfterFunc(ctx, func() {
		if info, err := os.Stat(name); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
			if writer, err := os.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
				_ = writer.Close()
			}
		}
	})
	defer stop()
	return os.Open(name)
}

// A feeder hands full slots to the sinks.
type feeder struct {
	sync.Mutex
	ring   *ring
	fanout *trace.Fanout
	// stopped says that nothing more may be sent, and err why, if the fanout does not know.
	stopped bool
	err     error
}

// feed needs the lock.
func (f *feeder) feed(ended bool) {
	for f.ring.publish(); !f.stopped; {
		var events *trace.Packed
		if events, f.err = f.ring.take(ended); events == nil {
			f.stopped = f.err != nil || ended
			return
		}
		f.stopped = !f.fanout.SendPacked(*events, f.release)
	}
}

// release runs on a sink's goroutine. It feeds too, because busy sinks leave the pump no processor.
func (f *feeder) release() {
	if f.ring.release(); f.TryLock() {
		defer f.Unlock()
		f.feed(false)
	}
}

// pump returns when the program has ended and its events are sent, or the fanout has stopped.
func pump(ctx context.Context, ring *ring, fanout *trace.Fanout, ended <-chan struct{}) error {
	f, poll := &feeder{ring: ring, fanout: fanout}, time.NewTicker(pollInterval)
	defer poll.Stop()
	for stopped := false; !stopped; {
		over := false
		select {
		case <-ended:
			over = true
		case <-poll.C:
		case <-ctx.Done():
		}
		f.Lock()
		f.stopped = f.stopped || ctx.Err() != nil
		f.feed(over)
		stopped = f.stopped
		f.Unlock()
	}
	return f.err
}

func outcome(exit error, ring *ring, stderr string) (trace.Outcome, error) {
	o := trace.Outcome{Untraced: ring.untraced()}
	failure, failed := errors.AsType[*exec.ExitError](exit)
	switch {
	case exit == nil || errors.Is(exit, exec.ErrWaitDelay):
		return o, nil
	case !failed:
		return o, fmt.Errorf("cannot run the program: %w", exit)
	case ring.taken == 0:
		return o, fmt.Errorf("the program ended before any of its code ran (%w): %s", exit, stderr)
	}
	o.Failure, o.Stderr = toolchain.Ending(failure), stderr
	return o, nil
}

// A tail keeps the end of what is written to it.
type tail struct {
	kept []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	if t.kept = append(t.kept, p...); len(t.kept) > stderrBytes {
		t.kept, t.cut = t.kept[:copy(t.kept, t.kept[len(t.kept)-stderrBytes:])], true
	}
	return len(p), nil
}

// String drops a first line that has lost its beginning.
func (t *tail) String() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.kept), "\uFFFD"))
	if _, rest, several := strings.Cut(text, "\n"); t.cut && several {
		return rest
	}
	return text
}
