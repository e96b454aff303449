#include "textflag.h"

// func evenBlocks(first, second, third *Event, blocks int) int
TEXT ·evenBlocks(SB), NOSPLIT, $0-40
	MOVQ first+0(FP), SI
	MOVQ second+8(FP), DI
	MOVQ third+16(FP), DX
	MOVQ blocks+24(FP), CX
	XORQ AX, AX

block:
	PREFETCHT0 1024(DX)
	VMOVDQU    (DI), Y0
	VMOVDQU    32(DI), Y1
	VPADDQ     Y0, Y0, Y0
	VPADDQ     Y1, Y1, Y1
	VPSUBQ     (SI), Y0, Y0
	VPSUBQ     32(SI), Y1, Y1
	VPSUBQ     (DX), Y0, Y0
	VPSUBQ     32(DX), Y1, Y1
	VPOR       Y1, Y0, Y0
	VPTEST     Y0, Y0
	JNZ        done
	ADDQ       $64, SI
	ADDQ       $64, DI
	ADDQ       $64, DX
	INCQ       AX
	CMPQ       AX, CX
	JLT        block

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET
