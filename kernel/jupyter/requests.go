// This file is the table of requests, the steps common to all of them, and the
// answers that take only a few lines.

package jupyter

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/headroom/headroom/kernel/jupyter/internal/socket"
)

type request struct {
	message
	reply   socket.Reply
	aborted bool // it was queued behind a cell that failed
}

// responder acts on a request and returns the content of its reply.
type responder func(k *kernel, ctx context.Context, r request) (json.RawMessage, error)

var shellRequests = map[string]responder{
	"execute_request":     (*kernel).execute,
	"complete_request":    (*kernel).complete,
	"inspect_request":     (*kernel).inspect,
	"is_complete_request": (*kernel).isComplete,
	"history_request":     (*kernel).recall,
	"kernel_info_request": (*kernel).introduce,
	"comm_info_request":   (*kernel).listComms,
	"comm_open":           (*kernel).refuseComm,
	"shutdown_request":    (*kernel).shutDown, // where older clients send it
}

// controlRequests are answered while a cell runs, so none may call the handler.
var controlRequests = map[string]responder{
	"kernel_info_request": (*kernel).introduce,
	"interrupt_request":   (*kernel).interrupt,
	"shutdown_request":    (*kernel).shutDown,
}

// outcome opens the content of a reply.
type outcome struct {
	Status string `json:"status"`
	*Error
}

var (
	succeeded = outcome{Status: "ok"}
	aborted   = outcome{Status: "aborted"}
)

func failed(failure *Error) outcome { return outcome{Status: "error", Error: failure} }

// answer serves a request between a "busy" and an "idle". Even a malformed or an
// unknown request gets a reply, so that no client waits for ever.
func (k *kernel) answer(ctx context.Context, r request, table map[string]responder) {
	k.publishStatus(r.header, "busy")
	var content json.RawMessage
	failure := guard(func() (err error) {
		respond, known := table[r.kind]
		if !known {
			return &Error{Name: "UnknownRequest", Value: r.kind + " is not supported on this channel"}
		}
		content, err = respond(k, ctx, r)
		return err
	})
	if failure != nil {
		content = encodeJSON(failed(failure))
	}
	if name, wantsReply := strings.CutSuffix(r.kind, "_request"); wantsReply {
		r.reply(k.session.encode(message{route: r.route, kind: name + "_reply", parent: r.header, content: content}))
	}
	k.publishStatus(r.header, "idle")

	// Only now, or the channels could close before the reply and the "idle" are queued.
	if r.kind == "shutdown_request" && failure == nil {
		k.stop(errShutdown)
	}
}

// parse reads the content of a request over the protocol's defaults.
func parse[T any](r request, defaults T) (T, error) {
	if err := json.Unmarshal(r.content, &defaults); err != nil {
		return defaults, badRequest(err)
	}
	return defaults, nil
}

func (k *kernel) introduce(context.Context, request) (json.RawMessage, error) {
	return encodeJSON(struct {
		outcome
		Info
		ProtocolVersion string `json:"protocol_version"`
		Debugger        bool   `json:"debugger"`
	}{outcome: succeeded, Info: k.info, ProtocolVersion: protocolVersion}), nil
}

func (k *kernel) interrupt(context.Context, request) (json.RawMessage, error) {
	k.shell.interrupt()
	return encodeJSON(succeeded), nil
}

func (k *kernel) shutDown(_ context.Context, r request) (json.RawMessage, error) {
	type shutdown struct {
		Restart bool `json:"restart"`
	}
	asked, err := parse(r, shutdown{})
	if err != nil {
		return nil, err
	}
	content := encodeJSON(struct {
		outcome
		shutdown
	}{succeeded, asked})
	k.publish(r.header, "shutdown_reply", content) // for the clients that did not ask
	return content, nil
}

// listComms lists none, because refuseComm lets none open.
func (*kernel) listComms(context.Context, request) (json.RawMessage, error) {
	return encodeJSON(struct {
		outcome
		Comms struct{} `json:"comms"`
	}{outcome: succeeded}), nil
}

// refuseComm closes a comm at once, as the protocol asks when its target is unknown.
func (k *kernel) refuseComm(_ context.Context, r request) (json.RawMessage, error) {
	type comm struct {
		ID   string   `json:"comm_id"`
		Data struct{} `json:"data"`
	}
	opened, err := parse(r, comm{})
	if err == nil {
		k.publish(r.header, "comm_close", encodeJSON(opened))
	}
	return nil, err
}
