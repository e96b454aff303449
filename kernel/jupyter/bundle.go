// This file is the MIME bundle: one thing to show, in several forms.

package jupyter

import "maps"

// Bundle maps MIME types to text, and the client shows the richest that it can.
// Always include "text/plain".
type Bundle map[string]string

// mimeData is a bundle as the protocol carries it.
type mimeData struct {
	Data     Bundle   `json:"data"`
	Metadata struct{} `json:"metadata"`
}

func (b Bundle) encode() mimeData {
	data := Bundle{} // never null
	maps.Copy(data, b)
	return mimeData{Data: data}
}
