package reports

// This file says what was wrong with the run behind an answer.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/focus"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/doc"
)

// restOfRun is the untraced part of a run that was stopped, of which its failure has told already.
const restOfRun = "the rest of the run"

// Outcome tells of a run that failed, or that was not all traced. It is empty for any other.
func Outcome(program string, o trace.Outcome) (blocks []doc.Block) {
	if o.Failure != "" {
		text := doc.Code(program).Plainf(" %s, so these results cover only what it did until then.", o.Failure)
		if o.Stderr == "" {
			blocks = append(blocks, doc.Warning(text))
		} else {
			blocks = append(blocks, doc.Warning(text.Plain(" Its standard error ended:")), doc.Preformatted(o.Stderr))
		}
	}
	asked, unasked := focus.Untraced(o)
	if unasked = slices.DeleteFunc(unasked, func(part string) bool { return part == restOfRun }); len(unasked) > 0 {
		blocks = append(blocks, doc.Warning(doc.Plainf("Not traced: %s. Their loops and dependences are missing from these results.", strings.Join(unasked, "; "))))
	}
	if len(asked) > 0 {
		blocks = append(blocks, doc.Note(doc.Plainf("Left out: %s. Shares are of the time inside, and a value that is read afterwards may need ", strings.Join(asked, ", and ")).
			Code("lastprivate").Plain(".")))
	}
	return blocks
}
