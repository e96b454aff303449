package disambiguate

// This file has what Fortran promises and flang leaves unsaid: that dummy
// arguments do not overlap what is written, and what descriptors mean.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// A descriptor begins with the address of the elements. Then each dimension has its lower bound, its length and its step in bytes.
const (
	descriptorType           = "{ ptr, i64, i32, i8, i8, i8, i8"
	firstStep, dimensionSize = 40, 24
	dimensionsMember         = 7
)

// inDescriptor gives the descriptor that a value is read from, and the offset there.
func (an *Analysis) inDescriptor(load *ir.Value) (descriptor *ir.Value, offset int64) {
	if an.fortran && load.Op == "extractvalue" && strings.HasPrefix(load.OperandTypes[0], descriptorType) && load.Operands[0].Op == "load" {
		var member, dimension, field int64
		_, _ = fmt.Sscanf(extracted(load), " %d, %d, %d", &member, &dimension, &field) // only the dimensions have all three
		if offset = member; member == dimensionsMember {
			offset = firstStep - 16 + dimension*dimensionSize + field*8
		}
		return pointerOf(load.Operands[0]).Original(), offset
	}
	if !an.fortran || load.Op != "load" {
		return nil, 0
	}
	gep := pointerOf(load).Original()
	if gep.Op == "getelementptr" && strings.HasPrefix(gep.Detail, descriptorType) {
		return gep.Operands[0].Original(), an.function.Module.ConstantOffset(gep)
	}
	if gep.Variable != nil && gep.Variable.Node.Node("type").Field("dataLocation") != "" && gep.Block == nil {
		return gep, 0
	}
	return nil, 0
}

func (an *Analysis) isExtent(load *ir.Value) bool {
	descriptor, offset := an.inDescriptor(load)
	return descriptor != nil && offset >= firstStep && (offset-firstStep)%dimensionSize == 0
}

// sparesDescriptor holds for a store to the elements of an array, none of which is a descriptor that has a name.
func (an *Analysis) sparesDescriptor(store, load *place) bool {
	if !an.fortran || store.access.Op != "store" {
		return false
	}
	descriptor, _ := an.inDescriptor(load.access)
	return descriptor != nil && descriptor.Block == nil && descriptor.Variable != nil && !slices.ContainsFunc(store.objects, func(o *object) bool {
		owner, offset := an.inDescriptor(o.root)
		return owner == nil || offset != 0
	})
}

func (an *Analysis) applyFortran(o *object) {
	name := o.root
	descriptor, offset := an.inDescriptor(o.root)
	if descriptor != nil && offset == 0 {
		name = descriptor
	}
	if name.Variable == nil || name.Op != ir.OpParam && name != descriptor || name.Block != nil {
		return
	}
	typ := name.Variable.Node.Node("type")
	isPlainArray := typ.Field("tag") == "DW_TAG_array_type" && typ.Field("dataLocation") == ""
	switch {
	case typ.Field("associated") != "" || typ.IsPointer():
	case name != descriptor && typ.Field("dataLocation") != "": // two dummies can share the descriptor that they only read
	case name == descriptor && typ.Field("allocated") != "" && an.mayReallocate():
	case name.Op == ir.OpGlobal:
		o.descriptor, o.promise = descriptor, byFortran
	case isPlainArray || !an.mayBeTarget(name.Variable.Field("name")):
		if o.promise = byFortran; name == descriptor {
			o.descriptor = descriptor
		}
	}
}

// mayReallocate holds if a call could move one allocatable array's elements to another.
func (an *Analysis) mayReallocate() bool {
	return slices.ContainsFunc(an.function.Reachable, func(b *ir.Block) bool {
		return slices.ContainsFunc(an.writesOf(b), func(v *ir.Value) bool {
			return v.IsCall() && an.program.effectOf(v) == writesAnything && !hasAnyPrefix(v.Callee.Symbol(), "llvm.", "_FortranAio", "_FortranAAllocatable", "_FortranAStop", "malloc", "free")
		})
	})
}

var (
	continuation = regexp.MustCompile(`&[ \t]*(![^\n]*)?\n(\s*![^\n]*\n)*(\s*&)?|\n([c*!][^\n]*\n)*( {5}[^ 0\n]|\t[1-9])`)
	identifier   = regexp.MustCompile(`\w+`)
	includes     = regexp.MustCompile(`(?m)^[ \t]*#?[ \t]*(include|define)\b`)
)

// mayBeTarget reads the source, since the IR does not show which dummies are targets, and those may overlap.
func (an *Analysis) mayBeTarget(name string) bool {
	subprogram, p := an.function.Subprogram, an.program
	file := subprogram.File()
	if _, known := p.targets[file]; !known {
		text := strings.ToLower(strings.ReplaceAll(p.source(file), "\r", ""))
		if p.targets[file] = nil; !strings.Contains(text, subprogram.Field("name")) || includes.MatchString(text) {
			return true
		}
		p.targets[file] = map[string]bool{}
		for statement := range strings.Lines(continuation.ReplaceAllString(text, " ")) {
			if strings.Contains(strings.ReplaceAll(statement, " ", ""), "target") {
				for _, word := range identifier.FindAllString(statement, -1) {
					p.targets[file][word] = true
				}
			}
		}
	}
	return p.targets[file] == nil || p.targets[file][name]
}

// bySubscripts turns a difference that is a sum over a descriptor's dimensions into
// one equation for each, since different subscripts name different elements.
func (al *algebra) bySubscripts(difference form) (equations []fact) {
	for _, t := range difference.terms {
		if at := slices.IndexFunc(t.factors(), func(s *symbol) bool { return s.kind == extent && s.original == nil }); at >= 0 {
			var subscript form
			subscript, difference = al.factor(difference, t.factors()[at])
			equations = append(equations, fact{form: subscript})
		}
	}
	if !difference.equals(form{}) {
		return nil
	}
	return equations
}
