package instrument

// This file models flang's runtime, which takes arrays by their descriptors.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

func fortran(t table) {
	fortranIO(t)
	fortranArrays(t)
	fortranMemory(t)
	t.add("_FortranACharacterCompareScalar1", 10, reads(arg(0), arg(2)), reads(arg(1), arg(3)))
	t.add("_FortranAIndex1 _FortranAScan1 _FortranAVerify1", 20, reads(arg(0), arg(1)), reads(arg(2), arg(3)))
	t.add("_FortranALenTrim1", 10, reads(arg(0), arg(1)))
	t.add("_FortranARandomNumber", 40, array(trace.Write, 0), updates(hidden("random_number state")))
	t.family("_FortranAProgramStart _FortranACpuTime _FortranASystemClock _FortranAIsContiguous _FortranAModulo _FortranAModReal __pow _FortranAFPow "+
		"_FortranAcpow _FortranAzpow _FortranAExponent _FortranAFraction _FortranASpacing _FortranARRSpacing _FortranANearest _FortranAScale "+
		"_FortranASetExponent _FortranAErfcScaled", 20)
	t.add("_FortranASize _FortranASizeDim _FortranALboundDim _FortranAPointerIsAssociated", 10, reads(arg(0), bytes(descriptorBytes)))
	t.add("_FortranAPointerIsAssociatedWith", 10, reads(arg(0), bytes(descriptorBytes)), reads(arg(1), bytes(descriptorBytes)))
	t.family("_FortranAProgramEndStatement _FortranAStopStatement _FortranAReportFatalUserError _FortranAExit", 0, exits)
}

func fortranIO(t table) {
	const internal = "_FortranAioBeginInternal"
	allUnits := updates(hidden("Fortran I/O"))
	// Each call of a statement is given what its first returned. One that reads or writes a string shares nothing with others.
	unit := effect{writes: true, apply: func(c *libraryCall) func() {
		if statement := arg(0).named(c); statement != nil && statement.IsCall() && strings.HasPrefix(statement.Callee.Symbol(), internal) {
			return func() {}
		}
		return allUnits.apply(c)
	}}
	t.family("_FortranAioBegin", 100, allUnits)
	t.family(internal+"FormattedOutput "+internal+"ListOutput", 100, writes(arg(0), arg(1)))
	t.family(internal+"FormattedInput "+internal+"ListInput", 100, reads(arg(0), arg(1)))
	t.family(internal+"ArrayFormattedOutput "+internal+"ArrayListOutput", 100, array(trace.Write, 0))
	t.family(internal+"ArrayFormattedInput "+internal+"ArrayListInput", 100, array(trace.Read, 0))
	t.family("_FortranAioEnd _FortranAioEnable _FortranAioOutputInteger _FortranAioOutputReal _FortranAioOutputComplex _FortranAioOutputLogical", 100, unit)
	t.family("_FortranAioSet", 100, unit)
	t.add("_FortranAioOutputAscii", 30, reads(arg(1), arg(2)), unit)
	t.add("_FortranAioOutputDescriptor", 100, array(trace.Read, 1), unit)
	t.add("_FortranAioInputDescriptor", 100, array(trace.Write, 1), unit)
	t.add("_FortranAioInputAscii _FortranAioInputInteger _FortranAioGetNewUnit", 100, writes(arg(1), arg(2)), unit)
	for name, size := range map[string]int{"Logical": 1, "Real32": 4, "Real": 8, "Complex32": 8, "Complex": 16} { // plainName drops a 64
		t.add("_FortranAioInput"+name, 100, writes(arg(1), bytes(size)), unit)
	}
}

func fortranArrays(t table) {
	t.family("_FortranASum _FortranAProduct _FortranAMaxval _FortranAMinval _FortranANorm2 _FortranADotProduct _FortranAIAll _FortranAIAny _FortranAIParity", 20, arraysFrom(0))
	t.add("_FortranAAll _FortranAAny _FortranACount _FortranAParity", 20, arraysFrom(0))
	for kind, size := range map[string]int{"4": 8, "8": 16} {
		t.add("_FortranACppSumComplex"+kind+" _FortranACppProductComplex"+kind+" _FortranACppDotProductComplex"+kind, 20, arraysFrom(1), writes(arg(0), bytes(size)))
	}
	// These give their result in a new array, which the first argument describes.
	t.family("_FortranASumDim _FortranAProductDim _FortranAMaxvalDim _FortranAMinvalDim _FortranAAllDim _FortranAAnyDim _FortranACountDim _FortranANorm2Dim "+
		"_FortranAIAllDim _FortranAIAnyDim _FortranAIParityDim _FortranAParityDim _FortranAMaxvalCharacter _FortranAMinvalCharacter "+
		"_FortranAMaxloc _FortranAMinloc _FortranAFindloc _FortranAMatmul _FortranATranspose _FortranAReshape _FortranASpread _FortranAPack _FortranAUnpack "+
		"_FortranACshift _FortranAEoshift _FortranATrim _FortranARepeat _FortranAAdjust _FortranATransfer _FortranACopyInAssign", 60,
		arraysFrom(1), writes(arg(0), bytes(descriptorBytes)), array(trace.Free, 0), array(trace.Write, 0))

	// An array constructor fills a temporary, whose descriptor its first argument begins with.
	t.add("_FortranAInitArrayConstructorVector", 20)
	t.add("_FortranAPushArrayConstructorValue", 20, array(trace.Read, 1))
	t.add("_FortranAPushArrayConstructorSimpleScalar", 10, reads(arg(1), pointerAt(plus(pointerAt(arg(0)), bytes(8)))))
}

func fortranMemory(t table) {
	t.add("_FortranAAssignTemporary _FortranACopyOutAssign", 40, early(array(trace.Read, 1)), array(trace.Write, 0))
	t.add("_FortranAAssign _FortranAAssignExplicitLengthCharacter", 40, early(array(trace.Read, 1)), mayCopyDeeply, mayReallocate, array(trace.Write, 0))
	t.family("_FortranAAllocatableSetBounds _FortranAPointerSetBounds _FortranAAllocatableInit _FortranAPointerNullify", 10, writes(arg(0), bytes(descriptorBytes)))
	t.add("_FortranAAllocatableApplyMold _FortranAPointerApplyMold _FortranAPointerAssociate", 10, reads(arg(1), bytes(descriptorBytes)), writes(arg(0), bytes(descriptorBytes)))
	allocates := append(changes(arg(0), descriptorBytes), array(trace.Free, 0))
	t.add("_FortranAAllocatableAllocate _FortranAPointerAllocate", 40, allocates...)
	t.add("_FortranAAllocatableAllocateSource _FortranAPointerAllocateSource", 60, slices.Concat(allocates, []effect{array(trace.Read, 1), mayCopyDeeply, array(trace.Write, 0)})...)
	t.add("_FortranAAllocatableDeallocate _FortranAPointerDeallocate", 30, append(changes(arg(0), descriptorBytes), early(array(trace.Release, 0)))...)
}

// mayReallocate follows an assignment to a whole allocatable array, which gets the shape of what it is given.
var mayReallocate = effect{writes: true, apply: func(c *libraryCall) func() {
	const wordOfAttribute, attributeShift, allocatable = 16, 48, 2
	attribute := calc("and i64 %s, 255", calc("lshr i64 %s, %s", pointerAt(plus(arg(0), bytes(wordOfAttribute))), bytes(attributeShift)))
	ifAllocatable := func(q quantity) quantity { return c.measure(when(attribute, "eq", bytes(allocatable), q, bytes(0))) }
	old, described := ifAllocatable(pointerAt(arg(0))), ifAllocatable(bytes(descriptorBytes))
	oldSize := c.measure(blockAt(old))
	return func() {
		c.touch(trace.Free, old, when(pointerAt(arg(0)), "eq", old, bytes(0), oldSize))
		c.touch(trace.Write, arg(0), described)
	}
}}

// nestedDescriptor matches the definition of a derived type with an allocatable or pointer component.
var nestedDescriptor = regexp.MustCompile(`^%"?_Q\S+ = type .*\{ ptr, i64, i32, i8, i8, i8, i8`)

// mayCopyDeeply owns up to a copy of derived types, whose allocatable components the runtime copies unseen.
var mayCopyDeeply = before(func(c *libraryCall) {
	source := arg(1).named(c)
	if source == nil || source.Op == "alloca" && !strings.HasSuffix(source.Detail, "ptr, [1 x i64] }") { // only a derived type's descriptor ends so
		return
	}
	if slices.ContainsFunc(c.f.Module.Preamble, func(line string) bool {
		return line[0] == '%' && !strings.HasPrefix(line, "%_QM__fortran") && nestedDescriptor.MatchString(line)
	}) {
		c.CallsUnknown = true
		c.step(trace.Step{Kind: trace.Opaque, A: c.unknownSite(c.v, "the assignment of a derived type")})
	}
})

// descriptorBytes covers a Fortran descriptor up to its dimensions.
const descriptorBytes = 24

// array touches the elements of the array that a Fortran descriptor describes.
func array(kind trace.Kind, i int) effect {
	return after(kind != trace.Read, func(c *libraryCall) {
		if descriptor := arg(i).named(c); descriptor != nil {
			op := c.op(c.blockSteps(c.v, kind, describedBy(descriptor), 0)...)
			c.helper("call void @__headroom_array(i32 %d, ptr %s)", op, descriptor.Name)
		}
	})
}

// arraysFrom reads every descriptor from an argument on. A constant there is the name of the source file.
func arraysFrom(first int) effect {
	return after(false, func(c *libraryCall) {
		for i := first; i < len(c.v.Operands); i++ {
			if pointer := arg(i).named(c); pointer != nil && pointer.Op != ir.OpConstant && !pointer.Object().ReadOnly {
				array(trace.Read, i).apply(c)()
			}
		}
	})
}

// describedBy finds the address that went into a temporary descriptor, which names the array.
func describedBy(descriptor *ir.Value) *ir.Value {
	v := descriptor
	const maxSteps = 300 // a descriptor is built and copied a field at a time
	for range maxSteps {
		switch {
		case v.Variable.IsDescribed() && v.Variable.Addressed: // its elements are what it leads to
			return &ir.Value{Op: "load", Type: "ptr", Operands: []*ir.Value{v}}
		case v.Variable != nil || v.Block == nil || v.Op == "load" && ir.IsPointer(v.Type) && v.Operands[0].Object().Variable.IsDescribed():
			return v
		case v.Op == "alloca":
			if v = firstStoredIn(v); v == nil {
				return descriptor
			}
		case v.Op == "insertvalue" && ir.IsPointer(v.OperandTypes[1]):
			v = v.Operands[1]
		case v.Op == "insertvalue" || v.Op == "extractvalue" || v.Op == "load" || v.IsCopy(),
			v.Op == "getelementptr" && isTemporaryDescriptor(v.Operands[0]):
			v = v.Operands[0]
		default:
			return v
		}
	}
	return descriptor
}

func isTemporaryDescriptor(v *ir.Value) bool {
	return v.Op == "alloca" && v.Variable == nil && strings.HasPrefix(v.Detail, "{ ptr, i64, i32,")
}

// firstStoredIn gives what is stored at the start of an object, or the object that it is copied from.
func firstStoredIn(address *ir.Value) *ir.Value {
	for _, user := range address.Users {
		switch {
		case user.Op == "store" && user.Operands[1] == address:
			return user.Operands[0]
		case user.IsCall() && strings.HasPrefix(user.Callee.Symbol(), "llvm.memcpy") && user.Operands[0] == address:
			return user.Operands[1]
		case user.Op == "getelementptr" && user.Block.Function.Module.ConstantOffset(user) == 0:
			return firstStoredIn(user)
		}
	}
	return nil
}
