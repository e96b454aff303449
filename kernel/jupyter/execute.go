// This file runs a cell.

package jupyter

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
)

type executeRequest struct {
	Code            string            `json:"code"`
	Silent          bool              `json:"silent"`
	StoreHistory    bool              `json:"store_history"`
	StopOnError     bool              `json:"stop_on_error"`
	UserExpressions map[string]string `json:"user_expressions"`
}

type executeReply struct {
	outcome
	ExecutionCount  int                   `json:"execution_count"`
	UserExpressions map[string]evaluation `json:"user_expressions,omitzero"`
}

type executeInput struct {
	Code           string `json:"code"`
	ExecutionCount int    `json:"execution_count"`
}

// evaluation is the value of a user expression, or its failure.
type evaluation struct {
	outcome
	*mimeData
}

func (k *kernel) execute(ctx context.Context, r request) (json.RawMessage, error) {
	if r.aborted {
		return encodeJSON(executeReply{outcome: aborted, ExecutionCount: k.executionCount}), nil
	}
	cell, err := parse(r, executeRequest{StoreHistory: true, StopOnError: true})
	if err != nil {
		return nil, err
	}

	// Pacing keeps the reply from running far ahead of the output: nbconvert stops
	// listening for output four seconds after it has the reply.
	publish := func(kind string, content json.RawMessage) {
		k.publish(r.header, kind, content)
		k.iopub.Pace(ctx)
	}
	if cell.Silent {
		publish, cell.StoreHistory, cell.StopOnError = publishNothing, false, false
	}
	if cell.StoreHistory {
		k.executionCount++
	}
	publish("execute_input", encodeJSON(executeInput{cell.Code, k.executionCount}))

	value, failure := k.runCode(ctx, cell.Code, publish)
	if cell.StoreHistory {
		k.history = append(k.history, historyEntry{k.executionCount, cell.Code, value["text/plain"]})
	}
	if failure == nil {
		return encodeJSON(executeReply{succeeded, k.executionCount, k.evaluate(ctx, cell.UserExpressions)}), nil
	}
	if cell.StopOnError {
		k.shell.abortQueued()
	}
	publish("error", encodeJSON(failure))
	return encodeJSON(executeReply{outcome: failed(failure), ExecutionCount: k.executionCount}), nil
}

// runCode returns the last thing that the code showed, and its failure or nil.
func (k *kernel) runCode(ctx context.Context, code string, publish publishFunc) (Bundle, *Error) {
	out := newOutput(k.executionCount, publish)
	failure := guard(func() error {
		err := k.handler.Execute(ctx, code, out)
		// Whatever the handler made of an interrupt, the user meant the notebook to stop.
		if cause := context.Cause(ctx); cause != nil {
			return cause
		}
		return err
	})
	return out.finish(), failure
}

func (k *kernel) evaluate(ctx context.Context, expressions map[string]string) map[string]evaluation {
	results := map[string]evaluation{}
	for _, name := range slices.Sorted(maps.Keys(expressions)) {
		if value, failure := k.runCode(ctx, expressions[name], publishNothing); failure != nil {
			results[name] = evaluation{outcome: failed(failure)}
		} else {
			results[name] = evaluation{succeeded, new(value.encode())}
		}
	}
	return results
}
