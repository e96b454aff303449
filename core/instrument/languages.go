package instrument

// This file models the parts of the C++ and Fortran runtimes that have no source in headers.
// Their names vary with types, so they are matched by their beginnings.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// A family's key in the table is the beginning of its names, and a star.
func (t table) family(prefixes string, cost int, effects ...effect) {
	t.add(strings.Join(strings.Fields(prefixes), "* ")+"*", cost, effects...)
}

// find prefers a whole name, then the longest beginning.
func (t table) find(name string) (model, bool) {
	m, known := t[name]
	for length := len(name); !known && length > 2 && name[0] == '_'; length-- {
		m, known = t[name[:length]+"*"]
	}
	return m, known
}

func changes(at quantity, size int) []effect {
	return []effect{early(reads(at, bytes(size))), writes(at, bytes(size))}
}

func cxx(t table) {
	const nodeBytes, linkBytes = 32, 16
	stream := updates(arg(0))
	t.family("_ZNSolsE _ZNSo9_M_insert _ZNSo3putE _ZNSo5flushE _ZSt4endl _ZSt5flush _ZNSi3getEv _ZNSi4peekEv _ZNSi6ignoreE _ZNSt9basic_iosIcSt11char_traitsIcEE5clearE", 200, stream)
	t.family("_ZSt16__ostream_insert _ZNSo5writeE", 30, reads(arg(1), arg(2)), stream)
	t.family("_ZNSi4readE", 30, writes(arg(1), arg(2)), stream)
	for suffix, size := range map[string]int{"b": 1, "s": 2, "t": 2, "i": 4, "j": 4, "f": 4, "l": 8, "m": 8, "x": 8, "y": 8, "d": 8} {
		t.family("_ZNSirsER"+suffix+" _ZNSi10_M_extractI"+suffix, 200, writes(arg(1), bytes(size)), stream)
	}
	t.family("_ZNKSt5ctypeIcE13_M_widen_init _ZNSt8ios_base4Init _ZNSt6chrono3_V2 _ZNSaI _ZSt9terminate", 50)
	t.family("_ZSt18_Rb_tree_increment _ZSt18_Rb_tree_decrement", 10, reads(arg(0), bytes(nodeBytes)), reads(result, bytes(nodeBytes)))
	t.family("_ZSt29_Rb_tree_insert_and_rebalance", 40, append(changes(arg(3), nodeBytes), append(changes(arg(2), nodeBytes), writes(arg(1), bytes(nodeBytes)))...)...)
	t.family("_ZSt28_Rb_tree_rebalance_for_erase", 40, append(changes(arg(0), nodeBytes), changes(arg(1), nodeBytes)...)...)
	t.family("_ZNSt8__detail15_List_node_base7_M_hook", 5, append(changes(arg(1), linkBytes), writes(arg(0), bytes(linkBytes)))...)
	t.family("_ZNSt8__detail15_List_node_base9_M_unhook", 5, append(changes(pointerAt(arg(0)), linkBytes), changes(pointerAt(plus(arg(0), bytes(8))), linkBytes)...)...)
	t.family("_ZNKSt8__detail20_Prime_rehash_policy", 20, changes(arg(0), linkBytes)...)
	t.family("_ZSt11_Hash_bytes", 20, reads(arg(0), arg(1)))
	stdString(t)
	t.family("_ZNSt13runtime_errorC _ZNSt11logic_errorC _ZNSt12out_of_rangeC _ZNSt16invalid_argumentC", 60, writes(arg(0), bytes(linkBytes)))
	t.add("__cxa_allocate_exception", 40, renews(result, arg(0)))
	t.add("__cxa_begin_catch __cxa_free_exception __cxa_get_exception_ptr __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort __dynamic_cast __cxa_end_catch", 20)
	t.family("_ZSt16__throw_ _ZSt17__throw_ _ZSt19__throw_ _ZSt20__throw_ _ZSt21__throw_ _ZSt24__throw_ _ZSt25__throw_ _ZSt28__throw_", 20, jumps)
	t.change("__cxa_end_catch", func(m *model) { m.callsBack = true })
}

// stdString covers the members that libstdc++ keeps out of its headers. A string begins with its address and its length.
func stdString(t table) {
	const member, constMember = "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE", "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"
	length := func(s quantity) quantity { return pointerAt(plus(s, bytes(8))) }
	whole := func(s quantity) quantity { return plus(length(s), bytes(1)) }
	readsAll := func(s quantity) []effect {
		return []effect{early(reads(s, bytes(16))), early(reads(pointerAt(s), whole(s)))}
	}
	this, rewrites := arg(0), writes(pointerAt(arg(0)), whole(arg(0)))
	add := func(names string, effects ...effect) {
		for name := range strings.FieldsSeq(names) {
			t.family(member+name, 30, slices.Concat([]effect{mayMove(this, whole(this))}, changes(this, 16), effects)...)
		}
	}
	appends := func(count quantity) effect {
		return writes(plus(pointerAt(this), minus(length(this), count)), plus(count, bytes(1)))
	}
	add("9_M_appendEPKcm 6appendEPKcm", early(reads(arg(1), arg(2))), appends(arg(2)))
	add("10_M_replaceEmmPKcm", early(reads(arg(3), arg(4))), writes(plus(pointerAt(this), arg(1)), minus(whole(this), arg(1))))
	add("14_M_replace_auxE 8_M_eraseE", writes(plus(pointerAt(this), arg(1)), minus(whole(this), arg(1))))
	add("9_M_mutateE 7reserveE", early(reads(pointerAt(this), whole(this))), rewrites)
	add("6resizeE")
	add("9_M_assignE", append(readsAll(arg(1)), rewrites)...)
	t.family(member+"4swapE", 30, slices.Concat(changes(this, 16), changes(arg(1), 16), []effect{rewrites, writes(pointerAt(arg(1)), whole(arg(1)))})...)
	t.family(member+"12_M_constructEmc", 30, writes(this, bytes(16)), renews(pointerAt(this), whole(this)), rewrites)
	t.family(member+"9_M_createE", 30, renews(result, plus(pointerAt(arg(1)), bytes(1))))
	t.family(constMember+"4findEc "+constMember+"5rfindEc", 10, readsAll(this)...)
	t.family(constMember+"7compareEPKc", 10, append(readsAll(this), readsString(1))...)
	t.family(strings.Join([]string{"", "4findEPKcmm ", "5rfindEPKcmm ", "13find_first_ofEPKcmm ", "12find_last_ofEPKcmm ", "17find_first_not_ofEPKcmm ", "16find_last_not_ofEPKcmm"}, constMember), 20, append(readsAll(this), reads(arg(1), arg(3)))...)
	t.family("_ZStrsIcSt11char_traitsIcESaIcEERSt13basic_istream _ZSt7getlineIc", 200,
		slices.Concat([]effect{mayMove(arg(1), whole(arg(1)))}, changes(arg(1), 16), []effect{writes(pointerAt(arg(1)), whole(arg(1))), updates(arg(0))})...)
}

// mayMove follows the text of a string that the library moves to a new block.
func mayMove(s, size quantity) effect {
	return effect{writes: true, apply: func(c *libraryCall) func() {
		old, oldSize := c.measure(pointerAt(s)), c.measure(size)
		ifMoved := func(count quantity) quantity { return when(pointerAt(s), "eq", old, bytes(0), count) }
		return func() {
			c.touch(trace.Free, old, ifMoved(oldSize))
			c.touch(trace.Free, pointerAt(s), ifMoved(size))
			c.touch(trace.Write, pointerAt(s), ifMoved(size))
		}
	}}
}

func fortran(t table) {
	units := updates(hidden("Fortran I/O"))
	t.family("_FortranAioBegin _FortranAioEnd _FortranAioOutput _FortranAioEnable _FortranAioSetAdvance", 100, units)
	t.family("_FortranAioBeginInternalFormattedOutput _FortranAioBeginInternalListOutput", 100, writes(arg(0), arg(1)), units)
	t.family("_FortranAioBeginInternalFormattedInput _FortranAioBeginInternalListInput", 100, reads(arg(0), arg(1)), units)
	t.add("_FortranAioOutputAscii", 30, reads(arg(1), arg(2)), units)
	t.add("_FortranAioOutputDescriptor", 100, array(trace.Read, 1), units)
	t.add("_FortranAioInputDescriptor", 100, array(trace.Write, 1), units)
	t.add("_FortranAioInputAscii _FortranAioInputInteger", 100, writes(arg(1), arg(2)), units)
	t.add("_FortranAioInputReal32", 100, writes(arg(1), bytes(4)), units)
	t.add("_FortranAioInputReal", 100, writes(arg(1), bytes(8)), units) // Real64, as plainName leaves it

	// These take their arrays from the first argument on, and the next ones give their result in it.
	t.family("_FortranASum _FortranAProduct _FortranAMaxval _FortranAMinval _FortranAAll _FortranAAny _FortranACount _FortranANorm2 _FortranADotProduct", 20, arraysFrom(0))
	made := []effect{arraysFrom(1), writes(arg(0), bytes(descriptorBytes)), array(trace.Free, 0), array(trace.Write, 0)}
	t.family("_FortranASumDim _FortranAProductDim _FortranAMaxvalDim _FortranAMinvalDim _FortranAAllDim _FortranAAnyDim _FortranACountDim _FortranANorm2Dim "+
		"_FortranAMaxloc _FortranAMinloc _FortranAFindloc _FortranAMatmul _FortranATranspose _FortranAReshape _FortranASpread _FortranAPack _FortranAUnpack "+
		"_FortranACshift _FortranAEoshift _FortranATrim _FortranARepeat _FortranAAdjust _FortranATransfer _FortranACopyInAssign", 60, made...)
	t.add("_FortranAAssign _FortranAAssignTemporary _FortranACopyOutAssign _FortranAAssignExplicitLengthCharacter", 40, early(array(trace.Read, 1)), array(trace.Write, 0))
	t.family("_FortranAAllocatableSetBounds _FortranAPointerSetBounds _FortranAAllocatableInit _FortranAPointerNullify", 10, writes(arg(0), bytes(descriptorBytes)))
	t.add("_FortranAAllocatableAllocate _FortranAPointerAllocate", 40, append(changes(arg(0), descriptorBytes), array(trace.Free, 0))...)
	t.add("_FortranAAllocatableDeallocate _FortranAPointerDeallocate", 30, append(changes(arg(0), descriptorBytes), early(array(trace.Release, 0)))...)
	t.add("_FortranACharacterCompareScalar1", 10, reads(arg(0), arg(2)), reads(arg(1), arg(3)))
	t.add("_FortranARandomNumber", 40, array(trace.Write, 0), updates(hidden("random_number state")))
	t.family("_FortranAProgramStart _FortranACpuTime _FortranASystemClock _FortranAIsContiguous _FortranAModulo _FortranAModReal __pow", 20)
	t.family("_FortranAProgramEndStatement _FortranAStopStatement _FortranAReportFatalUserError _FortranAExit", 0, exits)
}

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
		case v.Variable != nil || v.Block == nil:
			return v
		case v.Op == "alloca":
			if v = firstStoredIn(v); v == nil {
				return descriptor
			}
		case v.Op == "insertvalue" && ir.IsPointer(v.OperandTypes[1]):
			v = v.Operands[1]
		case v.Op == "insertvalue" || v.Op == "extractvalue" || v.Op == "load" || v.IsCopy():
			v = v.Operands[0]
		default:
			return v
		}
	}
	return descriptor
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
