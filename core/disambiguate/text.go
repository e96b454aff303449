package disambiguate

// This file spells references and values as the source would.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/idiom"
	"github.com/headroom/headroom/core/ir"
)

const spellingDepth = 10

// Text spells a load or store, as in A[2*i+1] or p->next.
func (an *Analysis) Text(a *ir.Value) string {
	if an.names[a] == "" {
		s := an.content(a, spellingDepth)
		if an.names[a] = s.text; s.inLibrary && s.typ.IsPointer() { // one of a container's own
			an.names[a] += ".<pointer>"
		}
	}
	return an.names[a]
}

// A spelling is an expression, its debug type, and how tightly it binds.
type spelling struct {
	text  string
	typ   *ir.Node
	binds int
	// isAddress says that the value is where the expression lies, at an offset, and not what it holds.
	isAddress bool
	offset    int64
	// given counts the subscripts that have been spelled, if the type is an array's.
	given int
	// inLibrary marks a pointer inside a container, which goes by the container's name.
	inLibrary bool
}

const (
	bindsLoosely = iota
	bindsAsShift
	bindsAsSum
	bindsAsProduct
	bindsAsPrefix
	bindsTightly
)

func word(text string) spelling { return spelling{text: text, binds: bindsTightly} }

func (s spelling) atLeast(binds int) string {
	if s.binds < binds {
		return "(" + s.text + ")"
	}
	return s.text
}

var operators = map[string]spelling{
	"add": {text: "+", binds: bindsAsSum}, "sub": {text: "-", binds: bindsAsSum}, "mul": {text: "*", binds: bindsAsProduct},
	"sdiv": {text: "/", binds: bindsAsProduct}, "udiv": {text: "/", binds: bindsAsProduct}, "srem": {text: "%", binds: bindsAsProduct}, "urem": {text: "%", binds: bindsAsProduct},
	"shl": {text: "<<", binds: bindsAsShift}, "lshr": {text: ">>", binds: bindsAsShift}, "ashr": {text: ">>", binds: bindsAsShift},
	"and": {text: "&"}, "or": {text: "|"}, "xor": {text: "^"},
	"fadd": {text: "+", binds: bindsAsSum}, "fsub": {text: "-", binds: bindsAsSum}, "fmul": {text: "*", binds: bindsAsProduct}, "fdiv": {text: "/", binds: bindsAsProduct},
}

// variableOf gives the variable that a value is, unless the compiler made that up.
func variableOf(v *ir.Value) *ir.Variable {
	variable := v.Variable
	if variable == nil && v.Op == "phi" {
		if at := slices.IndexFunc(v.Operands, func(o *ir.Value) bool { return o.Variable != nil && o.IsCopy() }); at >= 0 {
			variable = v.Operands[at].Variable
		}
	}
	if variable == nil && v.Op == "phi" && v.Block.IsHeader() && v.Block.Function.IsFortran() { // a DO variable that lives in memory
		if at := slices.IndexFunc(v.Users, func(user *ir.Value) bool { return user.Op == "store" || user.IsCopy() }); at >= 0 {
			if user := v.Users[at]; user.Op == "store" {
				variable = pointerOf(user).Variable
			} else if len(user.Users) == 1 && user.Users[0].Op == "store" {
				variable = pointerOf(user.Users[0]).Variable
			}
		}
	}
	if variable == nil || strings.HasPrefix(variable.Field("name"), "__") && v.Block != nil {
		return nil
	}
	return variable
}

// nameOf spells a value, by the variable that it is assigned to if that is the only name it has.
func (an *Analysis) nameOf(v *ir.Value) spelling {
	s := an.spell(v, spellingDepth)
	if name := idiom.RegisterName(v); name != "" && !strings.HasPrefix(name, "__") {
		return word(name)
	} else if s.isAddress && s.offset != 0 {
		s = s.part(0)
	}
	return s
}

func (an *Analysis) spell(v *ir.Value, depth int) spelling {
	variable := variableOf(v)
	switch operator, isOperator := operators[v.Op]; {
	case variable != nil && variable.Addressed:
		return spelling{text: variable.Field("name"), binds: bindsTightly, typ: variable.Node.Node("type"), isAddress: true, offset: variable.Offset}
	case variable != nil:
		part := variable.Node.Node("type").PartAt(variable.Offset, 8, true)
		return spelling{text: variable.Name(), binds: bindsTightly, typ: part.Type, inLibrary: part.InLibrary}
	case v.Op == ir.OpGlobal:
		return spelling{text: globalName(v.Symbol()), binds: bindsTightly, isAddress: true}
	case v.Op == ir.OpConstant || v.Op == ir.OpParam:
		return word(strings.TrimPrefix(v.Name, "%"))
	case depth <= 0:
	case v.Op == "getelementptr":
		return an.spellOffset(v, depth)
	case v.Op == "load" || v.Op == "extractvalue" && an.fortran && v.Operands[0].Op == "load":
		return an.content(v, depth-1)
	case v.IsCast() || isThreadLocal(v) || v.Op == "freeze" || v.Op == "extractvalue":
		return an.spell(v.Operands[0], depth)
	case isOperator:
		x, y := an.spell(v.Operands[0], depth-2), an.spell(v.Operands[1], depth-2)
		if v.Op == "sub" && x.text == "0" {
			return spelling{text: "-" + y.atLeast(bindsTightly), binds: bindsAsPrefix}
		} else if v.Op == "add" && strings.HasPrefix(y.text, "-") && y.binds == bindsTightly {
			operator.text = ""
		}
		return spelling{text: x.atLeast(operator.binds) + operator.text + y.atLeast(operator.binds+1), binds: operator.binds}
	case v.IsCall() && v.Callee.Symbol() != "":
		return word(globalName(v.Callee.Symbol()) + "()")
	case v.Op == "select" && v.Operands[2].Name == "0" && an.fortran: // an array's length
		return an.spell(v.Operands[1], depth-1)
	case v.Op == "phi" && v.Block.IsHeader() && ir.IsPointer(v.Type): // an iterator without a name
		s := an.spell(v.From(v.Block.Preds[slices.IndexFunc(v.Block.Preds, func(b *ir.Block) bool { return !v.Block.Loop.Contains(b) })]), depth-1)
		if !s.isAddress {
			s = s.pointee("…")
		} else if s.typ.Bare().Field("tag") == "DW_TAG_array_type" {
			s = s.element("…")
		}
		return s
	}
	return word("…")
}

// globalName undoes the mangling of C++ and of flang.
func globalName(symbol string) string {
	if strings.HasPrefix(symbol, "_Q") {
		return symbol[strings.LastIndexAny(symbol, "ECP")+1:]
	}
	return ir.Readable(symbol)
}

// content spells what an access reads or writes.
func (an *Analysis) content(access *ir.Value, depth int) spelling {
	if descriptor, offset := an.inDescriptor(access); descriptor != nil {
		s := an.spell(descriptor, depth)
		if offset >= firstStep-16 {
			s = word(fmt.Sprintf("%s(%s,%d)", []string{"lbound", "size", "step"}[(offset-firstStep+16)%dimensionSize/8], s.text, (offset-firstStep+16)/dimensionSize+1))
		} else if offset > 0 || access.Op == "load" && access.Type != "ptr" {
			s = word("descriptor of " + s.text)
		}
		return s
	}
	if !isAccess(access) {
		return word("…")
	}
	s := an.spell(pointerOf(access), depth)
	if !s.isAddress {
		s = s.pointee("")
	}
	if an.fortran {
		return word(s.text)
	}
	return s.part(sizeOf(access))
}

// pointee goes from a pointer to the place of one of the things that it points to, or of the first if the index is "".
func (s spelling) pointee(index string) spelling {
	typ := s.typ.Bare()
	to := spelling{text: "*" + s.atLeast(bindsAsPrefix), binds: bindsAsPrefix, isAddress: true}
	if typ.IsPointer() {
		to.typ = typ.Node("baseType")
	}
	if s.inLibrary {
		index = cmp.Or(index, "0")
	}
	if index != "" {
		to.text, to.binds = s.atLeast(bindsTightly)+"["+index+"]", bindsTightly
	} else if typ.IsPointer() && typ.Field("tag") != "DW_TAG_pointer_type" {
		to.text, to.binds = s.text, s.binds
	}
	return to
}

func (s spelling) element(index string) spelling {
	s.text, s.binds, s.given = s.atLeast(bindsTightly)+"["+index+"]", bindsTightly, s.given+1
	return s
}

// rowBytes gives the size of what some subscripts pick from an array, or 0 if that is not fixed or there are too many.
func rowBytes(array *ir.Node, subscripts int) int64 {
	dimensions := array.Node("elements").Elements()
	if array.Field("tag") != "DW_TAG_array_type" || subscripts > len(dimensions) {
		return 0
	}
	bytes := array.Node("baseType").Bytes()
	for _, dimension := range dimensions[subscripts:] {
		bytes *= int64(dimension.Int("count"))
	}
	return bytes
}

// unfolded spells the constant subscripts that clang has folded away, down to things larger than a size.
func (s spelling) unfolded(size int64) spelling {
	for typ := s.typ.Bare(); rowBytes(typ, s.given+1) > size && s.offset >= 0; {
		row := rowBytes(typ, s.given+1)
		s = s.element(strconv.FormatInt(s.offset/row, 10))
		s.offset %= row
	}
	return s
}

// arrayMember goes to the member of a structure or union that is an array with rows of a size, or elements.
func (s spelling) arrayMember(size int64) (spelling, bool) {
	holder := s.typ.Bare()
	if holder.Field("tag") == "DW_TAG_array_type" {
		holder = holder.Node("baseType").Bare()
	}
	for _, member := range holder.Node("elements").Elements() {
		array, offset := member.Node("baseType").Bare(), s.offset-int64(member.Int("offset")/8)
		if member.Field("tag") != "DW_TAG_member" || member.InLibrary() || offset < 0 || offset >= array.Bytes() {
			continue
		}
		for given := range array.Node("elements").Elements() {
			if rowBytes(array, given+1) == size {
				s = s.member(member.Field("name"))
				s.typ, s.offset, s.given = array, offset, 0
				return s, true
			}
		}
	}
	return s, false
}

func (s spelling) member(name string) spelling {
	if pointer, isIndirect := strings.CutPrefix(s.text, "*"); isIndirect && s.binds == bindsAsPrefix && !strings.HasPrefix(pointer, "*") {
		s.text = pointer + "->" + name
	} else {
		s.text = s.atLeast(bindsTightly) + "." + name
	}
	s.binds = bindsTightly
	return s
}

// part goes down to the member or element of a size at the offset. Its subscripts are constants, or have been spelled.
func (s spelling) part(size int64) spelling {
	if size > 0 {
		s = s.unfolded(size - 1)
		if inner, found := s.arrayMember(size); found && s.typ.PartAt(s.offset, size, true).InArray && s.typ.PartAt(s.offset, size, true).Path != "" {
			s = inner.unfolded(size - 1)
		}
	}
	part := s.typ.PartAt(s.offset, size, size != 0)
	if part.Path == "" && part.InArray && !part.InLibrary && !strings.HasSuffix(s.text, "]") && part.Type.Bytes() > 0 {
		s = s.element(strconv.FormatInt(s.offset/part.Type.Bytes(), 10))
	} else if !part.Element && s.offset != 0 {
		s = word(fmt.Sprintf("%s+%d", s.atLeast(bindsTightly), s.offset))
	}
	s = s.members(part)
	return spelling{text: s.text, binds: s.binds, typ: part.Type, inLibrary: part.InLibrary}
}

// spellOffset follows clang, which makes one getelementptr for each subscript and for each member.
func (an *Analysis) spellOffset(gep *ir.Value, depth int) spelling {
	s, m := an.spell(gep.Operands[0], depth), an.function.Module
	indexes := gep.Operands[1:]
	if an.fortran {
		if _, isFixed := indexes[len(indexes)-1].Int(); isFixed && gep.Detail == "i8" { // a member of a common block
			s.text, s.binds = s.text+"+"+indexes[0].Name, bindsAsSum
		} else if member, isFixed := indexes[len(indexes)-1].Int(); isFixed && len(indexes) == 2 && gep.Detail[0] == '%' { // flang 19 does not name components
			s.text = fmt.Sprintf("%s%%#%d", s.text, member+1)
		} else if isFixed && len(indexes) == 2 && gep.Detail[0] == '{' && member < 2 {
			s.text += []string{"%re", "%im"}[member]
		} else if subscripts := an.subscripts(indexes[len(indexes)-1], depth); len(subscripts) > 0 {
			s.text = s.atLeast(bindsTightly) + "(" + strings.Join(subscripts, ",") + ")"
		}
		s.isAddress = true
		return s
	}
	if _, isFixed := indexes[0].Int(); isFixed && gep.Detail == "i8" && len(indexes) == 1 && (s.isAddress || s.typ.Bare().Node("baseType").Bytes() > 1) {
		if !s.isAddress {
			s = s.pointee("")
		}
		s.offset += m.ConstantOffset(gep)
		return s
	}
	first := an.index(indexes[0], depth)
	switch {
	case !s.isAddress && len(indexes) > 1 && first == "0":
		s = s.pointee("")
	case !s.isAddress:
		s = s.pointee(first)
	case len(indexes) > 1 && first == "0":
	case len(indexes) == 1 && s.givesRows(int64(m.StrideOf(gep.Detail))):
		s = s.unfolded(int64(m.StrideOf(gep.Detail))).element(first)
	case strings.HasSuffix(s.text, "[0]"): // an array that decayed
		s.text = strings.TrimSuffix(s.text, "0]") + first + "]"
	case strings.HasSuffix(s.text, "]") && s.typ.Bare().Field("tag") != "DW_TAG_array_type":
		s.text = strings.TrimSuffix(s.text, "]") + "+" + first + "]"
	default:
		s = s.element(first)
	}
	if len(indexes) > 1 && gep.Detail[0] != '[' {
		s.offset += m.ConstantOffset(gep) - m.ConstantOffset(&ir.Value{Detail: gep.Detail, Operands: gep.Operands[:2], OperandTypes: gep.OperandTypes})
		return s
	}
	typ := gep.Detail
	for _, index := range indexes[1:] {
		_, element, isArray := strings.Cut(strings.TrimSuffix(typ, "]"), " x ")
		if !isArray || typ[0] != '[' {
			element = typ
		}
		s, typ = s.toArray(int64(m.StrideOf(typ)), int64(m.StrideOf(element))).element(an.index(index, depth)), element
	}
	return s
}

func (s spelling) members(part ir.Part) spelling {
	for name := range strings.SplitSeq(strings.TrimPrefix(part.Path, "[]"), ".") {
		if name != "" {
			s = s.member(name)
		}
	}
	return s
}

// givesRows reports whether one of the subscripts that are still to come picks things of a size.
func (s spelling) givesRows(size int64) bool {
	s = s.unfolded(size)
	return size > 0 && rowBytes(s.typ.Bare(), s.given+1) == size
}

// toArray spells what lies on the way to an array of a size, with elements of another, which a subscript is about to follow.
func (s spelling) toArray(size, element int64) spelling {
	s = s.unfolded(element)
	if typ := s.typ.Bare(); s.givesRows(element) || typ.Field("tag") == "DW_TAG_array_type" && s.given < len(typ.Node("elements").Elements()) && typ.Node("baseType").Bytes() < size {
		return s
	} else if inner, found := s.arrayMember(element); found {
		return inner.unfolded(element)
	}
	part := s.typ.PartAt(s.offset, max(size, 1), false)
	s = s.members(part)
	if s.typ, s.offset, s.given = part.Type, 0, 0; !s.typ.InLibrary() && s.typ.Field("tag") != "DW_TAG_array_type" { // the array is all of a structure
		for _, member := range s.typ.Node("elements").Elements() {
			if member.Field("tag") == "DW_TAG_member" && member.Bytes() == size {
				s = s.member(member.Field("name"))
				s.typ = member.Node("baseType")
				break
			}
		}
	}
	return s
}

// index leaves out the length by which clang multiplies a subscript of a variable-length array.
func (an *Analysis) index(v *ir.Value, depth int) string {
	if isImplicitProduct(v) {
		v = v.Operands[0]
	}
	return an.spell(v, depth-1).text
}

// subscripts takes apart the sum in which flang puts a term for each dimension, the last first.
func (an *Analysis) subscripts(v *ir.Value, depth int) []string {
	if n, isFixed := v.Int(); isFixed {
		return []string{strconv.FormatInt(n+1, 10)}
	}
	if !strings.Contains(v.Text, " nsw i64 ") || depth <= 0 {
		return []string{an.spell(v, depth-1).text}
	}
	switch x, y := v.Operands[0], v.Operands[1]; {
	case v.Op == "add" && x.Op == ir.OpConstant:
		return append(an.subscripts(y, depth), "…")
	case v.Op == "add" && y.Name == "0" && x.Op == "mul" && (x.Operands[1].Name == "1" || an.isExtent(x.Operands[1])):
		return an.subscripts(x, depth)
	case v.Op == "add":
		return append(an.subscripts(y, depth), an.subscripts(x, depth)...)
	case v.Op == "mul":
		return an.subscripts(x, depth)
	}
	return []string{an.spell(v.Operands[0], depth-1).text}
}
