package command

// This file answers loops --recursive.

import (
	"context"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

type recursionsJSON struct {
	Program string `json:"program"`
	Model   string `json:"model"`
	trace.Outcome
	Recursions []analysis.Recursion `json:"recursions"`
}

// recursiveFunctions is the answer of "loops --recursive".
func recursiveFunctions(ctx context.Context, subject *analysis.Subject, model trace.Model) (*Result, error) {
	recursions, err := subject.Recursions(ctx, model)
	if err != nil {
		return nil, err
	}
	name := subject.Program.Name
	return &Result{
		JSON:     recursionsJSON{name, trace.ModelNames[model], subject.Outcome, recursions},
		Document: func(brief bool) *doc.Document { return reports.Recursions(name, model, recursions, brief) },
	}, nil
}
