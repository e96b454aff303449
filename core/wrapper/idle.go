package wrapper

// This file tells which of a user's compiler flags cannot change a trace.

import (
	"fmt"
	"strings"
)

const noOptimizer = "the program is traced as written, with no optimizer; to transform it first, use --passes"

// idleFlags are tried in order. An empty reason means that the flags do count.
var idleFlags = []struct{ names, reason string }{
	{"-O* -mllvm -mtune=* -mprefer-vector-width=* -funroll* -fno-unroll* -fvectorize -fno-vectorize -fslp-* -fno-slp-* -ftree-* -fno-tree-* " +
		"-finline* -fno-inline* -floop-* -fveclib=* -fprofile-use* -fomit-frame-pointer -fstrict-aliasing -fno-strict-aliasing " + linkTimeOptimization, noOptimizer},
	{"-fpass-plugin=*", "clang runs no passes here; use --pass-plugin and --passes"},
	{"-fopenmp*", "OpenMP programs are traced as sequential"},
	{"-ffp-contract=*", "multiplications and additions are never fused"},
	{"-g*", "headroom chooses the debugging information"},
	{"-D* -U* -I* -i* -l* -L* -Wl,* -Wp,* -Xlinker -Xpreprocessor -std* --std* -ansi -x* -m* -pthread -static* -rdynamic -nostd* --sysroot* " +
		"-fsigned-char -funsigned-char -fshort-* -fpack-struct* -fwrapv -ftrapv -fcommon -fno-common -fgnu89-inline -fms-extensions " +
		"-fexceptions -fno-exceptions -frtti -fno-rtti -fbuiltin -fno-builtin* -ffreestanding -fpic -fPIC -fno-math-errno " +
		"-ffixed-* -ffree-form -fdefault-* -fimplicit-none -fbackslash -cpp -nocpp -J* -Wno-* -w", ""},
	{"-W* -pedantic* -R*", "the compiler's warnings and remarks are not shown"},
	{"-c -S -o* -M* -pipe -v", "headroom chooses the compiler's outputs"},
}

// IdleFlags explains each flag that has no effect on a trace, or is not known to have one.
func IdleFlags(flags []string) (warnings []string) {
next:
	for _, o := range options(flags) {
		if o.isInput() {
			continue
		}
		for _, group := range idleFlags {
			if o.matches(group.names) {
				if group.reason != "" {
					warnings = append(warnings, fmt.Sprintf("%s has no effect: %s", strings.Join(o, " "), group.reason))
				}
				continue next
			}
		}
		warnings = append(warnings, fmt.Sprintf("%s goes to the compiler's front end, but may have no effect: %s", strings.Join(o, " "), noOptimizer))
	}
	return warnings
}
