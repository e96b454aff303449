// Package tone names the few colours that mean something in a report, so that
// a verdict looks the same in a table, a margin, a chart and a terminal.
package tone

import "image/color"

// A Tone is the meaning of a colour. Verdicts run from best to worst, which is
// the order in which badges sort.
type Tone uint8

// The tones. Good and Bad are for answers that are not a loop's verdict.
const (
	Neutral Tone = iota
	Doall
	Rename
	Reduction
	Doacross
	Unknown
	Good
	Bad
)

var (
	green = color.RGBA{0x1f, 0x8a, 0x5b, 0xff}
	red   = color.RGBA{0xc8, 0x44, 0x35, 0xff}
)

var looks = [...]struct {
	name, symbol string
	color        color.RGBA
	ansi         string
}{
	Neutral:   {"neutral", "", color.RGBA{0x74, 0x82, 0x96, 0xff}, ""},
	Doall:     {"doall", "●", green, "32"},
	Rename:    {"rename", "▲", color.RGBA{0xc4, 0x88, 0x0a, 0xff}, "33"},
	Reduction: {"reduction", "▼", color.RGBA{0x2b, 0x74, 0xb8, 0xff}, "36"},
	Doacross:  {"doacross", "■", red, "31"},
	Unknown:   {"unknown", "○", color.RGBA{0x8a, 0x7c, 0x9c, 0xff}, "35"},
	Good:      {"good", "+", green, "32"},
	Bad:       {"bad", "×", red, "31"},
}

// All lists the tones in order.
func All() []Tone {
	all := make([]Tone, len(looks))
	for i := range all {
		all[i] = Tone(i)
	}
	return all
}

// Named returns the tone called name, such as "doall", or else Neutral.
func Named(name string) Tone {
	for i, look := range looks {
		if look.name == name {
			return Tone(i)
		}
	}
	return Neutral
}

func (t Tone) String() string { return looks[t].name }

// Color is the tone at full strength, for a white ground.
func (t Tone) Color() color.RGBA { return looks[t].color }

// ANSI is the SGR parameter that shows the tone on a terminal; Neutral has none.
func (t Tone) ANSI() string { return looks[t].ansi }

// Marked puts the tone's symbol before a label, for places where no word
// tells the tone to a reader who cannot see its colour.
func (t Tone) Marked(label string) string {
	if t == Neutral {
		return label
	}
	return looks[t].symbol + " " + label
}
