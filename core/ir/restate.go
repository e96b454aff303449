package ir

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file restates the calls of C++'s library whose inlined bodies would hide a reduction.

// A restatement has the instructions that replace others.
type restatement map[*Value][]string

var (
	// numberChoice matches std::max and std::min of two numbers, and gives the letter of their type.
	numberChoice = regexp.MustCompile(`^_ZN?St(?:3__1)?3(max|min)(?:B\w+?)?I([adefhijlmnostxy])EE?RKT_S\d_S\d_$`)
	// floatingUpdate matches what libstdc++ has behind += and fetch_add of a std::atomic<double>.
	floatingUpdate = regexp.MustCompile(`^_ZNSt13__atomic_impl15__(?:fetch_(add|sub)|(add|sub)_fetch)_fltI[df]E`)
)

func (sizes inlinedSizes) restate(call *Value) restatement {
	if match := floatingUpdate.FindStringSubmatch(call.Callee.Symbol()); match != nil && call.Op == "call" && len(call.Operands) > 1 {
		return restatement{call: call.asAtomicUpdate(match[1]+match[2], match[2] != "")}
	}
	load := call.loadOfResult()
	if load == nil {
		return nil
	}
	var restated restatement
	switch match := numberChoice.FindStringSubmatch(call.Callee.Symbol()); {
	case match != nil && len(call.Operands) == 2 && len(call.Users) == 1:
		restated = restatement{call: call.asSelect(load, match[1] == "max", match[2]), load: nil}
	case call.Op == "invoke" && sizes.of(call.Callee.Definition) > 0 && !call.Callee.Definition.makesCalls():
		// The arguments of any other choice stay in memory unless the load directly follows a plain call.
		plain := strings.Replace(call.Text[:strings.LastIndex(call.Text, " to label ")], "= invoke ", "= call ", 1)
		restated = restatement{call: {plain, load.Text}, load: nil}
	default:
		return nil
	}
	if call.Op == "invoke" {
		restated[call] = append(restated[call], "br label "+call.Targets[0].Name)
	}
	return restated
}

func (f *Function) makesCalls() bool {
	return slices.ContainsFunc(f.Reachable, func(b *Block) bool { return slices.ContainsFunc(b.Instrs, (*Value).IsCall) })
}

// loadOfResult finds the load that reads the reference which a call returns, if nothing comes between them.
func (v *Value) loadOfResult() *Value {
	following := v.Block.Instrs[v.Index+1:]
	if v.Op == "invoke" {
		// Values are numbered in the order of the text, so the load can move only from the very next block.
		next := v.Targets[0]
		if len(next.Edges) > 1 || len(v.Targets[1].Phis()) > 0 || next.place != v.Block.place+1 {
			return nil
		}
		following = next.Instrs
	}
	if len(following) > 0 && following[0].Op == "load" && following[0].Operands[0] == v {
		return following[0]
	}
	return nil
}

// asSelect chooses between two values, where the library chooses between their addresses.
func (v *Value) asSelect(load *Value, isMax bool, typeLetter string) []string {
	const unsignedLetters = "hjmoty"
	less := "icmp slt"
	if !IsInteger(load.Type) {
		less = "fcmp olt"
	} else if strings.ContainsAny(typeLetter, unsignedLetters) {
		less = "icmp ult"
	}
	first, second := v.helperName("first"), v.helperName("second")
	compared := second + ", " + first
	if isMax {
		compared = first + ", " + second
	}
	return []string{
		fmt.Sprintf("%s = load %s, ptr %s, align 1", first, load.Type, v.Operands[0].Name),
		fmt.Sprintf("%s = load %s, ptr %s, align 1", second, load.Type, v.Operands[1].Name),
		fmt.Sprintf("%s = %s %s %s", v.Name, less, load.Type, compared),
		fmt.Sprintf("%s = select i1 %s, %s %s, %[3]s %[5]s", load.Name, v.Name, load.Type, second, first),
	}
}

// asAtomicUpdate is one instruction, where the library has a loop of compare-and-swap.
func (v *Value) asAtomicUpdate(operation string, givesNew bool) []string {
	old := v.Name
	if givesNew {
		old = v.helperName("old")
	}
	term := v.Operands[1].Name
	texts := []string{fmt.Sprintf("%s = atomicrmw f%s ptr %s, %s %s seq_cst", old, operation, v.Operands[0].Name, v.Type, term)}
	if givesNew {
		texts = append(texts, fmt.Sprintf("%s = f%s %s %s, %s", v.Name, operation, v.Type, old, term))
	}
	return texts
}

func (v *Value) helperName(role string) string {
	return fmt.Sprintf("%%headroom.%s.%d.%d", role, v.Block.place, v.Index)
}
