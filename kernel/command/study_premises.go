package command

// This file decides whether a study's result from another day, or another machine, still holds.
//
// It goes by contents, not by times. The program is compiled to IR again, since only the compiler knows which headers it would find today.
// Whatever cannot be pinned down puts the result in doubt, and then it is not kept.

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/focus"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/study"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/kernel/stale"
)

const adviseReads = "; list the files that it reads under its key reads, or write reads = []"

// premises saves a worker from reading the same files and modules for every request.
type premises struct {
	self     string
	digests  map[string]digest
	compiled *tracer.Compiled
	modules  string
}

type digest struct {
	sum   string
	watch *stale.Watch
}

func sumOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// sum is empty for a pipe, a device or a file that cannot be read.
func (p *premises) sum(path string) string {
	if d, known := p.digests[path]; known && d.watch.Fresh() {
		return d.sum
	}
	d := digest{watch: stale.Begin()}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "absent"
	case path == os.DevNull:
		return "empty"
	case err != nil || !info.Mode().IsRegular():
		return ""
	}
	d.sum, _ = sumOf(path)
	d.watch.Files(path)
	p.digests[path] = d
	return d.sum
}

// A basis is what one result rests on.
type basis struct {
	*premises
	fingerprint string
	// doubt, if not empty, says why the result must be neither kept nor reused.
	doubt string
	// vouched says that the study lists the files that the program reads.
	vouched bool
	files   []string
	// watch tells whether a file changed between its use and its digest.
	watch *stale.Watch
}

func (b *basis) doubtf(format string, operands ...any) {
	b.doubt = cmp.Or(b.doubt, fmt.Sprintf(format, operands...))
}

// before gathers all that is known before the program runs.
func (p *premises) before(ctx context.Context, call *Call, request study.Request) (b *basis, err error) {
	if p.self == "" {
		p.digests = map[string]digest{}
		if p.self, err = sumOfSelf(); err != nil {
			return nil, err
		}
	}
	b = &basis{premises: p, vouched: request.Reads != nil, watch: stale.Begin()}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %t\n", p.self, request.Line, request.Cells, b.vouched)
	b.addWords(slices.Concat(call.Operands, call.settings))
	if call.program.stdin != "" {
		b.files = append(b.files, call.program.stdin)
	}
	for _, pattern := range request.Reads {
		b.files = append(b.files, study.Matches(".", pattern)...)
	}
	if !slices.ContainsFunc(call.Operands, call.namesTrace) {
		compiled, err := b.addBuild(ctx, call)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(hash, "%d %s %q %q\n", compiled.Tools.Major, p.sumOfModules(compiled), compiled.Recipe.LinkFlags, environmentOf(compiled))
	}
	for _, path := range b.files {
		fmt.Fprintf(hash, "%q %s\n", path, b.pin(path))
	}
	b.fingerprint = fmt.Sprintf("%x", hash.Sum(nil))
	return b, nil
}

// sumOfSelf prefers the running image to the file, which a build may have replaced.
func sumOfSelf() (string, error) {
	if sum, err := sumOf("/proc/self/exe"); err == nil {
		return sum, nil
	}
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return sumOf(path)
}

func (b *basis) pin(path string) string {
	sum := b.sum(path)
	if sum == "" {
		b.doubtf("%s is not a plain file that can be read again", path)
	}
	return sum
}

// addWords takes the words that name files.
func (b *basis) addWords(words []string) {
	for _, word := range words {
		if info, err := os.Stat(word); err == nil && !info.IsDir() {
			b.files = append(b.files, word)
		}
	}
}

func (b *basis) addBuild(ctx context.Context, call *Call) (*tracer.Compiled, error) {
	built, err := call.compileProgram(ctx, call.Operands)
	if err != nil {
		return nil, err
	}
	flags := slices.Concat(built.Recipe.CompileFlags, built.Recipe.LinkFlags)
	b.addWords(slices.Concat(built.Inputs, flags, watchLibraries(stale.Begin(), flags)))
	for _, flag := range flags {
		if !b.vouched && isOpaque(flag) {
			b.doubtf("%s may make its build read other files%s", flag, adviseReads)
		}
	}
	return built, nil
}

// scratchFolder is where a source without a file was compiled, which differs every time.
var scratchFolder = regexp.MustCompile(`[^"]*/headroom-\d+(/\d+)?`)

func (p *premises) sumOfModules(compiled *tracer.Compiled) string {
	if compiled != p.compiled {
		hash := sha256.New()
		for _, m := range compiled.Modules {
			for line := range strings.Lines(m.MarkAssignments()) {
				if strings.Contains(line, "/headroom-") {
					line = scratchFolder.ReplaceAllString(line, "")
				}
				fmt.Fprint(hash, line)
			}
		}
		p.compiled, p.modules = compiled, fmt.Sprintf("%x", hash.Sum(nil))
	}
	return p.modules
}

// The C library and the loader read these variables for any program.
var sharedVariable = regexp.MustCompile(`^(LANG|LANGUAGE|LC_\w+|TZ|LD_\w+|DYLD_\w+|MALLOC_\w+|GLIBC_TUNABLES|FORT_\w+)=`)

// environmentOf is the part of the environment that a program can see. The whole differs from one shell to the next.
func environmentOf(compiled *tracer.Compiled) []string {
	variables := slices.Sorted(slices.Values(os.Environ()))
	if slices.ContainsFunc(compiled.Modules, readsEnvironment) {
		return variables
	}
	return slices.DeleteFunc(variables, func(variable string) bool { return !sharedVariable.MatchString(variable) })
}

func readsEnvironment(m *ir.Module) bool {
	for symbol := range m.Globals() {
		if lower := strings.ToLower(symbol); strings.Contains(lower, "getenv") || strings.HasSuffix(lower, "environ") {
			return true
		}
	}
	return slices.ContainsFunc(m.Functions, func(f *ir.Function) bool { return f.Symbol == "main" && len(f.Params) > 2 })
}

func (b *basis) holds(record study.Record) bool {
	if b.doubt != "" || record.Fingerprint != b.fingerprint {
		return false
	}
	for path, sum := range record.Read {
		if b.sum(path) != sum {
			return false
		}
	}
	return true
}

// after returns the digests of the files that the run opened.
func (b *basis) after(call *Call) map[string]string {
	read := map[string]string{}
	for _, run := range call.runs {
		if b.vouched {
			break
		}
		if !run.OpenedKnown {
			b.doubtf("it calls code that is not traced, or was not followed to its end%s", adviseReads)
		}
		for _, path := range run.Opened {
			read[path], b.files = b.pin(path), append(b.files, path)
		}
	}
	for _, subject := range call.subjects {
		if _, unasked := focus.Untraced(subject.Outcome); !b.vouched && len(call.runs) > 0 && len(unasked) > 0 {
			b.doubtf("part of it was not traced%s", adviseReads)
		}
	}
	for _, path := range b.files {
		if watch := *b.watch; path != os.DevNull {
			if watch.Files(path); !watch.Fresh() {
				b.doubtf("%s may have changed while it ran%s", path, adviseReads)
			}
		}
	}
	return read
}
