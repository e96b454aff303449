package tracer

// This file puts the C runtime's text together.

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/headroom/headroom/core/instrument"
	"github.com/headroom/headroom/core/trace"
)

var (
	//go:embed runtime/ring.h
	ringSource string
	//go:embed runtime/pack.c
	packSource string
	//go:embed runtime/stream.c
	streamSource string
	//go:embed runtime/measure.c
	measureSource string
)

func runtimeSource() string {
	var text strings.Builder
	for _, macro := range []struct {
		name  string
		value uint64
	}{
		{"MAGIC", magic}, {"SLOTS", slots}, {"SLOT_EVENTS", slotEvents},
		{"DRAFT_EVENTS", draftEvents}, {"SLOT_GAPS", slotGaps}, {"SLOT_LENGTH", slotLength}, {"ONE_GAP", oneGap}, {"DRAFT_SPENT", draftSpent}, {"SLOT_CLOSED", slotClosed},
		{"MAX_PERIOD", trace.MaxPeriod}, {"MIN_REPEATS", trace.MinRepeats}, {"FILE_BYTES", fileBytes}, {"SLACK", instrument.Slack},
		{"OP_BITS", trace.OpBits}, {"SIZE_OP", trace.SizeOp}, {"STATIC_OP", trace.StaticOp}, {"CANNOT_JOIN", cannotJoin},
	} {
		fmt.Fprintf(&text, "#define %s %d\n", macro.name, macro.value)
	}
	return text.String() + ringSource + packSource + streamSource + measureSource
}
