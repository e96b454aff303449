package tracer

// This file is headroom's side of the ring; runtime/ring.h is the program's.
// The program can write anywhere in it, so nothing read from it is trusted.

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/headroom/headroom/core/trace"
)

const (
	magic      = 0x68656164726f6f6d // "headroom"
	slots      = trace.BatchesInFlight
	slotEvents = 3 * draftEvents
	// The program writes a draft, which stays in its cache, and packs that into a slot.
	draftEvents = 1 << 14
	slotGaps    = 1 << 10
	// slotLength is how many events a slot may stand for before it is handed over.
	slotLength = 1 << 18
	fileBytes  = 1<<16 - 40
	// cannotJoin is the exit status of a program that cannot map the ring.
	cannotJoin = 121
)

// ErrScribbled reports a program that wrote over the ring.
var ErrScribbled = errors.New("the program wrote over headroom's event buffer, so its trace cannot be trusted; " +
	"it probably writes through a wild pointer, which clang -fsanitize=address can find")

// untracedParts go by the low bits of the ring's flags, and filesUnlisted is the next.
var untracedParts = []string{
	"threads that the program started",
	"child processes that the program forked",
	"signal handlers",
}

const filesUnlisted = 8

// A slot's state is its events, plus its gaps times oneGap, plus these flags.
const (
	oneGap = 1 << 16
	// draftSpent says that the draft is in the slot already.
	draftSpent = 1 << 32
	slotClosed = 1 << 33
)

type slot struct {
	seal, state atomic.Uint64
	events      [slotEvents]trace.Event
	gaps        [slotGaps]trace.Gap
}

type shared struct {
	magic, consumed, begun, flags, fileBytes atomic.Uint64

	files [fileBytes]byte
	draft [draftEvents]trace.Event
	slots [slots]slot
}

type ring struct {
	*shared
	file   *os.File
	mapped []byte
	// taken counts the slots handed to the sinks, and finished those that they are done with.
	taken    uint64
	finished atomic.Uint64
	// spent says that the latest slot taken holds the draft, or that the draft has been taken.
	spent bool
}

func newRing() (*ring, error) {
	file, err := anonymousFile()
	if err != nil {
		return nil, err
	}
	r := &ring{file: file}
	if err = file.Truncate(int64(unsafe.Sizeof(shared{}))); err == nil {
		r.mapped, err = unix.Mmap(int(file.Fd()), 0, int(unsafe.Sizeof(shared{})), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	r.shared = (*shared)(unsafe.Pointer(&r.mapped[0]))
	r.magic.Store(magic)
	return r, nil
}

func (r *ring) close() {
	_ = unix.Munmap(r.mapped) // nothing in the ring is needed any more
	_ = r.file.Close()
}

// take returns the next closed slot's events, or nil if there is none yet. Once
// the program has ended, a slot that it had only begun counts too, and then the draft.
func (r *ring) take(ended bool) (*trace.Packed, error) {
	begun := r.begun.Load()
	if r.magic.Load() != magic || begun < r.taken || begun > r.finished.Load()+slots {
		return nil, ErrScribbled
	}
	if begun == r.taken {
		return r.takeDraft(ended), nil
	}
	s := &r.slots[r.taken%slots]
	state := s.state.Load()
	events, gaps, open := state%oneGap, state/oneGap%oneGap, state&slotClosed == 0
	if s.seal.Load() != magic^r.taken || events > slotEvents || gaps > slotGaps || open && begun > r.taken+1 {
		return nil, ErrScribbled
	}
	if open && !ended {
		return nil, nil
	}
	r.taken, r.spent = r.taken+1, state&draftSpent != 0
	p := &trace.Packed{Events: s.events[:events], Gaps: slices.Clone(s.gaps[:gaps])}
	if p.Check() != nil {
		return nil, ErrScribbled
	}
	return p, nil
}

func (r *ring) takeDraft(ended bool) *trace.Packed {
	if !ended || r.spent {
		return nil
	}
	if r.spent = true; r.draft[0] == 0 {
		return nil
	}
	return &trace.Packed{Events: r.draft[:slices.Index(append(r.draft[:], 0), 0)]}
}

// release lets the program have the oldest slot again.
func (r *ring) release() { r.finished.Add(1) }

// publish is repeated at every poll, which also mends the count if the program overwrote it.
func (r *ring) publish() { r.consumed.Store(r.finished.Load()) }

func (r *ring) untraced() (parts []string) {
	for bit, part := range untracedParts {
		if r.flags.Load()&(1<<bit) != 0 {
			parts = append(parts, part)
		}
	}
	return parts
}

// opened lists the files that the program opened, and says whether that is all of them.
func (r *ring) opened() (paths []string, complete bool) {
	list := string(r.files[:min(r.fileBytes.Load(), fileBytes)])
	return strings.FieldsFunc(list, func(c rune) bool { return c == 0 }), r.flags.Load()&filesUnlisted == 0
}
