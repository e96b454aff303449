package command

// This file measures the 1989 paper's example of concurrent insertions into a tree.

import (
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/cluster"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/reports"
)

const insertsProgram, pairsProgram, insertsFunction = "treeinsert", "treepairs", "insert_all"

var insertsTable = maker{make: func(ctx context.Context, b *bench) (*content, error) {
	args := b.bundledArgs[insertsProgram]
	if slices.Equal(b.program, []string{insertsProgram}) {
		args = b.call.Args
	} else if len(b.program) > 0 && len(b.asked) == 1 {
		return nil, fmt.Errorf("this table is about %s alone; for your own program, try simulate --machine %s --strategy calls", insertsProgram, clusteredMachine)
	}
	// The example has a machine and a focus of its own, which the other exhibits must not get.
	call := *b.call
	call.program, call.cleanUps = programFlags{machine: b.call.program.machine, within: insertsFunction, limits: b.call.program.limits}, nil
	defer func() { b.call.cleanUps = append(b.call.cleanUps, call.cleanUps...) }()
	if m, err := call.Machine(call.program.machine); err != nil {
		return nil, err
	} else if m.Clusters == nil {
		call.program.machine = clusteredMachine
	}
	inserts, err := call.measureInserts(ctx, args)
	if err != nil {
		return nil, err
	}
	return &content{json: inserts, blocks: reports.TreeInserts(inserts)}, nil
}}

func (c *Call) measureInserts(ctx context.Context, args []string) (*cluster.Inserts, error) {
	var codes []*cluster.Code
	for _, name := range []string{insertsProgram, pairsProgram} {
		if err := c.checkUnhidden(name); err != nil {
			return nil, err
		}
		code, err := c.clusterCode(ctx, []string{name}, args, schedule.Options{Method: clusterMethod})
		if err != nil {
			return nil, err
		}
		codes = append(codes, code)
	}
	subject, err := c.SubjectOf(ctx, []string{insertsProgram}, args)
	if err != nil {
		return nil, err
	}
	return cluster.MeasureInserts(ctx, subject, codes[0], codes[1], insertsFunction)
}
