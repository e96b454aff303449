// Package toolchain finds LLVM and runs its tools.
package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/headroom/headroom/core/janitor"
)

// oldestLLVM is the first release whose IR headroom reads.
const oldestLLVM = 16

// newestProbed bounds the search for versioned names such as clang-19.
const newestProbed = 30

// Variable names the environment variable that picks a clang.
const Variable = "HEADROOM_CLANG"

// installAdvice says how to get a toolchain.
const installAdvice = "install clang and opt, version 16 or newer (Debian, Ubuntu: apt install clang-19 llvm-19; " +
	"Fedora: dnf install clang llvm; macOS: brew install llvm), or set " + Variable + " to a clang that has opt beside it"

// A Toolchain is one installation of LLVM.
type Toolchain struct {
	Clang, ClangXX, Opt string
	// Flang is empty if this LLVM has none.
	Flang string
	Major int
	// Cache keeps the compiled runtimes, and units is the same or else keeps nothing.
	Cache, units Cache
}

// Find returns the clang that HEADROOM_CLANG names, or else the first usable
// one: plain clang, then the newest with a version in its name, then Homebrew's.
func Find(ctx context.Context) (*Toolchain, error) {
	t, err := find(ctx)
	if err == nil {
		t.Cache, err = UserCache()
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

func find(ctx context.Context) (*Toolchain, error) {
	if chosen := os.Getenv(Variable); chosen != "" {
		t, err := inspect(ctx, chosen)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; %s", Variable, err, installAdvice)
		}
		return t, nil
	}
	names := []string{"clang"}
	for major := newestProbed; major >= oldestLLVM; major-- {
		names = append(names, "clang-"+strconv.Itoa(major))
	}
	cause := errors.New("no clang was found")
	for _, name := range append(names, "/opt/homebrew/opt/llvm/bin/clang", "/usr/local/opt/llvm/bin/clang") {
		t, err := inspect(ctx, name)
		if err == nil {
			return t, nil
		}
		if !errors.Is(err, exec.ErrNotFound) && !errors.Is(err, os.ErrNotExist) {
			cause = err
		}
	}
	return nil, fmt.Errorf("%w; %s", cause, installAdvice)
}

var (
	versionInPath   = regexp.MustCompile(`(?:llvm|clang)-(\d+)`)
	versionInBanner = regexp.MustCompile(`clang version (\d+)`)
)

func inspect(ctx context.Context, name string) (*Toolchain, error) {
	clang, err := exec.LookPath(name)
	if err != nil {
		return nil, err
	}
	if clang, err = filepath.Abs(clang); err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(clang)
	if err != nil {
		return nil, err
	}
	t := &Toolchain{Clang: clang, Opt: filepath.Join(filepath.Dir(resolved), "opt")}
	// Starting clang takes longer than all the rest of a small analysis's set-up, so its path is asked first.
	version := versionInPath.FindStringSubmatch(resolved)
	if version == nil {
		banner, _ := t.Version(ctx) // a clang that fails has no version
		if version = versionInBanner.FindStringSubmatch(banner); version == nil {
			return nil, fmt.Errorf("%s does not say that it is clang", clang)
		}
	}
	if t.Major, _ = strconv.Atoi(version[1]); t.Major < oldestLLVM {
		return nil, fmt.Errorf("%s is version %d, which is too old", clang, t.Major)
	}
	t.ClangXX = filepath.Join(filepath.Dir(resolved), "clang++")
	for _, name := range []string{"flang-new", "flang"} {
		if flang, err := exec.LookPath(filepath.Join(filepath.Dir(resolved), name)); err == nil {
			t.Flang = flang
		}
	}
	if _, err := os.Stat(t.Opt); err != nil {
		if t.Opt, err = exec.LookPath("opt-" + version[1]); err != nil {
			return nil, fmt.Errorf("%s has no opt beside it", clang)
		}
	}
	return t, nil
}

// Version gives the first line of clang's banner.
func (t *Toolchain) Version(ctx context.Context) (string, error) {
	banner, err := Run(ctx, "", "", t.Clang, "--version")
	first, _, _ := strings.Cut(banner, "\n")
	return first, err
}

// A Failure is a tool's own complaint.
type Failure struct {
	Tool    string
	Message string
}

func (f *Failure) Error() string { return filepath.Base(f.Tool) + " failed:\n" + f.Message }

// Run runs a tool in a folder ("" for this one) and returns its standard output.
func Run(ctx context.Context, folder, input, tool string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := Command(ctx, tool, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = folder, strings.NewReader(input), &stdout, &stderr
	err := janitor.Run(cmd)
	switch _, exited := errors.AsType[*exec.ExitError](err); {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case exited && stderr.Len() > 0:
		return "", &Failure{tool, strings.TrimSpace(stderr.String())}
	case err != nil:
		return "", fmt.Errorf("%s: %w", tool, err)
	}
	return stdout.String(), nil
}

// Command prepares a process in a group of its own. The whole group is killed
// when the context ends, and a terminal's Ctrl-C reaches only headroom.
func Command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// Ending says how a program failed, as in "exited with status 2".
func Ending(failure *exec.ExitError) string {
	if status, ok := failure.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return fmt.Sprintf("was killed by %s (%v)", unix.SignalName(status.Signal()), status.Signal())
	}
	return fmt.Sprintf("exited with status %d", failure.ExitCode())
}
