package command

import "context"

// paperReport is the answer of "report paper".
func paperReport(context.Context, *Call) (*Result, error) { return nil, errUnfinished }
