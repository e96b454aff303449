package command

// This file runs a process's command line, with the terminal for its screen.

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/headroom/headroom/core/janitor"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/render"
)

const (
	// quietFor is how long a command may take before it shows progress.
	quietFor = time.Second
	// interruptedStatus is what shells report for SIGINT.
	interruptedStatus = 130
)

// Main runs a process's command line, its own name first, and returns its exit status.
func Main(args []string) int {
	defer janitor.Dismiss()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed pipe must not skip the cleaning up
	line := args[1:]
	if name, found := strings.CutPrefix(filepath.Base(args[0]), "headroom-"); found && isCompiler(name) {
		line = append([]string{name}, line...)
	}
	screen := &terminal{began: time.Now(), interactive: term.IsTerminal(int(os.Stderr.Fd()))}
	switch status, err := runLine(ctx, line, screen); {
	case (err != nil || status != 0) && ctx.Err() != nil:
		screen.Warn("interrupted")
		return interruptedStatus
	case err != nil:
		screen.Warn(explainFullDisk(err.Error()))
		return 1
	default:
		return status
	}
}

func runLine(ctx context.Context, line []string, screen Screen) (status int, err error) {
	session := newSession()
	defer session.Close()
	switch {
	case len(line) == 0:
	case isCompiler(line[0]):
		return runCompiler(ctx, line)
	case line[0] == cobra.ShellCompRequestCmd || line[0] == cobra.ShellCompNoDescRequestCmd:
		return 0, session.completeForShell(ctx, line, screen)
	case line[0] == "--version":
		line = slices.Concat([]string{versionCommand.Name}, line[1:])
	}
	return 0, session.Execute(ctx, line, screen)
}

// explainFullDisk goes by the text, since it is often the linker's.
func explainFullDisk(message string) string {
	if strings.Contains(strings.ToLower(message), syscall.ENOSPC.Error()) && !strings.Contains(message, "TMPDIR") {
		return message + "\nA disk is full. Make room on it; if it is that of " + os.TempDir() + ", TMPDIR can name another folder."
	}
	return message
}

type terminal struct {
	began       time.Time
	interactive bool

	mutex   sync.Mutex
	spinner *progressbar.ProgressBar
}

func (t *terminal) Text() io.Writer { return os.Stdout }

func (t *terminal) Show(d *doc.Document) error {
	var style render.Terminal
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		style = render.Terminal{Width: width, Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
	}
	return style.Render(os.Stdout, d)
}

func (t *terminal) Warn(message string) {
	fmt.Fprintln(os.Stderr, "headroom: "+strings.TrimSpace(strings.Join(display.Lines(message), "\n")))
}

// Progress ignores errors: a terminal that cannot show progress loses nothing.
func (t *terminal) Progress(message string) {
	if !t.interactive || time.Since(t.began) < quietFor {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	switch {
	case message != "" && t.spinner == nil:
		t.spinner = progressbar.NewOptions(-1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSpinnerType(14),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetSpinnerChangeInterval(0))
		fallthrough
	case message != "":
		t.spinner.Describe(display.Line(message))
	case t.spinner != nil:
		_ = t.spinner.Finish()
		t.spinner = nil
	}
}
