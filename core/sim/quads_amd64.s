#include "textflag.h"

// MAX raises to, through Y15. Times are far below the sign bit.
#define MAX(from, to) \
	VPCMPGTQ  to, from, Y15 \
	VBLENDVPD Y15, from, to, to

// ENTER takes the arguments that both kinds of access have.
#define ENTER \
	MOVQ         (AX), R8        \
	MOVQ         8(AX), R9       \
	MOVQ         16(AX), R10     \
	MOVQ         24(AX), R11     \
	VPCMPEQQ     Y2, Y2, Y2      \
	VPSRLQ       $61, Y2, Y2     \
	XORQ         AX, AX          \
	XORQ         BX, BX

// WAIT leaves the four cells' A in Y6 and B in Y7, and in Y9 the times once they have waited for the writes.
#define WAIT \
	LEAQ        (BX)(DX*8), SI          \
	LEAQ        (SI)(DX*8), SI          \
	PREFETCHT0  (R8)(SI*1)              \
	PREFETCHT0  (R10)(SI*1)             \
	VMOVDQU     (R8)(BX*1), X4          \
	VMOVDQU     (R9)(BX*1), X5          \
	VINSERTI128 $1, (R10)(BX*1), Y4, Y4 \
	VINSERTI128 $1, (R11)(BX*1), Y5, Y5 \
	VPUNPCKLQDQ Y5, Y4, Y6              \
	VPUNPCKHQDQ Y5, Y4, Y7              \
	VPXOR       Y1, Y6, Y8              \
	VPTEST      Y2, Y8                  \
	JNZ         done                    \
	VPSRLQ      $3, Y6, Y8              \
	VPADDQ      (DI), Y0, Y9            \
	MAX(Y8, Y9)

// STORE puts all three back, and moves on.
#define STORE \
	VMOVDQU      Y9, (DI)            \
	VPUNPCKLQDQ  Y7, Y6, Y4          \
	VPUNPCKHQDQ  Y7, Y6, Y5          \
	VMOVDQU      X4, (R8)(BX*1)      \
	VMOVDQU      X5, (R9)(BX*1)      \
	VEXTRACTI128 $1, Y4, (R10)(BX*1) \
	VEXTRACTI128 $1, Y5, (R11)(BX*1) \
	ADDQ         $32, DI             \
	ADDQ         DX, BX              \
	INCQ         AX                  \
	CMPQ         AX, CX

// func accessQuads(cells *[4]unsafe.Pointer, cellStep int, times *Tick, quads int, ticks, tag, earlierReads uint64, writes bool) int
TEXT ·accessQuads(SB), NOSPLIT, $0-72
	MOVQ         cells+0(FP), AX
	MOVQ         cellStep+8(FP), DX
	MOVQ         times+16(FP), DI
	MOVQ         quads+24(FP), CX
	MOVQ         ticks+32(FP), R8
	MOVQ         tag+40(FP), R9
	MOVQ         earlierReads+48(FP), R10
	VMOVQ        R8, X0
	VMOVQ        R9, X1
	VMOVQ        R10, X3
	VPBROADCASTQ X0, Y0
	VPBROADCASTQ X1, Y1
	VPBROADCASTQ X3, Y3
	ENTER
	CMPB         writes+56(FP), $0
	JNE          write

read:
	WAIT
	VPAND Y3, Y7, Y7
	MAX(Y9, Y7)
	STORE
	JLT   read
	JMP   done

write:
	WAIT
	MAX(Y7, Y9)
	VPSLLQ $3, Y9, Y6
	VPOR   Y1, Y6, Y6
	VPXOR  Y7, Y7, Y7
	STORE
	JLT    write

done:
	VZEROUPPER
	MOVQ AX, ret+64(FP)
	RET

// func waitQuads(times *Tick, quads int, ticks, until Tick)
TEXT ·waitQuads(SB), NOSPLIT, $0-32
	MOVQ         times+0(FP), DI
	MOVQ         quads+8(FP), CX
	VPBROADCASTQ ticks+16(FP), Y0
	VPBROADCASTQ until+24(FP), Y1

quad:
	VPADDQ  (DI), Y0, Y2
	MAX(Y1, Y2)
	VMOVDQU Y2, (DI)
	ADDQ    $32, DI
	DECQ    CX
	JNZ     quad
	VZEROUPPER
	RET

// func laterQuads(times, a, b *Tick, quads int, aTicks, bTicks Tick)
TEXT ·laterQuads(SB), NOSPLIT, $0-48
	MOVQ         times+0(FP), DI
	MOVQ         a+8(FP), SI
	MOVQ         b+16(FP), DX
	MOVQ         quads+24(FP), CX
	VPBROADCASTQ aTicks+32(FP), Y0
	VPBROADCASTQ bTicks+40(FP), Y1
	XORQ         AX, AX

quad:
	VPADDQ  (SI)(AX*1), Y0, Y2
	VPADDQ  (DX)(AX*1), Y1, Y3
	MAX(Y3, Y2)
	VMOVDQU Y2, (DI)(AX*1)
	ADDQ    $32, AX
	DECQ    CX
	JNZ     quad
	VZEROUPPER
	RET

// func latestOfSixteens(times *Tick, sixteens int, latest *[4]Tick)
TEXT ·latestOfSixteens(SB), NOSPLIT, $0-24
	MOVQ  times+0(FP), DI
	MOVQ  sixteens+8(FP), CX
	MOVQ  latest+16(FP), SI
	VPXOR Y0, Y0, Y0

sixteen:
	VMOVDQU (DI), Y1
	VMOVDQU 32(DI), Y2
	VMOVDQU 64(DI), Y3
	VMOVDQU 96(DI), Y4
	MAX(Y2, Y1)
	MAX(Y4, Y3)
	MAX(Y3, Y1)
	MAX(Y1, Y0)
	ADDQ    $128, DI
	DECQ    CX
	JNZ     sixteen
	VMOVDQU Y0, (SI)
	VZEROUPPER
	RET
