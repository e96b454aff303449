package command

// This file keeps what a program prints, for --stdout -.

import (
	"strings"

	"github.com/headroom/headroom/reports/doc"
)

const printoutBytes = 16 << 10

// A printout keeps the beginning of what is written to it.
type printout struct {
	kept []byte
	cut  bool
}

func (p *printout) Write(text []byte) (int, error) {
	room := min(printoutBytes-len(p.kept), len(text))
	p.kept, p.cut = append(p.kept, text[:room]...), p.cut || room < len(text)
	return len(text), nil
}

func (p *printout) String() string {
	text := strings.TrimRight(strings.ToValidUTF8(string(p.kept), "\uFFFD"), "\n")
	if p.cut {
		text += "\n… (--stdout FILE saves all of it)"
	}
	return text
}

func (p *printout) blocks() []doc.Block {
	if len(p.kept) == 0 {
		return []doc.Block{doc.Plain("The program printed nothing.")}
	}
	return []doc.Block{doc.Plain("The program printed:"), doc.Preformatted(p.String())}
}
