// Package janitor sees that headroom leaves no process and no temporary file
// behind, even if it is killed outright. Callers still clean up after
// themselves; for the day that they cannot, a small shell process reads a list
// of what exists from a pipe, and acts on it when the pipe's other end is gone.
package janitor

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// script keeps the process groups in a string and the paths in its arguments.
// A process that is dying may still add a file, hence the second try.
const script = `groups=' '
while IFS= read -r line; do
	what=${line#?}
	case $line in
	+*) groups="$groups$what " ;;
	-*) groups="${groups%%" $what "*} ${groups#*" $what "}" ;;
	/*) set -- "$@" "$line" ;;
	esac
done
for group in $groups; do kill -s KILL -- "-$group"; done
for prefix; do rm -rf "$prefix"* || { sleep 1; rm -rf "$prefix"*; }; done`

// randomLength is fixed, because an executable's path lies on its stack and so moves its addresses.
const randomLength = 8

var (
	// ours begins the name of each temporary file and folder of this process.
	ours = "headroom-" + rand.Text()[:randomLength]

	mutex   sync.Mutex
	process *exec.Cmd
	orders  io.WriteCloser
	known   = map[string]bool{}
)

// tell starts the janitor if need be. It reports no error, as all but a killed headroom does without one.
func tell(order string) {
	mutex.Lock()
	defer mutex.Unlock()
	if process == nil {
		process = exec.Command("/bin/sh", "-c", script, "headroom-janitor")
		// In a group of its own, it is spared by whatever ends headroom's.
		process.Dir, process.SysProcAttr = "/", &syscall.SysProcAttr{Setpgid: true}
		process.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
		if pipe, err := process.StdinPipe(); err == nil && process.Start() == nil {
			orders = pipe
		}
	}
	if orders != nil && !known[order] {
		_, _ = fmt.Fprintln(orders, order)
		if filepath.IsAbs(order) {
			known[order] = true
		}
	}
}

// Dismiss ends the janitor, once the process has cleaned up after itself.
func Dismiss() {
	mutex.Lock()
	defer mutex.Unlock()
	if orders != nil {
		_ = process.Process.Kill()
		_ = process.Wait()
	}
	process, orders, known = nil, nil, map[string]bool{}
}

// Claim has everything whose path begins so removed if headroom is killed. The path must end in a random name.
func Claim(prefix string) {
	// The janitor would take the first line of a path for the whole.
	if whole, err := filepath.Abs(prefix); err == nil && !strings.Contains(whole, "\n") {
		tell(whole)
	}
}

func temporaryName() string {
	prefix := filepath.Join(os.TempDir(), ours)
	Claim(prefix)
	return prefix + rand.Text()[:randomLength]
}

func noRoom(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot make temporary files; set TMPDIR to a folder that has room and can be written: %w", err)
}

// Folder makes a temporary folder, which the caller removes.
func Folder() (string, error) {
	name := temporaryName()
	return name, noRoom(os.Mkdir(name, 0o700))
}

// File makes a temporary file, which the caller removes.
func File() (*os.File, error) {
	file, err := os.OpenFile(temporaryName(), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	return file, noRoom(err)
}

// Run runs a command that leads a process group of its own. The group does not outlive headroom.
func Run(cmd *exec.Cmd) error {
	tell("") // so that the janitor is there before the command is
	if err := cmd.Start(); err != nil {
		return err
	}
	group := strconv.Itoa(cmd.Process.Pid)
	tell("+" + group)
	defer tell("-" + group)
	return cmd.Wait()
}
