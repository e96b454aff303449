package instrument

// This file is the table of library models: what each function costs, and what
// it touches. A cost is an estimate, in one-tick operations; each word that a
// function reads or writes adds a load or a store.

import (
	"slices"
	"strings"
	"sync"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/trace"
)

type model struct {
	class   machine.Class
	cost    int
	effects []effect
	// callsBack says that traced code may run before the function returns.
	callsBack bool
	// substitute is a function to call instead.
	substitute string
}

// threadLocals return the address of something that each thread has for itself, or that never changes.
var threadLocals = []string{"__errno_location", "__error", "__ctype_b_loc", "__ctype_tolower_loc", "__ctype_toupper_loc"}

type table map[string]model

func (t table) add(names string, cost int, effects ...effect) {
	for name := range strings.FieldsSeq(names) {
		t[name] = model{class: machine.IntegerAdd, cost: cost, effects: effects}
	}
}

// addMath adds the float and long double forms too.
func (t table) addMath(names string, cost int, effects ...effect) {
	for name := range strings.FieldsSeq(names) {
		t.add(name+" "+name+"f "+name+"l", cost, effects...)
	}
}

// family is for the names of C++ and Fortran, which vary with types. Its key in the table is their beginning, and a star.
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

func (t table) change(names string, change func(*model)) {
	for name := range strings.FieldsSeq(names) {
		m := t[name]
		change(&m)
		t[name] = m
	}
}

var models = sync.OnceValue(func() table {
	t := table{}
	for _, group := range []func(table){arithmetic, memory, text, streams, system, intrinsics, cxx, fortran} {
		group(t)
	}
	return t
})

func arithmetic(t table) {
	t.addMath("fabs fmax fmin copysign", 1)
	t.addMath("floor ceil trunc round rint nearbyint roundeven lround llround lrint llrint ldexp scalbn ilogb logb fdim nextafter fma", 8)
	t.addMath("sqrt fmod remainder cabs conj creal cimag", 60)
	t.addMath("exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh cbrt hypot erf erfc", 100)
	t.addMath("pow tgamma lgamma j0 j1 jn y0 y1 yn cexp clog cpow csqrt csin ccos ctan csinh ccosh ctanh casin cacos catan carg", 200)
	t.addMath("frexp", 8, writes(arg(1), bytes(4)))
	t.addMath("remquo", 60, writes(arg(2), bytes(4)))
	t.add("lgamma_r lgammaf_r", 200, writes(arg(1), bytes(4)))
	t.add("modf", 8, writes(arg(1), bytes(8)))
	t.add("modff", 8, writes(arg(1), bytes(4)))
	t.add("sincos", 150, writes(arg(1), bytes(8)), writes(arg(2), bytes(8)))
	t.add("sincosf", 150, writes(arg(1), bytes(4)), writes(arg(2), bytes(4)))
	t.add("__muldc3 __mulsc3 __divdc3 __divsc3 div ldiv lldiv", 40)
	t.add("abs labs llabs ffs htonl htons ntohl ntohs __isnan __isinf __finite __fpclassify isnan isinf", 2)
	t.add("isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit tolower toupper toascii", 5)
	t.add(strings.Join(threadLocals, " "), 1)

	t.add("rand random srand srandom", 30, updates(hidden("rand() state")))
	t.add("drand48 lrand48 mrand48 srand48", 40, updates(hidden("drand48() state")))
	t.add("arc4random arc4random_uniform", 40, updates(hidden("arc4random() state")))
	t.add("rand_r", 30, reads(arg(0), bytes(4)), writes(arg(0), bytes(4)))
	t.add("erand48 nrand48 jrand48", 40, reads(arg(0), bytes(6)), writes(arg(0), bytes(6)))
}

func memory(t table) {
	t.add("memcpy memmove mempcpy", 5, moves(trace.Read, 1, 2), moves(trace.Write, 0, 2))
	t.add("bcopy", 5, moves(trace.Read, 0, 2), moves(trace.Write, 1, 2))
	t.add("memset", 5, moves(trace.Write, 0, 2))
	t.add("bzero explicit_bzero", 5, moves(trace.Write, 0, 1))
	t.add("memcmp bcmp", 5, reads(arg(0), compared(arg(2), atDifference)), reads(arg(1), compared(arg(2), atDifference)))
	t.add("memchr", 5, reads(arg(0), upToResult(arg(2))))
	t.add("memmem", 20, reads(arg(0), when(result, "eq", bytes(0), arg(1), plus(minus(result, arg(0)), arg(3)))), reads(arg(2), arg(3)))
	t.add("memrchr", 5, reads(arg(0), arg(2)))

	t.add("malloc valloc _Znwm _Znam _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t _ZnwmSt11align_val_t _ZnamSt11align_val_t", 30, renews(result, arg(0)))
	t.add("calloc", 40, renews(result, times(arg(0), arg(1))))
	t.add("aligned_alloc memalign", 40, renews(result, arg(1)))
	t.add("posix_memalign", 40, writes(arg(0), bytes(8)), renews(pointerAt(arg(0)), when(result, "eq", bytes(0), arg(2), bytes(0))))
	t.add("realloc", 40, reallocates(arg(1)))
	t.add("reallocarray", 40, reallocates(times(arg(1), arg(2))))
	t.add("free _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvSt11align_val_t _ZdaPvSt11align_val_t _ZdlPvmSt11align_val_t", 25, early(releases(arg(0), blockAt(arg(0)))))
	t.add("mmap", 500, renews(result, when(result, "eq", bytes(-1), bytes(0), arg(1))))
	t.add("munmap", 500, releases(arg(0), arg(1)))

	all := times(arg(1), arg(2))
	t.add("qsort qsort_r", 30, early(reads(arg(0), all)), writes(arg(0), all))
	t.add("bsearch lfind", 10) // the comparison function does all the reading
	t.change("qsort qsort_r bsearch lfind", func(m *model) { m.callsBack = true })
}

// upToResult is how much a search of the first argument read: to what it found, or else all.
func upToResult(all quantity) quantity {
	return when(result, "eq", bytes(0), all, plus(minus(result, arg(0)), bytes(1)))
}

func text(t table) {
	first, second := stringAt(arg(0)), stringAt(arg(1))
	compares := func(limit quantity, mode int) []effect {
		return []effect{reads(arg(0), compared(limit, mode)), reads(arg(1), compared(limit, mode))}
	}
	t.add("strlen strrchr rindex atoi atol atoll", 10, readsString(0))
	t.add("strnlen", 10, reads(arg(0), stringUpTo(arg(0), arg(1))))
	t.add("strchr index strchrnul", 10, reads(arg(0), stringUpTo(arg(0), upToResult(unbounded))))
	t.add("strpbrk", 10, reads(arg(0), stringUpTo(arg(0), upToResult(unbounded))), readsString(1))
	t.add("strstr strcasestr", 20, reads(arg(0), stringUpTo(arg(0), when(result, "eq", bytes(0), unbounded, plus(minus(result, arg(0)), minus(second, bytes(1)))))), readsString(1))
	t.add("strspn strcspn", 10, reads(arg(0), plus(result, bytes(1))), readsString(1))
	t.add("strcmp strcoll", 5, compares(unbounded, atDifferenceOrEnd)...)
	t.add("strncmp", 5, compares(arg(2), atDifferenceOrEnd)...)
	t.add("strcasecmp", 10, compares(unbounded, atDifferenceOrEndIgnoringCase)...)
	t.add("strncasecmp", 10, compares(arg(2), atDifferenceOrEndIgnoringCase)...)
	t.add("strcpy stpcpy", 5, reads(arg(1), first), writes(arg(0), first))
	t.add("strncpy stpncpy", 5, reads(arg(1), stringUpTo(arg(1), arg(2))), writes(arg(0), arg(2)))
	t.add("strlcpy", 5, readsString(1), writes(arg(0), stringUpTo(arg(0), arg(2))))
	end := plus(arg(0), minus(first, bytes(1)))
	t.add("strcat", 10, early(readsString(0)), early(readsString(1)), early(writes(end, second)))
	t.add("strncat", 10, early(readsString(0)), early(reads(arg(1), stringUpTo(arg(1), arg(2)))), early(writes(end, when(stringUpTo(arg(1), arg(2)), "eq", arg(2), plus(arg(2), bytes(1)), stringUpTo(arg(1), arg(2))))))
	t.add("strdup strndup", 40, reads(arg(0), stringAt(result)), renews(result, stringAt(result)), writes(result, stringAt(result)))
	token := []effect{readsString(1), reads(result, stringAt(result)), writes(plus(result, minus(stringAt(result), bytes(1))), when(result, "eq", bytes(0), bytes(0), bytes(1)))}
	t.add("strtok", 20, append(token, updates(hidden("strtok() state")))...)
	t.add("strtok_r", 20, slices.Concat([]effect{reads(arg(2), when(arg(0), "eq", bytes(0), bytes(8), bytes(0)))}, token, []effect{writes(arg(2), bytes(8))})...)
	t.add("strsep", 20, slices.Concat([]effect{reads(arg(0), bytes(8))}, token, []effect{writes(arg(0), bytes(8))})...)

	// A number is read to where it ends, if the caller asks where that is.
	number := stringUpTo(arg(0), when(arg(1), "eq", bytes(0), unbounded, plus(minus(pointerAt(arg(1)), arg(0)), bytes(1))))
	t.add("strtol strtoul strtoll strtoull strtoimax strtoumax", 60, reads(arg(0), number), writes(arg(1), bytes(8)))
	t.add("strtod strtof strtold", 200, reads(arg(0), number), writes(arg(1), bytes(8)))
	t.add("atof", 200, readsString(0))

	printed := plus(result, bytes(1))
	t.add("sprintf", 200, prints(1), writes(arg(0), printed))
	t.add("vsprintf", 200, printsList(1), writes(arg(0), printed))
	t.add("snprintf", 200, prints(2), writes(arg(0), when(printed, "ult", arg(1), printed, arg(1))))
	t.add("vsnprintf", 200, printsList(2), writes(arg(0), when(printed, "ult", arg(1), printed, arg(1))))
	allocated := []effect{writes(arg(0), bytes(8)), renews(pointerAt(arg(0)), printed), writes(pointerAt(arg(0)), printed)}
	t.add("asprintf", 240, append([]effect{prints(1)}, allocated...)...)
	t.add("vasprintf", 240, append([]effect{printsList(1)}, allocated...)...)
	t.add("sscanf", 200, readsString(0), scans(1))
}

// A stream is one location, which every operation on it updates.
func streams(t table) {
	in, out, errors := standard(0), standard(1), standard(2)
	t.add("printf", 200, prints(0), updates(out))
	t.add("vprintf", 200, printsList(0), updates(out))
	t.add("fprintf", 200, prints(1), updates(arg(0)))
	t.add("vfprintf", 200, printsList(1), updates(arg(0)))
	t.add("scanf", 200, scans(0), updates(in))
	t.add("fscanf", 200, scans(1), updates(arg(0)))
	t.add("puts", 30, readsString(0), updates(out))
	t.add("perror", 200, readsString(0), updates(errors))
	t.add("fputs", 30, readsString(0), updates(arg(1)))
	t.add("putchar", 10, updates(out))
	t.add("getchar", 10, updates(in))
	t.add("putc fputc ungetc", 10, updates(arg(1)))
	t.add("getc fgetc", 10, updates(arg(0)))
	t.add("fflush fseek fseeko rewind clearerr setbuf setvbuf setlinebuf", 50, updates(arg(0)))
	t.add("feof ferror ftell ftello", 5, reads(arg(0), bytes(1)))
	t.add("fileno", 5)
	lineRead := stringUpTo(arg(0), when(result, "eq", bytes(0), bytes(0), unbounded))
	t.add("fgets", 30, writes(arg(0), lineRead), updates(arg(2)))
	t.add("gets", 30, writes(arg(0), lineRead), updates(in))
	t.add("fread", 30, writes(arg(0), times(arg(1), result)), updates(arg(3)))
	t.add("fwrite", 30, reads(arg(0), times(arg(1), arg(2))), updates(arg(3)))
	line := []effect{reads(arg(0), bytes(8)), reads(arg(1), bytes(8)), writes(pointerAt(arg(0)), plus(result, bytes(1))), writes(arg(0), bytes(8)), writes(arg(1), bytes(8))}
	t.add("getline", 40, append(slices.Clip(line), updates(arg(2)))...)
	t.add("getdelim", 40, append(slices.Clip(line), updates(arg(3)))...)
}

// All files are one state, since two names or descriptors may lead to one file.
func system(t table) {
	files := updates(hidden("the file system"))
	t.add("fopen freopen", 1000, opens(0), readsString(0), readsString(1), files)
	t.add("open", 500, opens(0), readsString(0), files)
	t.add("fclose", 1000, early(reads(arg(0), bytes(1))), releases(arg(0), bytes(1)), files)
	t.add("creat remove unlink mkdir rmdir", 500, opens(0), readsString(0), files)
	t.add("rename", 500, opens(0), opens(1), readsString(0), readsString(1), files)
	t.add("close lseek fsync fdopen tmpfile", 500, files)
	t.add("read pread", 500, writes(arg(1), result), files)
	t.add("write pwrite", 500, reads(arg(1), result), files)
	t.add("dprintf", 700, prints(1), files)
	t.add("vdprintf", 700, printsList(1), files)
	// A lock orders nothing that the data under it does not, and only one thread is traced.
	t.add("pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock pthread_spin_lock pthread_spin_unlock pthread_rwlock_rdlock "+
		"pthread_rwlock_wrlock pthread_rwlock_unlock mtx_lock mtx_unlock pthread_self", 20)
	t.add("getenv", 50, readsString(0))
	t.add("clock difftime getpid getuid isatty sysconf getpagesize strerror sleep usleep atexit __cxa_atexit", 50)
	t.add("time", 50, writes(arg(0), bytes(8)))
	t.add("gettimeofday", 50, writes(arg(0), bytes(16)))
	t.add("clock_gettime", 50, writes(arg(1), bytes(16)))
	t.add("timespec_get", 50, writes(arg(0), bytes(16)))

	t.add("getrusage", 500, writes(arg(1), bytes(144)))
	t.add("times", 500, writes(arg(0), bytes(32)))
	t.add("getopt getopt_long getopt_long_only", 100, readsString(2), updates(hidden("getopt() state")))
	t.add("setlocale setenv unsetenv putenv", 500, updates(hidden("the process")))
	t.add("access", 500, opens(0), readsString(0), files)
	const calendarBytes = 56
	t.add("localtime gmtime", 300, reads(arg(0), bytes(8)), writes(result, bytes(calendarBytes)))
	t.add("localtime_r gmtime_r", 300, reads(arg(0), bytes(8)), writes(arg(1), bytes(calendarBytes)))
	t.add("mktime timegm", 300, reads(arg(0), bytes(calendarBytes)), writes(arg(0), bytes(calendarBytes)))
	t.add("ctime", 500, reads(arg(0), bytes(8)), writes(result, stringAt(result)))
	t.add("asctime", 300, reads(arg(0), bytes(calendarBytes)), writes(result, stringAt(result)))
	t.add("strftime", 300, readsString(2), reads(arg(3), bytes(calendarBytes)), writes(arg(0), plus(result, bytes(1))))

	t.add("exit quick_exit _exit _Exit abort __assert_fail __assert_rtn", 0, exits)
	t.add("setjmp _setjmp sigsetjmp __sigsetjmp", 20, lands)
	t.add("longjmp _longjmp siglongjmp __cxa_throw __cxa_rethrow", 20, jumps)
	t.add("signal __sysv_signal sigaction vfork", 500, updates(hidden("the process")))
	t.change("exit quick_exit setjmp _setjmp sigsetjmp __sigsetjmp longjmp _longjmp siglongjmp __cxa_throw __cxa_rethrow vfork", func(m *model) { m.callsBack = true })
	t.change("signal", func(m *model) { m.substitute = "__headroom_signal" })
	t.change("__sysv_signal", func(m *model) { m.substitute = "__headroom_signal_once" })
	t.change("sigaction", func(m *model) { m.substitute = "__headroom_sigaction" })
	t.change("vfork", func(m *model) { m.substitute = "__headroom_fork" })
}

// An intrinsic that is not here has the model of the library function with its name.
func intrinsics(t table) {
	t.add("llvm.assume llvm.expect llvm.is llvm.objectsize llvm.invariant llvm.experimental llvm.stacksave llvm.va_end "+
		"llvm.threadlocal llvm.ptrmask llvm.prefetch llvm.frameaddress llvm.returnaddress llvm.var llvm.ptr llvm.eh llvm.donothing llvm.launder llvm.strip", 0)
	t.add("llvm.lifetime", 0, endsLife)
	t.add("llvm.stackrestore", 0, pops)
	t.add("llvm.memcpy llvm.memmove", 0, moves(trace.Read, 1, 2), moves(trace.Write, 0, 2))
	t.add("llvm.memset", 0, moves(trace.Write, 0, 2))
	t.add("llvm.va_start", 2, writes(arg(0), vaList))
	t.add("llvm.va_copy", 2, reads(arg(1), vaList), writes(arg(0), vaList))
	t.add("llvm.trap llvm.debugtrap llvm.ubsantrap", 0, exits)
	t["llvm.fmuladd"] = model{class: machine.DoubleMultiply, cost: 1}
}

// plainName undoes the variations that headers make to a function's name.
func plainName(symbol string) string {
	symbol, _, _ = strings.Cut(strings.TrimPrefix(symbol, "\x01_"), "$")
	for _, prefix := range []string{"__isoc99_", "__isoc23_", "_IO_"} {
		symbol = strings.TrimPrefix(symbol, prefix)
	}
	return strings.TrimSuffix(strings.TrimSuffix(symbol, "_unlocked"), "64")
}

func modelOf(call *ir.Value) (model, bool) {
	intrinsic, isIntrinsic := strings.CutPrefix(call.Callee.Symbol(), "llvm.")
	if !isIntrinsic {
		return models().find(plainName(call.Callee.Symbol()))
	}
	name, _, _ := strings.Cut(intrinsic, ".")
	if m, known := models()["llvm."+name]; known {
		return m, true
	}
	if m, known := models()[name]; known {
		return m, true
	}
	return model{class: machine.IntegerAdd, cost: 1}, !slices.ContainsFunc(call.OperandTypes, func(typ string) bool { return strings.Contains(typ, "ptr") })
}

// isHarmless reports whether a library call is known to change nothing.
func isHarmless(call *ir.Value) bool {
	m, known := modelOf(call)
	return known && !m.callsBack && !slices.ContainsFunc(m.effects, func(e effect) bool { return !e.readsOnly })
}
