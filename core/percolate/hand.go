package percolate

// This file applies one transformation that a person asked for, or says why it is illegal.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/vliw"
)

// A Step names a core transformation and what it is applied to.
type Step struct {
	Transformation string
	// ID is that of an operation or jump, or for delete that of a node.
	ID int32
	// To is the node to move up to. It may be 0 if there is only one.
	To int32
}

// ParseStep reads "move-op 7", "move-cj 9 to 4", "unify 7" or "delete 3".
func ParseStep(text string) (Step, error) {
	words, known := strings.Fields(text), []string{MoveOp, MoveJump, Unify, Delete}
	if len(words) > 0 && !slices.Contains(known, words[0]) {
		return Step{}, fmt.Errorf("there is no transformation %q%s", words[0], spell.Hint(words[0], known))
	}
	if len(words) == 2 {
		words = append(words, "to", "0")
	}
	if len(words) == 4 && words[2] == "to" {
		id, errID := strconv.ParseInt(strings.TrimPrefix(words[1], "#"), 10, 32)
		to, errTo := strconv.ParseInt(words[3], 10, 32)
		if errID == nil && errTo == nil {
			return Step{words[0], int32(id), int32(to)}, nil
		}
	}
	return Step{}, fmt.Errorf(`%q is not a step; write "move-op OPERATION", "move-cj JUMP", "unify OPERATION" or "delete NODE" with a number, and "to NODE" where paths join`, text)
}

func (s Step) String() string {
	if s.To != 0 {
		return fmt.Sprintf("%s %d to %d", s.Transformation, s.ID, s.To)
	}
	return fmt.Sprintf("%s %d", s.Transformation, s.ID)
}

// Illegal is a step that would change the program's meaning, or break the machine's rules.
type Illegal struct {
	Step   Step
	Reason string
}

func (e *Illegal) Error() string { return fmt.Sprintf("%s is illegal: %s", e.Step, e.Reason) }

// Apply gives the Timed graph that one step makes of another, which stays as it is.
func Apply(g *vliw.Graph, step Step, log *Log) (*vliw.Graph, error) {
	var trial Log
	trial.Keep = 1
	p := &Percolator{Graph: g.Copy(), Log: &trial}
	reason, err := p.apply(step)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", step, err)
	}
	if reason == "" {
		p.Recount()
		if late := p.CheckTiming(); late != nil {
			reason = "after it, " + late.Error()
		}
	}
	if reason != "" {
		return nil, &Illegal{step, reason}
	}
	log.Add(trial.Entries[0].Transformation, func() Entry { return trial.Entries[0] })
	return p.Graph, nil
}

func (p *Percolator) apply(step Step) (reason string, err error) {
	if step.Transformation == Delete {
		nodes := p.Nodes()
		at := slices.IndexFunc(nodes, func(n *vliw.Node) bool { return n.ID == step.ID })
		switch {
		case at < 0:
			return "", fmt.Errorf("there is no node %d", step.ID)
		case !nodes[at].IsEmpty():
			return "the node still holds " + p.Text(nodes[at].Issued()[0]), nil
		case !p.Delete(nodes[at]):
			return "the node is an endless loop", nil
		}
		return "", nil
	}
	op, e, err := p.find(step)
	if err != nil {
		return "", err
	}
	var r Route
	switch isJump := op.Kind >= vliw.Jump; {
	case e.From == nil:
		return "it is in the first node already", nil
	case e.From == e.To:
		return "the node is its own predecessor", nil
	case isJump && step.Transformation != MoveJump:
		return "", fmt.Errorf("%s is a jump, which %s moves", p.Text(op), MoveJump)
	case !isJump && step.Transformation == MoveJump:
		return "", fmt.Errorf("%s is no jump; use %s", p.Text(op), MoveOp)
	case isJump:
		r, _ = p.MoveJump(op, e, e.From)
	case step.Transformation == MoveOp:
		r, _ = p.MoveOp(op, e, e.From)
	default:
		var count int
		if r, count = p.Unify(op, e); r.Rule == Free && count < 2 {
			return fmt.Sprintf("no other successor of node %d holds the same operation", e.From.ID), nil
		}
	}
	return p.explain(op, r), nil
}

// find gives a step's operation, and the leaf that it is to move up.
func (p *Percolator) find(step Step) (*vliw.Op, *vliw.Edge, error) {
	for _, n := range p.Nodes() {
		at := slices.IndexFunc(n.Issued(), func(op *vliw.Op) bool { return op.ID == step.ID })
		if at < 0 {
			continue
		}
		var above []string
		for _, e := range n.Preds {
			if step.To == 0 && len(n.Preds) == 1 || e.From != nil && e.From.ID == step.To {
				return n.Issued()[at], e, nil
			} else if e.From != nil {
				above = append(above, strconv.Itoa(int(e.From.ID)))
			}
		}
		if len(above) == 0 {
			return nil, nil, errors.New("nothing comes before its node")
		}
		return nil, nil, fmt.Errorf(`its node, %d, comes after node %s; end the step with "to %s"`, n.ID, strings.Join(above, " or "), above[0])
	}
	return nil, nil, fmt.Errorf("there is no operation %d", step.ID)
}

func (p *Percolator) explain(op *vliw.Op, r Route) string {
	if r.Rule == Free {
		return ""
	}
	moved, blocker := p.Text(op), fmt.Sprintf("%s in node %d", p.Text(r.Blocker), r.At.ID)
	return map[Rule]string{
		NeedsResult:  fmt.Sprintf("%s reads the result of %s", moved, blocker),
		SharesMemory: fmt.Sprintf("%s may touch the same memory as %s", moved, blocker),
		HasEffect:    fmt.Sprintf("%s cannot be undone, so it cannot go above %s", moved, blocker),
		EndsFunction: fmt.Sprintf("%s cannot go before %s", moved, blocker),
	}[r.Rule]
}
