#include "textflag.h"

// The frame makes the assembler save BP, and check that the stack has its usual
// margin. The runtime does not preempt code that it does not know.
TEXT ·call(SB), 0, $8-48
	MOVQ code+0(FP), AX
	MOVQ bx+8(FP), BX
	MOVQ r14+16(FP), R14
	MOVQ r15+24(FP), R15
	CALL AX
	MOVQ BX, newBX+32(FP)
	MOVQ R15, newR15+40(FP)
	RET
