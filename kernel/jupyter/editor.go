// This file answers what an editor asks about code that has not been run. The
// protocol counts positions in code points, and the handler in bytes.

package jupyter

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"unicode/utf8"
)

type editorRequest struct {
	Code        string `json:"code"`
	CursorPos   int    `json:"cursor_pos"`
	DetailLevel int    `json:"detail_level"`
}

// cursorAtEnd is the default for a request that gives no position.
var cursorAtEnd = editorRequest{CursorPos: math.MaxInt}

func (k *kernel) complete(ctx context.Context, r request) (json.RawMessage, error) {
	asked, err := parse(r, cursorAtEnd)
	if err != nil {
		return nil, err
	}
	cursor := byteOffset(asked.Code, asked.CursorPos)
	found := k.handler.Complete(ctx, asked.Code, cursor)
	if len(found.Matches) == 0 {
		found = Completion{Matches: []string{}, Start: cursor, End: cursor}
	}
	return encodeJSON(struct {
		outcome
		Matches  []string `json:"matches"`
		Start    int      `json:"cursor_start"`
		End      int      `json:"cursor_end"`
		Metadata struct{} `json:"metadata"`
	}{
		outcome: succeeded,
		Matches: found.Matches,
		Start:   codePointOffset(asked.Code, found.Start),
		End:     codePointOffset(asked.Code, found.End),
	}), nil
}

func (k *kernel) inspect(ctx context.Context, r request) (json.RawMessage, error) {
	asked, err := parse(r, cursorAtEnd)
	if err != nil {
		return nil, err
	}
	description := k.handler.Inspect(ctx, asked.Code, byteOffset(asked.Code, asked.CursorPos), asked.DetailLevel > 0)
	return encodeJSON(struct {
		outcome
		mimeData
		Found bool `json:"found"`
	}{succeeded, description.encode(), len(description) > 0}), nil
}

func (k *kernel) isComplete(ctx context.Context, r request) (json.RawMessage, error) {
	asked, err := parse(r, cursorAtEnd)
	if err != nil {
		return nil, err
	}
	verdict := cmp.Or(k.handler.IsComplete(ctx, asked.Code), Unknown)
	content := map[string]string{"status": string(verdict)}
	if verdict == Incomplete {
		content["indent"] = "" // required with this status, and with no other
	}
	return encodeJSON(content), nil
}

// byteOffset converts a position in code points, clamped to the code.
func byteOffset(code string, codePoints int) int {
	for offset := range code {
		if codePoints <= 0 {
			return offset
		}
		codePoints--
	}
	return len(code)
}

// codePointOffset converts a position in bytes, clamped to the code.
func codePointOffset(code string, offset int) int {
	return utf8.RuneCountInString(code[:min(max(offset, 0), len(code))])
}
