// This file ends the kernel with the client that started it. A client that is
// killed sends no shutdown request, and the kernel would run for ever.

package jupyter

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"
)

const parentPollInterval = 200 * time.Millisecond

func watchParent(ctx context.Context, stop context.CancelCauseFunc) {
	parent, err := strconv.Atoi(os.Getenv("JPY_PARENT_PID"))
	if err != nil || parent <= 0 {
		return
	}
	// A wrapper script may stand between the two. If none does, adoption is the
	// better sign: it shows even while the parent is a zombie.
	alive := func() bool { return !errors.Is(syscall.Kill(parent, 0), syscall.ESRCH) }
	if os.Getppid() == parent {
		alive = func() bool { return os.Getppid() == parent }
	}
	for alive() {
		select {
		case <-time.After(parentPollInterval):
		case <-ctx.Done():
			return
		}
	}
	stop(fmt.Errorf("process %d, which started the kernel, has ended", parent))
}
