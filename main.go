// Headroom tells how much parallelism a program holds, and what stops it.
package main

import (
	"os"

	"github.com/headroom/headroom/kernel/command"
)

func main() { os.Exit(command.Main(os.Args)) }
