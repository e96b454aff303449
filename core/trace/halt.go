package trace

// This file ends a run early. Unlike cancelling, halting is no error: the sinks
// get what has happened so far, and then Finish.

import (
	"context"
	"sync"
)

type haltKey struct{}

// WithHalt returns a context for Play, and a function that halts it.
func WithHalt(ctx context.Context) (context.Context, func()) {
	halted := make(chan struct{})
	return context.WithValue(ctx, haltKey{}, halted), sync.OnceFunc(func() { close(halted) })
}

// Halted is closed once a source should end its run. It is nil if that will never be.
func Halted(ctx context.Context) <-chan struct{} {
	halted, _ := ctx.Value(haltKey{}).(chan struct{})
	return halted
}
