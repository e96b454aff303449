package analysis

// This file answers how the speedup moves as one quantity does.

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/stats"
	"github.com/headroom/headroom/core/trace"
)

// A Quantity is something that a sweep can vary.
type Quantity uint8

// The quantities. All but Size are parts of a Question.
const (
	Procs Quantity = iota
	TaskCost
	SyncCost
	Assign
	Size
)

// QuantityNames is indexed by Quantity.
var QuantityNames = []string{"procs", "task-cost", "sync-cost", "assign", "size"}

// MaxSweepPoints bounds a sweep's time: each point is a clock, or several.
const MaxSweepPoints = 256

// A Range is the values that a quantity takes. Those of Assign are sim.Assignments.
type Range struct {
	Quantity Quantity
	Values   []uint64
}

// With returns the question with one quantity set.
func (q Question) With(quantity Quantity, value uint64) Question {
	switch quantity {
	case Procs:
		q.Procs = int(min(value, MaxProcs+1))
	case TaskCost:
		q.TaskCost = value
	case SyncCost:
		q.SyncCost = value
	case Assign:
		q.Assign = sim.Assignment(value)
	}
	return q
}

// A Sweep asks Base for each value of Over, with a curve for each value of By.
type Sweep struct {
	Base Question
	// By has no values if there is one curve. It is never Size.
	Over, By Range
	Curves   []Curve
}

// A Curve has a point for each value of the swept quantity.
type Curve struct {
	By     *uint64 `json:"by_value,omitempty"`
	Points []Point `json:"points"`
	// Growth is set where the size was swept, and enough runs succeeded.
	Growth *Growths `json:"growth,omitempty"`
}

// A Point is one answer.
type Point struct {
	Value uint64 `json:"value"`
	Answer
	// Failure is that of a run at one size, which no fit then uses.
	Failure string `json:"failure,omitempty"`
}

// Growths are laws of the input size.
type Growths struct {
	Speedup    *stats.Growth `json:"speedup"`
	Sequential *stats.Growth `json:"sequential_ticks"`
	Parallel   *stats.Growth `json:"parallel_ticks"`
}

// questions has each curve's in turn.
func (w *Sweep) questions(values []uint64) (questions []Question) {
	for i := range max(len(w.By.Values), 1) {
		base := w.Base
		if len(w.By.Values) > 0 {
			base = base.With(w.By.Quantity, w.By.Values[i])
		}
		for _, value := range values {
			questions = append(questions, base.With(w.Over.Quantity, value))
		}
	}
	return questions
}

// Check finds what is wrong with a sweep, without running anything.
func (w *Sweep) Check(p *trace.Program) error {
	if points := len(w.Over.Values) * max(len(w.By.Values), 1); points > MaxSweepPoints {
		return fmt.Errorf("this sweep has %d points, and the limit is %d; give fewer values", points, MaxSweepPoints)
	}
	for _, q := range w.questions(w.Over.Values) {
		if err := q.Check(p); err != nil {
			return err
		}
	}
	return nil
}

// Add answers for some values of the swept quantity from one run: all of them, or one size.
func (w *Sweep) Add(ctx context.Context, s *Subject, values ...uint64) error {
	answers, err := s.Simulate(ctx, w.questions(values)...)
	if err != nil {
		return err
	}
	if w.Curves == nil {
		w.Curves = make([]Curve, max(len(w.By.Values), 1))
		for i := range w.By.Values {
			w.Curves[i].By = &w.By.Values[i]
		}
	}
	for i, answer := range answers {
		point, curve := Point{Value: values[i%len(values)], Answer: answer}, &w.Curves[i/len(values)]
		if w.Over.Quantity == Size {
			point.Failure = s.Outcome.Failure
		}
		curve.Points = append(curve.Points, point)
	}
	return nil
}

// Fit gives each curve its laws of the size.
func (w *Sweep) Fit() {
	for i := range w.Curves {
		var sizes, speedups, sequential, parallel []float64
		for _, p := range w.Curves[i].Points {
			if p.Failure == "" && p.Value > 0 && p.Parallel > 0 && p.Sequential > 0 {
				sizes, speedups = append(sizes, float64(p.Value)), append(speedups, p.Speedup)
				sequential, parallel = append(sequential, float64(p.Sequential)), append(parallel, float64(p.Parallel))
			}
		}
		if len(sizes) >= stats.LeastSizes {
			work, span := stats.FitGrowth(sizes, sequential), stats.FitGrowth(sizes, parallel)
			w.Curves[i].Growth = &Growths{stats.FitRatio(sizes, speedups, work, span), work, span}
		}
	}
}
