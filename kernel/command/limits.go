package command

// This file has the flags that limit a run.

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
)

func limitFlags(flags *pflag.FlagSet, limits *analysis.Limits) {
	limits.Memory = analysis.DefaultMemory()
	timeFlag(flags, &limits.Time, "stop the run after this `TIME`, such as 30s or 5m, and answer for what ran")
	flags.Func("max-memory", "stop the run once headroom holds this `SIZE`, such as 500M or 4G (default 3/4 of the machine's)", func(text string) (err error) {
		limits.Memory, err = parseSize(text)
		return err
	})
	flags.Uint64Var(&limits.Depth, "max-depth", 0, "stop the run before more than `N` loops and calls are open at once")
}

func timeFlag(flags *pflag.FlagSet, limit *time.Duration, usage string) {
	flags.Func("max-time", usage, func(text string) (err error) {
		*limit, err = parseTime(text)
		return err
	})
}

// parseTime takes a bare number as seconds.
func parseTime(text string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	if limit, err := time.ParseDuration(text); err == nil && limit >= 0 {
		return limit, nil
	}
	return 0, errors.New("give a time such as 30s, 5m or 2h, or 0 for no limit")
}

func parseSize(text string) (uint64, error) {
	number := strings.TrimRight(strings.ToUpper(text), "KMGTIB ")
	unit := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(strings.ToUpper(text)[len(number):]), "B"), "I")
	count, err := strconv.ParseFloat(number, 64)
	bytes := count * map[string]float64{"K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}[unit]
	if err == nil && (count == 0 || bytes >= 64<<20 && bytes < 1<<62) {
		return uint64(bytes), nil
	}
	return 0, errors.New("give a size of at least 64M, such as 500M or 4G, or 0 for no limit")
}
