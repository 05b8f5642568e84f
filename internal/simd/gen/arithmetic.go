package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// multiply sets a to the low 64 bits of a*b, from 32-bit products.
func multiply(a, b VecVirtual) {
	x, y := YMM(), YMM()
	VPSRLQ(U8(32), a, x)
	VPMULUDQ(b, x, x)
	VPSRLQ(U8(32), b, y)
	VPMULUDQ(a, y, y)
	VPADDQ(y, x, x)
	VPSLLQ(U8(32), x, x)
	VPMULUDQ(b, a, a)
	VPADDQ(x, a, a)
}

func arithmetic(name string, apply func(a, b VecVirtual)) {
	begin(name, "func(out, a, b *int64, n int)")
	out, a, b := open("out", 8), open("a", 8), open("b", 8)
	loop(16, func() {
		for i := 0; i < 16; i += 4 {
			v := widened(a.at(i), 8, 8)
			apply(v, widened(b.at(i), 8, 8))
			VMOVDQU(v, out.at(i))
		}
	}, out, a, b)
	finish()
}

func mix() {
	begin("mix", "func(out, a, b *uint32, n int, radix uint64)")
	out, a, b, radix := open("out", 4), open("a", 4), open("b", 4), broadcast(param("radix"), 4)
	loop(16, func() {
		for i := 0; i < 16; i += 8 {
			v := YMM()
			VPMULLD(a.at(i), radix, v)
			VPADDD(b.at(i), v, v)
			VMOVDQU(v, out.at(i))
		}
	}, out, a, b)
	finish()
}

// bounds leaves 16 values in the parameter lanes, among which are the least and the greatest.
func bounds() {
	begin("bounds", "func(lanes *[16]int64, in *int64, n int)")
	in, lanes := open("in", 8), open("lanes", 8)
	var best [4]VecVirtual // two for the least and two for the greatest, so that their chains overlap
	for i := range best {
		best[i] = widened(in.at(0), 8, 8)
	}
	loop(16, func() {
		for i := range 4 {
			v, beats := widened(in.at(4*i), 8, 8), YMM()
			least, greatest := best[i%2], best[2+i%2]
			VPCMPGTQ(v, least, beats)
			VPBLENDVB(beats, v, least, least)
			VPCMPGTQ(greatest, v, beats)
			VPBLENDVB(beats, v, greatest, greatest)
		}
	}, in)
	for i, v := range best {
		VMOVDQU(v, lanes.at(4*i))
	}
	finish()
}

func sequence() {
	begin("sequence", "func(out *uint32, n int, first uint64)")
	out, v, eight := open("out", 4), broadcast(param("first"), 4), constant(8, 4)
	VPADDD(bytesAs(0x0706050403020100), v, v)
	loop(8, func() {
		VMOVDQU(v, out.at(0))
		VPADDD(eight, v, v)
	}, out)
	finish()
}

// addColumns adds each of count columns to a word of its row's group, so that the words' chains through memory overlap.
// With witnesses, it also stores each row's slot in the word before those.
func addColumns(count int, witnesses bool) {
	name := map[bool]string{false: "addColumns%d", true: "addColumnsAndWitness%d"}[witnesses]
	begin(name, "func(words *int64, groups, slots *uint32, n int, stride, last uint64, columns *[6]*int64) bool", count)
	streams := []stream{open("groups", 4)}
	for i := range count {
		list := param("columns")
		streams = append(streams, stream{GP64(), 8})
		MOVQ(Mem{Base: list, Disp: 8 * i}, streams[1+i].pointer)
	}
	groups, columns := streams[0], streams[1:]
	if witnesses {
		streams = append(streams, open("slots", 4))
	}
	words, stride, one, offsets := param("words"), broadcast(param("stride"), 4), constant(1, 4), AllocLocal(64)
	check, end := boundsCheck()
	const step = 16
	loop(step, func() {
		for i := 0; i < step; i += 8 {
			v := YMM()
			VPADDD(groups.at(i), one, v)
			check(v)
			VPMULLD(stride, v, v)
			VMOVDQU(v, offsets.Offset(4*i))
		}
		for i := range step {
			state, value := GP64(), GP64()
			MOVL(offsets.Offset(4*i), state.As32())
			for k, column := range columns {
				MOVQ(column.at(i), value)
				ADDQ(value, Mem{Base: words, Index: state, Scale: 8, Disp: 8 * k})
			}
			if witnesses {
				MOVL(streams[1+count].at(i), value.As32())
				MOVQ(value, Mem{Base: words, Index: state, Scale: 8, Disp: -8})
			}
		}
	}, streams...)
	end()
}

// within gives 1 for the values that lie from lo to lo+span, and else 0.
func within() {
	begin("within", "func(out, in *int64, n int, lo, span uint64)")
	out, in, lo, span := open("out", 8), open("in", 8), broadcast(param("lo"), 8), broadcast(param("span"), 8)
	one := constant(1, 8)
	toSigned(lo, span)
	loop(16, func() {
		for i := 0; i < 16; i += 4 {
			v := widened(in.at(i), 8, 8)
			VPSUBQ(lo, v, v)
			VPCMPGTQ(span, v, v)
			VPANDN(one, v, v)
			VMOVDQU(v, out.at(i))
		}
	}, out, in)
	finish()
}

func sumUnless() {
	begin("sumUnless", "func(lanes *[4]int64, in *int64, excluded *uint32, n int)")
	in, excluded, sum := open("in", 8), open("excluded", 4), YMM()
	VPXOR(sum, sum, sum)
	loop(16, func() {
		for i := 0; i < 16; i += 4 {
			v := YMM()
			VPMOVSXDQ(excluded.at(i), v)
			VPANDN(in.at(i), v, v)
			VPADDQ(v, sum, sum)
		}
	}, in, excluded)
	VMOVDQU(sum, open("lanes", 8).at(0))
	finish()
}

// toSigned prepares the test v-lo > span for a signed comparison, the only one that there is for 64 bits.
func toSigned(lo, span VecVirtual) {
	sign := constant(1<<63, 8)
	VPXOR(sign, lo, lo)
	VPXOR(sign, span, span)
}

// orderWords maps doubles to signed integers of the same order, in which the zeros are equal and NaN is above all.
func orderWords() {
	begin("orderWords", "func(out *int64, in *float64, n int, nan uint64)")
	out, in, nan, zero := open("out", 8), open("in", 8), broadcast(param("nan"), 8), constant(0, 8)
	loop(16, func() {
		in.prefetch(16)
		for i := 0; i < 16; i += 4 {
			v, other := YMM(), YMM()
			VADDPD(in.at(i), zero, v)
			const unordered = 3
			VCMPPD(U8(unordered), v, v, other)
			VPBLENDVB(other, nan, v, v)
			VPCMPGTQ(v, zero, other)
			VPSRLQ(U8(1), other, other)
			VPXOR(other, v, v)
			VMOVDQU(v, out.at(i))
		}
	}, out, in)
	finish()
}
