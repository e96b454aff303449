package command

// This file has the study command and the %%study cell.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/study"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

const (
	studyMagic     = "%%study"
	studyExtension = ".toml"
	maxJobs        = 1024
)

var studyCommand = Command{
	Name: "study", Operands: "FILE",
	Summary: "Many programs, inputs and scenarios from one TOML file",
	Help: "Simulates every program on each of its inputs, in every build variant and scenario, and compares them with a baseline.\n\n" +
		"```toml\nbaseline = { variant = \"plain\" }\n\n" +
		"[[program]]\nsources = [\"solver.c\"]\ninput = [{ args = [100] }, { stdin = \"large.txt\" }]\n\n" +
		"[[variant]]\nname = \"plain\"\n\n[[variant]]\nname = \"tiled\"\ndefine = [\"TILED\"]\n\n" +
		"[[scenario]]\nprocs = [8, 64]\n\n[[scenario]]\nname = \"renamed\"\nignore = [\"anti\", \"output\"]\n```\n\n" +
		"Any flag of `simulate` is a key of those tables. The other keys are `format`, `title`, `timeout` and `baseline`; " +
		"a program's `name`, `sources`, `input` and `reads`; an input's `name` and `args`; and under `[slurm]`, `options` and `tasks`.\n\n" +
		"Each result is kept, and used again while all that it rests on is unchanged, so a study that was stopped goes on where it was.",
	Example: "study nightly.toml\nstudy nightly.toml -o nightly.html\nstudy nightly.toml --slurm",
	Names:   func() []string { return files("", []string{studyExtension}) },
	Setup:   setUpStudy,
}

type studyFlags struct {
	jobs                       int
	results, task              string
	slurm, rerun, list, worker bool
}

func setUpStudy(flags *pflag.FlagSet) Action {
	var f studyFlags
	flags.IntVarP(&f.jobs, "jobs", "j", 0, "run `N` simulations at once (default one for each core)")
	flags.BoolVar(&f.slurm, "slurm", false, "submit the simulations as a Slurm job array, and wait for them")
	flags.StringVar(&f.results, "results", "", "keep results in this `FOLDER` (default the study's name with .results)")
	flags.BoolVar(&f.rerun, "rerun", false, "use no result that was kept")
	flags.BoolVar(&f.list, "list", false, "only list the simulations, as command lines")
	flags.BoolVar(&f.worker, "worker", false, "answer a study's requests")
	flags.StringVar(&f.task, "task", "", "run a share of the Slurm submission in this `FOLDER`")
	flags.Lookup("worker").Hidden, flags.Lookup("task").Hidden = true, true
	return func(ctx context.Context, call *Call) (*Result, error) {
		switch inShell := call.Session.notebook == nil; {
		case f.worker && inShell:
			return nil, serveStudy(ctx)
		case f.task != "" && inShell:
			return nil, study.RunTask(ctx, f.task)
		case len(call.Operands) != 1 || len(call.Args) > 0:
			return nil, errors.New("name one study, as in study nightly.toml; headroom help study shows what it holds")
		case f.jobs < 0 || f.jobs > maxJobs:
			return nil, fmt.Errorf("--jobs must be between 1 and %d", maxJobs)
		}
		s, folder, err := call.openStudy(call.Operands[0])
		if err != nil {
			return nil, err
		}
		points := s.Points(folder)
		if f.list {
			return listPoints(points), nil
		}
		return f.run(ctx, call, s, folder, points)
	}
}

// openStudy reads a cell or a file, and says what its paths are relative to.
func (c *Call) openStudy(name string) (s *study.Study, folder string, err error) {
	d, isCell := c.defined(name)
	text, folder := []byte(d.text), "."
	if !isCell {
		text, err = os.ReadFile(name)
		folder = filepath.Dir(name)
	}
	switch {
	case isCell && d.magic != studyMagic:
		return nil, "", d.misused("a study")
	case errors.Is(err, fs.ErrNotExist):
		known, _ := filepath.Glob(filepath.Join(folder, "*"+studyExtension)) // they only improve the hint
		if n := c.Session.notebook; n != nil {
			known = append(known, slices.DeleteFunc(n.definedNames(false), func(name string) bool { return n.definitions[name].magic != studyMagic })...)
		}
		return nil, "", fmt.Errorf("there is no study %q%s", name, cmp.Or(spell.Hint(name, known), "; headroom help study shows how to write one"))
	case err != nil:
		return nil, "", err
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return nil, "", err
	}
	s, err = study.Parse(name, text, studyKeys())
	return s, folder, err
}

// studyKeys are the flags of simulate that can change its speedup, so a new flag needs no code here.
func studyKeys() study.Flags {
	flags := newFlags()
	simulateCommand.Setup(flags)
	new(programFlags).declare(flags)
	keys := study.Flags{}
	flags.VisitAll(func(f *pflag.Flag) {
		_, list := f.Value.(pflag.SliceValue)
		if c, ok := f.Value.(*choice); ok {
			list = c.list
		}
		keys[f.Name] = study.Flag{List: list, Check: func(value string) error {
			if c, ok := f.Value.(*choice); ok {
				c.given = nil // or each value would be checked with all those before it
			}
			return explainValue(f, value, f.Value.Set(value))
		}}
	})
	for _, name := range []string{"critical", "replays", "stdout"} {
		delete(keys, name)
	}
	return keys
}

func checkStudy(_ context.Context, _ *Call, d definition) ([]doc.Block, error) {
	s, err := study.Parse(d.name, []byte(d.text), studyKeys())
	if err != nil {
		return nil, err
	}
	return []doc.Block{doc.Code(d.name).Plainf(" is a study of %s. ", display.Count(s.Size(), "simulation")).Code("study " + d.name).Plain(" runs it.")}, nil
}

func listPoints(points []study.Point) *Result {
	return &Result{JSON: map[string][]study.Point{"simulations": points}, Document: always(reports.StudyPoints(points, quoted))}
}

func (f *studyFlags) run(ctx context.Context, call *Call, s *study.Study, folder string, points []study.Point) (*Result, error) {
	kept := cmp.Or(f.results, strings.TrimSuffix(call.Operands[0], studyExtension)+".results")
	path, err := filepath.Abs(kept)
	store := study.Store(path)
	if err = cmp.Or(err, store.Prepare()); err != nil {
		return nil, fmt.Errorf("cannot keep the results; choose another folder with --results: %w", err)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	pool := study.Pool{Worker: []string{self, "study", "--worker"}, Folder: folder, Size: cmp.Or(f.jobs, runtime.GOMAXPROCS(0))}
	run := pool.Run
	if f.slurm {
		run = study.Cluster{Slurm: s.Slurm, Pool: pool, Task: []string{self, "study", "--task"}, Store: store, Notify: call.Screen.Warn}.Run
	}

	requests := make([]study.Request, len(points))
	for i, p := range points {
		requests[i] = study.Request{
			Line: p.Line, Cells: call.cellsNamedIn(p.Line), Reads: p.Reads, Build: fmt.Sprintf("%q %q", p.Program, p.Variant), Store: store, Timeout: s.Timeout,
		}
		if f.rerun {
			requests[i].Reuse = study.ReuseNever
		}
	}
	replies, count := make([]study.Reply, len(points)), 0
	err = run(ctx, requests, func(index int, reply study.Reply) error {
		replies[index] = reply
		count++
		call.Screen.Progress(fmt.Sprintf("%s: %d of %d simulations", s.Title, count, len(points)))
		return nil
	})
	if call.Screen.Progress(""); err != nil {
		return nil, err
	}
	tellOfReuse(call.Screen, kept, points, replies)

	summary := s.Summarize(points, replies)
	result := &Result{JSON: summary, Document: func(brief bool) *doc.Document { return reports.Study(summary, brief) }}
	if failures := summary.Failures(); failures > 0 {
		result.Failure = fmt.Errorf("%d of %s failed; mend what the results name, and run the study again", failures, display.Count(len(points), "simulation"))
	}
	return result, nil
}

// tellOfReuse stays out of the answer, which is the same however it was reached.
func tellOfReuse(screen Screen, folder string, points []study.Point, replies []study.Reply) {
	reused, told := 0, map[string]bool{}
	for i, reply := range replies {
		if reply.Reused {
			reused++
		}
		if program := points[i].Program; reply.Unkept != "" && !told[program] {
			told[program] = true
			screen.Warn(fmt.Sprintf("%s will run again next time: %s", program, reply.Unkept))
		}
	}
	if reused > 0 {
		screen.Warn(fmt.Sprintf("reused %s of %s from %s", display.Integer(reused), display.Count(len(replies), "result"), folder))
	}
}

// cellsNamedIn gives a worker the notebook's programs and machines that a line needs.
func (c *Call) cellsNamedIn(line []string) (cells []study.Cell) {
	for _, word := range line[1:] {
		if word == "--" || c.Session.notebook == nil {
			break
		}
		if d, found := c.Session.notebook.definitions[strings.TrimPrefix(word, "--machine=")]; found {
			cells = append(cells, study.Cell{Words: invocation{operands: []string{d.magic, d.name}, build: d.build}.words(), Text: d.text})
		}
	}
	return cells
}
