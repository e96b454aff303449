package command

// This file has the commands that install and start the Jupyter kernel.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/kernel/jupyter"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/render"
)

const kernelName = "headroom"

var kernelCommands = []Command{
	{
		Name:      "kernel install",
		Summary:   "Make headroom a Jupyter kernel",
		Help:      "Tells Jupyter where this executable is, so install the kernel again if you move it.",
		Example:   "kernel install\nkernel install --prefix ~/conda",
		Tableless: true,
		Setup:     setUpInstall,
	},
	{
		Name:      "kernel serve",
		Operands:  "CONNECTION_FILE",
		Summary:   "Run the kernel; Jupyter does this for you",
		Tableless: true,
		Setup:     withoutFlags(serveKernel),
	},
}

func setUpInstall(flags *pflag.FlagSet) Action {
	prefix := flags.String("prefix", "", "install under this `FOLDER`'s share/jupyter, and not for the current user")
	return func(context.Context, *Call) (*Result, error) {
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		spec := jupyter.Spec{
			Name: kernelName, DisplayName: kernelName, Language: kernelName,
			Argv: []string{self, "kernel", "serve", jupyter.ConnectionFileArg},
		}
		d := doc.New("")
		if script, err := render.LoadECharts(); err == nil {
			spec.Resources = map[string][]byte{render.EChartsName: script}
		} else {
			d.Add(doc.Note(doc.Plain(err.Error())))
		}
		folder, err := jupyter.Install(spec, *prefix)
		if err != nil {
			return nil, fmt.Errorf("cannot install the kernel: %w; choose another place with --prefix", err)
		}
		d.Add(doc.Plain("Installed the kernel in ").Code(folder))
		return &Result{JSON: map[string]string{"name": kernelName, "folder": folder}, Document: always(d)}, nil
	}
}

func serveKernel(ctx context.Context, call *Call) (*Result, error) {
	if len(call.Operands) != 1 || call.Session.notebook != nil {
		return nil, errors.New("only Jupyter starts the kernel, with a connection file; run headroom kernel install, then jupyter lab")
	}
	// In a kernel, SIGINT ends one cell and not the process.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return nil, jupyter.Serve(ctx, call.Operands[0], jupyter.Info{
		Implementation: kernelName, Version: buildVersion(),
		Banner: "headroom " + buildVersion() + ": how much parallelism a program holds, and what stops it. Type help.",
		// Command lines read well as C too: their comments look like directives.
		Language: jupyter.Language{
			Name: kernelName, Version: buildVersion(), MIMEType: "text/x-csrc", FileExtension: ".headroom", PygmentsLexer: "c", CodeMirrorMode: "text/x-csrc",
		},
	}, newNotebook(call.Session))
}
