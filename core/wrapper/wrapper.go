// Package wrapper stands in for a compiler in other people's builds, and reads back what they built.
//
// The real compiler runs on the user's own command line, so all that a build
// can see is native. Each object also gets a record of its source's IR. The
// linker gathers the records of just the objects that it uses, so an
// executable holds all that is needed to build its traced twin.
package wrapper

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/headroom/headroom/core/janitor"
	"github.com/headroom/headroom/core/toolchain"
)

// A Language is named as its compiler is.
type Language string

// The languages.
const (
	C       Language = "cc"
	CXX     Language = "c++"
	Fortran Language = "fc"
)

const standardInput = "<stdin>"

// Compile does what the language's compiler would, on this process's standard
// streams, and returns its exit status. An error is a failure of headroom's own.
func Compile(ctx context.Context, tools *toolchain.Toolchain, language Language, args []string) (status int, err error) {
	folder, err := os.Getwd()
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder) // so that ".." means what it does to the compiler
	}
	if err != nil {
		return 0, err
	}
	l := parse(language, folder, args)
	native, err := nativeCommand(ctx, tools, language, l, args)
	if err != nil {
		return 0, err
	}
	if !l.makesCode {
		return statusOf(native.Run())
	}
	scratch, err := janitor.Folder()
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	if slices.ContainsFunc(l.sources, func(s source) bool { return s.path == "-" }) {
		if native.Stdin, err = keepInput(scratch); err != nil {
			return 0, err
		}
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var notes map[string][]byte
	recorded := make(chan error, 1)
	record := func() {
		var err error
		notes, err = l.sourceNotes(ctx, tools, scratch)
		recorded <- err
	}
	if language != Fortran {
		go record()
	}
	if status, err = statusOf(native.Run()); status != 0 || err != nil {
		cancel()
	}
	if language == Fortran { // only now are its module files whole
		record()
	}
	if recordErr := <-recorded; status == 0 && err == nil {
		err = cmp.Or(recordErr, ctx.Err())
		if err == nil {
			err = l.attachAll(ctx, tools, notes, scratch)
		}
		if err != nil {
			l.removeOutputs()
		}
	}
	return status, err
}

func nativeCommand(ctx context.Context, tools *toolchain.Toolchain, language Language, l *line, args []string) (*exec.Cmd, error) {
	compiler := map[Language]string{C: tools.Clang, CXX: tools.ClangXX, Fortran: tools.Flang}[language]
	if compiler == "" {
		return nil, fmt.Errorf("LLVM %d here has no flang; install it (Debian, Ubuntu: apt install flang-%[1]d)", tools.Major)
	}
	if l.makesCode && l.withoutLTO != nil {
		args = l.withoutLTO
	}
	if language == Fortran && l.makesCode && l.links { // flang does not always find its own runtime
		args = append(slices.Clip(args), "-L"+filepath.Join(filepath.Dir(compiler), "..", "lib"))
	}
	native := exec.CommandContext(ctx, compiler, args...)
	native.Stdin, native.Stdout, native.Stderr = os.Stdin, os.Stdout, os.Stderr
	native.Cancel = func() error { return native.Process.Signal(syscall.SIGTERM) } // it then removes its half-written files
	return native, nil
}

func statusOf(err error) (int, error) {
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited {
		return 0, err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}

// keepInput copies standard input for the front end, and returns it for the compiler.
func keepInput(scratch string) (io.Reader, error) {
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		return nil, err
	}
	return bytes.NewReader(text), os.WriteFile(filepath.Join(scratch, standardInput), fmt.Appendf(nil, "# 1 %q\n%s", standardInput, text), 0o600)
}

// sourceNotes gives the notes for each output. A source that only the compiler takes
// must not fail the build, so its record says why it cannot be traced.
func (l *line) sourceNotes(ctx context.Context, tools *toolchain.Toolchain, scratch string) (map[string][]byte, error) {
	notes := map[string][]byte{}
	for _, s := range l.sources {
		unit, err := l.unit(ctx, tools, s, scratch)
		r := record{LLVM: tools.Major, Unit: &unit}
		if err != nil {
			r.Failure = strings.ReplaceAll(err.Error(), scratch, "")
		} else if s.path != "-" {
			r.Digest = digest(toolchain.Within(l.folder, s.path))
		}
		note, err := r.note()
		if err != nil {
			return nil, err
		}
		notes[l.outputOf(s)] = append(notes[l.outputOf(s)], note...)
	}
	return notes, nil
}

// unit runs the front end. The unit's inputs are whole paths.
func (l *line) unit(ctx context.Context, tools *toolchain.Toolchain, s source, scratch string) (toolchain.Unit, error) {
	flags, path := slices.Clone(l.frontEnd), s.path
	if s.language != "" {
		flags = append(flags, "-x", s.language)
	}
	if s.path == "-" {
		flags, path, s.path = append(flags, "-iquote", "."), filepath.Join(scratch, standardInput), standardInput
	} else if !isRegular(toolchain.Within(l.folder, path)) { // reading a pipe would empty it for the compiler
		return toolchain.Unit{Source: path, Folder: l.folder}, fmt.Errorf("%s is not a file in %s", path, l.folder)
	}
	unit, err := tools.FrontEnd(ctx, l.folder, path, flags, scratch)
	if unit.Flags = flags; path != s.path { // the same input must give the same object
		unit.Source, unit.IR = s.path, strings.ReplaceAll(unit.IR, path, s.path)
	}
	for i, input := range unit.Inputs {
		unit.Inputs[i] = toolchain.Within(l.folder, input)
	}
	return unit, err
}

// digest is nil for a file that cannot be read.
func digest(path string) []byte {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	sum := sha256.Sum256(text)
	return sum[:]
}

func (l *line) attachAll(ctx context.Context, tools *toolchain.Toolchain, notes map[string][]byte, scratch string) error {
	if l.links {
		note, err := record{Link: l.linkRecord()}.note()
		if err != nil {
			return err
		}
		output := l.outputOf(source{})
		notes[output] = append(notes[output], note...)
	}
	for output, added := range notes {
		if err := attach(ctx, tools, output, added, scratch); err != nil {
			return fmt.Errorf("%s could not be given its record: %w", output, err)
		}
	}
	return nil
}

// removeOutputs keeps make from taking an object without its record for finished.
func (l *line) removeOutputs() {
	outputs := l.sources
	if l.links {
		outputs = []source{{}}
	}
	for _, s := range outputs {
		if isELF(l.outputOf(s)) {
			_ = os.Remove(l.outputOf(s)) // the error that led here says more
		}
	}
}
