package toolchain

// This file gives a traced program OpenMP's routines as one thread sees them:
// C and C++ through a header, and Fortran as definitions that follow that header.

import (
	_ "embed"
	"fmt"
	"regexp"
	"strings"
)

//go:embed omp.h
var sequentialOpenMP []byte

var (
	routineInHeader = regexp.MustCompile(`(?m)^HEADROOM_OMP \w+ (omp_\w+)\(.*\) \{(?: return (\S+); )?`)
	// Without the module or the include file, flang adds an underscore.
	routineInIR = regexp.MustCompile(`(?m)^declare (?:!dbg !\d+ )?(void|i\d+|double) @((omp_\w*[a-z])_?)(\(.*\)).*$`)
)

const wallTimeBody = `%now = alloca [2 x i64]
  %status = call i32 @gettimeofday(ptr %now, ptr null)
  %at = getelementptr i64, ptr %now, i64 1
  %seconds = load i64, ptr %now
  %micro = load i64, ptr %at
  %scaled = mul i64 %seconds, 1000000
  %sum = add i64 %scaled, %micro
  %real = sitofp i64 %sum to double
  %time = fdiv double %real, 1.0e6
  ret double %time`

// withSequentialOpenMP defines the routines that a Fortran unit declares. They are weak, as a program may bring its own.
func withSequentialOpenMP(text string) string {
	results := map[string]string{}
	for _, match := range routineInHeader.FindAllStringSubmatch(string(sequentialOpenMP), -1) {
		results[match[1]] = match[2]
	}
	declared := strings.Contains(text, "@gettimeofday(")
	return routineInIR.ReplaceAllStringFunc(text, func(line string) string {
		match := routineInIR.FindStringSubmatch(line)
		typ, symbol, name, parameters := match[1], match[2], match[3], match[4]
		result, known := results[name]
		body, extra := "ret "+typ+" "+result, ""
		switch {
		case name == "omp_get_wtime" && typ == "double":
			if body = wallTimeBody; !declared {
				extra, declared = "\ndeclare i32 @gettimeofday(ptr, ptr)", true
			}
		case !known || (result == "") != (typ == "void") || strings.Contains(result, ".") != (typ == "double"):
			return line
		}
		return fmt.Sprintf("define weak %s @%s%s {\n  %s\n}%s", typ, symbol, parameters, body, extra)
	})
}
