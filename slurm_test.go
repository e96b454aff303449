//go:build slurm

package main

import (
	"os"
	"testing"
)

// The script cancels all the user's jobs, so it runs only on the cluster that scripts/with-slurm.sh starts.
func TestSlurm(t *testing.T) {
	configuration := os.Getenv("HEADROOM_TEST_SLURM")
	if configuration == "" {
		t.Fatal("run make test-slurm")
	}
	runScripts(t, "testdata/slurm", "SLURM_CONF="+configuration)
}
