package quantize

// This file lists what a nest carries: in memory, in scalars, and through calls.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/idiom"
	"github.com/headroom/headroom/core/ir"
)

// The kinds of dependence.
const (
	Flow   = "flow"
	Anti   = "anti"
	Output = "output"
	Scalar = "scalar"
	Call   = "call"
)

// A Dependence says that Sink may have to follow the Source of an earlier iteration.
type Dependence struct {
	Kind       string `json:"kind"`
	Source     string `json:"source"`
	Sink       string `json:"sink"`
	SourceLine int    `json:"source_line"`
	SinkLine   int    `json:"sink_line"`
	// Distance counts iterations, for each loop of the nest that holds both ends.
	Distance []disambiguate.Range `json:"distance"`
	// MayAlias says that the two have different names, and nothing shows that those are different objects.
	MayAlias bool `json:"may_alias,omitempty"`

	// from and to are the stages of the ends, in the last of those loops.
	from, to stage
}

// Carrier is the level of the loop that carries the dependence, or -1 if none does.
func (d *Dependence) Carrier() int {
	return slices.IndexFunc(d.Distance, func(r disambiguate.Range) bool { return r != disambiguate.Range{} })
}

// Constant gives the distance, if it is just one.
func (d *Dependence) Constant() ([]int64, bool) {
	return disambiguate.Dependence{Vector: d.Distance}.Constant()
}

// Vector spells the distance, as in (2, -1) or (≥1, any).
func (d *Dependence) Vector() string {
	parts := make([]string, len(d.Distance))
	for i, r := range d.Distance {
		switch low, high := r.Least > -disambiguate.Unbounded, r.Most < disambiguate.Unbounded; {
		case r.Least == r.Most:
			parts[i] = strconv.FormatInt(r.Least, 10)
		case low && high && max(r.Most, -r.Least) <= farthestShown:
			parts[i] = fmt.Sprintf("%d…%d", r.Least, r.Most)
		case r.Least >= -farthestShown:
			parts[i] = fmt.Sprintf("≥%d", r.Least)
		case r.Most <= farthestShown:
			parts[i] = fmt.Sprintf("≤%d", r.Most)
		default:
			parts[i] = "any"
		}
	}
	return "(" + joined(parts, ", ") + ")"
}

// farthestShown leaves out the limits that only the range of an int sets.
const farthestShown = 1 << 20

func (d *Dependence) String() string {
	switch d.Kind {
	case Scalar:
		return fmt.Sprintf("dependence on the scalar %s, which each iteration of the loop at line %d takes from the end of the one before", d.Source, d.SinkLine)
	case Call:
		return fmt.Sprintf("order of %s at line %d, which may touch any memory", d.Source, d.SourceLine)
	}
	text := fmt.Sprintf("%s dependence %s → %s (line %d → %d) of distance %s", d.Kind, d.Source, d.Sink, d.SourceLine, d.SinkLine, d.Vector())
	if d.from > d.to {
		text += ", which leads to or from a statement between the loops"
	}
	return text
}

func (n *Nest) findDependences() {
	seen := map[string]bool{}
	add := func(d Dependence) {
		if key := fmt.Sprint(d); !seen[key] && d.Carrier() >= 0 {
			seen[key], n.Dependences = true, append(n.Dependences, d)
		}
	}
	for _, d := range n.analysis.Dependences(n.Levels[0].loop) {
		// The store that follows a DO overwrites all those that stepped its variable.
		overwritten := (n.stepping[d.From] || n.stepping[d.To]) && d.From.Op == d.To.Op && d.From.Operands[1] == d.To.Operands[1]
		if !overwritten && n.forwarded[d.From] == nil && n.forwarded[d.To] == nil {
			add(n.inMemory(d))
		}
	}
	for k, l := range n.Levels {
		next := append(make([]disambiguate.Range, k), disambiguate.Range{Least: 1, Most: 1})
		for _, phi := range l.phis {
			d := Dependence{Kind: Scalar, Source: cmp.Or(idiom.RegisterName(phi), "without a name"), SourceLine: l.Line, SinkLine: l.Line, Distance: next}
			if d.Sink = d.Source; l.awaited[phi] {
				d.from = after
			}
			if l.inductions[phi] == nil && (l.awaited[phi] || slices.ContainsFunc(phi.Users, func(v *ir.Value) bool { return l.loop.Contains(v.Block) })) {
				add(d)
			}
		}
		if calls := instructions(l.loop.Blocks, n.hasEffect); len(calls) > 0 && l.after != nil {
			what := "a volatile or atomic access"
			if calls[0].IsCall() {
				what = ir.Readable(cmp.Or(calls[0].Callee.Symbol(), "a call")) + "()"
			} else if calls[0].Op == "alloca" {
				what = "an array of variable length"
			}
			add(Dependence{Kind: Call, Source: what, Sink: what, SourceLine: lineOf(calls[0]), SinkLine: lineOf(calls[0]), Distance: next, from: after})
		}
	}
}

func (n *Nest) inMemory(found disambiguate.Dependence) Dependence {
	a, b := found.From, found.To
	d := Dependence{Kind: Output, Source: n.analysis.Text(a), Sink: n.analysis.Text(b), SourceLine: lineOf(a), SinkLine: lineOf(b)}
	if a.Op == "load" {
		d.Kind = Anti
	} else if b.Op == "load" {
		d.Kind = Flow
	}
	for k, l := range n.Levels {
		if l.loop.Contains(a.Block) && l.loop.Contains(b.Block) {
			d.Distance, d.from, d.to = found.Vector[:k+1], l.stageOf(a), l.stageOf(b)
		}
	}
	x, y := a.Operands[len(a.Operands)-1].Object(), b.Operands[len(b.Operands)-1].Object()
	d.MayAlias = x != y && d.Distance[len(d.Distance)-1].Most == disambiguate.Unbounded
	return d
}
