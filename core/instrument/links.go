package instrument

// This file ties a trace's sites, loops and functions to the IR that they came from.

import (
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// Links give each load and store a site of its own, and say which. They leave
// out the later copies of a function that several modules have.
type Links struct {
	Sites     map[*ir.Value]uint32
	Loops     map[*ir.Loop]uint32
	Functions map[*ir.Function]uint32
}

// Link asks for links, which are complete once every module is done.
func (in *Instrumenter) Link() *Links {
	in.links = &Links{map[*ir.Value]uint32{}, map[*ir.Loop]uint32{}, map[*ir.Function]uint32{}}
	return in.links
}

func (p *planner) linkFunction() {
	if p.links == nil {
		return
	}
	p.links.Functions[p.f] = p.id
	for _, loop := range p.f.Loops {
		p.links.Loops[loop] = p.loops[loop.Index].id
	}
}

func (p *planner) accessSite(v *ir.Value, site trace.Site) uint32 {
	if p.links == nil || v.Op != "load" && v.Op != "store" {
		return p.site(site)
	}
	p.links.Sites[v], p.program.Sites = uint32(len(p.program.Sites)), append(p.program.Sites, site)
	return p.links.Sites[v]
}
