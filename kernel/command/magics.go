package command

// This file has the table of magics: the cells that define a name for later ones.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/tracefile"
	"github.com/headroom/headroom/kernel/stale"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

const machineExtension = ".toml"

// A magic defines what a file with its extension would hold.
type magic struct {
	name, extension, usage, help string
	// check finds faults while the cell is in view, and says what was defined.
	check func(context.Context, *Call, definition) ([]doc.Block, error)
}

var magics = []magic{
	{"%%c", ".c", "NAME [-I FOLDER] [-D MACRO] [-l LIBRARY] [--cflags FLAGS]",
		"A C source file, compiled at once. Line numbers are the cell's. A command may name several such cells, and files beside them.", checkSource},
	{"%%cpp", ".cpp", "NAME [-I FOLDER] [-D MACRO] [-l LIBRARY] [--cflags FLAGS]", "A C++ source file, as for `%%c`.", checkSource},
	{"%%fortran", ".F90", "NAME [-I FOLDER] [-D MACRO] [-l LIBRARY] [--cflags FLAGS]", "A free-form Fortran source file, as for `%%c`.", checkSource},
	{"%%trace", textExtension, "NAME",
		"A text trace, one event a line: `tick N`, `read ADDR SIZE`, `write ADDR SIZE`, `free ADDR SIZE`, `loop NAME`, `iter`, `end`, `call NAME`, `return`.", checkTrace},
	{"%%machine", machineExtension, "NAME",
		"A machine description in TOML, for `--machine NAME`. Under `[latency]`, give each class of operation its ticks, as in `load = 4`.", checkMachine},
	{studyMagic, studyExtension, "NAME", "A study in TOML, for `study NAME`. Its programs and machines may be cells.", checkStudy},
	{scheduleMagic, scheduleExtension, "NAME",
		"A loop's schedule, for `schedule --schedule NAME`: a line `interval 2`, then lines such as `0: A B`. `schedule --method modulo` lists the operations.", checkSchedule},
}

func magicNames() (names []string) {
	for _, m := range magics {
		names = append(names, m.name)
	}
	return names
}

func findMagic(name string) (magic, error) {
	if i := slices.Index(magicNames(), name); i >= 0 {
		return magics[i], nil
	}
	return magic{}, fmt.Errorf("there is no %s%s", name, spell.Hint(name, magicNames()))
}

// A definition is a cell that stands for a file.
type definition struct {
	magic, name, extension, text string
	build                        buildFlags
}

// file is what the definition is called in positions and messages.
func (d definition) file() string { return strings.TrimSuffix(d.name, d.extension) + d.extension }

func (d definition) isSource() bool { return isSource(d.extension) }

func (d definition) isProgram() bool {
	return d.extension != machineExtension && d.magic != scheduleMagic
}

var definitionName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.+-]*$`)

// define keeps even a faulty definition, lest later commands answer for the text before it.
func (n *notebook) define(ctx context.Context, words []string, text string, screen Screen) error {
	m, err := findMagic(words[0])
	if err != nil {
		return err
	}
	d, err := m.read(words[1:], text)
	if err != nil {
		return err
	}
	if n.definitions[d.name] = d; d.isProgram() {
		n.last = invocation{operands: []string{d.name}}
	}
	defer n.session.builds.trim()
	blocks, err := m.check(ctx, &Call{Session: n.session, Screen: screen, watch: stale.Begin()}, d)
	if err != nil {
		return err
	}
	// Under the program's own file name, the listing would draw the links of answers about other versions.
	n.shown.add(quoted(words), doc.New("", doc.Listing{File: "cell " + d.file(), Source: text}))
	return screen.Show(doc.New("", blocks...))
}

func (m magic) read(words []string, text string) (definition, error) {
	d := definition{magic: m.name, extension: m.extension, text: text}
	flags := newFlags()
	if d.isSource() {
		d.build.declare(flags)
	}
	if err := flags.Parse(words); err != nil {
		return d, fmt.Errorf("%w; write %s %s", err, m.name, m.usage)
	}
	d.name = flags.Arg(0)
	switch {
	case flags.NArg() != 1:
		return d, fmt.Errorf("%s needs one name, with its text on the lines below, as in %s example", m.name, m.name)
	case !definitionName.MatchString(d.name):
		return d, fmt.Errorf("%q cannot be a name; use letters, digits and _ . + -", d.name)
	case filepath.Ext(d.name) == ".h":
		return d, fmt.Errorf("a cell cannot be a header; save %s as a file beside the notebook, and #include it", d.name)
	}
	return d, nil
}

// undefinedSymbol knows the words of GNU's linker, LLVM's and Apple's.
var undefinedSymbol = regexp.MustCompile("undefined reference to [`'](\\w+)'|undefined symbol: (\\w+)|\"_(\\w+)\", referenced from")

func checkSource(ctx context.Context, call *Call, d definition) ([]doc.Block, error) {
	run, err := call.openLive(ctx, []string{d.name}, nil)
	if failure, ok := errors.AsType[*toolchain.Failure](err); ok && undefinedSymbol.MatchString(failure.Message) {
		var lacks []string
		for _, match := range undefinedSymbol.FindAllStringSubmatch(failure.Message, -1) {
			lacks = append(lacks, cmp.Or(match[1:]...))
		}
		slices.Sort(lacks)
		return []doc.Block{doc.Code(d.name).Plain(" is part of a program. Name it together with whatever defines ").Code(strings.Join(slices.Compact(lacks), ", ")).Plain(".")}, nil
	}
	if err != nil {
		return nil, err
	}
	return []doc.Block{doc.Code(d.name).Plainf(" is a program with %s.", display.Count(len(run.Program().Loops), "loop"))}, nil
}

func checkTrace(_ context.Context, _ *Call, d definition) ([]doc.Block, error) {
	text, err := tracefile.ReadText(d.file(), strings.NewReader(d.text))
	if err != nil {
		return nil, err
	}
	return []doc.Block{doc.Code(d.name).Plainf(" is a trace with %s.", display.Count(len(text.Program().Loops), "loop"))}, nil
}

func checkMachine(_ context.Context, _ *Call, d definition) ([]doc.Block, error) {
	m, err := machine.Parse(d.name, []byte(d.text))
	if err != nil {
		return nil, err
	}
	return []doc.Block{doc.Code(d.name).Plain(" is a machine: ").With(reports.Costs(m)...).Plain(".")}, nil
}

// defined finds the cell that a name stands for. Cells come before bundled names and files.
func (c *Call) defined(name string) (definition, bool) {
	n := c.Session.notebook
	if n == nil {
		return definition{}, false
	}
	d, found := n.definitions[name]
	c.watch.Assume(func() bool {
		now := n.definitions[name]
		return now.extension == d.extension && now.text == d.text && now.build.key() == d.build.key()
	})
	return d, found
}

func (d definition) misused(as string) error {
	return fmt.Errorf("%s is a %s cell, which cannot be %s; give the two different names", d.name, d.magic, as)
}
