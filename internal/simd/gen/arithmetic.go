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

// addColumns adds each of count columns to a word of its row's group. The chains of the words, each through memory,
// then overlap. It stops at a group beyond the parameter last.
func addColumns(count int) {
	begin("addColumns%d", "func(words *int64, groups *uint32, n int, stride, last uint64, columns *[8]*int64) bool", count)
	list, columns := param("columns"), make([]Register, count)
	for i := range columns {
		columns[i] = GP64()
		MOVQ(Mem{Base: list, Disp: 8 * i}, columns[i])
	}
	groups, row, state, value := param("groups"), GP64(), GP64(), GP64()
	argument := func(name string) Mem {
		resolved, _ := Param(name).Resolve()
		return resolved.Addr
	}
	words, stride := param("words"), param("stride")
	XORQ(row, row)
	Label("loop")
	MOVL(Mem{Base: groups, Index: row, Scale: 4}, state.As32())
	INCL(state.As32())
	CMPQ(state, argument("last"))
	JA(LabelRef("done"))
	IMULQ(stride, state)
	ADDQ(words, state)
	for i, column := range columns {
		MOVQ(Mem{Base: column, Index: row, Scale: 8}, value)
		ADDQ(value, Mem{Base: state, Disp: 8 * i})
	}
	INCQ(row)
	CMPQ(row, argument("n"))
	JB(LabelRef("loop"))
	Label("done")
	SETEQ(value.As8())
	Store(value.As8(), ReturnIndex(0))
	RET()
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
