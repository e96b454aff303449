// This file recalls the cells that this kernel has run. Nothing outlives the
// process, so there is only ever one session.

package jupyter

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

const historySession = 1

type historyEntry struct {
	line          int // the execution count
	input, output string
}

// history is oldest first.
type history []historyEntry

type historyRequest struct {
	Access  string `json:"hist_access_type"`
	Output  bool   `json:"output"`
	Session int    `json:"session"` // range: 0 is this one, and negative numbers count back
	Start   int    `json:"start"`   // range
	Stop    int    `json:"stop"`    // range: excluded, and 0 is the end
	Last    int    `json:"n"`       // tail and search
	Pattern string `json:"pattern"` // search
	Unique  bool   `json:"unique"`  // search
}

func (k *kernel) recall(_ context.Context, r request) (json.RawMessage, error) {
	asked, err := parse(r, historyRequest{Last: math.MaxInt, Pattern: "*"})
	if err != nil {
		return nil, err
	}
	entries, err := k.history.find(asked)
	if err != nil {
		return nil, badRequest(err)
	}
	rows := make([][3]json.RawMessage, len(entries))
	for i, entry := range entries {
		rows[i] = entry.row(asked.Output)
	}
	return encodeJSON(struct {
		outcome
		History [][3]json.RawMessage `json:"history"`
	}{succeeded, rows}), nil
}

// row is (session, line, input) or (session, line, (input, output or null)).
func (e historyEntry) row(withOutput bool) [3]json.RawMessage {
	cell := encodeJSON(e.input)
	if withOutput {
		pair := [2]*string{&e.input, nil}
		if e.output != "" {
			pair[1] = &e.output
		}
		cell = encodeJSON(pair)
	}
	return [3]json.RawMessage{encodeJSON(historySession), encodeJSON(e.line), cell}
}

func (h history) find(asked historyRequest) (history, error) {
	switch asked.Access {
	case "tail":
		return h.last(asked.Last), nil
	case "range":
		ours := asked.Session == 0 || asked.Session == historySession
		return h.filter(func(e historyEntry) bool {
			return ours && e.line >= asked.Start && (asked.Stop == 0 || e.line < asked.Stop)
		}), nil
	case "search":
		pattern, err := compileGlob(asked.Pattern)
		if err != nil {
			return nil, err
		}
		found := h.filter(func(e historyEntry) bool { return pattern.MatchString(e.input) })
		if asked.Unique {
			found = found.latestOfEach()
		}
		return found.last(asked.Last), nil
	}
	return nil, fmt.Errorf("hist_access_type %q is not tail, range or search", asked.Access)
}

func (h history) last(n int) history { return h[len(h)-min(max(n, 0), len(h)):] }

func (h history) filter(keep func(historyEntry) bool) history {
	return slices.DeleteFunc(slices.Clone(h), func(e historyEntry) bool { return !keep(e) })
}

func (h history) latestOfEach() history {
	latest := map[string]int{}
	for _, e := range h {
		latest[e.input] = e.line
	}
	return h.filter(func(e historyEntry) bool { return latest[e.input] == e.line })
}

// compileGlob gives meaning to * and ?. Unlike path.Match's, they match a slash.
func compileGlob(glob string) (*regexp.Regexp, error) {
	wildcards := strings.NewReplacer(`\*`, `.*`, `\?`, `.`, `\\`, `\\`)
	return regexp.Compile(`(?s)^` + wildcards.Replace(regexp.QuoteMeta(glob)) + `$`)
}
