package command

// This file parses a command line and carries it out.

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/kernel/stale"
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
	commands []Command
	tools    *toolchain.Toolchain
	builds   builds
	// notebook is nil in the shell.
	notebook *notebook
}

// newSession returns a session that has every command.
func newSession() *Session { return &Session{commands: commandTable()} }

// Close removes what the session built.
func (s *Session) Close() { s.builds.keep(0) }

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

	command Command
	program programFlags
	output  outputFlags
	view    view
	rerun   bool
	// settings are the names and values of the flags that can change the answer, apart from the invocation's.
	settings []string

	subjects []*analysis.Subject
	runs     []*tracer.Run
	printed  *printout
	watch    *stale.Watch
	// named is the program that the line named or, if defaulted, meant.
	named            invocation
	defaulted, wrote bool
	// afterwards runs when the command has succeeded, and cleanUps run in any case.
	afterwards []func() error
	cleanUps   []func()
}

// Execute runs one command line, given without "headroom".
func (s *Session) Execute(ctx context.Context, line []string, screen Screen) error {
	root, _ := s.tree(line, screen)
	if len(line) > 0 && !strings.HasPrefix(line[0], "-") && findCommand(root, line[:1]) == nil {
		if s.notebook != nil {
			return unknownInCell(root, line)
		}
		return unknownCommand(root, line[0])
	}
	root.SetArgs(append([]string{}, line...)) // never nil, which cobra takes for os.Args
	return root.ExecuteContext(ctx)
}

// tree gives the table to cobra, with a fresh call for each command.
func (s *Session) tree(line []string, screen Screen) (*cobra.Command, map[*cobra.Command]*Call) {
	root := &cobra.Command{
		Use:           "headroom",
		Short:         "headroom tells how much parallelism a program holds, and what stops it",
		Example:       indented("loops tour\nloops solver.c -- 500\nreport solver.c -o solver.html"),
		SilenceErrors: true, SilenceUsage: true,
	}
	calls := map[*cobra.Command]*Call{}
	for _, command := range s.commands {
		call := &Call{Session: s, Screen: screen, Line: line, command: command}
		c := call.bind()
		calls[c] = call
		parentOf(root, command).AddCommand(c)
	}
	root.SetHelpCommand(helpCommand(screen))
	root.InitDefaultHelpCmd()
	root.SetFlagErrorFunc(explainFlag)
	root.SetOut(screen.Text())
	root.CompletionOptions.DisableDefaultCmd = s.notebook != nil
	root.InitDefaultCompletionCmd()
	if cell, ok := screen.(notebookScreen); ok {
		root.SetHelpFunc(func(c *cobra.Command, _ []string) { cell.markdown(markdownHelp(c)) })
	}
	return root, calls
}

func init() { cobra.EnableCommandSorting = false }

func parentOf(root *cobra.Command, command Command) *cobra.Command {
	group, _, nested := strings.Cut(command.Name, " ")
	if !nested {
		return root
	}
	if parent, _, err := root.Find([]string{group}); err == nil && parent != root {
		return parent
	}
	parent := &cobra.Command{Use: group, Short: command.Summary + ": " + command.Name, RunE: func(c *cobra.Command, words []string) error {
		if len(words) > 0 {
			return unknownCommand(c, words[0])
		}
		return c.Help()
	}}
	root.AddCommand(parent)
	return parent
}

const examplePrefix = "  headroom "

func indented(examples string) string {
	if examples == "" {
		return ""
	}
	return examplePrefix + strings.ReplaceAll(examples, "\n", "\n"+examplePrefix)
}

func (c *Call) bind() *cobra.Command {
	command := c.command
	bound := &cobra.Command{
		Use:   strings.TrimSpace(command.Name[strings.LastIndexByte(command.Name, ' ')+1:] + " " + command.Operands),
		Short: command.Summary, Long: strings.TrimSpace(command.Summary + "\n\n" + command.Help), Example: indented(command.Example),
	}
	flags := bound.Flags()
	flags.SortFlags = false
	action := command.Setup(flags)
	settings := []string{"machine", "stdout"}
	flags.VisitAll(func(f *pflag.Flag) { settings = append(settings, f.Name) })
	if command.TakesProgram {
		program := " PROGRAM"
		if strings.HasPrefix(command.Operands, "[") { // what follows an optional operand is optional
			program = " [PROGRAM]"
		}
		bound.Use, bound.DisableFlagsInUseLine = bound.Use+program+" [flags] [-- its arguments]", true
		if c.program.declare(flags); c.Session.notebook != nil {
			flags.BoolVar(&c.rerun, "rerun", false, "compile and run again, though nothing seems to have changed")
		}
	} else if command.Operands == "" {
		bound.Args = cobra.NoArgs
	}
	if !command.Tableless {
		c.view.declare(flags, command.TakesProgram)
	}
	c.output.declare(flags, command.OwnsOutput)
	bound.RunE = func(bound *cobra.Command, words []string) error {
		if c.Operands = words; bound.ArgsLenAtDash() >= 0 {
			c.Operands, c.Args = words[:bound.ArgsLenAtDash()], words[bound.ArgsLenAtDash():]
		}
		// The line is read again because a flag's String need not tell all that was set.
		if err := flags.ParseAll(c.Line, func(f *pflag.Flag, value string) error {
			if slices.Contains(settings, f.Name) {
				c.settings = append(c.settings, "--"+f.Name, value)
			}
			return nil
		}); err != nil {
			return err
		}
		return c.run(bound.Context(), action)
	}
	return bound
}

func (c *Call) cleanUp() {
	for _, cleanUp := range c.cleanUps {
		cleanUp()
	}
	c.Session.builds.trim()
}

func (c *Call) run(ctx context.Context, action Action) error {
	defer c.cleanUp()
	if err := cmp.Or(c.output.check(), c.view.check()); err != nil {
		return err
	}
	c.watch = stale.Begin()
	result, err := c.answer(ctx, action)
	c.Screen.Progress("")
	if err != nil || result == nil {
		return err
	}
	for _, finish := range c.afterwards {
		if err := finish(); err != nil {
			return err
		}
	}
	result = c.view.settle(result)
	if err := c.present(result); err != nil {
		return err
	}
	return result.Failure
}
