package plan

// This file proves a plan by running it: the patched program against the untouched one.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/core/janitor"
	"github.com/headroom/headroom/core/printed"
	"github.com/headroom/headroom/core/toolchain"
)

// An Input is what one run is given.
type Input struct {
	Args  []string `json:"args"`
	Stdin string   `json:"stdin,omitempty"`
}

// Checks say how to verify.
type Checks struct {
	// Inputs are those of the plan's runs, in order.
	Inputs  []Input
	Threads []int
	// Repeats is how often each build is run, and at least 2.
	Repeats int
	// Tolerance is the relative difference allowed between numbers that are not whole.
	Tolerance float64
	// Command, if given, judges each parallel run in place of the comparison of outputs.
	Command  string
	Progress func(string)
}

// A Status is what verifying showed. The worse come later.
type Status string

// The statuses.
const (
	Verified   Status = "verified"
	Unverified Status = "unverified"
	Differs    Status = "differs"
)

var statusOrder = []Status{Verified, Unverified, Differs}

// A Verification has the worst status of its trials.
type Verification struct {
	Status Status  `json:"status"`
	Trials []Trial `json:"trials"`
}

// A Trial is one input on one number of threads.
type Trial struct {
	Input
	Threads   int     `json:"threads"`
	Predicted float64 `json:"predicted_speedup"`
	// Measured compares the fastest runs. Least is the same for the slowest parallel run.
	Measured   float64 `json:"measured_speedup"`
	Least      float64 `json:"least_speedup"`
	Sequential float64 `json:"sequential_seconds"`
	Status     Status  `json:"status"`
	Detail     string  `json:"detail,omitempty"`
}

// A parallel run that takes this many times as long as the original, and patience more, is taken to hang.
const (
	slowdownLimit = 50
	patience      = 20 * time.Second
)

// An execution is one native run. Its streams are in files.
type execution struct {
	streams [2]string
	ending  string
	time    time.Duration
}

type verifier struct {
	Checks
	plan                      *Plan
	folder, original, patched string
}

// Verify builds and runs both programs. The plan must have been made with a Build.
func (plan *Plan) Verify(ctx context.Context, checks Checks) (_ *Verification, err error) {
	result := &Verification{Status: Unverified, Trials: []Trial{}}
	if len(plan.chosen) == 0 {
		return result, nil
	}
	v, build := &verifier{Checks: checks, plan: plan}, plan.planner.Build
	if v.folder, err = janitor.Folder(); err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(v.folder) }() // nothing can be done about a temporary folder that stays
	v.Progress("compiling with OpenMP")
	v.original, v.patched = filepath.Join(v.folder, "original"), filepath.Join(v.folder, "patched")
	if err := buildNative(ctx, build, nil, v.original); err != nil {
		return nil, err
	}
	if err := buildNative(ctx, build, plan.planner.patched(plan.Parallel(), forRunning), v.patched); err != nil {
		return nil, err
	}
	for i, input := range checks.Inputs {
		trials, err := v.try(ctx, plan.planner.runs[i], input)
		if err != nil {
			return nil, err
		}
		result.Trials = append(result.Trials, trials...)
	}
	result.Status = slices.MaxFunc(result.Trials, func(a, b Trial) int {
		return cmp.Compare(slices.Index(statusOrder, a.Status), slices.Index(statusOrder, b.Status))
	}).Status
	return result, nil
}

func (v *verifier) try(ctx context.Context, r *run, input Input) (trials []Trial, err error) {
	var want expectation
	var fastest time.Duration
	for i := range v.Repeats {
		v.Progress("running the original")
		e, err := v.execute(ctx, v.original, input, 1)
		if err == nil {
			err = want.learn(e)
		}
		if err != nil {
			return nil, err
		}
		if i == 0 || e.time < fastest {
			fastest = e.time
		}
	}
	for _, threads := range v.Threads {
		trial := Trial{Input: input, Threads: threads, Sequential: fastest.Seconds(), Status: Verified}
		if trial.Predicted, err = v.plan.predict(ctx, r, threads); err != nil {
			return nil, err
		}
		v.Progress(fmt.Sprintf("running on %d threads", threads))
		for i := 0; i < v.Repeats && trial.Status != Differs; i++ {
			limited, stop := context.WithTimeout(ctx, slowdownLimit*fastest+patience)
			e, err := v.execute(limited, v.patched, input, threads)
			if stop(); err == nil {
				trial.Status, trial.Detail, err = v.judge(ctx, &want, e)
			}
			if err = cmp.Or(ctx.Err(), err); err != nil {
				return nil, err
			}
			speedup := fastest.Seconds() / e.time.Seconds()
			trial.Measured, trial.Least = max(trial.Measured, speedup), min(cmp.Or(trial.Least, speedup), speedup)
		}
		trials = append(trials, trial)
	}
	return trials, nil
}

func (v *verifier) execute(ctx context.Context, path string, input Input, threads int) (e execution, err error) {
	cmd := toolchain.Command(ctx, path, input.Args...)
	cmd.Args[0], cmd.Env = v.plan.planner.program.Name, append(os.Environ(), "OMP_NUM_THREADS="+strconv.Itoa(threads))
	e.streams = [2]string{path + ".stdout", path + ".stderr"}
	var files [2]*os.File
	for i, name := range e.streams {
		if files[i], err = os.Create(name); err != nil {
			return e, err
		}
		defer files[i].Close()
	}
	if cmd.Stdout, cmd.Stderr = files[0], files[1]; input.Stdin != "" {
		stdin, err := os.Open(input.Stdin)
		if err != nil {
			return e, err
		}
		defer stdin.Close()
		cmd.Stdin = stdin
	}
	start := time.Now()
	err = janitor.Run(cmd)
	if _, exited := errors.AsType[*exec.ExitError](err); cmd.ProcessState == nil || err != nil && !exited && ctx.Err() == nil {
		return e, err
	}
	if e.time, e.ending = time.Since(start), cmd.ProcessState.String(); ctx.Err() != nil {
		e.ending = "no end in " + e.time.Round(time.Second).String()
	}
	return e, nil
}

func (v *verifier) judge(ctx context.Context, want *expectation, got execution) (Status, string, error) {
	if got.ending != want.ending {
		return Differs, fmt.Sprintf("%s, where the original had %s", got.ending, want.ending), nil
	}
	if v.Command == "" {
		return want.compare(got, v.Tolerance)
	}
	cmd := toolchain.Command(ctx, "sh", "-c", v.Command, "check", filepath.Join(v.folder, "original.stdout"), got.streams[0])
	var said strings.Builder
	cmd.Stdout, cmd.Stderr = &said, &said
	err := janitor.Run(cmd)
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return Differs, fmt.Sprintf("--check ended with %v %s", err, printed.Excerpt(said.String())), nil
	}
	return Verified, "", err
}
