package command

// This file has the flags that say how to build and run a program.

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/machine"
)

type programFlags struct {
	buildFlags
	stdin, stdout, machine, within string
	invocations                    uint64
	limits                         analysis.Limits
}

// declare leaves to the command any of these flags that it has itself.
func (p *programFlags) declare(all *pflag.FlagSet) {
	flags := newFlags()
	flags.StringVar(&p.machine, "machine", machine.Default, "take tick costs from this built-in machine or TOML `FILE`")
	p.buildFlags.declare(flags)
	flags.StringVar(&p.stdin, "stdin", "", "feed this `FILE` to the program")
	flags.StringVar(&p.stdout, "stdout", "", "save what the program prints in this `FILE`, or with - show it")
	flags.StringVar(&p.within, "within", "", "analyse only this `FUNCTION` or loop")
	flags.Uint64Var(&p.invocations, "invocations", 0, "end the run after `N` invocations of what --within names")
	limitFlags(flags, &p.limits)
	all.AddFlagSet(flags)
}

// The flags that build a program. Each may be repeated.
const (
	includeFlag = iota
	defineFlag
	libraryFlag
	libraryPathFlag
	compilerFlag
	passesFlag
	pluginFlag
)

var buildFlagTable = [...]struct{ name, short, usage string }{
	includeFlag:     {"include", "I", "look for headers in this `FOLDER`"},
	defineFlag:      {"define", "D", "define a macro, as `NAME[=VALUE]`"},
	libraryFlag:     {"library", "l", "link this `LIBRARY`; libm always is"},
	libraryPathFlag: {"library-path", "L", "look for libraries in this `FOLDER`"},
	compilerFlag:    {"cflags", "", "pass these `FLAGS` to clang"},
	passesFlag:      {"passes", "", "run this `PIPELINE` of LLVM passes before tracing, written as for opt"},
	pluginFlag:      {"pass-plugin", "", "load passes for --passes from this `LIBRARY`"},
}

// buildFlags has the values of each.
type buildFlags [len(buildFlagTable)][]string

func (b buildFlags) key() string { return fmt.Sprintf("%q", b) }

func (b *buildFlags) declare(flags *pflag.FlagSet) {
	for i, flag := range buildFlagTable {
		flags.StringArrayVarP(&b[i], flag.name, flag.short, nil, flag.usage)
	}
}

// words writes some of the flags as they would be typed. The short ones are clang's too.
func (b buildFlags) words(flags ...int) (words []string) {
	for _, i := range flags {
		name := "--" + buildFlagTable[i].name
		if short := buildFlagTable[i].short; short != "" {
			name = "-" + short
		}
		for _, value := range b[i] {
			words = append(words, name, value)
		}
	}
	return words
}
