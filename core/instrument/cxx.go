package instrument

// This file models the parts of libstdc++ that have no source in headers.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/trace"
)

// changes reads so many bytes before the call, and writes them afterwards.
func changes(at quantity, size int) []effect {
	return []effect{early(reads(at, bytes(size))), writes(at, bytes(size))}
}

func cxx(t table) {
	const nodeBytes, linkBytes = 32, 16
	previous := func(node quantity) quantity { return pointerAt(plus(node, bytes(8))) }
	stdStreams(t)
	t.add("_ZNSt6localeC1Ev _ZNSt6localeD1Ev", 20, writes(arg(0), bytes(8)))
	t.family("_ZNKSt5ctypeIcE13_M_widen_init _ZNSt8ios_base4Init _ZNSt6chrono3_V2 _ZNSaI _ZSt9terminate", 50)
	t.family("_ZSt18_Rb_tree_increment _ZSt18_Rb_tree_decrement", 10, reads(arg(0), bytes(nodeBytes)), reads(result, bytes(nodeBytes)))
	t.family("_ZSt29_Rb_tree_insert_and_rebalance", 40, slices.Concat(changes(arg(3), nodeBytes), changes(arg(2), nodeBytes), []effect{writes(arg(1), bytes(nodeBytes))})...)
	t.family("_ZSt28_Rb_tree_rebalance_for_erase", 40, append(changes(arg(0), nodeBytes), changes(arg(1), nodeBytes)...)...)
	t.family("_ZNSt8__detail15_List_node_base7_M_hook", 5, append(changes(arg(1), linkBytes), writes(arg(0), bytes(linkBytes)), writes(previous(arg(0)), bytes(8)))...)
	t.family("_ZNSt8__detail15_List_node_base9_M_unhook", 5, append(changes(pointerAt(arg(0)), linkBytes), changes(previous(arg(0)), linkBytes)...)...)
	t.family("_ZNKSt8__detail20_Prime_rehash_policy", 20, changes(arg(0), linkBytes)...)
	t.family("_ZSt11_Hash_bytes", 20, reads(arg(0), arg(1)))
	stdString(t)
	t.family("_ZNSt13runtime_errorC _ZNSt11logic_errorC _ZNSt12out_of_rangeC _ZNSt16invalid_argumentC", 60, writes(arg(0), bytes(linkBytes)))
	t.add("__cxa_allocate_exception", 40, renews(result, arg(0)))
	t.add("__cxa_begin_catch __cxa_free_exception __cxa_get_exception_ptr __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort __dynamic_cast __cxa_end_catch", 20)
	t.family("_ZSt16__throw_ _ZSt17__throw_ _ZSt19__throw_ _ZSt20__throw_ _ZSt21__throw_ _ZSt24__throw_ _ZSt25__throw_ _ZSt28__throw_", 20, jumps)
	t.change("__cxa_end_catch", func(m *model) { m.callsBack = true })
}

// bufferBytes covers a std::streambuf up to the end of its pointers, which str() and the like read without a call.
const bufferBytes = 56

// usesStream updates the stream, and the buffer that it may share with another, as both halves of a std::stringstream do.
func usesStream(effects ...effect) []effect {
	const offsetInTable, bufferInBase = -24, 232
	base := plus(arg(0), pointerAt(plus(pointerAt(arg(0)), bytes(offsetInTable))))
	buffer := pointerAt(plus(base, bytes(bufferInBase)))
	return slices.Concat(effects, []effect{updates(arg(0))}, changes(buffer, bufferBytes))
}

func stdStreams(t table) {
	t.family("_ZNSolsE _ZNSo9_M_insert _ZNSo3putE _ZNSo5flushE _ZSt4endl _ZSt5flush _ZNSi3getEv _ZNSi4peekEv _ZNSi6ignoreE", 200, usesStream()...)
	t.family("_ZSt16__ostream_insert _ZNSo5writeE", 30, usesStream(reads(arg(1), arg(2)))...)
	t.family("_ZNSi4readE", 30, usesStream(writes(arg(1), arg(2)))...)
	for suffix, size := range map[string]int{"b": 1, "s": 2, "t": 2, "i": 4, "j": 4, "f": 4, "l": 8, "m": 8, "x": 8, "y": 8, "d": 8} {
		t.family("_ZNSirsER"+suffix+" _ZNSi10_M_extractI"+suffix, 200, usesStream(writes(arg(1), bytes(size)))...)
	}
	t.family("_ZNSt9basic_iosIcSt11char_traitsIcEE5clearE", 200, updates(arg(0)))
	t.family("_ZNSt8ios_baseC _ZNSt8ios_baseD _ZNSt9basic_iosIcSt11char_traitsIcEE4initE", 100, writes(arg(0), bytes(1)))
	t.family("_ZNSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEE7_M_syncE", 20, writes(arg(0), bytes(bufferBytes)))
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
	t.family(constMember+"7compareEPKc", 10, append(readsAll(this), readsString(1))...)
	t.add(constMember+"7compareEmmPKc", 10, append(readsAll(this), readsString(3))...)
	t.family(constMember+"7compareEmmRKS4_", 10, append(readsAll(this), readsAll(arg(3))...)...)
	t.family(constMember+"4copyE", 10, append(readsAll(this), writes(arg(1), result))...)
	for search := range strings.FieldsSeq("4find 5rfind 13find_first_of 12find_last_of 17find_first_not_of 16find_last_not_of") {
		t.family(constMember+search+"Ecm", 10, readsAll(this)...)
		t.family(constMember+search+"EPKcmm", 20, append(readsAll(this), reads(arg(1), arg(3)))...)
	}
	t.family("_ZStrsIcSt11char_traitsIcESaIcEERSt13basic_istream _ZSt7getlineIc", 200,
		slices.Concat([]effect{mayMove(arg(1), whole(arg(1)))}, changes(arg(1), 16), usesStream(writes(pointerAt(arg(1)), whole(arg(1)))))...)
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
