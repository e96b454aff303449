package wrapper

// This file reads a compiler's command line.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/toolchain"
)

// An option is a flag with its value, if that is a separate word, or else an input file.
type option []string

func (o option) isInput() bool { return o[0] == "-" || !strings.HasPrefix(o[0], "-") }

// matches takes names separated by spaces. A star ends one that is only a beginning.
func (o option) matches(names string) bool {
	for name := range strings.FieldsSeq(names) {
		if prefix, open := strings.CutSuffix(name, "*"); o[0] == name || open && strings.HasPrefix(o[0], prefix) {
			return true
		}
	}
	return false
}

// value reads both "-Lfolder" and "-L folder".
func (o option) value(name string) string {
	if len(o) > 1 {
		return o[1]
	}
	return strings.TrimPrefix(strings.TrimPrefix(o[0], name), "=")
}

const (
	takesValue = "-o --output -x -I -D -U -L -l -B -F -T -e -u -z -J -MF -MT -MQ -MJ -include -imacros -include-pch -isystem -iquote " +
		"-idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib -cxx-isystem -ivfsoverlay --sysroot -target -arch -rpath " +
		"-Xclang -Xflang -Xlinker -Xassembler -Xpreprocessor -Xanalyzer -mllvm -mmlir --param --config -resource-dir -framework " +
		"-module-dir -fintrinsic-modules-path --serialize-diagnostics -serialize-diagnostics -dumpdir"
	makesNoCode = "-E -S -M -MM -fsyntax-only -emit-llvm -emit-ast --analyze --precompile -### --version --help -help " +
		"-dumpversion -dumpmachine -print-* --print-* -cc1 -cc1as -fc1"
	forLinker = "-l* -L* -Wl,* -Xlinker -T* -e -u -z -rpath -shared* -static* -rdynamic -pie -no-pie -r -s -nostdlib -nostartfiles -nodefaultlibs -fuse-ld=* --ld-path=*"
	// forNativeCode are the flags that write more files, or add code that is not the program's own.
	forNativeCode = "-c -M* -Wp,-M* -save-temps* --save-temps* --serialize-diagnostics -serialize-diagnostics -ftime-* -fstack-usage " +
		"-fsave-optimization-record* -foptimization-record-* --coverage -coverage -ftest-coverage -fcoverage-* -fprofile-* -pg -finstrument-* " +
		"-fsanitize* -fstack-protector* -g* -fdebug-prefix-map=* -include-pch -fpch-*"
	linkTimeOptimization = "-flto* -fwhole-program-vtables -fvirtual-function-elimination -ffat-lto-objects -fno-fat-lto-objects"

	deepestResponseFile = 16
)

func options(words []string) (all []option) {
	for len(words) > 0 {
		length := 1
		if len(words) > 3 && words[0] == "-Xclang" && words[1] == "-include-pch" {
			all, words = append(all, option{words[1], words[3]}), words[4:]
			continue
		} else if len(words) > 1 && option(words).matches(takesValue) {
			length = 2
		}
		all, words = append(all, words[:length]), words[length:]
	}
	return all
}

// A source is an input that the front end takes. Its language is that of -x, if any.
type source struct{ path, language string }

// A line is what a compiler was asked to do, and where.
type line struct {
	folder  string
	sources []source
	// frontEnd are the flags that bear on what a source means. Link are the linker's flags and its other inputs, in order.
	frontEnd []string
	link     []option
	output   string

	makesCode, links bool
	// withoutLTO is the whole line less the flags that would leave no object to hold a record, or nil if it has none.
	withoutLTO []string
}

func parse(language Language, folder string, args []string) *line {
	l, forced, inputs := &line{folder: folder, makesCode: true, links: true}, "", 0
	args = expand(folder, args, deepestResponseFile)
	for _, o := range options(args) {
		switch {
		case o.isInput():
			inputs++
			l.addInput(language, source{o[0], forced})
		case o.matches(makesNoCode):
			l.makesCode = false
		case o.matches("-c --compile"):
			l.links = false
		case o.matches("--output --output=*"):
			l.output = o.value("--output")
		case o.matches("-o*"):
			l.output = o.value("-o")
		case o.matches("-x*"):
			forced = strings.TrimPrefix(o.value("-x"), "none")
		case o.matches(linkTimeOptimization):
			l.withoutLTO = slices.DeleteFunc(slices.Clone(args), func(word string) bool { return option{word}.matches(linkTimeOptimization) })
		case o.matches(forLinker):
			l.link = append(l.link, o)
		case o.matches("-ffile-prefix-map=*"): // __FILE__ must be as it is natively, and positions true
			l.frontEnd = append(l.frontEnd, "-fmacro-prefix-map="+o.value("-ffile-prefix-map"))
		case o.matches("-stdlib=* --sysroot*"):
			l.frontEnd, l.link = append(l.frontEnd, o...), append(l.link, o)
		case !o.matches(forNativeCode):
			l.frontEnd = append(l.frontEnd, o...)
		}
	}
	l.makesCode = l.makesCode && inputs > 0 && (l.links || len(l.sources) > 0)
	return l
}

func (l *line) addInput(language Language, s source) {
	extension := filepath.Ext(s.path)
	switch {
	case s.language == "" && language == CXX && extension == ".c":
		l.sources = append(l.sources, source{s.path, "c++"})
	case s.language == "" && slices.Contains(toolchain.SourceExtensions, extension) && toolchain.IsFortran(s.path) == (language == Fortran),
		slices.Contains([]string{"c", "c++", "cpp-output", "c++-cpp-output", "f95", "f95-cpp-input"}, s.language):
		l.sources = append(l.sources, s)
	case s.language != "":
		l.link = append(l.link, option{"-x", s.language}, option{s.path}, option{"-x", "none"})
	default:
		l.link = append(l.link, option{s.path})
	}
}

// outputOf names the file that a source's code goes to.
func (l *line) outputOf(s source) string {
	switch name := filepath.Base(s.path); {
	case l.output != "":
		return l.output
	case l.links:
		return "a.out"
	default:
		return strings.TrimSuffix(name, filepath.Ext(name)) + ".o"
	}
}

// expand replaces each @FILE by its words. Only regular files are read, since reading a pipe would empty it for the compiler.
func expand(folder string, args []string, depth int) (words []string) {
	for _, arg := range args {
		if name, found := strings.CutPrefix(arg, "@"); found && depth > 0 && isRegular(toolchain.Within(folder, name)) {
			if text, err := os.ReadFile(toolchain.Within(folder, name)); err == nil {
				words = append(words, expand(folder, split(string(text)), depth-1)...)
				continue
			}
		}
		words = append(words, arg)
	}
	return words
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// split reads words as clang does. Unlike in a shell, only quotes and backslashes are special.
func split(text string) (words []string) {
	var word []byte
	var quote byte
	text += "\n"
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+2 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 || !strings.ContainsRune(" \t\r\n", rune(c)):
			word = append(word, c)
		case len(word) > 0:
			words, word = append(words, string(word)), nil
		}
	}
	return words
}
