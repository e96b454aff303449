package study

// This file keeps results on disk, a small file for each, so that workers need no lock and a kill loses only what was running.

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// A Store is the folder of a study's results.
type Store string

// A Record is a measure and its premises. It holds while they do.
type Record struct {
	Line []string `json:"command"`
	// Fingerprint covers all that is known before the program runs.
	Fingerprint string `json:"fingerprint"`
	// Read has the digest of each file that the run opened.
	Read    map[string]string `json:"read,omitempty"`
	Measure Measure           `json:"measure"`
}

// Prepare makes the folder, and finds out early whether it can be written.
func (s Store) Prepare() error {
	if err := os.MkdirAll(string(s), 0o777); err != nil {
		return err
	}
	probe, err := os.CreateTemp(string(s), ".probe-")
	if err != nil {
		return err
	}
	_ = probe.Close() // nothing was written
	return os.Remove(probe.Name())
}

func (s Store) path(line []string) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", line))
	return filepath.Join(string(s), fmt.Sprintf("%x.json", digest[:16]))
}

// Load returns the latest record of a command line. A damaged one is as good as none.
func (s Store) Load(line []string) (record Record, found bool) {
	err := readJSON(s.path(line), &record)
	return record, err == nil
}

// Save replaces the record of its command line.
func (s Store) Save(record Record) error { return writeJSON(s.path(record.Line), record) }

func readJSON[T any](path string, into *T) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func writeJSON[T any](path string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, text, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}
