// This file is the MIME bundle: one thing to show, in several forms.

package jupyter

import (
	"encoding/base64"
	"encoding/json"
	"strings"
)

// Bundle maps MIME types to contents, and the client shows the richest that it can.
// Always include "text/plain". Contents are as they would be in a file: JSON as
// text, and images and PDF as raw bytes, not in base64.
type Bundle map[string]string

// mimeData is a bundle as the protocol carries it.
type mimeData struct {
	Data     map[string]json.RawMessage `json:"data"`
	Metadata struct{}                   `json:"metadata"`
}

func (b Bundle) encode() mimeData {
	data := make(map[string]json.RawMessage, len(b))
	for mime, content := range b {
		switch {
		case isJSON(mime) && json.Valid([]byte(content)):
			data[mime] = json.RawMessage(content)
		case isBinary(mime):
			data[mime] = encodeJSON(base64.StdEncoding.EncodeToString([]byte(content)))
		default:
			data[mime] = encodeJSON(content)
		}
	}
	return mimeData{Data: data}
}

func isJSON(mime string) bool {
	return mime == "application/json" || strings.HasSuffix(mime, "+json")
}

func isBinary(mime string) bool {
	return mime == "application/pdf" || strings.HasPrefix(mime, "image/") && mime != "image/svg+xml"
}
