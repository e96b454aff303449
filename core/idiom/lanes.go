package idiom

import (
	"regexp"
	"slices"

	"github.com/headroom/headroom/core/ir"
)

// This file follows an accumulator through structures and vectors, of which it is one lane.
// That is how both parts of a complex number travel, and the members of a small struct.

// whole is the lane of a member that is nothing but the accumulator.
const whole = -1

var pairType = regexp.MustCompile(`^(?:\{ (\w+), (\w+) \}|<2 x (\w+)>)$`)

// followAll follows a value as one accumulator, or else as a pair that one operator updates side by side.
func (a *Analyzer) followAll(seed *ir.Value, loop *ir.Loop, address *ir.Value) *chain {
	if c := a.follow(seed, whole, loop, address); c != nil && c.operator != "" {
		return c
	}
	pair := pairType.FindStringSubmatch(seed.Type)
	if pair == nil || pair[1] != pair[2] {
		return nil
	}
	first, second := a.follow(seed, 0, loop, address), a.follow(seed, 1, loop, address)
	if first == nil || second == nil || len(first.guards)+len(second.guards) > 0 || !slices.Equal(first.ends, second.ends) {
		return nil
	}
	if second.operator != "" {
		first.apply(second.fold)
	}
	if first.broken || first.operator == "" {
		return nil
	}
	for _, member := range second.members {
		if !first.isMember[member] {
			first.add(member)
		}
	}
	first.typ = pair[1] + pair[3]
	return first
}

func (c *chain) laneOf(member *ir.Value) int {
	if lane, packed := c.lanes[member]; packed {
		return lane
	}
	return whole
}

// addIn takes a value that holds the accumulator in a lane. None may hold it in two.
func (c *chain) addIn(v *ir.Value, lane int) {
	c.require(!c.isMember[v] || c.laneOf(v) == lane)
	if !c.isMember[v] {
		c.members, c.isMember[v] = append(c.members, v), true
	}
	if lane != whole {
		c.lanes[v] = lane
	}
}

func isInsertion(v *ir.Value) bool { return v.Op == "insertvalue" || v.Op == "insertelement" }

// repack takes an insertion or an extraction. Extracting another lane, or overwriting this one, is no use of the accumulator.
func (c *chain) repack(user, member *ir.Value) {
	lane, fixed := user.Lane()
	held, isContainer := c.laneOf(member), user.Operands[0] == member
	c.require(fixed && isContainer == (held != whole))
	switch {
	case !isContainer:
		c.addIn(user, lane)
	case isInsertion(user) && lane != held:
		c.addIn(user, held)
	case !isInsertion(user) && lane == held:
		c.add(user)
	}
}
