package command

// This file has the JSON of schedule.

import (
	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports"
)

type scheduleJSON struct {
	Program        string   `json:"program"`
	Function       string   `json:"function"`
	Method         string   `json:"method"`
	Machine        string   `json:"machine"`
	Procs          int      `json:"procs"`
	Unwind         int      `json:"unwind"`
	Disambiguation string   `json:"disambiguation"`
	Inlined        []string `json:"inlined,omitempty"`

	// The counts of the run are 0 unless Verified, and then NotRun says why.
	Cycles           uint64  `json:"cycles"`
	SequentialCycles uint64  `json:"sequential_cycles"`
	Speedup          float64 `json:"speedup,omitempty"`
	Verified         bool    `json:"verified"`
	NotRun           string  `json:"not_run,omitempty"`
	Calls            uint64  `json:"calls"`
	ValuesCompared   uint64  `json:"values_compared"`
	FilesCompared    int     `json:"files_compared,omitempty"`
	VaryingFiles     int     `json:"varying_files,omitempty"`
	VaryingLines     int     `json:"varying_lines,omitempty"`
	VaryingSites     int     `json:"varying_sites,omitempty"`
	Stdout           string  `json:"stdout"`
	trace.Outcome

	Operations          int                    `json:"operations"`
	ScheduledOperations int                    `json:"scheduled_operations"`
	Nodes               int                    `json:"nodes"`
	Width               int                    `json:"width"`
	Tests               int                    `json:"tests"`
	Conflicts           uint64                 `json:"conflicts"`
	DroppedTests        *schedule.DroppedTests `json:"dropped_tests,omitempty"`
	Loops               []scheduleLoopJSON     `json:"loops"`

	Transformations map[string]int     `json:"transformations"`
	Steps           []percolate.Entry  `json:"steps,omitempty"`
	Before          *reports.GraphText `json:"before,omitempty"`
	After           *reports.GraphText `json:"after,omitempty"`
}

type scheduleLoopJSON struct {
	schedule.Loop
	CyclesPerIteration float64 `json:"cycles_per_iteration,omitempty"`
}

func describeSchedule(s *reports.Schedule, show reports.ScheduleParts, outcome trace.Outcome) scheduleJSON {
	o := s.Options
	j := scheduleJSON{
		Program: s.Program, Function: s.Name, Method: s.Method(), Machine: o.Name, Procs: o.Procs, Unwind: o.Unwind,
		Disambiguation: o.Disambiguation, Inlined: s.Inlined,
		Cycles: s.Cycles, SequentialCycles: s.SequentialCycles, Verified: s.Verified(), NotRun: s.NotRun(), Calls: s.Calls, Outcome: outcome,
		Operations: s.Operations, ScheduledOperations: s.Graph.Size, Nodes: len(s.Graph.Nodes()), Width: reports.Width(s.Graph.Nodes()),
		Tests: s.Tests, Conflicts: s.Conflicts, DroppedTests: s.Dropped, Loops: []scheduleLoopJSON{}, Transformations: s.Log.Counts,
	}
	if j.Transformations == nil {
		j.Transformations = map[string]int{}
	}
	if run := s.Run; run != nil {
		j.Stdout, j.ValuesCompared, j.VaryingLines, j.VaryingSites = run.Stdout, run.Values, run.VaryingLines, run.VaryingSites
		j.FilesCompared, j.VaryingFiles = run.Files, run.VaryingFiles
	}
	if s.Verified() {
		j.Speedup = float64(s.SequentialCycles) / float64(s.Cycles)
	}
	for _, loop := range s.LoopsByCycles() {
		l := scheduleLoopJSON{Loop: loop}
		if loop.Iterations > 0 {
			l.CyclesPerIteration = float64(loop.Cycles) / float64(loop.Iterations)
		}
		j.Loops = append(j.Loops, l)
	}
	if show&reports.ShowSteps != 0 {
		j.Steps = s.Log.Entries
	}
	if show&reports.ShowBefore != 0 {
		j.Before = reports.TextOf(s.Before)
	}
	if show&(reports.ShowAfter|reports.ShowGrid) != 0 || s.ByHand {
		j.After = reports.TextOf(s.Result)
	}
	return j
}
