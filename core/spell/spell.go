// Package spell helps with text that people typed: it decodes their files,
// and finds the name that they probably meant.
package spell

import (
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Reader decodes a text file to UTF-8, dropping its byte-order mark.
func Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// Nearest gives the right name that a wrong one probably stands for, or "".
// Of two that are as near it takes the longer, as a letter is oftener lost than added.
func Nearest(wrong string, right []string) (nearest string) {
	if nearest = nearestPlace(wrong, right); nearest != "" {
		return nearest
	}
	least := utf8.RuneCountInString(wrong)/3 + 2
	for _, name := range right {
		distance := levenshtein.ComputeDistance(strings.ToLower(wrong), strings.ToLower(name))
		if distance < least || distance == least && nearest != "" && len(name) > len(nearest) {
			nearest, least = name, distance
		}
	}
	return nearest
}

var place = regexp.MustCompile(`^(.*:)?(\d{1,9})$`)

// nearestPlace goes by the line, if the wrong name is a line of some file or a line alone.
func nearestPlace(wrong string, right []string) (nearest string) {
	given := place.FindStringSubmatch(wrong)
	if given == nil {
		return ""
	}
	wanted, _ := strconv.Atoi(given[2]) // the pattern admits only numbers
	least := math.MaxInt
	for _, name := range right {
		if known := place.FindStringSubmatch(name); known != nil && (given[1] == "" || given[1] == known[1]) {
			line, _ := strconv.Atoi(known[2])
			if distance := max(line-wanted, wanted-line); distance < least {
				nearest, least = name, distance
			}
		}
	}
	return nearest
}

// HintOr ends an error message about a wrong name: with the nearest right one if any is near, or else with other advice.
func HintOr(wrong string, right []string, advice string) string {
	if nearest := Nearest(wrong, right); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return advice
}

// Hint is HintOr, whose advice is all the right names if they are few.
func Hint(wrong string, right []string) string {
	const fewNames = 12
	if len(right) == 0 || len(right) > fewNames {
		return HintOr(wrong, right, "")
	}
	return HintOr(wrong, right, "; choose from "+strings.Join(right, ", "))
}
