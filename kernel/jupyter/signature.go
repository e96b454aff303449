// This file signs messages, and refuses those that are forged or replayed.

package jupyter

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"hash"
	"sync"
)

var signatureSchemes = map[string]func() hash.Hash{
	"hmac-sha256": sha256.New,
	"hmac-sha384": sha512.New384,
	"hmac-sha512": sha512.New,
}

// replayWindow is how many of the latest signatures are certain to be remembered:
// as many as jupyter_client ever keeps.
const replayWindow = 1 << 16

var (
	errForged   = errors.New("wrong signature")
	errReplayed = errors.New("replayed signature")
)

// signer is shared by the channels, so a message cannot be replayed on another.
// With an empty key, the protocol neither signs nor checks.
type signer struct {
	scheme func() hash.Hash
	key    []byte

	// Signatures are kept in two generations, and forgotten a generation at a time.
	mu           sync.Mutex
	newer, older map[string]bool
}

func newSigner(scheme, key string) *signer {
	return &signer{scheme: signatureSchemes[scheme], key: []byte(key), newer: map[string]bool{}}
}

func (s *signer) sign(parts [][]byte) []byte {
	if len(s.key) == 0 {
		return nil
	}
	mac := hmac.New(s.scheme, s.key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (s *signer) verify(signature []byte, parts [][]byte) error {
	if len(s.key) == 0 {
		return nil
	}
	// Comparing the text leaves a replay no second spelling, such as upper case.
	if !hmac.Equal(signature, s.sign(parts)) {
		return errForged
	}
	return s.remember(string(signature))
}

func (s *signer) remember(signature string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.newer[signature] || s.older[signature] {
		return errReplayed
	}
	if len(s.newer) == replayWindow {
		s.newer, s.older = map[string]bool{}, s.newer
	}
	s.newer[signature] = true
	return nil
}
