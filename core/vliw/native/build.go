// Package native runs scheduled code. It puts graphs in place of their functions,
// runs the whole program natively, counts the cycles, and compares what the
// program printed, wrote and stored with what the untouched one does.
package native

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/janitor"
	"github.com/headroom/headroom/core/printed"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/vliw"
)

// The runtime's parts, which are compiled as one file.
var (
	//go:embed runtime/run.c
	runSource string
	//go:embed runtime/files.c
	filesSource string
	//go:embed runtime/start.c
	startSource string
)

// A Builder makes programs from one set of modules, and compiles the untouched ones once. It must be closed.
type Builder struct {
	compiled *tracer.Compiled
	input    Input
	folder   string
	journal  journal
	plain    map[*ir.Module]string
	built    int
	// epoch is when every run believes that it begins.
	epoch time.Time
}

// Input is what a program runs on.
type Input struct {
	Args []string
	// Stdin names the file that it reads, once in each run.
	Stdin string
}

// NewBuilder prepares to run a program, as often as needed, on one input.
// Each run finds its files as the first did, and the last one leaves them as it wrote them.
func NewBuilder(compiled *tracer.Compiled, input Input) (*Builder, error) {
	folder, err := janitor.Folder()
	if err != nil {
		return nil, err
	}
	b := &Builder{compiled: compiled, input: input, folder: folder, journal: journal(filepath.Join(folder, "journal")), plain: map[*ir.Module]string{}, epoch: time.Now()}
	if err := os.Mkdir(string(b.journal), 0o700); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Undo puts back the files that the last run changed.
func (b *Builder) Undo() error { return b.journal.undo() }

// Input gives what the programs run on.
func (b *Builder) Input() Input { return b.input }

// Close removes the programs.
func (b *Builder) Close() { _ = os.RemoveAll(b.folder) } // nothing can be done about a temporary folder that stays

// A Program is an executable with several versions of some functions.
type Program struct {
	builder *Builder
	path    string
	// versions[0] is the untouched program.
	versions []*version
	sites    []*ir.Value
	siteOf   map[*ir.Value]int
	counters int
	// threaded says that the program may start threads, and clears that its slots begin as zeros.
	threaded, clears bool
	// baseline is nil until the untouched version has run.
	baseline *baseline
}

type version struct {
	graphs   []*vliw.Graph
	counters map[int]*counter
}

// Build makes a program. Each version is a set of graphs of different functions, and is later named by its index.
func (b *Builder) Build(ctx context.Context, versions ...[]*vliw.Graph) (*Program, error) {
	b.built++
	folder := filepath.Join(b.folder, strconv.Itoa(b.built))
	if err := os.Mkdir(folder, 0o700); err != nil {
		return nil, err
	}
	p := &Program{builder: b, path: filepath.Join(folder, "program"), versions: []*version{{}}, siteOf: map[*ir.Value]int{},
		threaded: b.names(startsThread), clears: b.names(writesRaw)}
	replaced := map[*ir.Function]bool{}
	for _, graphs := range versions {
		p.versions = append(p.versions, &version{graphs: graphs, counters: map[int]*counter{}})
		for _, g := range graphs {
			replaced[g.Function] = true
		}
	}
	tools, objects := b.compiled.Tools, make([]string, 1+len(b.compiled.Modules))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	group.Go(func() (err error) {
		objects[0], err = tools.Runtime(groupCtx, p.runtime(), folder)
		return err
	})
	for i, m := range b.compiled.Modules {
		touched := slices.ContainsFunc(m.Functions, func(f *ir.Function) bool { return replaced[f] })
		if objects[1+i] = b.plain[m]; objects[1+i] != "" && !touched {
			continue
		}
		text, object := p.module(m, replaced), filepath.Join(folder, strconv.Itoa(i)+".o")
		if objects[1+i] = object; !touched {
			b.plain[m] = object
		}
		group.Go(func() error { return tools.AssembleQuickly(groupCtx, text, object) })
	}
	if err := group.Wait(); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fmt.Errorf("the scheduled program does not compile, which is a fault in headroom; please report it with your source: %w", err)
	}
	return p, b.compiled.Link(ctx, objects, p.path)
}

func (p *Program) runtime() string {
	threaded := 0
	if p.threaded {
		threaded = 1
	}
	macros := fmt.Sprintf("#define MAX_ACCESS %d\n#define MAX_PATH %d\n#define MAX_FILE %d\n#define RESULTS_FD 3\n#define THREADED %d\n",
		vliw.MaxAccessBytes, maxPath, printed.MaxBytes, threaded)
	return macros + runSource + filesSource + startSource
}

func (p *Program) module(m *ir.Module, replaced map[*ir.Function]bool) string {
	var text strings.Builder
	text.WriteString(m.PlainPreamble() + declarations)
	for _, f := range m.Functions {
		if replaced[f] {
			text.WriteString(p.text(f))
		} else {
			text.WriteString(p.plainText(f))
		}
	}
	return text.String()
}

// names reports whether some module has a symbol that passes a test.
func (b *Builder) names(test func(symbol string) bool) bool {
	return slices.ContainsFunc(b.compiled.Modules, func(m *ir.Module) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(m.Globals())), test)
	})
}

func startsThread(symbol string) bool {
	return symbol == "pthread_create" || symbol == "thrd_create" || symbol == "fork" || strings.Contains(symbol, "_M_start_thread")
}
