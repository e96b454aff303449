package disambiguate

// This file lends what the analysis knows of single values to those who transform loops.

import "github.com/headroom/headroom/core/ir"

// Stored gives the store whose value a load must get, or nil.
func (an *Analysis) Stored(load *ir.Value) *ir.Value { return an.stored(load) }

// Factor spells a value as the source would, with brackets unless it can stand in a product.
func (an *Analysis) Factor(v *ir.Value) string {
	s := an.spell(v, spellingDepth)
	if s.isAddress && (v.Op == "getelementptr" || s.typ.Bare().Field("tag") != "DW_TAG_array_type") {
		return "&" + s.atLeast(bindsAsPrefix)
	}
	return s.atLeast(bindsAsPrefix)
}

// Writer gives an instruction of a loop that may write what a load in it reads, or nil.
func (an *Analysis) Writer(load *ir.Value, loop *ir.Loop) *ir.Value {
	for _, b := range loop.Blocks {
		for _, write := range an.writesOf(b) {
			s := search{an, an.reference(load), searchLimit}
			if write.Op == "store" && an.Anywhere(write, load) != Never || write.Op != "store" && s.clobbers(write) {
				return write
			}
		}
	}
	return nil
}
