package depend

// This file decides when settled reads can be passed over.
//
// No loop carries a dependence to or from one. Once it is known to run, all that it can show is that a
// write's value is read after the write's loop, which makes a private variable
// lastprivate. So a group's reads are followed only while that is an open question.

import "github.com/headroom/headroom/core/trace"

type group struct {
	reads []*trace.Instruction
	// open holds the writes that reuse storage in some loop, and whose values no read outside all loops has seen.
	open map[uint32]bool
}

type groupedWrite struct {
	firstRan uint64 // a stamp
	// reuses and outlives say whether the question has come up, and whether it is answered.
	reuses, outlives bool
}

type settledReads struct {
	groups  map[uint32]*group
	writes  map[uint32]*groupedWrite // by site
	changed []*group
}

func (s *settledReads) group(id uint32) *group {
	if s.groups[id] == nil {
		s.groups[id] = &group{open: map[uint32]bool{}}
	}
	return s.groups[id]
}

// enlistRead takes each instruction just before it first runs.
func (d *Profiler) enlistRead(in *trace.Instruction) {
	if in.Kind != trace.Read || !d.program.Sites[in.A].Settled || d.model != trace.Exact {
		return
	}
	g := d.settled.group(d.program.Sites[in.A].Group)
	g.reads = append(g.reads, in)
	g.follow(in)
	d.record(link{trace.Flow, neverWritten, in.A, 0}) // whatever it sees is older than the open loops
}

// enlistWrite takes a site as it runs.
func (d *Profiler) enlistWrite(site uint32) {
	if d.program.Sites[site].Group != 0 && d.settled.writes[site] == nil {
		d.settled.writes[site] = &groupedWrite{firstRan: d.stamp}
	}
}

// follow makes a read count as one, or as mere work.
func (g *group) follow(read *trace.Instruction) {
	if read.Kind, read.Quick = trace.Work, trace.Work; len(g.open) > 0 {
		read.Kind, read.Quick = trace.Read, trace.Slow
		if read.Plain {
			read.Quick = trace.Read
		}
	}
}

// noteForSettled takes each new link.
func (d *Profiler) noteForSettled(l link) {
	s := &d.settled
	if w := s.writes[l.source]; w != nil && l.kind == trace.Flow && l.label == 0 {
		g := s.group(d.program.Sites[l.source].Group)
		w.outlives, s.changed = true, append(s.changed, g)
		delete(g.open, l.source)
	}
	if w := s.writes[l.sink]; w != nil && l.kind != trace.Flow && l.label.carried() && !w.reuses && !w.outlives {
		g := s.group(d.program.Sites[l.sink].Group)
		w.reuses, g.open[l.sink], s.changed = true, true, append(s.changed, g)
		// What it wrote before this nest may have been read unseen. Lastprivate is right either way.
		if len(g.reads) > 0 && w.firstRan < d.zones[1].from {
			d.record(link{trace.Flow, l.sink, g.reads[0].A, 0})
		}
	}
}

// refresh must come before a settled read can see what the open loops wrote, and not during a Repeat.
func (s *settledReads) refresh() {
	for _, g := range s.changed {
		for _, read := range g.reads {
			g.follow(read)
		}
	}
	s.changed = s.changed[:0]
}
