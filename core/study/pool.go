package study

// This file shares requests among this machine's cores.

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A Pool is workers on this machine.
type Pool struct {
	// Worker is the command line of a process that calls Serve, and Folder is where it runs.
	Worker []string
	Folder string
	Size   int
}

// Run calls done, one call at a time, with the reply to each request.
func (p Pool) Run(ctx context.Context, requests []Request, done func(index int, reply Reply) error) error {
	waiting := newQueue(requests)
	var reporting sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	for range min(p.Size, len(requests)) {
		group.Go(func() (err error) {
			var w *worker
			defer func() {
				if w != nil {
					w.close()
				}
			}()
			for index, build := waiting.take(nil); build != nil; index, build = waiting.take(build) {
				if w == nil {
					if w, err = startWorker(ctx, p.Folder, p.Worker); err != nil {
						return err
					}
				}
				reply, alive := w.ask(requests[index])
				if !alive {
					w = nil
				}
				if ctx.Err() != nil {
					return ctx.Err()
				}
				reporting.Lock()
				err = done(index, reply)
				if reporting.Unlock(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// A batch is the indexes of requests that share a build.
type batch struct{ indexes []int }

func batchesOf(requests []Request) (batches []*batch) {
	byBuild := map[string]*batch{}
	for index, request := range requests {
		b := byBuild[request.Build]
		if b == nil {
			b = &batch{}
			byBuild[request.Build], batches = b, append(batches, b)
		}
		b.indexes = append(b.indexes, index)
	}
	return batches
}

type queue struct {
	mutex   sync.Mutex
	batches []*batch
	begun   int
}

func newQueue(requests []Request) *queue { return &queue{batches: batchesOf(requests)} }

// take saves compiling: a worker stays with its build, then begins another, and only at the end helps with the longest that is left.
func (q *queue) take(b *batch) (int, *batch) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	switch {
	case b != nil && len(b.indexes) > 0:
	case q.begun < len(q.batches):
		b = q.batches[q.begun]
		q.begun++
	default:
		b = &batch{}
		for _, other := range q.batches {
			if len(other.indexes) > len(b.indexes) {
				b = other
			}
		}
		if len(b.indexes) == 0 {
			return 0, nil
		}
	}
	index := b.indexes[0]
	b.indexes = b.indexes[1:]
	return index, b
}
