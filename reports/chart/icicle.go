// Icicle charts: a tree hanging from its roots, each node as wide as its weight.

package chart

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

// An Icicle shows how a whole divides. Its legend names the tones in use.
type Icicle struct {
	Roots []Node
	Unit  string // of the weights, such as "ticks"
}

// A Node's weight includes its children's, and is raised to their sum if it is less.
type Node struct {
	Label    string
	Weight   float64
	Tone     tone.Tone
	Detail   string // shown when the node is pointed at
	Children []Node
}

const (
	icicleRow      = 26
	icicleDepth    = maximumHeight / icicleRow
	narrowestShare = 0.001 // less than a pixel
)

func (c Icicle) layout() scene {
	roots, total := weighed(c.Roots)
	byTone := make([]layer, len(tone.All()))
	depth, dropped := 0, 0
	var hang func(nodes []Node, left float64, level int)
	hang = func(nodes []Node, left float64, level int) {
		for _, n := range nodes {
			share := n.Weight / total
			if !finite(share) {
				continue
			}
			if share < narrowestShare || level >= icicleDepth {
				dropped++
			} else {
				depth = max(depth, level+1)
				byTone[n.Tone].boxes = append(byTone[n.Tone].boxes, box{
					x0: left, x1: left + share, y0: float64(level), y1: float64(level + 1),
					label: n.Tone.Marked(display.Line(n.Label)), tip: c.tip(n, share),
				})
			}
			hang(n.Children, left, level+1)
			left += share
		}
	}
	hang(roots, 0, 0)

	for _, t := range tone.All() {
		byTone[t].color = tint(t.Color())
		if t != tone.Neutral {
			byTone[t].name = t.Marked(t.String())
		}
	}
	s := scene{
		x: hiddenRuler(1), y: hiddenRuler(float64(depth)), height: float64(depth * icicleRow),
		layers: slices.DeleteFunc(byTone, layer.empty), zoomable: true,
		note: leftOut(dropped, "node", "too narrow or too deep to see"),
	}
	s.y.downward = true
	return s
}

// weighed copies nodes with every weight made sound, and sums them.
func weighed(nodes []Node) (sound []Node, total float64) {
	for _, n := range nodes {
		var below float64
		if n.Children, below = weighed(n.Children); !finite(n.Weight) || n.Weight < below {
			n.Weight = below
		}
		sound, total = append(sound, n), total+n.Weight
	}
	return sound, total
}

func (c Icicle) tip(n Node, share float64) string {
	weight := strings.TrimSpace(display.Number(n.Weight) + " " + display.Line(c.Unit))
	lines := []string{display.Line(n.Label), display.Percent(share) + " (" + weight + ")"}
	if n.Tone != tone.Neutral {
		lines = append(lines, n.Tone.String())
	}
	return strings.Join(append(lines, display.Lines(n.Detail)...), "\n")
}
