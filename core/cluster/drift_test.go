package cluster_test

import (
	"strings"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/cluster"
	"github.com/headroom/headroom/core/sim"
)

func TestEachDoublingSlowsTheClock(t *testing.T) {
	subject := subjectOf("loop L;"+strings.Repeat("iter;tick 100;", 8)+"end", described("[cluster]\nprocessors = 4\ndrift = 0.25"))
	for size, cycle := range map[int]sim.Tick{1: 100, 2: 125, 16: 200} {
		a := must(cluster.Simulate(t.Context(), subject, analysis.Question{Strategy: sim.Doacross}, nil, cluster.Shape{Clusters: 4, Size: size}))[0]
		if a.Sequential != 800 || a.Fine != 8*cycle || a.Parallel != 2*cycle || a.Coarse != 2*cycle {
			t.Errorf("clusters of %d give %+v", size, a)
		}
	}
}
