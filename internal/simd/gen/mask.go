package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// maskLoop clears the bits of the parameter mask that test does not set. A test covers lanes elements from the i-th.
func maskLoop(in stream, lanes int, test func(i int, bits GPVirtual)) {
	mask := param("mask")
	loop(64, func() {
		in.prefetch(64)
		word := GP64()
		test(0, word)
		for i := lanes; i < 64; i += lanes {
			bits := GP64()
			test(i, bits)
			SHLQ(U8(i), bits)
			ORQ(bits, word)
		}
		ANDQ(word, Mem{Base: mask})
		ADDQ(U8(8), mask)
	}, in)
}

func maskRange(width int) {
	begin("maskRange%d", "func(mask *uint64, in *byte, n int, lo, span uint64)", width)
	in, lo, span := open("in", width), broadcast(param("lo"), width), broadcast(param("span"), width)
	if width == 8 {
		toSigned(lo, span)
	}
	ops := map[int][3]func(...Op){
		1: {VPSUBB, VPMINUB, func(o ...Op) { VPCMPEQB(o...) }},
		2: {VPSUBW, VPMINUW, func(o ...Op) { VPCMPEQW(o...) }},
		4: {VPSUBD, VPMINUD, func(o ...Op) { VPCMPEQD(o...) }},
	}[width]
	within := func(i int) VecVirtual {
		v, least := widened(in.at(i), width, width), YMM()
		ops[0](lo, v, v)
		ops[1](span, v, least)
		ops[2](least, v, v)
		return v
	}
	switch width {
	case 8:
		maskLoop(in, 4, func(i int, bits GPVirtual) {
			v := widened(in.at(i), 8, 8)
			VPSUBQ(lo, v, v)
			VPCMPGTQ(span, v, v)
			VMOVMSKPD(v, bits.As32())
			XORQ(U8(0b1111), bits)
		})
	case 4:
		maskLoop(in, 8, func(i int, bits GPVirtual) { VMOVMSKPS(within(i), bits.As32()) })
	default:
		maskLoop(in, 32, func(i int, bits GPVirtual) {
			v := within(i)
			if width == 2 {
				VPACKSSWB(within(i+16), v, v)
				VPERMQ(U8(0b11_01_10_00), v, v)
			}
			VPMOVMSKB(v, bits.As32())
		})
	}
	finish()
}

// maskSmallSet tests bytes against a set of 256 bits, which fits two registers.
func maskSmallSet() {
	begin("maskSmallSet", "func(mask *uint64, in *byte, n int, set *[4]uint64)")
	in, set, low, high := open("in", 1), param("set"), YMM(), YMM()
	VBROADCASTI128(Mem{Base: set}, low)
	VBROADCASTI128(Mem{Base: set, Disp: 16}, high)
	nibble, seven, bitOf := constant(0x0f, 1), constant(7, 1), constant(0x8040201008040201, 8)
	maskLoop(in, 32, func(i int, bits GPVirtual) {
		v, place, a, b := widened(in.at(i), 1, 1), YMM(), YMM(), YMM()
		VPSRLW(U8(3), v, place)
		VPAND(nibble, place, place)
		VPSHUFB(place, low, a)
		VPSHUFB(place, high, b)
		VPBLENDVB(v, b, a, a)
		VPAND(seven, v, v)
		VPSHUFB(v, bitOf, v)
		VPAND(v, a, a)
		VPCMPEQB(v, a, a)
		VPMOVMSKB(a, bits.As32())
	})
	finish()
}

// maskSet tests raw+offset against a set whose last 32 bits have the index last.
func maskSet(width int) {
	begin("maskSet%d", "func(mask *uint64, in *byte, n int, set *uint64, offset, last uint64) bool", width)
	in, offset, bitPlace := open("in", width), broadcast(param("offset"), 4), constant(31, 4)
	set := param("set")
	check, end := boundsCheck()
	maskLoop(in, 8, func(i int, bits GPVirtual) {
		v, indexes := widened(in.at(i), width, 4), YMM()
		VPADDD(offset, v, v)
		VPSRLD(U8(5), v, indexes)
		check(indexes)
		words, all := YMM(), YMM()
		VPCMPEQD(offset, offset, all)
		VPXOR(offset, offset, words)
		VPGATHERDD(all, Mem{Base: set, Index: indexes, Scale: 4}, words)
		VPAND(indexes, all, all) // keeps the three in registers of their own, as the gather requires
		VPANDN(bitPlace, v, v)
		VPSLLVD(v, words, words)
		VMOVMSKPS(words, bits.As32())
	})
	end()
}

// findTriple returns the first of n places that has the parameter's three bytes: the first there, and the others at
// gap and after it. It returns n if there is none.
func findTriple() {
	begin("findTriple", "func(text *byte, n, gap int, first, second, third uint64) int")
	text, n, later, at, bits := param("text"), param("n"), param("gap"), GP64(), GP64()
	first, second, third := broadcast(param("first"), 1), broadcast(param("second"), 1), broadcast(param("third"), 1)
	ADDQ(text, later)
	XORQ(at, at)
	Label("loop")
	PREFETCHT0(Mem{Base: text, Index: at, Scale: 1, Disp: prefetchBytes})
	a, b, c := YMM(), YMM(), YMM()
	VPCMPEQB(Mem{Base: text, Index: at, Scale: 1}, first, a)
	VPCMPEQB(Mem{Base: later, Index: at, Scale: 1}, second, b)
	VPCMPEQB(Mem{Base: later, Index: at, Scale: 1, Disp: 1}, third, c)
	VPAND(b, a, a)
	VPAND(c, a, a)
	VPMOVMSKB(a, bits.As32())
	TESTQ(bits, bits)
	JNZ(LabelRef("found"))
	ADDQ(U8(32), at)
	CMPQ(at, n)
	JB(LabelRef("loop"))
	JMP(LabelRef("done"))
	Label("found")
	TZCNTQ(bits, bits)
	ADDQ(bits, at)
	Label("done")
	Store(at, ReturnIndex(0))
	finish()
}

// members writes the places of the set bits, plus the parameter first, and returns their number. A table gives the
// places of each byte's bits; all eight are written, whatever their number.
func members() {
	table := GLOBL("bitPlaces", RODATA|NOPTR)
	for b := range 256 {
		var places uint64
		for bit := 7; bit >= 0; bit-- {
			if b>>bit&1 != 0 {
				places = places<<8 | uint64(bit)
			}
		}
		DATA(8*b, U64(places))
	}
	begin("members", "func(out *uint32, mask *uint64, n int, first uint64) int")
	out, mask, first, eight, places, count := param("out"), open("mask", 8), broadcast(param("first"), 4), constant(8, 4), GP64(), GP64()
	LEAQ(table, places)
	XORQ(count, count)
	loop(1, func() {
		for i := range 8 {
			bits := GP64()
			MOVBQZX(Mem{Base: mask.pointer, Disp: i}, bits)
			v := widened(Mem{Base: places, Index: bits, Scale: 8}, 1, 4)
			VPADDD(first, v, v)
			VMOVDQU(v, Mem{Base: out, Index: count, Scale: 4})
			POPCNTQ(bits, bits)
			ADDQ(bits, count)
			VPADDD(eight, first, first)
		}
	}, mask)
	Store(count, ReturnIndex(0))
	finish()
}

// replaceMarked sets the indexes that have a mark to the parameter replacement.
func replaceMarked() {
	begin("replaceMarked", "func(indexes *uint32, marks *byte, n int, replacement uint64)")
	indexes, marks, replacement, zero := open("indexes", 4), open("marks", 1), broadcast(param("replacement"), 4), constant(0, 4)
	loop(16, func() {
		for i := 0; i < 16; i += 8 {
			v := widened(marks.at(i), 1, 4)
			VPCMPEQD(zero, v, v)
			VPBLENDVB(v, indexes.at(i), replacement, v)
			VMOVDQU(v, indexes.at(i))
		}
	}, indexes, marks)
	finish()
}

// spreadZeros gives the parameter mark for each bit that is clear, and else 0.
func spreadZeros() {
	begin("spreadZeros", "func(marks, bitmap *byte, n int, mark uint64)")
	marks, bitmap, mark := open("marks", 1), param("bitmap"), broadcast(param("mark"), 1)
	bitOf, zero, byteOf := constant(0x8040201008040201, 8), constant(0, 4), bytesAs(0x0303020201010000)
	VPMULLD(constant(0x01010101, 4), byteOf, byteOf)
	loop(32, func() {
		v := YMM()
		VPBROADCASTD(Mem{Base: bitmap}, v)
		VPSHUFB(byteOf, v, v)
		VPAND(bitOf, v, v)
		VPCMPEQB(zero, v, v)
		VPAND(mark, v, v)
		VMOVDQU(v, marks.at(0))
		ADDQ(U8(4), bitmap)
	}, marks)
	finish()
}

func count() {
	begin("count", "func(words *uint64, n int) int")
	words, total := open("words", 8), GP64()
	XORQ(total, total)
	loop(8, func() {
		for i := range 8 {
			bits := GP64()
			POPCNTQ(words.at(i), bits)
			ADDQ(bits, total)
		}
	}, words)
	Store(total, ReturnIndex(0))
	RET()
}
