package analysis_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer/tracertest"
	"github.com/headroom/headroom/notebooks/programs"
)

type keeper struct{ batches [][]trace.Event }

func (k *keeper) Consume(events []trace.Event) error {
	k.batches = append(k.batches, slices.Clone(events))
	return nil
}

func (k *keeper) Finish() error { return nil }

// BenchmarkSinks times each sink of the loops command by itself, on events held
// in memory. PROGRAM in the environment names a C file and its arguments.
func BenchmarkSinks(b *testing.B) {
	bundled, _ := programs.Lookup("compiler")
	_, source := bundled.Source()
	words := strings.Fields(os.Getenv("PROGRAM"))
	if len(words) > 0 {
		text, err := os.ReadFile(words[0])
		if err != nil {
			b.Fatal(err)
		}
		source, words = string(text), words[1:]
	}
	run, m, kept := tracertest.Run(b, source, words...), tracertest.Machine(b), &keeper{}
	if _, err := run.Play(b.Context(), kept); err != nil {
		b.Fatal(err)
	}
	p := run.Program()
	for name, newSink := range map[string]func() (trace.Sink, error){
		"census":   func() (trace.Sink, error) { return census.NewTaker(p, m), nil }, //nolint:unparam // the others can fail
		"clock":    func() (trace.Sink, error) { return sim.New(p, sim.Scenario{Machine: m, Strategy: sim.Doacross}, nil) },
		"profiler": func() (trace.Sink, error) { return depend.New(p, trace.Exact) },
	} {
		b.Run(name, func(b *testing.B) {
			events := 0
			for b.Loop() {
				events += feed(b, newSink, kept.batches)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(events), "ns/event")
		})
	}
}

func feed(b *testing.B, newSink func() (trace.Sink, error), batches [][]trace.Event) (events int) {
	sink, err := newSink()
	if err != nil {
		b.Fatal(err)
	}
	if closer, ok := sink.(interface{ Close() }); ok {
		defer closer.Close()
	}
	for _, batch := range batches {
		if err := sink.Consume(batch); err != nil {
			b.Fatal(err)
		}
		events += len(batch)
	}
	return events
}
