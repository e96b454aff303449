package command

// This file has the version command.

import (
	"context"
	"runtime"
	"runtime/debug"

	"github.com/headroom/headroom/core/tracefile"
	"github.com/headroom/headroom/reports/doc"
)

// version is set by the linker in builds from the Makefile.
var version string

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

var versionCommand = Command{Name: "version", Summary: "Print headroom's version", Example: "version", Tableless: true, Setup: withoutFlags(showVersion)}

func showVersion(context.Context, *Call) (*Result, error) {
	v := struct {
		Version     string `json:"version"`
		Go          string `json:"go"`
		Platform    string `json:"platform"`
		TraceFormat int    `json:"trace_format"`
	}{buildVersion(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, tracefile.Version}
	return &Result{JSON: v, Document: always(doc.New("", doc.Plainf("headroom %s (%s, %s)", v.Version, v.Go, v.Platform)))}, nil
}
