#include "go_asm.h"
#include "textflag.h"

// PAIR puts a pair of words and the same a step later in the halves of v, and two steps in both halves of steps.
#define PAIR(pair, step, v, steps) \
	VBROADCASTI128 pair(DI), v       \
	VMOVDQU        step(DI), X15     \
	VPERM2I128     $0x08, Y15, Y15, Y14 \
	VPADDQ         Y14, v, v         \
	VBROADCASTI128 step(DI), steps   \
	VPADDQ         steps, steps, steps

// func fillPairs(p *pattern, first unsafe.Pointer, cellStep, pairs int) int
TEXT ·fillPairs(SB), NOSPLIT, $0-40
	MOVQ p+0(FP), DI
	MOVQ first+8(FP), SI
	MOVQ cellStep+16(FP), DX
	MOVQ pairs+24(FP), CX
	PAIR(pattern_from, pattern_slope, Y0, Y1)
	PAIR(pattern_flip, pattern_flipStep, Y2, Y3)
	VBROADCASTI128 pattern_keep(DI), Y4
	VPCMPEQQ       Y7, Y7, Y7
	VPSLLQ         $63, Y7, Y6
	VPSRLQ         $48, Y7, Y7          // the low bits

	// With the top bits flipped, a signed comparison serves for an unsigned one.
	VBROADCASTI128 pattern_span(DI), Y5
	VPXOR          Y6, Y5, Y5
	VPXOR          Y6, Y0, Y0
	XORQ           AX, AX
	MOVQ           DX, BX
	SHLQ           $6, BX

pair:
	PREFETCHT0   (SI)(BX*1)
	VMOVDQU      (SI), X8
	VINSERTI128  $1, (SI)(DX*1), Y8, Y8
	VPSUBQ       Y0, Y8, Y9
	VPCMPGTQ     Y9, Y5, Y10            // inside the window
	VPANDN       Y10, Y9, Y9
	VPTEST       Y7, Y9                 // and with no low bit left
	JCC          done
	VPAND        Y4, Y8, Y8
	VPXOR        Y2, Y8, Y8
	VMOVDQU      X8, (SI)
	VEXTRACTI128 $1, Y8, (SI)(DX*1)
	VPADDQ       Y1, Y0, Y0
	VPADDQ       Y3, Y2, Y2
	LEAQ         (SI)(DX*2), SI
	INCQ         AX
	CMPQ         AX, CX
	JLT          pair

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET
