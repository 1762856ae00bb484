#include "go_asm.h"
#include "textflag.h"

// least = min(least, scramble(salt + Z12)), with the mixer in Z13.
#define SAMPLE(salt, least) \
	VPADDQ  Z12, salt, Z14; \
	VPSRLQ  $32, Z14, Z16;  \
	VPXORQ  Z16, Z14, Z14;  \
	VPMULLQ Z13, Z14, Z14;  \
	VPMINUQ Z14, least, least

// func wide(features []uint32, samples *[Samples]uint64)
TEXT ·wide(SB), NOSPLIT, $0-32
	MOVQ features_base+0(FP), SI
	MOVQ features_len+8(FP), CX
	MOVQ samples+24(FP), DI
	MOVQ $const_spread, DX
	MOVQ $const_mixer, AX
	VPBROADCASTQ AX, Z13

	// Z0 to Z5 hold the salts, and Z6 to Z11 the least so far.
	MOVQ $-1, AX
	VMOVDQU64 0(DI), Z0
	VMOVDQU64 64(DI), Z1
	VMOVDQU64 128(DI), Z2
	VMOVDQU64 192(DI), Z3
	VMOVDQU64 256(DI), Z4
	VMOVDQU64 320(DI), Z5
	VPBROADCASTQ AX, Z6
	VPBROADCASTQ AX, Z7
	VPBROADCASTQ AX, Z8
	VPBROADCASTQ AX, Z9
	VPBROADCASTQ AX, Z10
	VPBROADCASTQ AX, Z11

feature:
	MOVL (SI), AX
	IMULQ DX, AX
	VPBROADCASTQ AX, Z12
	SAMPLE(Z0, Z6)
	SAMPLE(Z1, Z7)
	SAMPLE(Z2, Z8)
	SAMPLE(Z3, Z9)
	SAMPLE(Z4, Z10)
	SAMPLE(Z5, Z11)
	ADDQ $4, SI
	DECQ CX
	JNZ feature

	VMOVDQU64 Z6, 0(DI)
	VMOVDQU64 Z7, 64(DI)
	VMOVDQU64 Z8, 128(DI)
	VMOVDQU64 Z9, 192(DI)
	VMOVDQU64 Z10, 256(DI)
	VMOVDQU64 Z11, 320(DI)
	VZEROUPPER
	RET
