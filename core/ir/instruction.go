package ir

// This file reads one instruction.

import (
	"slices"
	"strings"
)

// flags may come between an opcode and its first type.
var flags = set("nsw nuw exact disjoint nneg samesign inbounds nusw volatile atomic weak inalloca " +
	"fast nnan ninf nsz arcp contract afn reassoc")

// expressions begin a constant of more than one word.
var expressions = set("getelementptr inttoptr ptrtoint bitcast addrspacecast trunc zext sext add sub mul shl " +
	"and or xor icmp select splat dso_local_equivalent no_cfi")

var casts = set("trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast addrspacecast")

var binaries = set("add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem icmp fcmp")

func set(members string) map[string]bool {
	s := map[string]bool{}
	for member := range strings.FieldsSeq(members) {
		s[member] = true
	}
	return s
}

// IsCast reports whether the instruction converts its operand.
func (v *Value) IsCast() bool { return v.Block != nil && casts[v.Op] }

var bitPreserving = set("bitcast ptrtoint ptrtoaddr inttoptr addrspacecast")

// KeepsBits reports whether the instruction is a cast that changes only the type.
func (v *Value) KeepsBits() bool { return bitPreserving[v.Op] }

// IsArithmetic reports whether the instruction's result follows from its operands alone.
func (v *Value) IsArithmetic() bool {
	return v.IsCast() || binaries[v.Op] || v.Op == "getelementptr" || v.Op == "select" || v.Op == "fneg" || v.Op == "freeze"
}

// at indexes without panicking; a missing part fails the instruction.
func (r *reader) at(parts []string, i int) string {
	if i < 0 || i >= len(parts) {
		r.failed = true
		return "?"
	}
	return parts[i]
}

func skipFlags(text string) string {
	for {
		word, rest, _ := strings.Cut(text, " ")
		if !flags[word] && !strings.HasPrefix(word, "inrange(") {
			return text
		}
		if text = rest; word[len(word)-1] == ',' { // inrange(a, b) has a space in it
			_, text, _ = strings.Cut(rest, " ")
		}
	}
}

func (r *reader) readInstruction(v *Value) {
	op, rest, _ := strings.Cut(v.Body(), " ")
	if op == "tail" || op == "musttail" || op == "notail" {
		op, rest, _ = strings.Cut(rest, " ")
	}
	v.Op, rest = op, skipFlags(rest)
	if op == "icmp" || op == "fcmp" || op == "atomicrmw" {
		v.Detail, rest, _ = strings.Cut(rest, " ")
	}
	switch {
	case op == "call" || op == "invoke" || op == "callbr":
		r.readCall(v, words(rest))
	case op == "phi":
		r.readPhi(v, fields(rest))
	case casts[op]:
		parts := words(rest)
		to := slices.Index(parts, "to")
		r.at(parts, to)
		r.addTyped(v, strings.Join(parts[:max(to, 0)], " "))
		v.Type = strings.Join(parts[to+1:], " ")
	default:
		r.readOperands(v, fields(rest))
	}
	if v == v.Block.Terminator() {
		r.readTargets(v, rest)
	}
	if r.failed = r.failed || !v.isWhole(); r.failed {
		return
	}
	for _, operand := range v.Operands {
		operand.use(v)
	}
	if v.Callee != nil {
		v.Callee.use(v)
	}
}

// leastOperands are those that the rest of headroom takes for granted, where readOperands does not demand them.
var leastOperands = map[string]int{"fneg": 1, "freeze": 1, "insertvalue": 2, "insertelement": 3, "extractvalue": 1, "extractelement": 2, "shufflevector": 3, "va_arg": 1}

// isWhole reports whether the instruction has every part that its opcode calls for.
func (v *Value) isWhole() bool {
	switch v.Op {
	case "", OpParam, OpGlobal, OpConstant, OpAsm:
		return false
	case "invoke":
		return len(v.Targets) == 2 && strings.Contains(v.Text, " to label ")
	case "landingpad":
		return len(words(fields(v.Body())[0])) > 1
	}
	return strings.TrimSpace(v.Op) == v.Op && len(v.Operands) >= leastOperands[v.Op]
}

func (v *Value) use(user *Value) {
	if n := len(v.Users); n == 0 || v.Users[n-1] != user {
		v.Users = append(v.Users, user)
	}
}

func (r *reader) readOperands(v *Value, parts []string) {
	switch v.Op {
	case "load":
		v.Type = r.at(parts, 0)
		r.addTyped(v, withoutOrdering(r.at(parts, 1)))
	case "store", "atomicrmw":
		r.addTyped(v, r.at(parts, 0))
		r.addTyped(v, withoutOrdering(r.at(parts, 1)))
	case "cmpxchg":
		r.addTyped(v, r.at(parts, 0))
		r.addTyped(v, r.at(parts, 1))
		r.addTyped(v, withoutOrdering(r.at(parts, 2)))
	case "getelementptr":
		v.Type, v.Detail = "ptr", r.at(parts, 0)
		r.at(parts, 1)
		r.addAllTyped(v, parts[min(1, len(parts)):])
	case "alloca":
		v.Type, v.Detail = "ptr", r.at(parts, 0)
		if len(parts) > 1 && IsInteger(parts[1]) {
			r.addTyped(v, parts[1])
		}
	case "select":
		r.at(parts, 2)
		if r.addAllTyped(v, parts); !r.failed {
			v.Type = v.OperandTypes[1]
		}
	case "landingpad", "fence", "unreachable":
	default:
		if !binaries[v.Op] {
			r.addAllTyped(v, slices.DeleteFunc(parts, hasNoData))
			return
		}
		r.addTyped(v, r.at(parts, 0))
		v.Type = v.OperandTypes[0]
		r.add(v, v.Type, r.at(parts, 1))
		if v.Detail != "" {
			v.Type = "i1"
		}
	}
}

// hasNoData recognizes labels, bare types and the indexes of extractvalue.
func hasNoData(field string) bool { return strings.HasPrefix(field, "label ") || len(words(field)) < 2 }

var orderings = set("unordered monotonic acquire release acq_rel seq_cst")

func withoutOrdering(field string) string {
	for {
		space := strings.LastIndexByte(field, ' ')
		if last := field[space+1:]; space < 0 || !orderings[last] && !strings.HasPrefix(last, "syncscope(") {
			return field
		}
		field = field[:space]
	}
}

func (r *reader) readPhi(v *Value, parts []string) {
	first := words(r.at(parts, 0))
	if len(first) < 2 {
		r.failed = true
		return
	}
	v.Type, parts[0] = strings.Join(first[:len(first)-1], " "), first[len(first)-1]
	for _, pair := range parts {
		halves := fields(inner(pair))
		r.add(v, v.Type, r.at(halves, 0))
		r.addTarget(v, r.at(halves, 1))
	}
}

func (r *reader) readCall(v *Value, parts []string) {
	at := slices.IndexFunc(parts, func(word string) bool {
		head, _, ok := cutGroup(word)
		return ok && head != "" && (strings.ContainsRune(`@%"(`, rune(head[0])) || head == "null" || head == "undef" || head == "poison")
	})
	head, arguments, _ := cutGroup(r.at(parts, at))
	if r.failed {
		return
	}
	typeEnd := at
	if asm := slices.Index(parts[:at], "asm"); asm >= 0 {
		v.Callee, typeEnd = &Value{Op: OpAsm, Name: strings.Join(parts[asm:at], " ") + " " + head}, asm
	} else {
		v.Callee = r.value(head)
	}
	if v.Type = r.at(parts, typeEnd-1); v.Type[0] == '(' { // the parameters of a variadic function
		v.Type = r.at(parts, typeEnd-2)
	}
	v.Arguments = fields(arguments)
	r.addAllTyped(v, v.Arguments)
}

func (r *reader) readTargets(v *Value, text string) {
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			i = closingQuote(text, i)
		} else if strings.HasPrefix(text[i:], "label %") && (i == 0 || text[i-1] == ' ' || text[i-1] == '[') {
			name := text[i+len("label "):]
			r.addTarget(v, name[:nameLength(name)])
		}
	}
}

func (r *reader) addTarget(v *Value, name string) {
	if target := r.blocks[name]; target != nil {
		v.Targets = append(v.Targets, target)
	} else {
		r.failed = true
	}
}

func (r *reader) addAllTyped(v *Value, parts []string) {
	for _, part := range parts {
		r.addTyped(v, part)
	}
}

// addTyped reads "type attributes value".
func (r *reader) addTyped(v *Value, field string) {
	parts := words(field)
	typ := r.at(parts, 0)
	if len(parts) > 2 && strings.HasPrefix(parts[1], "addrspace(") {
		typ += " " + parts[1]
	}
	start := slices.IndexFunc(parts, func(word string) bool { return expressions[word] })
	if start < 0 {
		start = max(len(parts)-1, 0)
	}
	r.add(v, typ, strings.Join(parts[start:], " "))
}

func (r *reader) add(v *Value, typ, operand string) {
	v.Operands, v.OperandTypes = append(v.Operands, r.value(operand)), append(v.OperandTypes, typ)
}

func (r *reader) value(text string) *Value {
	if local := r.values[text]; local != nil {
		return local
	}
	if len(text) > 1 && text[0] == '@' {
		return r.global(text)
	}
	constant := &Value{Op: OpConstant, Name: text}
	if strings.HasPrefix(text, "getelementptr ") {
		_, operands, _ := cutGroup(text)
		constant.Op = "getelementptr"
		r.readOperands(constant, fields(operands))
	}
	return constant
}
