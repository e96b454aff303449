// This file converts between messages and ZeroMQ frames, which are
//
//	route... <IDS|MSG> signature header parent metadata content buffers...

package jupyter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
)

const (
	protocolVersion = "5.4"
	delimiter       = "<IDS|MSG>"
	signedParts     = 4
	dateLayout      = "2006-01-02T15:04:05.000000Z" // Python reads no finer than microseconds
	emptyObject     = "{}"
)

type header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// message has no metadata or buffers, because no request served here uses them.
type message struct {
	route   [][]byte // the way back for a reply, or the topic of a broadcast
	kind    string
	header  json.RawMessage // as received, so that replies quote fields unknown here
	parent  json.RawMessage
	content json.RawMessage
}

// session is one end of a conversation.
type session struct {
	id     string
	signer *signer
}

func newSession(c connection) session {
	return session{id: uuid.NewString(), signer: newSigner(c.SignatureScheme, c.Key)}
}

// encode gives m a new header and signs it.
func (s session) encode(m message) [][]byte {
	head := encodeJSON(header{
		ID:       uuid.NewString(),
		Type:     m.kind,
		Session:  s.id,
		Username: "kernel",
		Date:     time.Now().UTC().Format(dateLayout),
		Version:  protocolVersion,
	})
	if m.parent == nil {
		m.parent = []byte(emptyObject)
	}
	parts := [][]byte{head, m.parent, []byte(emptyObject), m.content}
	return slices.Concat(m.route, [][]byte{[]byte(delimiter), s.signer.sign(parts)}, parts)
}

// decode checks the signature before it parses anything.
func (s session) decode(frames [][]byte) (message, error) {
	split := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if split < 0 || len(frames) < split+2+signedParts {
		return message{}, errors.New("missing frames")
	}
	signature, parts := frames[split+1], frames[split+2:][:signedParts]
	if err := s.signer.verify(signature, parts); err != nil {
		return message{}, err
	}
	var head header
	if err := json.Unmarshal(parts[0], &head); err != nil {
		return message{}, fmt.Errorf("header: %w", err)
	}
	if head.Type == "" {
		return message{}, errors.New("header: no msg_type")
	}
	return message{route: frames[:split], kind: head.Type, header: parts[0], parent: parts[1], content: parts[3]}, nil
}

// encodeJSON encodes a value of this package's making, which cannot fail. It leaves
// angle brackets alone: escaped, they would swell every page of HTML.
func encodeJSON[T any](value T) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}
