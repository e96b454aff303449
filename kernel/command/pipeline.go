package command

// This file has the flags of schedule that belong to opt and modulo, and the cell that holds a written schedule.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/pipeline"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/reports/doc"
)

const (
	scheduleMagic     = "%%schedule"
	scheduleExtension = ".schedule"
	maxScheduleBytes  = 1 << 20
)

type pipelineFlags struct {
	written string
	versus  bool
}

func (p *pipelineFlags) declare(flags *pflag.FlagSet, o *schedule.Options) {
	flags.IntVar(&o.Interval, "ii", 0, "with modulo, start an iteration every `N` cycles, or say why not (default the fewest)")
	flags.StringVar(&p.written, "schedule", "", "with modulo, check and run the schedule in this `FILE` or cell")
	flags.BoolVar(&p.versus, "versus", false, "with opt, set it beside doacross, vectorization, interchange and a wavefront")
}

// apply lets each flag choose its method, and reads the written schedule.
func (p *pipelineFlags) apply(flags *pflag.FlagSet, call *Call, o *schedule.Options) (err error) {
	for _, own := range [][2]string{{"ii", schedule.Modulo}, {"schedule", schedule.Modulo}, {"versus", schedule.Opt}} {
		switch flag, method := own[0], own[1]; {
		case !flags.Changed(flag):
		case flags.Changed("apply"):
			return fmt.Errorf("--%s means nothing to --apply; leave it out", flag)
		case o.Method != method && (flags.Changed("method") || o.Method != defaultMethod):
			return fmt.Errorf("--%s is for --method %s, and not for %s", flag, method, o.Method)
		default:
			o.Method = method
		}
	}
	switch {
	case flags.Changed("ii") && (o.Interval < 1 || o.Interval > pipeline.MaxInterval):
		return fmt.Errorf("--ii must be between 1 and %d", pipeline.MaxInterval)
	case flags.Changed("ii") && flags.Changed("schedule"):
		return errors.New("a written schedule gives its own interval; leave --ii out")
	case flags.Changed("schedule"):
		o.Written, err = call.writtenSchedule(p.written)
	}
	return err
}

func (c *Call) writtenSchedule(name string) (*pipeline.Written, error) {
	if d, isCell := c.defined(name); isCell && d.magic != scheduleMagic {
		return nil, d.misused("a schedule")
	} else if isCell {
		return pipeline.Parse(d.name, d.text)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("--schedule takes a file or a %s cell: %w", scheduleMagic, err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxScheduleBytes+1))
	if err != nil {
		return nil, fmt.Errorf("--schedule: %w", err)
	} else if len(text) > maxScheduleBytes {
		return nil, fmt.Errorf("%s is larger than the %d MiB that a schedule may be", name, maxScheduleBytes>>20)
	}
	return pipeline.Parse(name, string(text))
}

func checkSchedule(_ context.Context, _ *Call, d definition) ([]doc.Block, error) {
	w, err := pipeline.Parse(d.name, d.text)
	if err != nil {
		return nil, err
	}
	return []doc.Block{doc.Code(d.name).Plainf(" is a schedule with an interval of %s. ", w.Rate).Code("schedule --schedule " + d.name).Plain(" checks and runs it.")}, nil
}
