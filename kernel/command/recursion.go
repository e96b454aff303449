package command

import (
	"context"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/trace"
)

// recursiveFunctions is the answer of "loops --recursive".
func recursiveFunctions(context.Context, *analysis.Subject, trace.Model, bool) (*Result, error) {
	return nil, errUnfinished
}
