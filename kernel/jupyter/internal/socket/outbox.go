// This file writes to a peer. Writing only queues; one goroutine drains the queue,
// and senders can ask how long it is and whether it still moves.

package socket

import (
	"bytes"
	"context"
	"net"
	"sync"
	"time"
)

// chunkSize is small enough that a slow reader of a huge message shows progress.
const chunkSize = 32 << 10

type outbox struct {
	conn net.Conn

	mu     sync.Mutex
	filled *sync.Cond    // the queue has bytes, or the outbox has closed
	moved  chan struct{} // closed and replaced when unsent falls
	queue  bytes.Buffer
	unsent int       // the queue and the chunk being written
	since  time.Time // when the peer last took bytes, or was owed none
	closed bool
}

func newOutbox(conn net.Conn) *outbox {
	out := &outbox{conn: conn, moved: make(chan struct{})}
	out.filled = sync.NewCond(&out.mu)
	return out
}

// Write queues data, and never waits.
func (out *outbox) Write(data []byte) (int, error) {
	out.mu.Lock()
	defer out.mu.Unlock()
	if out.closed {
		return 0, net.ErrClosed
	}
	if out.unsent == 0 {
		out.since = time.Now()
	}
	out.unsent += len(data)
	out.filled.Signal()
	return out.queue.Write(data)
}

// drain copies the queue to the connection until either closes.
func (out *outbox) drain() {
	defer out.close()
	var chunk []byte
	for {
		if chunk = out.take(chunk[:0]); len(chunk) == 0 {
			return
		}
		if _, err := out.conn.Write(chunk); err != nil {
			return
		}
		out.mu.Lock()
		out.markGone(len(chunk))
		out.mu.Unlock()
	}
}

// take waits for bytes and moves some to chunk: none, once the outbox has closed.
func (out *outbox) take(chunk []byte) []byte {
	out.mu.Lock()
	defer out.mu.Unlock()
	for out.queue.Len() == 0 && !out.closed {
		out.filled.Wait()
	}
	chunk = append(chunk, out.queue.Next(chunkSize)...)
	release(&out.queue)
	return chunk
}

// markGone is called with mu held.
func (out *outbox) markGone(size int) {
	out.unsent = max(0, out.unsent-size)
	out.since = time.Now()
	close(out.moved)
	out.moved = make(chan struct{})
}

// await waits until at most level bytes are unsent, and reports whether they are.
// It gives up when ctx ends or the peer has taken nothing for as long as patience.
// That clock does not restart with each call, so a frozen peer costs one wait in all.
func (out *outbox) await(ctx context.Context, level int, patience time.Duration) bool {
	for {
		out.mu.Lock()
		unsent, since, moved := out.unsent, out.since, out.moved
		out.mu.Unlock()
		if unsent <= level {
			return true
		}
		select {
		case <-moved:
		case <-time.After(patience - time.Since(since)):
			return false
		case <-ctx.Done():
			return false
		}
	}
}

// close ends the connection and discards the queue.
func (out *outbox) close() {
	out.mu.Lock()
	defer out.mu.Unlock()
	out.closed = true
	out.queue = bytes.Buffer{}
	out.markGone(out.unsent)
	out.filled.Signal()
	out.conn.Close()
}

func (out *outbox) isClosed() bool {
	out.mu.Lock()
	defer out.mu.Unlock()
	return out.closed
}
