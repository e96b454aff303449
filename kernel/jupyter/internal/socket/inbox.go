// This file reads from a peer. zmq4 allocates whatever length a frame claims, and
// running out of memory cannot be recovered from, so it is shown only messages
// that have arrived whole and within a limit.

package socket

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

// The framing of ZMTP 3: https://rfc.zeromq.org/spec/23/.
const (
	greetingSize = 64
	flagMore     = 1 << 0
	flagLong     = 1 << 1
)

const (
	// frameCost is charged for each frame, so that empty ones are limited too.
	frameCost = 64
	// smallMessage is ample for a handshake or a subscription.
	smallMessage = 8 << 10
)

var errTooLarge = errors.New("message too large")

type inbox struct {
	source  *bufio.Reader
	checked bytes.Buffer
	greeted bool
}

func newInbox(source io.Reader) *inbox { return &inbox{source: bufio.NewReader(source)} }

// Read yields checked bytes. It waits for more only during the handshake:
// afterwards the peer calls fill before it lets zmq4 read.
func (in *inbox) Read(data []byte) (int, error) {
	if !in.greeted {
		in.greeted = true
		if _, err := io.CopyN(&in.checked, in.source, greetingSize); err != nil {
			return 0, err
		}
	}
	if in.checked.Len() == 0 {
		if err := in.fill(smallMessage); err != nil {
			return 0, err
		}
	}
	return in.checked.Read(data)
}

// fill waits for the next message. Memory grows with the bytes that arrive, not
// with the lengths that are claimed.
func (in *inbox) fill(limit int) error {
	release(&in.checked)
	for room, more := uint64(limit), true; more; {
		flags, size, err := in.readFrameHeader()
		if err != nil {
			return err
		}
		if size > room || size+frameCost > room {
			return errTooLarge
		}
		if _, err := io.CopyN(&in.checked, in.source, int64(size)); err != nil {
			return err
		}
		room -= size + frameCost
		more = flags&flagMore != 0
	}
	return nil
}

func (in *inbox) readFrameHeader() (flags byte, size uint64, err error) {
	if flags, err = in.source.ReadByte(); err != nil {
		return 0, 0, err
	}
	var length [8]byte
	field := length[7:]
	if flags&flagLong != 0 {
		field = length[:]
	}
	if _, err := io.ReadFull(in.source, field); err != nil {
		return 0, 0, err
	}
	in.checked.WriteByte(flags)
	in.checked.Write(field)
	return flags, binary.BigEndian.Uint64(length[:]), nil
}

// release gives back the memory of an empty buffer that a large message stretched.
func release(buffer *bytes.Buffer) {
	if buffer.Len() == 0 && buffer.Cap() > 1<<20 {
		*buffer = bytes.Buffer{}
	}
}
