package ir

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// This file readies the front end's IR for promotion to registers.

// MarkAssignments prints the module with a copy before each store to a local
// variable. Promotion to registers erases stores, but keeps the copies, so each
// assignment of the source stays an instruction with a place and a variable,
// even x = 0 and x = y. It also has the standard library's small functions inlined or restated.
func (m *Module) MarkAssignments() string {
	preamble, inlined := slices.Clone(m.Preamble), inlinedSizes{}
	aliased := map[string]bool{}
	for _, target := range m.aliases {
		aliased[target.Name] = true
	}
	for i, line := range preamble {
		if name, rest, isCommon := strings.Cut(line, " = common "); isCommon && aliased[name] { // no object file can hold that
			preamble[i] = name + " = weak " + rest
		}
		if strings.HasPrefix(line, "attributes ") { // IR from clang -O0 would refuse the promotion
			preamble[i] = strings.Replace(line, " optnone ", " ", 1)
		}
	}
	return m.print(preamble, func(f *Function) (string, []Line) { return inlined.header(f), f.marked(inlined) })
}

func (f *Function) marked(inlined inlinedSizes) (lines []Line) {
	copies, isUsers := f.lastCopy(), !f.Subprogram.InLibrary()
	restated := map[*Value][]string{}
	for _, b := range f.Blocks {
		lines = append(lines, Line{Text: b.Label()})
		for _, v := range b.Instrs {
			lines = append(lines, Line{Text: v.Records()})
			if v.Op == "store" && v.Operands[1].Op == "alloca" && v.Operands[1].Variable.IsDescribed() {
				lines = append(lines, Line{Text: v.recordOfElements()})
			}
			if isUsers && v.assignsLocal() {
				copies++
				lines = append(lines, Line{v.throughCopy(copyPrefix + strconv.Itoa(copies)), v})
				continue
			}
			if v.IsCall() && v.Callee.Definition != nil && v.Callee.Definition.Subprogram.InLibrary() {
				maps.Copy(restated, inlined.restate(v))
			}
			texts, isRestated := restated[v]
			if !isRestated {
				lines = append(lines, Line{v.Text, v})
			}
			for _, text := range texts {
				lines = append(lines, Line{Text: "  " + text + v.debugLocation()})
			}
		}
	}
	return lines
}

// recordOfElements names the address in a descriptor that is stored to a local array, whose own record promotion drops.
func (v *Value) recordOfElements() string {
	address, at := v.Operands[0], attachment(v.attachments, "dbg")
	const maxSteps = 100 // a descriptor is built a field at a time, and copied through a temporary
	for i := 0; i < maxSteps && address != nil && !IsPointer(address.Type); i++ {
		switch lane, flat := address.Lane(); {
		case address.Op == "insertvalue" && flat && lane == 0:
			address = address.Operands[1]
		case address.Op == "insertvalue":
			address = address.Operands[0]
		case address.Op == "load" && address.Index > 0 && address.Block.Instrs[address.Index-1].Op == "store":
			address = address.Block.Instrs[address.Index-1].storedTo(address.Operands[0])
		default:
			address = nil
		}
	}
	if address == nil || address.Block == nil || at == "" || !v.Block.Function.hasRecords {
		return ""
	}
	return fmt.Sprintf("    #dbg_value(ptr %s, !%d, !DIExpression(), %s)", address.Name, v.Operands[1].Variable.ref, at)
}

func (v *Value) storedTo(address *Value) *Value {
	if v.Operands[1] != address {
		return nil
	}
	return v.Operands[0]
}

// debugLocation is the one attachment that suits any instruction.
func (v *Value) debugLocation() string {
	if ref := attachment(v.attachments, "dbg"); ref != "" {
		return ", !dbg " + ref
	}
	return ""
}

const copyPrefix = "%headroom.copy."

// lastCopy is the highest number that an earlier marking left in the function, or 0.
func (f *Function) lastCopy() (last int) {
	for _, b := range f.Blocks {
		for _, v := range b.Instrs {
			if number, isCopy := strings.CutPrefix(v.Name, copyPrefix); isCopy {
				n, _ := strconv.Atoi(number) // a name that inlining has extended is no rival
				last = max(last, n)
			}
		}
	}
	return last
}

func (v *Value) assignsLocal() bool {
	if v.Op != "store" || v.Operands[1].Object().Op != "alloca" {
		return false
	}
	typ := v.OperandTypes[0]
	return !strings.ContainsRune("%[{", rune(typ[0])) && !strings.HasPrefix(typ, "<{")
}

func (v *Value) throughCopy(name string) string {
	typ := v.OperandTypes[0]
	operand := typ + " " + v.Operands[0].Name
	return fmt.Sprintf("%s = bitcast %s to %s%s\n  %s", name, operand, typ, v.debugLocation(), strings.Replace(v.Text, operand, typ+" "+name, 1))
}
