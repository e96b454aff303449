package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/headroom/headroom/core/toolchain"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"headroom": main}) }

func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

// Each script is a few commands and their files. They share a cache, so the runtime is compiled once.
func runScripts(t *testing.T, folder string, settings ...string) {
	cache := t.TempDir()
	testscript.Run(t, testscript.Params{Dir: folder, Setup: func(env *testscript.Env) error {
		env.Vars = append(env.Vars, settings...)
		env.Setenv("XDG_CACHE_HOME", cache)
		env.Setenv(toolchain.Variable, os.Getenv(toolchain.Variable))
		return nil
	}})
}
