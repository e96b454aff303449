// Package command holds the one table of commands, and runs them for the shell
// and for notebook cells alike. A new command is one file and one line in the table.
package command

import (
	"context"
	"slices"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/reports/doc"
)

// A Command is one entry of the table.
type Command struct {
	// Name may be two words, as in "kernel install".
	Name string
	// Operands is the usage of what follows the name, apart from PROGRAM.
	Operands string
	// Summary is one line. Help is Markdown, and Example is command lines without "headroom".
	Summary, Help, Example string
	// TakesProgram adds PROGRAM, and the flags that build and run one.
	TakesProgram bool
	// OwnsOutput leaves -o to the command.
	OwnsOutput bool
	// Tableless says that the answer never has a table to sort or cut.
	Tableless bool
	// Names, if not nil, lists what the first operand can be besides a program, for completion.
	Names func() []string
	// Setup declares the command's own flags, afresh for each call, and returns what it does.
	Setup func(flags *pflag.FlagSet) Action
}

// An Action computes a command's result, or returns nil if it has nothing to show.
// A notebook keeps the result and may show it again, in any format, without the action.
type Action func(ctx context.Context, call *Call) (*Result, error)

// A Result is an answer, for programs and for people.
type Result struct {
	// JSON is marshalled for --json.
	JSON any
	// Document builds the answer for people. Brief says that it goes to a screen, and may leave out what matters least.
	Document func(brief bool) *doc.Document
	// Failure, if not nil, makes the command fail once the answer has been shown.
	Failure error

	// unrecorded keeps the answer out of report --shown.
	unrecorded bool
	// native says how the runs of scheduled code ended, and machine is what that was scheduled for.
	native  []runJSON
	machine *machine.Machine
}

// commandTable is in the order that help lists it.
func commandTable() []Command {
	return slices.Concat([]Command{
		loopsCommand,
		simulateCommand,
		statsCommand,
		traceCommand,
		sweepCommand,
		interchangeCommand,
		planCommand,
		auditCommand,
		compareCommand,
		disambiguateCommand,
		scheduleCommand,
		quantizeCommand,
		tableCommand,
		figureCommand,
		reportCommand,
		studyCommand,
		programsCommand,
		machinesCommand,
		doctorCommand,
		versionCommand,
	}, compilerCommands, kernelCommands)
}

func withoutFlags(action Action) func(*pflag.FlagSet) Action {
	return func(*pflag.FlagSet) Action { return action }
}

func always(d *doc.Document) func(bool) *doc.Document { return func(bool) *doc.Document { return d } }
