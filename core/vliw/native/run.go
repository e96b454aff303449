package native

// This file runs one version of a program, and reads what it counted.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/headroom/headroom/core/printed"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/vliw"
)

// outputDelay is how long a process that outlives the program may hold its output open.
const outputDelay = 100 * time.Millisecond

// A header begins the file of results, as in runtime/start.c.
type header struct {
	Version, DisturbMilliseconds, Sites, Bytes, Epoch uint64
	Journal                                           [maxPath]byte
}

// A Run is what one version did.
type Run struct {
	Stdout, Stderr string
	// Failure says how the program ended, if not with status 0.
	Failure string
	// Visits counts the runs of each node. Taken counts those of each leaf of a fork, and of each graph's Entry.
	Visits map[*vliw.Node]uint64
	Taken  map[*vliw.Edge]uint64

	sums []sums
	// files has, by path, what the run left in those that it changed.
	files   map[string]string
	elapsed time.Duration
}

// The sums of a site stand for all that it stored, in whatever order.
type sums [3]uint64

// Count runs a version, and verifies nothing.
func (p *Program) Count(ctx context.Context, index int) (*Run, error) { return p.run(ctx, 1+index, 0) }

func (p *Program) run(ctx context.Context, index int, disturb time.Duration) (*Run, error) {
	if err := p.builder.Undo(); err != nil {
		return nil, err
	}
	words := make([]uint64, len(sums{})*len(p.sites)+p.counters)
	results, err := os.CreateTemp(filepath.Dir(p.path), "")
	if err != nil {
		return nil, err
	}
	defer results.Close()
	h := header{Version: uint64(index), DisturbMilliseconds: uint64(disturb.Milliseconds()), Sites: uint64(len(p.sites)), Epoch: uint64(p.builder.epoch.Unix())}
	h.Bytes = uint64(binary.Size(h) + binary.Size(words))
	copy(h.Journal[:], p.builder.journal)
	if err := cmp.Or(binary.Write(results, binary.NativeEndian, h), binary.Write(results, binary.NativeEndian, words)); err != nil {
		return nil, err
	}
	r, err := p.execute(ctx, results)
	if err != nil {
		return nil, err
	}
	if err := binary.Read(io.NewSectionReader(results, int64(binary.Size(h)), int64(binary.Size(words))), binary.NativeEndian, words); err != nil {
		return nil, err
	}
	if r.files, err = p.builder.journal.written(); err != nil {
		return nil, err
	}
	for range p.sites {
		r.sums, words = append(r.sums, sums(words)), words[len(sums{}):]
	}
	for at, c := range p.versions[index].counters {
		if words[at] == 0 {
			continue
		}
		if c.edge != nil {
			r.Taken[c.edge] = words[at]
		}
		for _, n := range c.nodes {
			r.Visits[n] = words[at]
		}
	}
	return r, nil
}

func (p *Program) execute(ctx context.Context, results *os.File) (*Run, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &limited{stop: stop}, &limited{stop: stop}
	cmd := toolchain.Command(ctx, p.path, p.builder.input.Args...)
	cmd.Args[0] = p.builder.compiled.Recipe.Name // the temporary path would differ from run to run
	cmd.ExtraFiles, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = []*os.File{results}, stdout, stderr, outputDelay
	if name := p.builder.input.Stdin; name != "" {
		input, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer input.Close()
		cmd.Stdin = input
	}
	// RunRepeatably keeps its thread, so it gets a goroutine of its own.
	start, ended := time.Now(), make(chan error)
	go func() { ended <- toolchain.RunRepeatably(cmd) }()
	exit := <-ended
	if cmd.Process != nil {
		_ = cmd.Cancel() // ends whatever the program left running; there is usually nothing
	}
	r := &Run{Stdout: stdout.kept.String(), Stderr: stderr.kept.String(), elapsed: time.Since(start),
		Visits: map[*vliw.Node]uint64{}, Taken: map[*vliw.Edge]uint64{}}
	switch failure, failed := errors.AsType[*exec.ExitError](exit); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case failed:
		r.Failure = toolchain.Ending(failure)
	case exit != nil && !errors.Is(exit, exec.ErrWaitDelay):
		return nil, fmt.Errorf("cannot run the program: %w", exit)
	}
	return r, nil
}

// A limited writer stops a program that prints too much.
type limited struct {
	kept bytes.Buffer
	stop context.CancelCauseFunc
}

func (l *limited) Write(text []byte) (int, error) {
	if l.kept.Len()+len(text) > printed.MaxBytes {
		l.stop(printed.ErrTooMuch)
		return len(text), nil
	}
	return l.kept.Write(text)
}
