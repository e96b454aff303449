package study

// This file has both ends of a worker: a process that answers requests, one line of JSON each way.
// Being a process, it has the study's folder for its own, and takes only one result with it if it crashes or runs out of memory.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/headroom/headroom/core/toolchain"
)

const (
	// graceTime is how long a worker has to remove its files before it is killed.
	graceTime = 5 * time.Second
	// keptLines bounds what a failure quotes of a process's last words.
	keptLines = 6
)

// A Reuse says what to do about a result that was kept.
type Reuse int

// The ways to treat kept results.
const (
	ReuseIfFresh Reuse = iota
	ReuseNever
	// ReuseOnly runs nothing, so the reply may be empty.
	ReuseOnly
)

// A Cell is a notebook's definition, by its first line and its text.
type Cell struct {
	Words []string
	Text  string
}

// A Request asks for one point.
type Request struct {
	Line  []string
	Cells []Cell
	Reads []string
	// Build is the same for requests that share an executable.
	Build   string
	Store   Store
	Reuse   Reuse
	Timeout time.Duration
}

// A Reply has a measure or a failure.
type Reply struct {
	Measure  *Measure
	Failure  string
	Warnings []string
	Reused   bool
	// Unkept says why the measure cannot be used again.
	Unkept string
}

// Serve answers requests until they end. That also cancels the one in hand, so no worker outlives a study that was killed.
func Serve(ctx context.Context, in io.Reader, out io.Writer, answer func(context.Context, Request) Reply) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	requests := make(chan Request, 1)
	go func() {
		defer stop()
		for decoder := json.NewDecoder(in); ; {
			var request Request
			if decoder.Decode(&request) != nil {
				return
			}
			requests <- request
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return nil
		case request := <-requests:
			if reply := answerInTime(ctx, request, answer); ctx.Err() == nil {
				if err := json.NewEncoder(out).Encode(reply); err != nil {
					return err
				}
			}
		}
	}
}

func answerInTime(ctx context.Context, request Request, answer func(context.Context, Request) Reply) Reply {
	ctx, stop := context.WithTimeout(ctx, request.Timeout)
	defer stop()
	reply := answer(ctx, request)
	if reply.Failure != "" && ctx.Err() != nil {
		reply.Failure = overdue(request)
	}
	return reply
}

func overdue(request Request) string {
	return fmt.Sprintf("stopped after %v; raise timeout in the study to give it longer", request.Timeout)
}

type worker struct {
	process  *exec.Cmd
	stop     context.CancelFunc
	requests io.Writer
	replies  *json.Decoder
	stderr   strings.Builder
}

func startWorker(ctx context.Context, folder string, command []string) (*worker, error) {
	ctx, stop := context.WithCancel(ctx)
	w := &worker{process: toolchain.Command(ctx, command[0], command[1:]...), stop: stop}
	in, errIn := w.process.StdinPipe()
	out, errOut := w.process.StdoutPipe()
	err := errors.Join(errIn, errOut)
	if err == nil {
		w.requests, w.replies = in, json.NewDecoder(out)
		w.process.Dir, w.process.Stderr, w.process.Cancel, w.process.WaitDelay = folder, &w.stderr, in.Close, graceTime
		err = w.process.Start()
	}
	if err != nil {
		stop()
		return nil, fmt.Errorf("cannot start a worker: %w", err)
	}
	return w, nil
}

// ask reports whether the worker is still alive.
func (w *worker) ask(request Request) (reply Reply, alive bool) {
	stuck := time.AfterFunc(max(request.Timeout, request.Timeout+graceTime), w.stop) // the sum may overflow
	if json.NewEncoder(w.requests).Encode(request) == nil && w.replies.Decode(&reply) == nil && stuck.Stop() {
		return reply, true
	}
	ending := w.close()
	if !stuck.Stop() {
		return Reply{Failure: overdue(request)}, false
	}
	said := strings.Split(strings.TrimSpace(w.stderr.String()), "\n")
	return Reply{Failure: strings.TrimSpace(fmt.Sprintf("its worker %s; if memory ran out, lower --jobs\n%s", ending, strings.Join(said[:min(len(said), keptLines)], "\n")))}, false
}

// close says how the process ended.
func (w *worker) close() string {
	w.stop()
	if failure, failed := errors.AsType[*exec.ExitError](w.process.Wait()); failed {
		return toolchain.Ending(failure)
	}
	return "was stopped"
}
