//go:build !amd64

package depend

import "unsafe"

func fillPairs(*pattern, unsafe.Pointer, int, int) int { return 0 }
