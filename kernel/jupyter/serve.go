// Package jupyter makes a Jupyter kernel of a [Handler]. [Serve] speaks the
// messaging protocol, and [Install] tells Jupyter how to start the kernel.
//
// The protocol: https://jupyter-client.readthedocs.io/en/stable/messaging.html.
//
// This file is the life of a kernel: it opens the five channels, runs until
// something ends it, and closes them.
package jupyter

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"time"

	"github.com/headroom/headroom/kernel/jupyter/internal/socket"
)

// handlerGrace is how long a cancelled handler may delay the kernel's end.
const handlerGrace = 2 * time.Second

type kernel struct {
	info    Info
	handler Handler
	session session
	stop    context.CancelCauseFunc

	iopub   *socket.Publisher
	closers []func()
	shell   shell

	// Only the shell's goroutine uses these.
	executionCount int
	history        history
}

// Serve runs a kernel on the channels that a connection file names. It returns nil
// when a client asks for a shutdown or a restart: the process should then exit, and
// it is the client that starts another. It returns the reason if ctx ends, or the
// process named by JPY_PARENT_PID does.
//
// While Serve runs, SIGINT interrupts the current request and nothing else, so ctx
// must not be one that SIGINT cancels.
func Serve(ctx context.Context, connectionFile string, info Info, handler Handler) error {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	c, err := readConnection(connectionFile)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	k := &kernel{info: info, handler: handler, session: newSession(c), stop: stop}
	k.shell.queue = make(chan request, shellQueueLength)
	defer k.close()
	if err := k.listen(ctx, c); err != nil {
		return fmt.Errorf("opening the kernel's channels: %w", err)
	}
	go watchParent(ctx, stop)

	k.run(ctx, interrupts)
	if cause := context.Cause(ctx); !errors.Is(cause, errShutdown) {
		return cause
	}
	return nil
}

func (k *kernel) listen(ctx context.Context, c connection) (err error) {
	// First, because the other channels publish as soon as they open.
	if k.iopub, err = socket.NewPublisher(c.endpoint(c.IOPubPort), k.welcome); err != nil {
		return err
	}
	k.closers = append(k.closers, k.iopub.Close)

	for _, channel := range []struct {
		port    int
		deliver func([][]byte, socket.Reply)
	}{
		{c.ShellPort, k.verified(func(r request) { k.shell.enqueue(ctx, r) })},
		{c.ControlPort, k.verified(func(r request) { k.answer(ctx, r, controlRequests) })},
		{c.HeartbeatPort, func(ping [][]byte, reply socket.Reply) { reply(ping) }},
		{c.StdinPort, func([][]byte, socket.Reply) {}}, // clients connect, but are never asked for input
	} {
		router, err := socket.NewRouter(c.endpoint(channel.port), channel.deliver)
		if err != nil {
			return err
		}
		k.closers = append(k.closers, router.Close)
	}
	return nil
}

// verified passes on the messages that are well formed and rightly signed.
func (k *kernel) verified(accept func(request)) func([][]byte, socket.Reply) {
	return func(frames [][]byte, reply socket.Reply) {
		m, err := k.session.decode(frames)
		if err != nil {
			slog.Warn("dropped a Jupyter message", "reason", err)
			return
		}
		accept(request{message: m, reply: reply})
	}
}

// run serves the shell and relays interrupts until ctx ends.
func (k *kernel) run(ctx context.Context, interrupts <-chan os.Signal) {
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		k.serveShell(ctx)
	}()
	for ctx.Err() == nil {
		select {
		case <-interrupts:
			k.shell.interrupt()
		case <-ctx.Done():
		}
	}
	select {
	case <-finished:
	case <-time.After(handlerGrace):
	}
}

// close flushes the channels side by side, so a frozen client delays it only once.
func (k *kernel) close() {
	k.stop(nil)
	var closing sync.WaitGroup
	for _, closeChannel := range k.closers {
		closing.Go(closeChannel)
	}
	closing.Wait()
}
