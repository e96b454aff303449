// This file turns Go's errors and panics into Jupyter's errors.

package jupyter

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
)

// Error is a failure as a client shows it.
type Error struct {
	Name  string `json:"ename"`
	Value string `json:"evalue"`
	// Traceback is all that most clients show, so it should repeat Value. Its
	// lines may hold ANSI colours. The default is the one line "Name: Value".
	Traceback []string `json:"traceback"`
}

func (e *Error) Error() string { return e.Name + ": " + e.Value }

// The reasons for which the kernel cancels a handler's context. The first has
// Python's name, which is the one that clients know.
var (
	errInterrupted = &Error{Name: "KeyboardInterrupt", Value: "interrupted"}
	errShutdown    = &Error{Name: "Shutdown", Value: "the kernel is shutting down"}
)

func badRequest(err error) error { return &Error{Name: "BadRequest", Value: err.Error()} }

// asError gives err every field that the protocol requires.
func asError(err error) Error {
	shown := Error{Value: err.Error()}
	if chosen, ok := errors.AsType[*Error](err); ok {
		shown = *chosen
	}
	shown.Name = cmp.Or(shown.Name, "Error")
	if len(shown.Traceback) == 0 {
		shown.Traceback = []string{shown.Error()}
	}
	return shown
}

// guard calls into the handler and returns its failure, a panic included, or nil.
// The error is examined here because its methods are the handler's code too.
func guard(call func() error) (failure *Error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = &Error{Name: "Panic", Value: fmt.Sprint(cause)}
			stack := strings.TrimSpace(string(debug.Stack()))
			failure.Traceback = strings.Split(failure.Error()+"\n"+stack, "\n")
		}
	}()
	if err := call(); err != nil {
		return new(asError(err))
	}
	return nil
}
