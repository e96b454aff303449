// Package cells reads the text of a notebook cell: a definition under a magic
// such as %%c, or lines that are commands and assignments. It runs nothing.
package cells

import (
	"errors"
	"regexp"
	"strings"
)

// Magic opens a definition.
const Magic = "%%"

// ErrUnfinished marks a cell that more text would complete.
var ErrUnfinished = errors.New("a quote is not closed, or the last line ends with a backslash")

// A Cell is a definition, if Body is not nil, and its one line is then the magic.
type Cell struct {
	Lines []Line
	Body  *Body
}

// A Body is what follows a magic's line.
type Body struct {
	// Text has an empty line for each of the cell's lines before it, so the two agree on line numbers.
	Text string
	// Start is its offset in the cell.
	Start int
}

// A Line is a command or an assignment. A backslash continues it.
type Line struct {
	Number int
	// Start and End are its offsets in the cell, without any comment.
	Start, End int
	// Variable is the name that an assignment sets, and Words are then the value.
	Variable string
	Words    []Word
}

var assignment = regexp.MustCompile(`^[ \t]*(` + identifier + `)[ \t]*=[ \t]*`)

// Parse splits a cell. With ErrUnfinished it still returns all that it read, for completion.
func Parse(code string) (Cell, error) {
	var cell Cell
	s := scanner{code: code}
	for number := 1; s.at <= len(code); s.at++ {
		line := Line{Number: number, Start: s.at}
		if match := assignment.FindStringSubmatch(code[s.at:]); match != nil {
			line.Variable, s.at = match[1], s.at+len(match[0])
		}
		line.Words, line.End = s.words(line.Variable != "")
		number += strings.Count(code[line.Start:s.at], "\n") + 1
		if len(line.Words) == 0 && line.Variable == "" {
			continue
		}
		if cell.Lines = append(cell.Lines, line); len(cell.Lines) == 1 && line.IsMagic() {
			cell.Body = &Body{strings.Repeat("\n", number-2) + code[s.at:], s.at + 1}
			break
		}
	}
	if s.unfinished {
		return cell, ErrUnfinished
	}
	return cell, nil
}

// IsMagic reports whether the line opens a definition.
func (l Line) IsMagic() bool { return l.Variable == "" && strings.HasPrefix(l.Words[0].Raw, Magic) }
