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

// checkedGather returns what gathers 32 bits at each index, of which none is read beyond the parameter last. The other
// function returns the greatest index that was asked for.
func checkedGather(from Register, scale int) (gather func(indexes VecVirtual) VecVirtual, report func()) {
	last, greatest := broadcast(param("last"), 4), YMM()
	VPXOR(greatest, greatest, greatest)
	gather = func(indexes VecVirtual) VecVirtual {
		v, all := YMM(), YMM()
		VPMAXUD(indexes, greatest, greatest)
		VPMINUD(last, indexes, indexes)
		VPCMPEQD(last, last, all)
		VPXOR(last, last, v)
		VPGATHERDD(all, Mem{Base: from, Index: indexes, Scale: uint8(scale)}, v)
		VPMAXUD(indexes, greatest, greatest) // keeps the indexes out of the result's register, as the gather requires
		return v
	}
	return gather, func() {
		within, lanes := YMM(), GP32()
		VPMAXUD(last, greatest, within)
		VPCMPEQD(last, within, within)
		VMOVMSKPS(within, lanes)
		CMPL(lanes, U32(0xff))
		ok := GP8()
		SETEQ(ok)
		Store(ok, ReturnIndex(0))
	}
}

func gather(inWidth, outWidth int) {
	begin("gather%dTo%d", "func(out, in *byte, list *uint32, n int, first, last, base, scale uint64) bool", inWidth, outWidth)
	out, list, first, apply := open("out", outWidth), open("list", 4), broadcast(param("first"), 4), affine(inWidth, outWidth)
	fetch, report := checkedGather(param("in"), inWidth)
	own := constant(1<<(8*inWidth)-1, 4)
	const step = 16
	loop(step, func() {
		list.prefetch(step)
		for i := 0; i < step; i += 8 {
			indexes := YMM()
			VPADDD(list.at(i), first, indexes)
			v := fetch(indexes)
			VPAND(own, v, v)
			parts := []VecVirtual{v}
			if outWidth == 8 {
				upper := XMM()
				VEXTRACTI128(U8(1), v, upper)
				parts = []VecVirtual{widened(v.AsX(), 4, 8), widened(upper, 4, 8)}
			}
			for part, v := range parts {
				apply(v)
				VMOVDQU(v, out.at(i+4*part))
			}
		}
	}, out, list)
	report()
	finish()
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
