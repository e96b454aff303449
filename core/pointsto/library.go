package pointsto

// This file has the library functions that keep no pointer and call nothing of
// the program's. Any other is unseen code, to which its arguments escape.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

type routine struct {
	// flows returns what the result may point to, or nil.
	flows     func(c libraryCall) *node
	allocates bool
}

type libraryCall struct {
	*instance
	v *ir.Value
}

// arg is an argument. One that the call lacks may be anything.
func (c libraryCall) arg(i int) *node {
	if i >= len(c.v.Operands) {
		return c.unknown
	}
	return c.value(c.v.Operands[i])
}

// integers are the arguments that have another type than a pointer's, and yet may be one.
func (c libraryCall) integers() (values []*ir.Value) {
	for i, v := range c.v.Operands {
		if c.v.OperandTypes[i] == "i64" {
			values = append(values, v)
		}
	}
	return values
}

// withContents gives the arguments and all that they point to.
func (c libraryCall) withContents() *node {
	all := c.union(c.v.Operands)
	c.flow(c.load(c.union(c.v.Operands), 0), all)
	return all
}

// unfollowed begin the names of functions that move control or addresses in ways that the analysis does not know.
const unfollowed = "swapcontext setcontext llvm.coro. llvm.eh.sjlj. llvm.frameaddress fopencookie funopen register_printf_ _ZSt15set_new_handler _ZSt13set_terminate"

// throwers are how C++'s containers report errors.
const throwers = "_ZSt20__throw_length_error _ZSt17__throw_bad_alloc _ZSt28__throw_bad_array_new_length _ZSt24__throw_out_of_range_fmt _ZSt20__throw_out_of_range"

func (in *instance) callLibrary(v *ir.Value) *node {
	symbol := v.Callee.Symbol()
	name := strings.TrimPrefix(strings.TrimPrefix(symbol, "__isoc99_"), "__isoc23_")
	intrinsic, isIntrinsic := strings.CutPrefix(symbol, "llvm.")
	if isIntrinsic {
		name, _, _ = strings.Cut(intrinsic, ".")
		name = "llvm." + name
	}
	r, known := in.routines[name]
	c, isFortran := libraryCall{in, v}, strings.HasPrefix(name, "_Fortran")
	hasPointer := func(typ string) bool { return strings.Contains(typ, "ptr") || typ[0] == '%' }
	switch {
	case hasPrefixIn(symbol, unfollowed):
		in.giveUp()
	case known && (!isFortran || in.Closed && !in.derivedTypes):
		in.reached[v] = in.union(c.integers())
		if isFortran {
			in.reached[v] = c.withContents()
		}
		return r.flows(c)
	case hasPrefixIn(name, throwers):
		return nil
	case (isIntrinsic || in.InLibrary(symbol)) && !hasPointer(v.Type) && !slices.ContainsFunc(v.OperandTypes, hasPointer) && !strings.HasPrefix(name, "_"):
		return in.blurred(in.union(v.Operands))
	}
	return in.callUnseen(v)
}

func libraryRoutines() map[string]routine {
	table := map[string]routine{}
	add := func(names string, allocates bool, flows func(libraryCall) *node) {
		for name := range strings.FieldsSeq(names) {
			table[name] = routine{flows, allocates}
		}
	}
	add("free _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvSt11align_val_t _ZdaPvSt11align_val_t _ZdlPvmSt11align_val_t bzero "+
		"strlen strnlen strcmp strncmp strcasecmp strncasecmp strspn strcspn memcmp bcmp atoi atof rand_r erand48 frexp frexpf modf modff sincos sincosf "+
		"time gettimeofday clock_gettime fclose fflush feof ferror fseek ftell rewind exit _exit abort __assert_fail __muldc3 __mulsc3 __divdc3 __divsc3 "+
		"__cxa_guard_acquire __cxa_guard_release llvm.lifetime llvm.prefetch llvm.stackrestore llvm.va_end llvm.objectsize "+
		"_FortranAAllocatableSetBounds _FortranAAllocatableDeallocate _FortranAioEndIoStatement _FortranAProgramStart _FortranAProgramEndStatement "+
		"_FortranAStopStatement _FortranAStopStatementText _FortranAReportFatalUserError _FortranARandomNumber _FortranACpuTime",
		false, func(libraryCall) *node { return nil })
	add("fopen fopen64 llvm.stacksave __errno_location __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc _FortranAioBeginExternalListOutput _FortranAioBeginExternalFormattedOutput",
		false, func(c libraryCall) *node { return c.unknown })
	add("llvm.threadlocal", false, func(c libraryCall) *node { return c.arg(0) })
	add("strchr strrchr strstr strpbrk memchr", false, func(c libraryCall) *node { return c.blurred(c.arg(0)) })

	add("malloc calloc valloc aligned_alloc memalign _Znwm _Znam _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t _ZnwmSt11align_val_t _ZnamSt11align_val_t",
		true, func(c libraryCall) *node { return c.allocate(&object{}) })
	add("posix_memalign _FortranAAllocatableAllocate", true, func(c libraryCall) *node {
		c.store(c.allocate(&object{}), c.arg(0), wordBytes)
		return nil
	})
	add("realloc reallocarray", true, func(c libraryCall) *node { // the result may be the old block, and so holds what that does
		block := c.allocate(&object{})
		c.flow(c.arg(0), block)
		return block
	})
	add("strdup strndup", true, func(c libraryCall) *node {
		block := c.allocate(&object{})
		c.copy(block, c.arg(0), 0)
		return block
	})
	add("_FortranAAssign", true, func(c libraryCall) *node {
		c.store(c.allocate(&object{}), c.arg(0), wordBytes)
		c.store(c.load(c.load(c.arg(1), wordBytes), 0), c.load(c.arg(0), wordBytes), 0)
		return nil
	})

	add("memcpy memmove strcpy strncpy llvm.memcpy llvm.memmove llvm.va_copy", false, func(c libraryCall) *node {
		var size int64
		if len(c.v.Operands) > 2 {
			size, _ = c.v.Operands[2].Int()
		}
		c.copy(c.arg(0), c.arg(1), uint64(size))
		return c.arg(0)
	})
	add("strcat strncat", false, func(c libraryCall) *node {
		c.copy(c.blurred(c.arg(0)), c.arg(1), 0)
		return c.arg(0)
	})
	add("memset llvm.memset", false, func(c libraryCall) *node {
		c.store(c.arg(1), c.arg(0), 0)
		return c.arg(0)
	})
	add("llvm.va_start", false, func(c libraryCall) *node {
		c.store(c.unknown, c.arg(0), 0)
		return nil
	})

	add("printf fprintf puts fputs putchar putc fputc putchar_unlocked fwrite write perror _FortranAioOutputAscii _FortranAioOutputLogical "+
		"_FortranAioOutputInteger32 _FortranAioOutputInteger64 _FortranAioOutputReal32 _FortranAioOutputReal64", false, func(c libraryCall) *node {
		c.flow(c.withContents(), c.printed)
		return nil
	})
	add("_FortranAioOutputDescriptor", false, func(c libraryCall) *node {
		c.flow(c.load(c.load(c.arg(1), wordBytes), 0), c.printed)
		return nil
	})
	add("sprintf snprintf", false, func(c libraryCall) *node {
		all := c.withContents()
		c.flow(all, c.printed)
		c.store(c.blurred(all), c.arg(0), 0)
		return nil
	})
	add("getchar getchar_unlocked getc fgetc", false, func(c libraryCall) *node { return c.input() })
	add("scanf fscanf sscanf fread read fgets", false, func(c libraryCall) *node {
		c.flow(c.load(c.arg(0), 0), c.printed)
		c.store(c.input(), c.union(c.v.Operands), 0)
		if !ir.IsPointer(c.v.Type) {
			return nil
		}
		return c.arg(0)
	})
	add("__cxa_atexit", false, func(c libraryCall) *node { // the object that it is to destroy does not escape
		c.watch(c.arg(0), func(r Region) {
			if b := c.objectAt(r.Object).body; b != nil && len(b.Params) == 1 {
				destructor := c.instantiate(b, true)
				c.nest(c.unseen.context, destructor.context)
				destructor.pass(c.arg(1), b.Params[0])
			} else {
				c.callUnseen(c.v)
			}
		})
		return nil
	})
	return table
}
