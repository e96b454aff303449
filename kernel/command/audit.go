package command

// This file has the audit command.

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/audit"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

var auditCommand = Command{
	Name:    "audit",
	Summary: "Do the OpenMP pragmas that the program has cover its dependences?",
	Help: "Runs the program once, in sequence, and checks each loop's pragma against what the loop carried.\n\n" +
		"- `race`: a dependence or a shared temporary that no clause, scope or exclusion covers. The command then fails.\n" +
		"- `not audited`: a sequential run cannot judge it, as with `nowait`, locks and tasks.\n" +
		"- `clean`: everything that this input exercised is covered.",
	Example:      "audit solver.c -- 500\naudit solver.f90 --strict",
	TakesProgram: true,
	Setup:        setUpAudit,
}

type auditJSON struct {
	Program string `json:"program"`
	trace.Outcome
	*audit.Result
}

func setUpAudit(flags *pflag.FlagSet) Action {
	strict := flags.Bool("strict", false, "fail also if anything is not audited")
	return func(ctx context.Context, call *Call) (*Result, error) {
		subject, err := call.Subject(ctx)
		if err != nil {
			return nil, err
		}
		var found *audit.Result
		if audit.Applies(subject.Program) {
			profile, err := subject.Profile(ctx, trace.Exact)
			if err != nil {
				return nil, err
			}
			found = audit.Audit(profile, subject.Outcome)
		}
		if found == nil {
			return nil, fmt.Errorf("found no OpenMP loop or region in the sources of %s; headroom plan proposes some", subject.Program.Name)
		}
		result := &Result{
			JSON:     auditJSON{subject.Program.Name, subject.Outcome, found},
			Document: func(brief bool) *doc.Document { return reports.Audit(subject.Program, found, brief) },
		}
		if n := found.Count(audit.Racy); n > 0 {
			result.Failure = fmt.Errorf("found races under %s; add the clauses that they need, or take the pragmas out", display.Count(n, "pragma"))
		} else if *strict && found.Status != audit.Clean {
			result.Failure = fmt.Errorf("%s could not be audited; check by other means, or drop --strict", display.Count(found.Count(audit.NotAudited), "construct"))
		}
		return result, nil
	}
}
