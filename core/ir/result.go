package ir

// This file has the parts of an instruction that only those who write it anew ask for.

import (
	"strconv"
	"strings"
)

// ResultType gives the type of any instruction's result, and "" if it has none.
func (v *Value) ResultType() string {
	if v.Name == "" {
		return ""
	}
	m := v.Block.Function.Module
	switch parts := fields(v.Body()); v.Op {
	case "icmp", "fcmp":
		return vectorLike(v.OperandTypes[0], "i1")
	case "fneg", "freeze", "insertvalue", "insertelement":
		return v.OperandTypes[0]
	case "extractelement":
		return m.member(v.OperandTypes[0], 0)
	case "shufflevector":
		return vectorLike(v.OperandTypes[2], m.member(v.OperandTypes[0], 0))
	case "extractvalue":
		typ := v.OperandTypes[0]
		for _, field := range parts[1:] {
			index, _ := strconv.Atoi(field)
			typ = m.member(typ, index)
		}
		return typ
	case "atomicrmw":
		return v.OperandTypes[1]
	case "cmpxchg":
		return "{ " + v.OperandTypes[1] + ", i1 }"
	case "va_arg":
		return parts[len(parts)-1]
	case "landingpad":
		return words(parts[0])[1]
	}
	return v.Type
}

// vectorLike gives a vector of elements as long as the model, if that is one.
func vectorLike(model, element string) string {
	if length, _, ok := strings.Cut(model, " x "); ok && model[0] == '<' {
		return length + " x " + element + ">"
	}
	return element
}

func (m *Module) member(typ string, index int) string {
	if members := m.layoutOf(typ).members; len(members) > 0 {
		return members[min(index, len(members)-1)]
	}
	return ""
}

// Body is the instruction's text without the name of its result.
func (v *Value) Body() string { return strings.TrimPrefix(v.Text[len(v.Name):], " = ") }

// HasFlag reports whether a word such as nsw or volatile follows the opcode.
func (v *Value) HasFlag(flag string) bool {
	for _, word := range strings.Fields(v.Body())[1:] {
		if word == flag || !flags[word] {
			return word == flag
		}
	}
	return false
}

// Cases gives the constants of a switch, one for each target after the default.
func (v *Value) Cases() (constants []string) {
	parts := words(v.Text)
	items := strings.Fields(inner(parts[len(parts)-1]))
	for i := 1; i < len(items); i++ {
		if items[i] == "label" {
			constants = append(constants, strings.TrimSuffix(items[i-1], ","))
		}
	}
	return constants
}

// Lane gives the member of a flat structure or vector that an instruction inserts or extracts, if that is fixed.
func (v *Value) Lane() (int, bool) {
	switch v.Op {
	case "insertvalue", "extractvalue":
		parts := fields(v.Body())
		lane, err := strconv.Atoi(parts[len(parts)-1])
		return lane, err == nil && len(parts) == len(v.Operands)+1
	case "insertelement", "extractelement":
		lane, fixed := v.Operands[len(v.Operands)-1].Int()
		return int(lane), fixed
	}
	return 0, false
}
