package analysis

// This file answers how trip counts, iteration costs and dependence distances are distributed.

import (
	"github.com/headroom/headroom/core/stats"
)

// The paper calls invocations and iterations short below these.
const (
	FewTrips = 10
	FewTicks = 100
)

// Distributions describe one loop, or several taken together.
type Distributions struct {
	// Trips has a value for each invocation, and Costs for each trip, with its inner loops and calls.
	Trips stats.Summary `json:"trips"`
	Costs stats.Summary `json:"iteration_ticks"`
	// Distances has a value for each carried dependence whose distance is known.
	Distances stats.Summary `json:"distances"`

	// The shares are exact.
	ShortInvocations float64 `json:"share_under_10_trips"`
	ShortIterations  float64 `json:"share_under_100_ticks"`
	DistanceOne      float64 `json:"share_at_distance_1"`
}

// Distributions pools the values of the loops.
func (p *Profile) Distributions(loops ...Loop) Distributions {
	var trips, costs, distances stats.Histogram
	for _, loop := range loops {
		trips.Merge(&p.Census.Loops[loop.ID].Trips)
		costs.Merge(&p.Census.Loops[loop.ID].Costs)
		for _, d := range loop.Dependences {
			distances.Merge(d.Found.Distances)
		}
	}
	return Distributions{
		Trips: trips.Summarize(), Costs: costs.Summarize(), Distances: distances.Summarize(),
		ShortInvocations: trips.ShareBelow(FewTrips), ShortIterations: costs.ShareBelow(FewTicks), DistanceOne: distances.ShareBelow(2),
	}
}
