package reports

// This file shows how the speedup moves with the shape of a hierarchical machine.

import (
	"slices"

	"github.com/headroom/headroom/core/cluster"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// A ClusterSweep has a curve for each count of processors.
type ClusterSweep struct {
	*Clusters
	Curves []ClusterCurve
}

// A ClusterCurve has an answer for each size of cluster.
type ClusterCurve struct {
	Processors int
	Answers    []cluster.Answer
}

// NewClusterSweep takes the processors that each answer was allowed, in order.
func NewClusterSweep(r *Clusters, processors []int) *ClusterSweep {
	w := &ClusterSweep{Clusters: r}
	for i, a := range r.Answers {
		if i == 0 || processors[i] != processors[i-1] {
			w.Curves = append(w.Curves, ClusterCurve{Processors: processors[i]})
		}
		last := &w.Curves[len(w.Curves)-1]
		last.Answers = append(last.Answers, a)
	}
	return w
}

func (w *ClusterSweep) variesSize() bool {
	return len(w.Curves) == 1 || slices.ContainsFunc(w.Answers, func(a cluster.Answer) bool { return a.Size != w.Answers[0].Size })
}

// Document is the answer of sweep.
func (w *ClusterSweep) Document() *doc.Document {
	axis := "processors"
	if w.variesSize() {
		axis = "cluster size"
	}
	d := doc.New("Speedup of " + w.Program + " against " + axis)
	for _, c := range w.Curves {
		if len(c.Answers) > 1 {
			d.Add(bestSize(c))
		}
	}
	facts := doc.Facts{}.With("cluster", doc.Plain(w.clusterInWords(*w.Machine.Clusters)+"; other sizes in proportion"))
	d.Add(w.premises(facts), w.figure(axis), w.table())
	return d
}

func bestSize(c ClusterCurve) doc.Text {
	best := cluster.Best(c.Answers)
	gives := shapeInWords(best.Shape) + " give"
	if best.Clusters == 1 {
		gives = "one cluster gives"
	}
	text := doc.Plainf("With %s, the best cluster size is ", Processors(c.Processors)).Emphasis(display.Integer(best.Size)).
		Plainf(": %s %s.", gives, display.Ratio(best.Speedup))
	const nearly = 0.95
	if near := c.Answers[slices.IndexFunc(c.Answers, func(a cluster.Answer) bool { return a.Speedup >= nearly*best.Speedup })]; near.Size < best.Size {
		text = text.Plainf(" Clusters of %s come within 5%% of that.", display.Integer(near.Size))
	}
	return text
}

func (w *ClusterSweep) table() *doc.Table {
	table := doc.NewTable(doc.IntegerColumn("processors"), doc.IntegerColumn("cluster size"), doc.IntegerColumn("clusters"),
		doc.RatioColumn("fine").Explained("One cluster, scheduled"), doc.RatioColumn("coarse").Explained("All clusters, unscheduled"),
		doc.RatioColumn("combined").Explained("All clusters, scheduled"), doc.IntegerColumn("ticks").IfRoom())
	for _, a := range w.Answers {
		table.Add(doc.Int(a.Processors()), doc.Int(a.Size), doc.Int(a.Clusters), doc.Num(a.FineSpeedup), doc.Num(a.CoarseSpeedup), doc.Num(a.Speedup), doc.Int(a.Parallel))
	}
	return table
}

func (w *ClusterSweep) figure(axis string) doc.Figure {
	lines := chart.Lines{X: chart.Axis{Label: axis, Scale: chart.Log2}, Y: speedupAxis(chart.Log2)}
	bySize := w.variesSize()
	add := func(name string, answers []cluster.Answer, speedup func(cluster.Answer) float64) {
		curve := chart.Curve{Name: name}
		for _, a := range answers {
			point := chart.Point{X: float64(a.Processors()), Y: speedup(a)}
			if bySize {
				point.X = float64(a.Size)
			}
			curve.Points = append(curve.Points, point)
		}
		lines.Curves = append(lines.Curves, curve)
	}
	combined := func(a cluster.Answer) float64 { return a.Speedup }
	switch {
	case bySize && len(w.Curves) > 1:
		for _, c := range w.Curves {
			add(display.Count(c.Processors, "processor"), c.Answers, combined)
		}
	case w.Options == nil:
		add("coarse grain", w.Answers, combined)
	default:
		add("combined", w.Answers, combined)
		add("coarse grain", w.Answers, func(a cluster.Answer) float64 { return a.CoarseSpeedup })
		add("fine grain", w.Answers, func(a cluster.Answer) float64 { return a.FineSpeedup })
	}
	return doc.Figure{Chart: lines, Caption: doc.Plainf("Speedup against %s.", axis)}
}
