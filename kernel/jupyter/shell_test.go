// This file tests which requests a failure dooms, on a simulated clock.

package jupyter

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAbortAwaitsTheRestOfABurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := shell{queue: make(chan request, shellQueueLength)}
		go func() {
			for _, pause := range []time.Duration{burstGap / 2, burstGap * 3 / 4, 2 * burstGap} {
				time.Sleep(pause)
				s.enqueue(t.Context(), request{})
			}
		}()
		s.abortQueued()
		for i, want := range []bool{true, true, false} {
			if r, _ := s.next(t.Context()); r.aborted != want {
				t.Errorf("request %d: aborted is %t", i, r.aborted)
			}
		}
	})
}
