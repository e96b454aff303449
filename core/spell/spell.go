// Package spell helps with text that people typed: it decodes their files,
// and finds the name that they probably meant.
package spell

import (
	"fmt"
	"io"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Reader decodes a text file to UTF-8, dropping its byte-order mark.
func Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// Hint ends an error message about a wrong name: with the nearest right one
// if any is near, or else with all of them if they are few.
func Hint(wrong string, right []string) string {
	const fewNames = 12
	nearest, least := "", len(wrong)/3+2
	for _, name := range right {
		if distance := levenshtein.ComputeDistance(strings.ToLower(wrong), strings.ToLower(name)); distance < least {
			nearest, least = name, distance
		}
	}
	switch {
	case nearest != "":
		return fmt.Sprintf("; did you mean %s?", nearest)
	case len(right) > 0 && len(right) <= fewNames:
		return "; choose from " + strings.Join(right, ", ")
	}
	return ""
}
