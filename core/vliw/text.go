package vliw

// This file writes operations for people.

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var symbols = map[string]string{
	"add": "+", "fadd": "+", "sub": "-", "fsub": "-", "mul": "*", "fmul": "*", "sdiv": "/", "udiv": "/", "fdiv": "/",
	"srem": "%", "urem": "%", "shl": "<<", "ashr": ">>", "lshr": ">>", "and": "&", "or": "|", "xor": "^",
	"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=",
}

// regText names a register after its source variable, if it has one.
func (g *Graph) regText(r Reg) string {
	if name := g.labels[g.registers[r].label].name; name != "" {
		return fmt.Sprintf("%s.%d", name, r)
	}
	return fmt.Sprintf("r%d", r)
}

var globalName = regexp.MustCompile(`@[\w.]+`)

// operandText writes an operand.
func (g *Graph) operandText(o Operand) string {
	text := o.Constant
	switch {
	case o.Reg != 0:
		return g.regText(o.Reg)
	case g.locals[text] != "":
		return g.locals[text]
	case text == "zeroinitializer":
		return "0"
	case strings.HasPrefix(text, "getelementptr"):
		return strings.TrimPrefix(globalName.FindString(text), "@") + "+…"
	case strings.HasPrefix(text, "0x"):
		if bits, err := strconv.ParseUint(text[2:], 16, 64); err == nil {
			return strconv.FormatFloat(math.Float64frombits(bits), 'g', 6, 64)
		}
	case strings.Contains(text, "e+") || strings.Contains(text, "e-"):
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			return strconv.FormatFloat(value, 'g', -1, 64)
		}
	}
	return strings.TrimLeft(text, "@%")
}

func displaced(base string, offset int64) string {
	switch {
	case offset > 0:
		return fmt.Sprintf("%s + %d", base, offset)
	case offset < 0:
		return fmt.Sprintf("%s - %d", base, -offset)
	}
	return base
}

// Text writes an operation, as in "r7 = [r5 + 8]" for a load.
func (g *Graph) Text(op *Op) string {
	args := make([]string, len(op.Args))
	for i, arg := range op.Args {
		args[i] = g.operandText(arg)
	}
	text := expression(op, args)
	if op.Dest != 0 {
		return g.regText(op.Dest) + " = " + text
	}
	return text
}

func expression(op *Op, args []string) string {
	opcode, detail, _ := strings.Cut(op.Name, " ")
	switch {
	case op.Kind == Load:
		return "[" + displaced(args[0], op.Offset) + "]"
	case op.Kind == Store:
		return "[" + displaced(args[0], op.Offset) + "] = " + strings.Join(args[1:], " if ")
	case op.Kind == Jump:
		return "if " + strings.Join(args, " or ")
	case op.Kind == Return:
		return strings.TrimSpace(strings.Replace(opcode, "ret", "return", 1) + " " + strings.Join(args, ""))
	case opcode == Index:
		return fmt.Sprintf("%s + %d*%s", args[0], op.Bytes, args[1])
	case opcode == Displace:
		return displaced(args[0], op.Offset)
	case opcode == "select" && len(args) == 3:
		return fmt.Sprintf("%s ? %s : %s", args[0], args[1], args[2])
	case opcode == "call" && detail != "":
		opcode = strings.TrimPrefix(detail, "llvm.")
	case len(args) == 2 && detail != "" && symbols[detail[max(len(detail)-2, 0):]] != "":
		return args[0] + " " + symbols[detail[len(detail)-2:]] + " " + args[1]
	case len(args) == 2 && symbols[opcode] != "":
		return args[0] + " " + symbols[opcode] + " " + args[1]
	}
	return opcode + "(" + strings.Join(args, ", ") + ")"
}

// copiesText writes a leaf's copies.
func (g *Graph) copiesText(e *Edge) string {
	copies := make([]string, len(e.Copies))
	for i, c := range e.Copies {
		copies[i] = g.regText(c.Dest) + " ← " + g.operandText(c.Source)
	}
	return strings.Join(copies, ", ")
}

// TreeText writes a tree of jumps, with the IDs of the nodes that it leads to.
func (g *Graph) TreeText(e *Edge) string {
	switch {
	case e.Then != nil:
		return fmt.Sprintf("%s then (%s) else %s", g.Text(e.Jump), g.TreeText(e.Then), g.TreeText(e.Else))
	case e.Jump != nil:
		return g.Text(e.Jump)
	case len(e.Copies) > 0:
		return fmt.Sprintf("%s, goto %d", g.copiesText(e), e.To.ID)
	}
	return fmt.Sprintf("goto %d", e.To.ID)
}

// String writes the graph, a node to a line.
func (g *Graph) String() string {
	var out strings.Builder
	out.WriteString(g.TreeText(g.Entry) + "\n")
	for _, n := range g.Nodes() {
		fmt.Fprintf(&out, "%d: ", n.ID)
		for _, op := range n.Ops {
			out.WriteString(g.Text(op) + "; ")
		}
		out.WriteString(g.TreeText(n.Tree) + "\n")
	}
	return out.String()
}
