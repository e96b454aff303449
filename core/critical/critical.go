// Package critical finds the critical path of a simulated run: the one chain of
// work and waits that ends when the run does.
//
// Each time that a clock keeps carries a mark, which here is the number of the
// last wait on the way to it. Every wait is logged with the mark of its source,
// so the path is a list that leads back from the finishing time's mark. The log
// is in a temporary file, and memory does not grow with the run.
package critical

import (
	"cmp"
	"maps"
	"slices"

	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

// A Link is a dependence between two sites.
type Link struct {
	Kind         trace.Dependence
	Source, Sink uint32
	// Region is what the Path's was when the wait came.
	Region uint32
}

// A Stall sums the waits of one link that lie on the path.
type Stall struct {
	Link
	Waits uint64
	// Ticks is the time in which the link's sink was the next on the path to
	// wait, and was waiting. No tick is counted for two links.
	Ticks sim.Tick
}

// A Path is a sim.Observer. It must be closed.
type Path struct {
	// Region labels the waits that follow.
	Region uint32

	log  *log
	last sim.Mark
}

// New returns an empty path.
func New() (*Path, error) {
	l, err := newLog()
	return &Path{log: l}, err
}

// Close drops the log.
func (p *Path) Close() { p.log.close() }

// Wait implements sim.Observer.
func (p *Path) Wait(w sim.Wait) sim.Mark { return p.log.add(entry{w, p.Region}) }

// Jump implements sim.Observer.
func (p *Path) Jump(j sim.Jump) { p.last = j.Mark }

// Stalls walks the path of a finished run, and gives its links, those with the most ticks first.
func (p *Path) Stalls() ([]Stall, error) {
	stalls := map[Link]Stall{}
	wait, err := p.log.get(p.last)
	for err == nil && wait.Kind != 0 {
		var earlier entry
		earlier, err = p.log.get(wait.Mark)
		link := Link{wait.Kind, wait.Source, wait.Sink, wait.region}
		sum := stalls[link]
		stalls[link] = Stall{link, sum.Waits + 1, sum.Ticks + wait.Until - max(wait.From, earlier.Until)}
		wait = earlier
	}
	return slices.SortedFunc(maps.Values(stalls), func(a, b Stall) int {
		return cmp.Or(cmp.Compare(b.Ticks, a.Ticks), cmp.Compare(a.Sink, b.Sink), cmp.Compare(a.Source, b.Source),
			cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Region, b.Region))
	}), err
}
