package pipeline

// This file if-converts a body. Both sides of an if run, selects choose among
// their results, a store gets a guard, and only the jumps that leave stay jumps.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/percolate/support"
	"github.com/headroom/headroom/core/vliw"
)

var always, never = value{fixed: vliw.Operand{Constant: "true"}}, value{fixed: vliw.Operand{Constant: "false"}}

type converter struct {
	*body
	written map[vliw.Reg]bool
	// results has each operation's step, and each jump's condition.
	results map[*vliw.Op]value
	merged  map[regAt]value
	selects map[[3]value]value
}

// A regAt is a register at the start of a node.
type regAt struct {
	node *vliw.Node
	reg  vliw.Reg
}

func convert(l *support.Loop) *body {
	c := converter{body: &body{Loop: l}, written: l.Written(), results: map[*vliw.Op]value{}, merged: map[regAt]value{}, selects: map[[3]value]value{}}
	for _, n := range l.Nodes {
		for _, op := range n.Ops {
			c.operation(n, op)
		}
		if n.Tree.Jump != nil {
			c.fork(n)
		}
	}
	for i := 0; i < len(c.carried); i++ { // the list grows
		next := c.merge(l.Latches, c.carried[i].reg)
		c.carried[i].next = next
	}
	return c.body
}

func (c *converter) add(s step) value {
	c.steps = append(c.steps, s)
	return value{step: len(c.steps)}
}

func (c *converter) operation(n *vliw.Node, op *vliw.Op) {
	s := step{Op: op}
	for _, arg := range op.Args {
		s.args = append(s.args, c.at(n, arg))
	}
	switch {
	case op.Kind == vliw.Pure:
	case op.MaySpeculate():
		s.conditional = c.mayPass(n)
	case op.Kind == vliw.Store:
		if guard := c.reaches(n, always, never); guard != always {
			s.args = append(s.args, guard)
		}
	default: // a function such as log, which sets no errno for an argument of 1
		guard := c.reaches(n, always, never)
		for i, arg := range op.Args {
			if typ := argumentType(op, i); guard != always && arg.Constant != op.Source.Callee.Name {
				one := vliw.Operand{Constant: "1.0"}
				if ir.IsInteger(typ) {
					one = vliw.Integer(1)
				}
				s.args[i] = c.choose(typ, op.Source, guard, s.args[i], value{fixed: one})
			}
		}
	}
	c.results[op] = c.add(s)
}

// argumentType reads the type before a call's operand.
func argumentType(call *vliw.Op, index int) string {
	before := strings.Split(call.Template, vliw.Hole)[index]
	return strings.Fields(before[strings.LastIndexAny(before, "(,")+1:])[0]
}

func (c *converter) fork(n *vliw.Node) {
	jump := n.Tree.Jump
	c.results[jump] = c.at(n, jump.Args[0])
	for _, e := range n.Leaves() {
		if !slices.Contains(c.Exits, e) {
			continue
		}
		x, stay := &exit{edge: e, ifTrue: e == n.Tree.Then, regs: c.LiveOut(e)}, always
		if x.ifTrue {
			stay = never
		}
		for _, r := range x.regs {
			x.values = append(x.values, c.at(n, r.Use()))
		}
		c.add(step{Op: jump, args: []value{c.reaches(n, c.results[jump], stay)}, exit: x})
	}
}

// at gives an operand's value at the start of a node.
func (c *converter) at(n *vliw.Node, o vliw.Operand) value {
	if !c.written[o.Reg] {
		return value{fixed: o}
	}
	v, known := c.merged[regAt{n, o.Reg}]
	switch {
	case known:
	case n == c.Nodes[0]:
		c.carried = append(c.carried, carried{reg: o.Reg})
		v = value{carried: len(c.carried)}
	default:
		v = c.merge(n.Preds, o.Reg)
	}
	c.merged[regAt{n, o.Reg}] = v
	return v
}

// merge gives a register's value after whichever of some leaves is taken.
func (c *converter) merge(edges []*vliw.Edge, r vliw.Reg) value {
	values, same := map[*vliw.Edge]value{}, true
	for _, e := range edges {
		o := e.Before(r.Use())
		if len(e.From.Ops) > 0 && o.Reg != 0 && e.From.Ops[0].Dest == o.Reg {
			values[e] = c.results[e.From.Ops[0]]
		} else {
			values[e] = c.at(e.From, o)
		}
		same = same && values[e] == values[edges[0]]
	}
	if same {
		return values[edges[0]]
	}
	return c.decide(c.Graph.TypeOf(r), values)
}

// reaches gives one value if the iteration comes to a node, and another if it goes round it.
func (c *converter) reaches(n *vliw.Node, then, otherwise value) value {
	if !c.mayPass(n) {
		return then
	}
	values := map[*vliw.Edge]value{}
	for _, e := range c.Latches {
		values[e] = otherwise
	}
	// A path that has passed the node is decided at once, since later conditions are not known yet.
	position := slices.Index(c.Nodes, n)
	for _, later := range c.Nodes[position+1:] {
		for _, e := range later.Preds {
			values[e] = otherwise
		}
	}
	for _, e := range n.Preds {
		values[e] = then
	}
	return c.decide("i1", values)
}

// mayPass reports whether some path goes round a node, and stays in the loop.
func (c *converter) mayPass(n *vliw.Node) bool {
	position := slices.Index(c.Nodes, n)
	passes := func(e *vliw.Edge) bool { return slices.Index(c.Nodes, e.From) < position }
	return slices.ContainsFunc(c.Latches, passes) ||
		slices.ContainsFunc(c.Nodes[position+1:], func(later *vliw.Node) bool { return len(later.Preds) > 0 && slices.ContainsFunc(later.Preds, passes) })
}

// decide selects the value of the first listed leaf that the iteration takes. Paths that take none do not matter.
func (c *converter) decide(typ string, values map[*vliw.Edge]value) value {
	var none value
	below := map[*vliw.Node]value{}
	var follow func(e *vliw.Edge) value
	follow = func(e *vliw.Edge) value {
		if v, listed := values[e]; listed {
			return v
		}
		if e.Jump != nil {
			then, otherwise := follow(e.Then), follow(e.Else)
			if then == none {
				return otherwise
			} else if otherwise == none {
				return then
			}
			return c.choose(typ, e.Jump.Source, c.results[e.Jump], then, otherwise)
		}
		if e.To == c.Nodes[0] || !c.Holds(e.To) {
			return none
		}
		if _, known := below[e.To]; !known {
			below[e.To] = follow(e.To.Tree)
		}
		return below[e.To]
	}
	return follow(c.Nodes[0].Tree)
}

func (c *converter) choose(typ string, source *ir.Value, condition, then, otherwise value) value {
	switch {
	case then == otherwise || condition == always:
		return then
	case then == always && otherwise == never:
		return condition
	}
	key := [3]value{condition, then, otherwise}
	if v, known := c.selects[key]; !known || c.steps[v.step-1].Type != typ {
		c.selects[key] = c.add(step{Op: c.Graph.NewOp(c.Graph.SelectForm(typ), source), args: key[:]})
	}
	return c.selects[key]
}

// obstacle says why a body cannot be if-converted, or gives "".
func obstacle(nodes []*vliw.Node) string {
	for _, n := range nodes {
		for _, op := range n.Issued() {
			callee, isCall := strings.CutPrefix(op.Name, "call")
			switch {
			case op.Kind == vliw.Call && callee != "" && isCall:
				return fmt.Sprintf("line %d calls%s, which may do anything", op.Line(), callee)
			case op.Kind == vliw.Call && isCall:
				return fmt.Sprintf("line %d calls through a pointer", op.Line())
			case op.Kind == vliw.Call || op.Kind == vliw.Quiet && !isCall:
				return fmt.Sprintf("the %s on line %d must stay in its place", op.Name, op.Line())
			}
		}
	}
	return ""
}
