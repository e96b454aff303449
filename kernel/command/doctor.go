package command

// This file has the doctor command.

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/tone"
	"github.com/headroom/headroom/reports/render"
)

var doctorCommand = Command{
	Name:    "doctor",
	Summary: "Check that headroom works here",
	Help:    "Finds LLVM, then builds, traces and judges a small program. Fails if anything that analysis needs is missing.",
	Example: "doctor",
	Setup:   withoutFlags(doctor),
}

type checkup struct {
	Name     string `json:"name"`
	Required bool   `json:"required"`
	OK       bool   `json:"ok"`
	Detail   string `json:"detail"`

	run func(context.Context, *Call) (string, error)
}

func doctor(ctx context.Context, call *Call) (*Result, error) {
	checks := []checkup{
		{Name: "LLVM", Required: true, run: checkLLVM},
		{Name: "tracing", Required: true, run: checkTracing},
		{Name: "Fortran", run: checkFortran},
		{Name: "cache", run: checkCache},
		{Name: "live charts", run: checkCharts},
		{Name: "Jupyter", run: checkJupyter},
	}
	result := &Result{JSON: map[string][]checkup{"checks": checks}}
	table := doc.NewTable(doc.TextColumn("check"), doc.TextColumn("state"), doc.TextColumn("detail"))
	for i := range checks {
		c, state := &checks[i], doc.Badge("ok", tone.Good)
		detail, err := c.run(ctx, call)
		if c.OK, c.Detail = err == nil, detail; err != nil {
			c.Detail, state = err.Error(), doc.Badge("absent", tone.Neutral)
		}
		if err != nil && c.Required {
			if state = doc.Badge("failed", tone.Bad); result.Failure == nil {
				result.Failure = fmt.Errorf("%s: %w", c.Name, err)
			}
		}
		table.Add(doc.Str(c.Name), state, doc.Str(c.Detail))
	}
	result.Document = always(doc.New("", table))
	return result, nil
}

func checkLLVM(ctx context.Context, call *Call) (string, error) {
	tools, err := call.Session.toolchain(ctx)
	if err != nil {
		return "", err
	}
	banner, err := tools.Version(ctx)
	return banner + " at " + tools.Clang, err
}

const probe = `int a[9];
int main(void) {
  for (int i = 1; i < 9; i++) a[i] = a[i - 1];
}`

func checkTracing(ctx context.Context, call *Call) (string, error) {
	if call.Session.tools == nil {
		return "", errors.New("it needs LLVM")
	}
	executable, err := call.build(ctx, tracer.Recipe{Name: "probe", Texts: map[string]string{"probe.c": probe}})
	if err != nil {
		return "", err
	}
	m, err := machine.Open(machine.Default)
	if err != nil {
		return "", err
	}
	profile, err := analysis.NewSubject(&tracer.Run{Executable: executable}, m).Profile(ctx, trace.Exact)
	if err != nil {
		return "", err
	}
	if loops := profile.Loops(); len(loops) != 1 || loops[0].Verdict != depend.Doacross || loops[0].Line != 3 {
		return "", errors.New("a small program got the wrong verdict, so this LLVM is not understood; try version 19")
	}
	return "a small program was built, traced and judged rightly", nil
}

func checkFortran(_ context.Context, call *Call) (string, error) {
	switch tools := call.Session.tools; {
	case tools == nil:
		return "", errors.New("it needs LLVM")
	case tools.Flang == "":
		return "", fmt.Errorf("only Fortran sources need flang (Debian, Ubuntu: apt install flang-%d)", tools.Major)
	default:
		return tools.Flang, nil
	}
}

func checkCharts(context.Context, *Call) (string, error) {
	_, err := render.LoadECharts()
	return "pages and cells have ECharts", err
}

func checkCache(context.Context, *Call) (string, error) {
	cache, err := toolchain.UserCache()
	if err == nil && cache.Limit == 0 {
		err = errors.New("nothing is kept between runs, as " + toolchain.CacheVariable + " is 0 or there is no home folder")
	}
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%.1f of %d MiB in %s, which may be deleted", float64(cache.Size())/(1<<20), cache.Limit>>20, cache.Folder), nil
}

func checkJupyter(context.Context, *Call) (string, error) {
	path, err := exec.LookPath("jupyter")
	if err != nil {
		return "", errors.New("only notebooks need it; pip install jupyterlab, then headroom kernel install")
	}
	return path, nil
}
