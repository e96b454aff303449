package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
)

// This file writes the clauses of a loop that has been examined and watched.

// memoryClauses says how a clause covers a variable that has been watched, or why it does not.
func (s *shared) memoryClauses(u *usage, reduction string) ([]string, *Obstacle) {
	switch need := s.need; {
	case u == nil:
		return nil, s.unreached
	case u.bytes > maxPrivateBytes:
		return nil, outOfReach(need, tooLarge)
	case u.stranger != nil:
		return nil, reachedElsewhere(need, u.stranger)
	case u.section != nil && u.uneven:
		return nil, outOfReach(need, "is reached through a pointer, and the run does not show that it is %s", u.section.text)
	case need.Clause == trace.Reduction:
		return []string{reduction}, nil
	case need.Clause == trace.ConditionalLast && (u.keepsLast || u.keepsEarlier):
		return nil, obstacle(SharedScalar, "%s lies in memory, is read after the loop, and only some iterations assign it", need.Variable)
	case u.keepsEarlier:
		return nil, outOfReach(need, "is read after the loop, and holds what iterations before the last wrote")
	case u.keepsLast && (u.element || u.readsOld):
		return []string{"firstprivate(", "lastprivate("}, nil
	case u.keepsLast:
		return []string{"lastprivate("}, nil
	case u.readsOld:
		return []string{"firstprivate("}, nil
	}
	return []string{"private("}, nil
}

// reduction opens the clause.
func (c *candidate) reduction(need trace.Need) string {
	if toolchain.IsFortran(c.info.File) {
		return "reduction(" + c.fortranOperator(need) + ":"
	}
	return "reduction(" + string(need.Operator) + ":"
}

func (c *candidate) add(item string, openings ...string) {
	for _, opening := range openings {
		c.clauses[opening] = append(c.clauses[opening], item)
	}
}

func (c *candidate) coverMemory(name string) *Obstacle {
	s, u := c.shared[name], c.memory[name]
	if s.isAtomic {
		return nil
	}
	openings, o := s.memoryClauses(u, c.reduction(s.need))
	if o == nil && u.section != nil {
		name = u.section.text
	}
	if o == nil {
		c.add(name, openings...)
		return nil
	}
	delete(c.memory, name)
	switch own := s.threadPrivate; {
	case s.atomic != nil:
		for _, edit := range s.atomic {
			if !slices.Contains(c.edits, edit) {
				c.edits = append(c.edits, edit)
			}
		}
	case own == nil || own.bytes > maxPrivateBytes || own.stranger != nil || own.keepsLast || own.keepsEarlier:
		return o
	default:
		if c.edits, c.threadPrivate = append(c.edits, *own.declaration), append(c.threadPrivate, own); own.readsOld {
			c.add(name, "copyin(")
		}
	}
	return nil
}

// writeClauses needs the usages to have been watched.
func (p *planner) writeClauses(c *candidate) *Obstacle {
	for _, name := range slices.Sorted(maps.Keys(c.shared)) {
		if o := c.coverMemory(name); o != nil {
			return o
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.needs)) {
		add := func(openings ...string) { c.add(name, openings...) }
		switch need := c.needs[name]; {
		case c.isShared(name):
		case need.Clause == trace.Reduction:
			add(c.reduction(need))
		case need.Clause == trace.Private:
			add("private(")
		case need.Clause == trace.FirstPrivate:
			add("firstprivate(")
		case name == c.header.counter && p.wasEmpty(c.id):
			return obstacle(Form, "%s is read after it, and OpenMP leaves that unset when there are no trips", name)
		case name == c.header.counter || need.Clause == trace.LastPrivate:
			add("lastprivate(")
		case need.Clause == trace.ConditionalLast:
			add("firstprivate(", "lastprivate(conditional:")
		default:
			i := slices.IndexFunc(c.info.Scalars, func(s trace.Scalar) bool { return s.Variable == name })
			if i < 0 || c.info.Scalars[i].Step == 0 || c.info.Scalars[i].Pointer {
				return obstacle(Form, "%s is a second counter, which is a pointer or has no constant step; compute it from the first", name)
			}
			c.clauses[fmt.Sprintf("linear(%s:%d", name, c.info.Scalars[i].Step)] = nil
		}
	}
	return nil
}

func (p *planner) wasEmpty(loop uint32) bool {
	return slices.ContainsFunc(p.runs, func(r *run) bool {
		least, _, ran := r.census.Loops[loop].Trips.Range()
		return ran && least == 0
	})
}

func (c *candidate) pragma(s schedule) string {
	words := []string{"#pragma omp parallel for", scheduleClauses[s]}
	if c.wave != nil {
		words[1] = waveClauses
	}
	if toolchain.IsFortran(c.info.File) {
		words[0] = "!$omp parallel do"
	}
	for _, opening := range slices.Sorted(maps.Keys(c.clauses)) {
		words = append(words, opening+strings.Join(slices.Sorted(slices.Values(c.clauses[opening])), ", ")+")")
	}
	return strings.Join(words, " ")
}
