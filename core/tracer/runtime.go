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
		{"MAGIC", magic}, {"SLOTS", slots}, {"SLOT_EVENTS", slotEvents}, {"FILE_BYTES", fileBytes}, {"SLACK", instrument.Slack},
		{"OP_BITS", trace.OpBits}, {"SIZE_OP", trace.SizeOp}, {"STATIC_OP", trace.StaticOp}, {"CANNOT_JOIN", cannotJoin},
	} {
		fmt.Fprintf(&text, "#define %s %d\n", macro.name, macro.value)
	}
	return text.String() + ringSource + streamSource + measureSource
}
