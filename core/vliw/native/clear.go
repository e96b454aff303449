package native

// This file clears the local structures and arrays of a program that writes raw memory. Their
// padding would carry into its files whatever lay on the stack, which scheduled code changes.

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/vliw"
)

// maxCleared bounds what a slot adds to the time of each call.
const maxCleared = 1 << 16

// writesRaw recognizes fwrite, write, std::ostream::write, Fortran's unformatted output and their like.
func writesRaw(symbol string) bool {
	return strings.Contains(symbol, "write") || strings.HasSuffix(symbol, "UnformattedOutput")
}

// clearing prints the line, if any, that follows an instruction. Name is that of its result.
func (p *Program) clearing(v *ir.Value, name string) string {
	if !p.clears || !vliw.IsFixedSlot(v) {
		return ""
	}
	size := v.Block.Function.Module.SizeOf(v.Detail)
	if len(v.Operands) > 0 || size > maxCleared {
		return ""
	}
	return fmt.Sprintf("  call void @headroom_clear(ptr %s, i64 %d)\n", name, size)
}

// plainText prints a function that has no other version.
func (p *Program) plainText(f *ir.Function) string {
	var replacements []string
	for _, v := range f.Blocks[0].Instrs {
		if line := p.clearing(v, v.Name); line != "" {
			replacements = append(replacements, v.Text+"\n", v.Text+"\n"+line)
		}
	}
	return strings.NewReplacer(replacements...).Replace(f.PlainText())
}
