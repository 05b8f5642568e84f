package simd

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
)

var supported = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

// prefix returns how many of n elements a kernel does in steps of the given size.
func prefix(n, step int) int {
	if !Enabled {
		return 0
	}
	return n &^ (step - 1)
}

func address[T any](values []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(values))) }

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

func rank[T any]() int { return bits.TrailingZeros(uint(sizeOf[T]())) }

func mustBeWithin(within bool) {
	if !within {
		panic("simd: index out of range")
	}
}

var unpackers = [2][4]func(out, in *byte, n int, base, scale uint64){
	{unpack1To4, unpack2To4, unpack4To4, unpack8To4}, {unpack1To8, unpack2To8, unpack4To8, unpack8To8},
}

// Unpack sets out to base + raw*scale for each of raws.
func Unpack[T int64 | uint32, Raw Unsigned](out []T, raws []Raw, base, scale T) int {
	n := prefix(min(len(out), len(raws)), 16)
	if n != 0 {
		unpackers[sizeOf[T]()/8][rank[Raw]()](address(out), address(raws), n, uint64(base), uint64(scale))
	}
	return n
}

var gatherers = [2][4]func(out, in *byte, list *uint32, n, first int, last, base, scale uint64) bool{
	{gather1To4, gather2To4, gather4To4, gather8To4}, {gather1To8, gather2To8, gather4To8, gather8To8},
}

// Gather is Unpack for the raws at first plus each of list.
func Gather[T int64 | uint32, Raw Unsigned](out []T, raws []Raw, first int, list []uint32, base, scale T) int {
	n := prefix(min(len(out), len(list)), 16)
	// The kernel checks indexes in 32 bits, where they must not wrap into range.
	if n == 0 || len(raws) == 0 || first > 0 || len(raws)-first > math.MaxUint32 {
		return 0
	}
	mustBeWithin(gatherers[sizeOf[T]()/8][rank[Raw]()](
		address(out), address(raws), &list[0], n, first, uint64(len(raws)-1), uint64(base), uint64(scale)))
	if sizeOf[T]() == 4 && (base != 0 || scale != 1) {
		unpack4To4(address(out), address(out), n, uint64(base), uint64(scale))
	}
	return n
}

var packers = [2][4]func(out, in *byte, n int, base, twos, inverse uint64){
	{pack4To1, pack4To2}, {pack8To1, pack8To2, pack8To4},
}

// Pack sets raws to (value-base) >> twos * inverse.
func Pack[T int64 | uint32, Raw Unsigned](raws []Raw, values []T, base int64, twos int, inverse uint64) int {
	n, pack := prefix(min(len(raws), len(values)), 16), packers[sizeOf[T]()/8][rank[Raw]()]
	if n == 0 || pack == nil {
		return 0
	}
	pack(address(raws), address(values), n, uint64(base), uint64(twos), inverse)
	return n
}

var rangeMaskers = [4]func(mask *uint64, in *byte, n int, lo, span uint64){maskRange1, maskRange2, maskRange4, maskRange8}

// MaskRange clears the bits of the raws that do not lie from lo to lo+span, both of which fit a Raw.
func MaskRange[Raw Unsigned](mask []uint64, raws []Raw, lo, span uint64) int {
	n := prefix(min(len(raws), 64*len(mask)), 64)
	if n != 0 {
		rangeMaskers[rank[Raw]()](&mask[0], address(raws), n, lo, span)
	}
	return n
}

// MaskSet clears the bits of the raws for which set has no bit raw+offset, where offset is below 64.
func MaskSet[Raw Unsigned](mask []uint64, raws []Raw, set []uint64, offset uint64) int {
	n := prefix(min(len(raws), 64*len(mask)), 64)
	if n == 0 || len(set) == 0 || len(set) > math.MaxUint32/64 {
		return 0
	}
	switch last := uint64(2*len(set) - 1); sizeOf[Raw]() {
	case 1:
		var start [5]uint64
		copy(start[:], set)
		for i := range 4 {
			start[i] = start[i]>>offset | start[i+1]<<(64-offset)
		}
		maskSmallSet(&mask[0], address(raws), n, (*[4]uint64)(start[:]))
	case 2:
		mustBeWithin(maskSet2(&mask[0], address(raws), n, &set[0], offset, last))
	case 4:
		mustBeWithin(maskSet4(&mask[0], address(raws), n, &set[0], offset, last))
	default:
		return 0
	}
	return n
}

var elementwise = [...]func(out, a, b *int64, n int){
	Add: add, Subtract: subtract, Multiply: multiply, And: and, Or: or, Equal: equal, Less: less,
	AddDoubles: addDoubles, SubtractDoubles: subtractDoubles, MultiplyDoubles: multiplyDoubles, DivideDoubles: divideDoubles,
}

// Apply sets out to a op b.
func Apply[T int64 | float64](op Op, out, a, b []T) int {
	n := prefix(min(len(out), len(a), len(b)), 16)
	if n != 0 {
		elementwise[op]((*int64)(unsafe.Pointer(&out[0])), (*int64)(unsafe.Pointer(&a[0])), (*int64)(unsafe.Pointer(&b[0])), n)
	}
	return n
}

// Mix sets out to a*radix + b.
func Mix(out, a []uint32, radix uint32, b []uint32) int {
	n := prefix(min(len(out), len(a), len(b)), 16)
	if n != 0 {
		mix(&out[0], &a[0], &b[0], n, uint64(radix))
	}
	return n
}

// Bounds returns the least and the greatest of a prefix of values; with an empty one, the first value.
func Bounds(values []int64) (least, greatest int64, n int) {
	if n = prefix(len(values), 16); n == 0 {
		return values[0], values[0], 0
	}
	var lanes [16]int64
	bounds(&lanes, &values[0], n)
	return slices.Min(lanes[:]), slices.Max(lanes[:]), n
}

// Sequence counts up from first.
func Sequence(out []uint32, first uint32) int {
	n := prefix(len(out), 8)
	if n != 0 {
		sequence(&out[0], n, uint64(first))
	}
	return n
}

var columnAdders = [2][MaxColumns + 1]func(words *int64, groups, slots *uint32, n int, stride, last uint64, columns *[MaxColumns]*int64) bool{
	{nil, addColumns1, addColumns2, addColumns3, addColumns4, addColumns5, addColumns6},
	{addColumnsAndWitness0, addColumnsAndWitness1, addColumnsAndWitness2, addColumnsAndWitness3, addColumnsAndWitness4, addColumnsAndWitness5, addColumnsAndWitness6},
}

// AddColumns adds the k-th column's values to words[(group+1)*stride + first + k]. If there are slots, it stores each
// in the word before those.
func AddColumns(words []int64, stride, first int, groups, slots []uint32, columns [][]int64) int {
	n := prefix(len(groups), 16)
	if n == 0 || len(words) > math.MaxUint32 {
		return 0
	}
	var starts [MaxColumns]*int64
	for k, column := range columns {
		starts[k] = &column[:n][0]
	}
	add, witnesses := columnAdders[0][len(columns)], &groups[0]
	if slots != nil {
		add, witnesses, _ = columnAdders[1][len(columns)], &slots[:n][0], words[first-1]
	}
	last := (len(words[first+len(columns)-1:]) - 1) / stride
	mustBeWithin(add(&words[first], &groups[0], witnesses, n, uint64(stride), uint64(last), &starts))
	return n
}

// Within sets out to 1 where a value lies from lo to lo+span, and else to 0.
func Within(out, values []int64, lo, span uint64) int {
	n := prefix(min(len(out), len(values)), 16)
	if n != 0 {
		within(&out[0], &values[0], n, lo, span)
	}
	return n
}

// Members writes first plus the place of each of the count set bits of mask, and up to 8 more values after those. It
// does all the words or none, and reports which.
func Members(out []uint32, mask []uint64, count int, first uint32) bool {
	if prefix(len(mask), 1) == 0 {
		return false
	}
	mustBeWithin(members(&out[:count+8][0], &mask[0], len(mask), uint64(first)) == count)
	return true
}

// SumUnless sums a prefix of values, but for those whose element of excluded has all bits set instead of none.
func SumUnless(values []int64, excluded []uint32) (sum int64, n int) {
	var lanes [4]int64
	if n = prefix(min(len(values), len(excluded)), 16); n != 0 {
		sumUnless(&lanes, &values[0], &excluded[0], n)
	}
	return lanes[0] + lanes[1] + lanes[2] + lanes[3], n
}

// Skip returns the length of a prefix of text in which needle does not start.
func Skip(text []byte, needle string) int {
	gap := len(needle) - 2
	for at := 0; ; at++ {
		n := prefix(max(len(text)-at-len(needle), 0), 32)
		if n == 0 || gap < 0 {
			return at
		}
		at += findTriple(&text[at], n, gap, uint64(needle[0]), uint64(needle[gap]), uint64(needle[gap+1]))
		if string(text[at:at+len(needle)]) == needle {
			return at
		}
	}
}

// ReplaceMarked sets the indexes whose mark is not 0 to replacement.
func ReplaceMarked(indexes []uint32, marks []uint8, replacement uint32) int {
	n := prefix(min(len(indexes), len(marks)), 16)
	if n != 0 {
		replaceMarked(&indexes[0], &marks[0], n, uint64(replacement))
	}
	return n
}

// SpreadZeros sets marks to mark where a bit is clear, and else to 0.
func SpreadZeros(marks []uint8, bitmap []byte, mark uint8) int {
	n := prefix(min(len(marks), 8*len(bitmap)), 32)
	if n != 0 {
		spreadZeros(&marks[0], &bitmap[0], n, uint64(mark))
	}
	return n
}

// OrderWords maps doubles to integers of the same order, in which both zeros are 0 and any NaN is math.NaN's bits.
func OrderWords(out []int64, values []float64) int {
	n := prefix(min(len(out), len(values)), 16)
	if n != 0 {
		orderWords(&out[0], &values[0], n, math.Float64bits(math.NaN()))
	}
	return n
}

// Count returns the number of set bits in a prefix of words.
func Count(words []uint64) (total, n int) {
	if n = prefix(len(words), 8); n != 0 {
		total = count(&words[0], n)
	}
	return total, n
}

// Prefetch starts to bring memory into the cache, and does not wait for it. The addresses need not be valid.
func Prefetch(addresses []uintptr) {
	if len(addresses) != 0 {
		prefetch(&addresses[0], len(addresses))
	}
}
