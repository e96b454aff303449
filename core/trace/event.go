// Package trace defines what a run leaves behind: a static Program, and a
// stream of one-word Events that point into it.
//
// Everything that the compiler knows stays out of the stream. An event names
// an op, and the op lists the Steps taken since the event before: the ticks,
// loop boundaries and register traffic along one path, then the step that
// needs the event's payload, such as an address. An update's read and write share one.
package trace

import (
	"context"
	"slices"
)

// An Event is payload<<OpBits | op.
type Event uint64

// Payloads keep the low 44 bits of an address. Two addresses alias only if
// they lie a multiple of 16 TiB apart, which no supported system's code, heap
// and stack do.
const (
	OpBits      = 20
	MaxOps      = 1 << OpBits
	MaxSites    = 1 << 21
	MaxLoops    = 1<<19 - 2
	PayloadBits = 64 - OpBits
	MaxPayload  = 1<<PayloadBits - 1
)

// The ops that every program begins with. Op 0 is never valid, so that zeroed
// memory is not a trace.
const (
	SizeOp = iota + 1
	StaticOp
	TicksOp
	FirstOp
)

// NewEvent packs an event.
func NewEvent(op uint32, payload uint64) Event { return Event(payload<<OpBits | uint64(op)) }

// Op indexes Program.Ops.
func (e Event) Op() uint32 { return uint32(e & (MaxOps - 1)) }

// Payload is an address, a size or a count of ticks, as the op's steps say.
func (e Event) Payload() uint64 { return uint64(e >> OpBits) }

// A Kind says what a Step does. Saved traces hold these numbers, so new kinds
// go at the end.
type Kind uint8

// The kinds of step. A size of 0 stands for the payload of the latest Size.
// Slots hold a function's register values, and ports carry them through calls.
const (
	Work    Kind = iota // B operations of machine class A
	Read                // site A reads B bytes at the payload
	Write               // site A writes B bytes at the payload
	Iter                // an iteration of the innermost loop starts
	Use                 // site A reads slot B
	Define              // site A writes slot B
	Copy                // slot B takes over slot A
	Clear               // slot B depends on nothing
	Loop                // loop A starts
	End                 // the innermost loop ends; A is FailedTest if its last iteration was no trip
	Call                // function A is entered; the payload identifies its frame
	Return              // the innermost call returns
	Unwind              // control lands in the payload's frame (0: none), inside loop A-1 (A = 0: none)
	Free                // the life of B bytes at the payload ends
	Release             // site A writes B bytes at the payload, and their life ends
	Size                // the payload is the size of the accesses that follow
	Ticks               // the payload is a count of ticks
	Bulk                // one operation of machine class A for each word of B bytes
	Static              // the size's bytes at the payload are static objects
	Send                // port A takes over slot B
	Receive             // slot B takes over port A, which is cleared
	Cover               // block A ran
	Opaque              // site A calls code whose accesses are unknown
	kindCount
)

// IsAccess holds for a Read or a Write.
func (k Kind) IsAccess() bool { return k-Read <= Write-Read }

// WritesSlot holds where the register in slot B gets a new value.
func (k Kind) WritesSlot() bool { return k == Define || k == Copy || k == Clear }

// IsBoundary holds where a loop or a call begins or ends.
func (k Kind) IsBoundary() bool { return k-Loop <= Return-Loop }

const (
	// FailedTest marks an End that follows the loop's failing test.
	FailedTest = 1
	// Ports is how many arguments of a call keep their own timing.
	Ports = 32
)

// A Step is one static action.
type Step struct {
	Kind Kind
	// Crossing marks register traffic that no loop carries, and the calls of
	// functions that have no loops. It matters only where the clock can move
	// back at a call or at the start of a loop.
	Crossing bool
	A, B     uint32
}

// A Sink consumes a run's events in order.
type Sink interface {
	// Consume must not keep the slice.
	Consume(events []Event) error
	// Finish follows the last event.
	Finish() error
}

// A Source is a run: live, saved or written by hand.
type Source interface {
	Program() *Program
	// Play feeds the whole run to each sink.
	Play(ctx context.Context, sinks ...Sink) (Outcome, error)
}

// IsLive reports whether each Play of a source runs a program again, which may then do something else.
func IsLive(s Source) bool {
	live, ok := s.(interface{ IsLive() bool })
	return ok && live.IsLive()
}

// An Outcome says how a run ended.
type Outcome struct {
	// Failure is empty if the program ran to its end and returned 0.
	Failure string `json:"failure,omitempty"`
	// Stderr is the end of a failed program's standard error.
	Stderr string `json:"stderr,omitempty"`
	// Untraced names the parts of the run that the trace lacks.
	Untraced []string `json:"untraced,omitempty"`
}

// Untrace notes a part of the run that the trace lacks, once.
func (o *Outcome) Untrace(part string) {
	if !slices.Contains(o.Untraced, part) {
		o.Untraced = append(o.Untraced, part)
	}
}
