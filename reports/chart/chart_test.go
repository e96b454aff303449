// Tests of layouts, and that any numbers at all can be painted.

package chart

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/headroom/headroom/reports/doc/tone"
)

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		axis      Axis
		low, high float64
		want      string
	}{
		{Axis{}, 0, 0.7, "0 0.1 0.2 0.3 0.4 0.5 0.6 0.7"},
		{Axis{}, 0, 2.6e6, "0 500k 1M 1.5M 2M 2.5M"},
		{Axis{Scale: Log, Unit: "×"}, 1, 30, "1× 2× 5× 10× 20×"},
		{Axis{Scale: Log}, 1, 1e5, "1 10 100 1,000 10k 100k"},
		{Axis{Scale: Log2}, 128, 2048, "128 256 512 1,024 2,048"},
	} {
		low, _ := c.axis.position(c.low)
		high, _ := c.axis.position(c.high)
		var labels []string
		for _, tick := range c.axis.ruler(low, high).ticks {
			labels = append(labels, tick.label)
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("from %g to %g: got %s, want %s", c.low, c.high, got, c.want)
		}
	}
}

func TestZeroOnALogAxisIsWrittenAndOneHasABar(t *testing.T) {
	bars := sceneOf(Bars{Categories: []string{"a", "b", "c"}, Series: []Series{{Values: []float64{0, 1}}}, Value: Axis{Scale: Log}}).layers[0].boxes
	if zero := bars[0]; zero.y0 != zero.y1 || zero.label != "0" {
		t.Errorf("zero is %+v", zero)
	}
	if one := bars[1]; one.y1 <= one.y0 {
		t.Errorf("one is %+v", one)
	}
	if missing := bars[2]; missing.label != "n/a" {
		t.Errorf("a missing value is %+v", missing)
	}
}

func TestLinesCountTheirGaps(t *testing.T) {
	s := sceneOf(Lines{Y: Axis{Scale: Log}, Curves: []Curve{{Points: []Point{{1, 10}, {2, 0}, {math.NaN(), 1}, {4, 100}}}}})
	if !strings.Contains(s.note, "2 points") || s.y.min != 1 {
		t.Errorf("the note is %q and the axis starts at 10^%g", s.note, s.y.min)
	}
}

func TestIcicleChildrenStayInsideTheirParent(t *testing.T) {
	s := sceneOf(Icicle{Roots: []Node{
		{Weight: 1, Children: []Node{{Weight: 1}, {Weight: 2, Label: "hot", Tone: tone.Doall}}},
		{Weight: 1},
	}})
	hot := s.layers[1].boxes[0]
	if parent := s.layers[0].boxes[0]; parent.x1 != 0.75 || hot.x0 != 0.25 || hot.x1 != 0.75 || hot.y0 != 1 {
		t.Errorf("the parent is %+v and the child %+v", parent, hot)
	}
	if hot.label != "● hot" || s.layers[1].name != "● doall" {
		t.Errorf("colour alone tells the tone of %q in %q", hot.label, s.layers[1].name)
	}
}

func anyChart(t *rapid.T) Chart {
	number := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-3, 300), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1), math.Inf(-1)}))
	values := rapid.SliceOfN(number, 0, 5).Draw(t, "values")
	name := rapid.String().Draw(t, "name")
	axis := Axis{Label: name, Scale: rapid.SampledFrom([]Scale{Linear, Log, Log2}).Draw(t, "scale")}
	curve, root, row := Curve{Name: name}, Node{Label: name}, Row{Label: name}
	var arrows []Arrow
	for i, v := range values {
		other := values[len(values)-1-i]
		curve.Points = append(curve.Points, Point{v, other})
		root.Children = append(root.Children, Node{Label: name, Weight: v})
		row.Spans = append(row.Spans, Span{Start: v, End: other, Wait: i%2 == 1, Label: name})
		arrows = append(arrows, Arrow{From: Moment{i - 1, v}, To: Moment{0, other}})
	}
	return rapid.SampledFrom([]Chart{
		Bars{Categories: slices.Repeat([]string{name}, 3), Series: []Series{{name, values}}, Value: axis, ShowValues: true, Horizontal: len(values)%2 == 0},
		Lines{X: axis, Y: axis, Curves: []Curve{curve}},
		Icicle{Roots: []Node{root}},
		Gantt{Rows: []Row{row}, Arrows: arrows},
	}).Draw(t, "chart")
}

func TestAnyChartPaints(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := anyChart(t)
		if options, err := Live(c); err != nil || !json.Valid(options) || bytes.ContainsAny(options, "<>") {
			t.Fatalf("Live gave %s, %v", options, err)
		}
		var svg bytes.Buffer
		if err := SVG(&svg, c); err != nil {
			t.Fatal(err)
		}
		var parsed struct {
			Paths []struct {
				Outline string `xml:"d,attr"`
			} `xml:"g>path"`
		}
		if err := xml.Unmarshal(svg.Bytes(), &parsed); err != nil || len(parsed.Paths) == 0 {
			t.Fatalf("the SVG has %d paths: %v", len(parsed.Paths), err)
		}
		for _, path := range parsed.Paths {
			if strings.Contains(path.Outline, "NaN") || strings.Contains(path.Outline, "Inf") {
				t.Fatalf("a path is %s", path.Outline)
			}
		}
	})
}

func TestExportsAreRepeatable(t *testing.T) {
	c := Bars{Categories: []string{"2×", "≥4 \\input"}, Series: []Series{{Values: []float64{1, 2}}}}
	export := func(write func(io.Writer, Chart) error) []byte {
		var one, other bytes.Buffer
		for _, into := range []*bytes.Buffer{&one, &other} {
			if err := write(into, c); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(one.Bytes(), other.Bytes()) {
			t.Errorf("two exports differ: %.20q", one.Bytes())
		}
		return one.Bytes()
	}
	if pdf := export(PDF); !bytes.HasPrefix(pdf, []byte("%PDF")) || !bytes.Contains(pdf, []byte("/CreationDate (D:1970")) {
		t.Error("the PDF is not one, or bears today's date")
	}
	if image, err := png.DecodeConfig(bytes.NewReader(export(PNG))); err != nil || image.Width != 2160 {
		t.Errorf("the PNG is %d wide: %v", image.Width, err)
	}
	if !bytes.Contains(export(PGF), []byte(`$\geq$4 \textbackslash{}input`)) {
		t.Error("the PGF's text is not escaped")
	}
	if !bytes.Contains(export(SVG), []byte("sans-serif")) {
		t.Error("the SVG names no fallback font")
	}
}
