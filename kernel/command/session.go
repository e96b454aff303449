package command

// This file parses a command line and carries it out.

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/reports/doc"
)

// A Screen is where a command's answer goes: a terminal or a cell.
type Screen interface {
	Show(*doc.Document) error
	// Text takes JSON, CSV and help as they are.
	Text() io.Writer
	// Warn takes what the user must know but the answer's format has no place for.
	Warn(message string)
	// Progress says what is going on, or with "" that nothing is any more. It may be called from any goroutine.
	Progress(message string)
}

// A Session runs commands one after another. It must be closed.
type Session struct {
	tools       *toolchain.Toolchain
	executables []*tracer.Executable
}

// Close removes what the session built.
func (s *Session) Close() {
	for _, e := range s.executables {
		_ = e.Close() // nothing can be done about a temporary folder that stays
	}
}

func (s *Session) toolchain(ctx context.Context) (_ *toolchain.Toolchain, err error) {
	if s.tools == nil {
		s.tools, err = toolchain.Find(ctx)
	}
	return s.tools, err
}

// A Call is one use of a command.
type Call struct {
	Session *Session
	Screen  Screen
	// Line is the whole command line, Operands are its words that are no flags, and Args follow "--".
	Line, Operands, Args []string

	program  programFlags
	output   outputFlags
	subjects []*analysis.Subject
	// afterwards runs when the command has succeeded, and cleanUps run in any case.
	afterwards []func() error
	cleanUps   []func()
}

// Execute runs one command line, given without "headroom".
func (s *Session) Execute(ctx context.Context, line []string, screen Screen) error {
	root := &cobra.Command{
		Use:           "headroom",
		Short:         "headroom tells how much parallelism a program holds, and what stops it",
		Example:       indented("loops tour\nloops solver.c -- 500\nreport solver.c -o solver.html"),
		SilenceErrors: true, SilenceUsage: true,
	}
	cobra.EnableCommandSorting = false
	for _, command := range Commands() {
		parentOf(root, command.Name).AddCommand(s.bind(command, line, screen))
	}
	root.SetFlagErrorFunc(explainFlag)
	root.SetArgs(append([]string{}, line...)) // never nil, which cobra takes for os.Args
	root.SetOut(screen.Text())
	return root.ExecuteContext(ctx)
}

func parentOf(root *cobra.Command, name string) *cobra.Command {
	group, _, nested := strings.Cut(name, " ")
	if !nested {
		return root
	}
	if parent, _, err := root.Find([]string{group}); err == nil && parent != root {
		return parent
	}
	parent := &cobra.Command{Use: group, Short: "See: headroom help " + group}
	root.AddCommand(parent)
	return parent
}

func indented(examples string) string {
	if examples == "" {
		return ""
	}
	return "  headroom " + strings.ReplaceAll(examples, "\n", "\n  headroom ")
}

func (s *Session) bind(command Command, line []string, screen Screen) *cobra.Command {
	call := &Call{Session: s, Screen: screen, Line: line}
	c := &cobra.Command{
		Use:   strings.TrimSpace(command.Name[strings.LastIndexByte(command.Name, ' ')+1:] + " " + command.Operands),
		Short: command.Summary, Long: strings.TrimSpace(command.Summary + "\n\n" + command.Help), Example: indented(command.Example),
	}
	c.Flags().SortFlags = false
	action := command.Setup(c.Flags())
	if command.TakesProgram {
		c.Use, c.DisableFlagsInUseLine = c.Use+" PROGRAM [flags] [-- its arguments]", true
		call.program.declare(c.Flags())
	} else if command.Operands == "" {
		c.Args = cobra.NoArgs
	}
	call.output.declare(c.Flags(), command.OwnsOutput)
	c.RunE = func(c *cobra.Command, words []string) error {
		if call.Operands = words; c.ArgsLenAtDash() >= 0 {
			call.Operands, call.Args = words[:c.ArgsLenAtDash()], words[c.ArgsLenAtDash():]
		}
		return call.run(c.Context(), action)
	}
	return c
}

func (c *Call) run(ctx context.Context, action Action) error {
	defer func() {
		for _, cleanUp := range c.cleanUps {
			cleanUp()
		}
	}()
	if err := c.output.check(); err != nil {
		return err
	}
	result, err := action(ctx, c)
	c.Screen.Progress("")
	if err != nil {
		return err
	}
	for _, finish := range c.afterwards {
		if err := finish(); err != nil {
			return err
		}
	}
	if err := c.present(result); err != nil {
		return err
	}
	return result.Failure
}

func explainFlag(c *cobra.Command, err error) error {
	if name, unknown := strings.CutPrefix(err.Error(), "unknown flag: "); unknown {
		var names []string
		c.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		if hint := spell.Hint(name, names); hint != "" {
			return fmt.Errorf("%s has no flag %s%s", c.Name(), name, hint)
		}
	}
	return fmt.Errorf("%w; see headroom help %s", err, strings.TrimPrefix(strings.TrimPrefix(c.CommandPath(), "headroom"), " "))
}
