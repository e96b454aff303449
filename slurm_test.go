//go:build slurm

package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/headroom/headroom/core/toolchain"
)

// The script cancels all the user's jobs, so it runs only on the cluster that scripts/with-slurm.sh starts.
func TestSlurm(t *testing.T) {
	configuration := os.Getenv("HEADROOM_TEST_SLURM")
	if configuration == "" {
		t.Fatal("run make test-slurm")
	}
	cache := t.TempDir()
	testscript.Run(t, testscript.Params{Dir: "testdata/slurm", Setup: func(env *testscript.Env) error {
		env.Setenv("SLURM_CONF", configuration)
		env.Setenv("XDG_CACHE_HOME", cache)
		env.Setenv(toolchain.Variable, os.Getenv(toolchain.Variable))
		return nil
	}})
}
