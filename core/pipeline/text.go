package pipeline

// This file names and spells a body's operations.

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/core/vliw"
)

// nameOf gives A to Z, then AA, AB and so on.
func nameOf(op int) (name string) {
	for op++; op > 0; op = (op - 1) / 26 {
		name = string(rune('A'+(op-1)%26)) + name
	}
	return name
}

// Name is the operation's, and after a dot its iteration's if the kernel has several.
func (in Instance) Name(iterations int) string {
	if iterations > 1 {
		return fmt.Sprintf("%s.%d", nameOf(in.Op), in.Iteration+1)
	}
	return nameOf(in.Op)
}

// text spells a step, with B(-1) for what B gave an iteration before.
func (b *body) text(s step) string {
	op := *s.Op
	op.Dest, op.Args = 0, nil
	for _, arg := range s.args {
		operand := arg.fixed
		switch from, distance := b.producer(arg); {
		case from >= 0 && distance > 0:
			operand.Constant = fmt.Sprintf("%s(-%d)", nameOf(from), distance)
		case from >= 0:
			operand.Constant = nameOf(from)
		case arg.carried > 0:
			operand = b.carried[arg.carried-1].reg.Use()
		}
		op.Args = append(op.Args, operand)
	}
	text := b.Graph.Text(&op)
	switch {
	case s.Kind != vliw.Jump:
		return text
	case s.exit.ifTrue:
		return "exit " + text
	}
	return "exit unless" + strings.TrimPrefix(text, "if")
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func onLines(lines []int) string {
	switch list := strings.ReplaceAll(strings.Trim(fmt.Sprint(lines), "[]"), " ", ", "); len(lines) {
	case 0:
		return ""
	case 1:
		return " on line " + list
	default:
		return " on lines " + list
	}
}
