// Command gen writes the AVX2 kernels of package simd.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// prefetchBytes is how far ahead streams are fetched. The processor's own prefetching stops at the end of each page.
const prefetchBytes = 2048

func main() {
	ConstraintExpr("amd64")
	for _, in := range []int{1, 2, 4, 8} {
		for _, out := range []int{4, 8} {
			unpack(in, out)
			gather(in, out)
		}
	}
	for _, widths := range [][2]int{{4, 1}, {4, 2}, {8, 1}, {8, 2}, {8, 4}} {
		pack(widths[0], widths[1])
	}
	for _, width := range []int{1, 2, 4, 8} {
		maskRange(width)
	}
	maskSmallSet()
	maskSet(2)
	maskSet(4)
	arithmetic("add", func(a, b VecVirtual) { VPADDQ(b, a, a) })
	arithmetic("subtract", func(a, b VecVirtual) { VPSUBQ(b, a, a) })
	arithmetic("multiply", multiply)
	arithmetic("and", func(a, b VecVirtual) { VPAND(b, a, a) })
	arithmetic("or", func(a, b VecVirtual) { VPOR(b, a, a) })
	arithmetic("equal", func(a, b VecVirtual) { VPCMPEQQ(b, a, a); VPSRLQ(U8(63), a, a) })
	arithmetic("less", func(a, b VecVirtual) { VPCMPGTQ(a, b, a); VPSRLQ(U8(63), a, a) })
	arithmetic("addDoubles", func(a, b VecVirtual) { VADDPD(b, a, a) })
	arithmetic("subtractDoubles", func(a, b VecVirtual) { VSUBPD(b, a, a) })
	arithmetic("multiplyDoubles", func(a, b VecVirtual) { VMULPD(b, a, a) })
	arithmetic("divideDoubles", func(a, b VecVirtual) { VDIVPD(b, a, a) })
	within()
	addColumns(0, true)
	members()
	for count := range 6 {
		addColumns(count+1, false)
		addColumns(count+1, true)
	}
	sumUnless()
	findTriple()
	replaceMarked()
	spreadZeros()
	orderWords()
	count()
	prefetch()
	mix()
	bounds()
	sequence()
	Generate()
}

// stream is an array that a loop walks.
type stream struct {
	pointer Register
	width   int
}

func param(name string) Register { return Load(Param(name), GP64()) }

func open(name string, width int) stream { return stream{param(name), width} }

func (s stream) at(element int) Mem { return Mem{Base: s.pointer, Disp: element * s.width} }

func (s stream) prefetch(elements int) {
	for at := 0; at < elements*s.width; at += 64 {
		PREFETCHT0(Mem{Base: s.pointer, Disp: prefetchBytes + at})
	}
}

// loop runs body for each step elements of the parameter n, which is a positive multiple of step.
func loop(step int, body func(), streams ...stream) {
	n := param("n")
	Label("loop")
	body()
	for _, s := range streams {
		ADDQ(U32(step*s.width), s.pointer)
	}
	SUBQ(U32(step), n)
	JG(LabelRef("loop"))
}

func finish() {
	VZEROUPPER()
	RET()
}

func begin(format, signature string, args ...any) {
	TEXT(fmt.Sprintf(format, args...), NOSPLIT, signature)
	Pragma("noescape")
}

// broadcast fills a vector with the low bytes of a register.
func broadcast(from Register, width int) VecVirtual {
	v := YMM()
	VMOVQ(from, v.AsX())
	map[int]func(...Op){1: VPBROADCASTB, 2: VPBROADCASTW, 4: VPBROADCASTD, 8: VPBROADCASTQ}[width](v.AsX(), v)
	return v
}

func constant(value uint64, width int) VecVirtual {
	r := GP64()
	MOVQ(U64(value), r)
	return broadcast(r, width)
}

// bytesAs returns a vector of eight 32-bit lanes, from the bytes of a number.
func bytesAs(lanes uint64) VecVirtual {
	v := constant(lanes, 8)
	VPMOVZXBD(v.AsX(), v)
	return v
}

// widened loads a vector's worth of elements of a stream, as lanes of the given width.
func widened(from Op, in, out int) VecVirtual {
	v := YMM()
	switch [2]int{in, out} {
	case [2]int{1, 4}:
		VPMOVZXBD(from, v)
	case [2]int{2, 4}:
		VPMOVZXWD(from, v)
	case [2]int{1, 8}:
		VPMOVZXBQ(from, v)
	case [2]int{2, 8}:
		VPMOVZXWQ(from, v)
	case [2]int{4, 8}:
		VPMOVZXDQ(from, v)
	default:
		VMOVDQU(from, v)
	}
	return v
}

// lowHalves returns the low 32 bits of the 64-bit lanes of two vectors.
func lowHalves(a, b VecVirtual) VecVirtual {
	VSHUFPS(U8(0b10_00_10_00), b, a, a)
	VPERMQ(U8(0b11_01_10_00), a, a)
	return a
}
