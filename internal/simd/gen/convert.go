package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// affine returns what computes base + v*scale in lanes of width out, on values of width in.
func affine(in, out int) func(v VecVirtual) {
	base, scale := broadcast(param("base"), out), broadcast(param("scale"), out)
	if out == 4 {
		return func(v VecVirtual) {
			VPMULLD(scale, v, v)
			VPADDD(base, v, v)
		}
	}
	scaleHigh := YMM()
	VPSRLQ(U8(32), scale, scaleHigh)
	return func(v VecVirtual) {
		if in == 8 {
			multiply(v, scale)
		} else {
			high := YMM()
			VPMULUDQ(scaleHigh, v, high)
			VPSLLQ(U8(32), high, high)
			VPMULUDQ(scale, v, v)
			VPADDQ(high, v, v)
		}
		VPADDQ(base, v, v)
	}
}

func unpack(inWidth, outWidth int) {
	begin("unpack%dTo%d", "func(out, in *byte, n int, base, scale uint64)", inWidth, outWidth)
	out, in, apply := open("out", outWidth), open("in", inWidth), affine(inWidth, outWidth)
	const step = 16
	loop(step, func() {
		in.prefetch(step)
		for i := 0; i < step; i += 32 / outWidth {
			v := widened(in.at(i), inWidth, outWidth)
			if inWidth > outWidth {
				v = lowHalves(v, widened(in.at(i+4), 8, 8))
			}
			apply(v)
			VMOVDQU(v, out.at(i))
		}
	}, out, in)
	finish()
}

// boundsCheck returns what leaves the kernel with the result false if an index is above the parameter last. The other
// function ends the kernel.
func boundsCheck() (check func(indexes VecVirtual), end func()) {
	last, ok := broadcast(param("last"), 4), GP32()
	check = func(indexes VecVirtual) {
		within := YMM()
		VPMAXUD(last, indexes, within)
		VPCMPEQD(last, within, within)
		VPMOVMSKB(within, ok)
		INCL(ok)
		JNZ(LabelRef("done"))
	}
	return check, func() {
		Label("done")
		TESTL(ok, ok)
		SETEQ(ok.As8())
		Store(ok.As8(), ReturnIndex(0))
		finish()
	}
}

// gather uses plain loads, which beat the gather instruction on many processors. To 32 bits it ignores base and scale.
func gather(inWidth, outWidth int) {
	begin("gather%dTo%d", "func(out, in *byte, list *uint32, n, first int, last, base, scale uint64) bool", inWidth, outWidth)
	out, list, in, first := open("out", outWidth), open("list", 4), param("in"), param("first")
	base, scale, firsts := param("base"), param("scale"), broadcast(first, 4)
	check, end := boundsCheck()
	LEAQ(Mem{Base: in, Index: first, Scale: uint8(inWidth)}, in)
	const step = 16
	loop(step, func() {
		list.prefetch(step)
		a, b := YMM(), YMM()
		VPADDD(list.at(0), firsts, a)
		VPADDD(list.at(8), firsts, b)
		VPMAXUD(b, a, a)
		check(a)
		for i := range step {
			v := GP64()
			MOVL(list.at(i), v.As32())
			switch from := (Mem{Base: in, Index: v, Scale: uint8(inWidth)}); inWidth {
			case 1:
				MOVBLZX(from, v.As32())
			case 2:
				MOVWLZX(from, v.As32())
			case 4:
				MOVL(from, v.As32())
			default:
				MOVQ(from, v)
			}
			if outWidth == 4 {
				MOVL(v.As32(), out.at(i))
				continue
			}
			IMULQ(scale, v)
			ADDQ(base, v)
			MOVQ(v, out.at(i))
		}
	}, out, list)
	end()
}

// pack stores (v-base) >> twos * inverse, which is an exact division.
func pack(inWidth, outWidth int) {
	begin("pack%dTo%d", "func(out, in *byte, n int, base, twos, inverse uint64)", inWidth, outWidth)
	out, in := open("out", outWidth), open("in", inWidth)
	base, twos, inverse := broadcast(param("base"), inWidth), broadcast(param("twos"), inWidth), broadcast(param("inverse"), 4)
	own := constant(1<<(8*outWidth)-1, 4)
	shifted := func(i int) VecVirtual {
		v := widened(in.at(i), inWidth, inWidth)
		if inWidth == 4 {
			VPSUBD(base, v, v)
			VPSRLVD(twos, v, v)
		} else {
			VPSUBQ(base, v, v)
			VPSRLVQ(twos, v, v)
		}
		return v
	}
	raws := func(i int) VecVirtual {
		v := shifted(i)
		if inWidth == 8 {
			v = lowHalves(v, shifted(i+4))
		}
		VPMULLD(inverse, v, v)
		VPAND(own, v, v)
		return v
	}
	loop(16, func() {
		a, b := raws(0), raws(8)
		if outWidth == 4 {
			VMOVDQU(a, out.at(0))
			VMOVDQU(b, out.at(8))
			return
		}
		VPACKUSDW(b, a, a)
		VPERMQ(U8(0b11_01_10_00), a, a)
		if outWidth == 2 {
			VMOVDQU(a, out.at(0))
			return
		}
		VEXTRACTI128(U8(1), a, b.AsX())
		VPACKUSWB(b.AsX(), a.AsX(), a.AsX())
		VMOVDQU(a.AsX(), out.at(0))
	}, out, in)
	finish()
}

func prefetch() {
	begin("prefetch", "func(addresses *uintptr, n int)")
	addresses, at := open("addresses", 8), GP64()
	loop(1, func() {
		MOVQ(addresses.at(0), at)
		PREFETCHT0(Mem{Base: at})
	}, addresses)
	RET()
}
