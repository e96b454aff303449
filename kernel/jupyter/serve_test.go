// This file tests how a kernel starts, is interrupted and ends.

package jupyter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/headroom/headroom/kernel/jupyter/internal/testpeer"
)

const interruptedReply = `{"status":"error","execution_count":1,
	"ename":"KeyboardInterrupt","evalue":"interrupted","traceback":["KeyboardInterrupt: interrupted"]}`

func TestEveryChannelOverTCP(t *testing.T) {
	to := ipcConnection(t)
	to.Transport, to.IP = "tcp", "127.0.0.1"
	var reserved []net.Listener
	for _, port := range []*int{&to.ShellPort, &to.ControlPort, &to.IOPubPort, &to.StdinPort, &to.HeartbeatPort} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		*port, reserved = listener.Addr().(*net.TCPAddr).Port, append(reserved, listener)
	}
	for _, listener := range reserved {
		listener.Close()
	}
	serve(t, to, toy{})
	c := connect(t, to).subscribe()
	c.dial(to.StdinPort, zmq4.Dealer)
	expect(t, c.outputs("print hi"), `stream {"name":"stdout","text":"hi"}`)
}

func TestHeartbeatAnswersWhileACellRuns(t *testing.T) {
	c := start(t, toy{})
	c.sendCell("wait")
	c.skipTo("stream")
	heart := c.dial(c.connection.HeartbeatPort, zmq4.Req)
	heart.Send("", "ping")
	if got := fmt.Sprintf("%q", heart.Receive()); got != `["" "ping"]` {
		t.Errorf("the heartbeat answered %s", got)
	}
}

func TestLateSubscriberSeesTheFirstCell(t *testing.T) {
	to := ipcConnection(t)
	serve(t, to, toy{})
	c := connect(t, to)
	cell := c.sendCell("print first")
	time.Sleep(subscriberWait / 20)
	c.subscribe()
	expect(t, []message{c.receive(c.iopub)}, `status {"execution_state":"starting"}`)
	expect(t, c.broadcasts(cell)[1:], `stream {"name":"stdout","text":"first"}`)
}

func TestClientThatNeverSubscribesIsServed(t *testing.T) {
	t.Parallel()
	to := ipcConnection(t)
	serve(t, to, toy{})
	c := connect(t, to)
	c.expectReply(c.shell, c.sendCell("print unheard"), okReply(1))
}

func TestEveryClientSeesTheOutput(t *testing.T) {
	c := start(t, toy{})
	watcher := connect(t, c.connection).subscribe()
	expect(t, watcher.broadcasts(c.sendCell("print hi"))[1:], `stream {"name":"stdout","text":"hi"}`)
}

// expectInterruptible interrupts a cell, and checks that the kernel lives on.
func (c *client) expectInterruptible(interrupt func()) {
	cell := c.sendCell("wait")
	c.skipTo("stream")
	interrupt()
	c.expectReply(c.shell, cell, interruptedReply)
	c.expectReply(c.shell, c.sendCell("print alive"), okReply(2))
}

func TestInterruptByMessage(t *testing.T) {
	c := start(t, toy{})
	interrupt := func() { c.ask(c.control, "interrupt_request", `{}`, `{"status":"ok"}`) }
	c.expectInterruptible(interrupt)
	interrupt() // between cells, it must not carry over to the next
	c.expectReply(c.shell, c.sendCell("print alive"), okReply(3))
}

// spawn runs a kernel from a shell script, in which $0 is its program. The reader
// yields what Serve returned, and ends when the kernel's process does.
func spawn(t *testing.T, script string) (*os.Process, io.Reader, *client) {
	t.Parallel()
	to := ipcConnection(t)
	program, err := os.Executable()
	must(t, err)
	shell := exec.Command("sh", "-c", script, program)
	shell.Env = append(os.Environ(), kernelVariable+"="+writeConnection(t, to), "GORACE=atexit_sleep_ms=0")
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := shell.StdoutPipe()
	must(t, err)
	must(t, shell.Start())
	kill := func() { _ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	watchdog := time.AfterFunc(testpeer.Timeout, kill)
	t.Cleanup(func() {
		watchdog.Stop()
		kill()
		_ = shell.Wait()
	})
	return shell.Process, stdout, connect(t, to).subscribe()
}

func TestInterruptBySignal(t *testing.T) {
	kernel, stdout, c := spawn(t, `exec "$0"`)
	interrupt := func() { must(t, kernel.Signal(os.Interrupt)) }
	c.expectInterruptible(interrupt)

	interrupt() // as jupyter_client does before every shutdown
	c.ask(c.control, "shutdown_request", `{}`, `{"status":"ok","restart":false}`)
	if said, _ := io.ReadAll(stdout); !bytes.HasPrefix(said, []byte("<nil>")) {
		t.Errorf("Serve returned %q", said)
	}
}

func TestKernelEndsWithItsParent(t *testing.T) {
	parent, stdout, c := spawn(t, `JPY_PARENT_PID=$$ "$0" & wait`)
	c.expectReply(c.shell, c.sendCell("print alive"), okReply(1))
	must(t, parent.Kill())
	if said, _ := io.ReadAll(stdout); !bytes.Contains(said, []byte("has ended")) {
		t.Errorf("Serve returned %q", said)
	}
}

func TestKernelEndsWithAParentBehindAWrapper(t *testing.T) {
	parent := exec.CommandContext(t.Context(), "sleep", "60")
	must(t, parent.Start())
	t.Setenv("JPY_PARENT_PID", strconv.Itoa(parent.Process.Pid))
	to := ipcConnection(t)
	result := serve(t, to, toy{})
	c := connect(t, to).subscribe()
	c.expectReply(c.shell, c.sendCell("print alive"), okReply(1))
	must(t, parent.Process.Kill())
	_ = parent.Wait()
	if err := testpeer.Await(t, result); err == nil || !strings.Contains(err.Error(), "has ended") {
		t.Errorf("Serve returned %v", err)
	}
}

func TestRestartDeliversTheLastIdleAndFreesTheChannels(t *testing.T) {
	const reply = `{"status":"ok","restart":true}`
	to := ipcConnection(t)
	for round := range 20 {
		result := serve(t, to, toy{})
		c := connect(t, to).subscribe()
		channel := []*testpeer.Peer{c.control, c.shell}[round%2]
		request := c.send(channel, "shutdown_request", `{"restart":true}`)
		must(t, testpeer.Await(t, result))
		c.expectReply(channel, request, reply)
		expect(t, c.broadcasts(request), "shutdown_reply "+reply)
	}
	if left, _ := filepath.Glob(to.IP + "*"); len(left) > 0 {
		t.Errorf("left behind %q", left)
	}
}

func TestShutdownCancelsTheRunningCell(t *testing.T) {
	c := start(t, toy{})
	cell := c.sendCell("wait")
	c.skipTo("stream")
	c.send(c.control, "shutdown_request", `{}`)
	if got := decoded[Error](t, c.reply(c.shell, cell)); got.Name != "Shutdown" {
		t.Errorf("the cell ended with %v", got)
	}
}

func TestShutdownDoesNotWaitForAStuckHandler(t *testing.T) {
	t.Parallel()
	to := ipcConnection(t)
	result := serve(t, to, toy{other: func(*Output) { <-t.Context().Done() }})
	c := connect(t, to).subscribe()
	c.sendCell("stuck")
	c.skipTo("execute_input")
	c.send(c.control, "shutdown_request", `{}`)
	must(t, testpeer.Await(t, result))
}

func TestServeEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Serve(ctx, writeConnection(t, ipcConnection(t)), toyInfo, toy{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Serve returned %v", err)
	}
}

func TestUnusableConnectionIsExplained(t *testing.T) {
	for want, spoil := range map[string]func(*connection){
		"neither tcp nor ipc":    func(c *connection) { c.Transport = "udp" },
		"ip is empty":            func(c *connection) { c.IP = "" },
		`"hmac-md5"`:             func(c *connection) { c.SignatureScheme = "hmac-md5" },
		"CurveZMQ":               func(c *connection) { c.CurveSecretKey = "key" },
		"needs a port":           func(c *connection) { c.HeartbeatPort = 0 },
		"address already in use": func(c *connection) { c.StdinPort = c.ShellPort },
	} {
		c := ipcConnection(t)
		spoil(&c)
		if err := testpeer.Await(t, serve(t, c, toy{})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Serve returned %v, want %s", err, want)
		}
	}
	if err := Serve(t.Context(), filepath.Join(t.TempDir(), "absent"), toyInfo, toy{}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("without a connection file, Serve returned %v", err)
	}
}
