package vector

import (
	"unsafe"

	"github.com/joinmap/joinmap/internal/simd"
)

// Packed is integers kept narrow: each is Base + raw*Scale, where raw is an unsigned integer of Width bytes.
// The arithmetic wraps, which is exact whenever the value itself fits.
type Packed struct {
	Bytes       []byte
	Width       int
	Base, Scale int64
}

// Integer is the types in which integers are computed: values, and indexes such as rows, codes and groups.
type Integer interface{ int64 | uint32 }

// NewPacked returns room for n values from least to greatest, which lie in steps of scale. It borrows from the arena,
// unless that is nil.
func NewPacked(arena *Arena, n int, least, greatest, scale int64) Packed {
	width := WidthFor(uint64(greatest-least) / uint64(scale))
	return Packed{View[byte](Borrow[uint64](arena, n*width/8+1))[:n*width], width, least, scale}
}

// AsPacked returns a view of values.
func AsPacked[T Integer](values []T) Packed {
	return Packed{Bytes: View[byte](values), Width: int(unsafe.Sizeof(T(0))), Scale: 1}
}

// Affine returns the same memory, read as value*factor + offset.
func (p Packed) Affine(factor, offset int64) Packed {
	p.Base, p.Scale = p.Base*factor+offset, p.Scale*factor
	return p
}

// At returns the value at position i.
func (p Packed) At(i int) int64 { return p.Base + int64(p.raw(i))*p.Scale }

func (p Packed) raw(i int) uint64 {
	switch p.Width {
	case 1:
		return uint64(p.Bytes[i])
	case 2:
		return uint64(View[uint16](p.Bytes)[i])
	case 4:
		return uint64(View[uint32](p.Bytes)[i])
	}
	return View[uint64](p.Bytes)[i]
}

// Unpack fills out with the values from first on, or, if list is not nil, with those at first plus each of list.
func Unpack[T Integer](p Packed, out []T, first int, list []uint32) {
	switch p.Width {
	case 1:
		unpack[T, uint8](p, out, first, list)
	case 2:
		unpack[T, uint16](p, out, first, list)
	case 4:
		unpack[T, uint32](p, out, first, list)
	default:
		unpack[T, uint64](p, out, first, list)
	}
}

func unpack[T Integer, Raw Unsigned](p Packed, out []T, first int, list []uint32) {
	raws, base, scale := View[Raw](p.Bytes), T(p.Base), T(p.Scale)
	if list == nil {
		raws = raws[first:][:len(out)]
		for i := simd.Unpack(out, raws, base, scale); i < len(out); i++ {
			out[i] = base + T(raws[i])*scale
		}
		return
	}
	list = list[:len(out)]
	for i := simd.Gather(out, raws, first, list, base, scale); i < len(out); i++ {
		out[i] = base + T(raws[first+int(list[i])])*scale
	}
}

// Pack stores values from position first on. Each must be one that p can hold, or else stores an arbitrary one.
func Pack[T Integer](p Packed, first int, values []T) {
	switch p.Width {
	case 1:
		pack(p.Bytes[first:], values, p.Base, p.Scale)
	case 2:
		pack(View[uint16](p.Bytes)[first:], values, p.Base, p.Scale)
	case 4:
		pack(View[uint32](p.Bytes)[first:], values, p.Base, p.Scale)
	default:
		pack(View[uint64](p.Bytes)[first:], values, p.Base, p.Scale)
	}
}

func pack[T Integer, Raw Unsigned](raws []Raw, values []T, base, scale int64) {
	raws = raws[:len(values)]
	divisor := newExactDivisor(uint64(scale))
	for i := simd.Pack(raws, values, base, divisor.twos, divisor.inverse); i < len(values); i++ {
		raws[i] = Raw(divisor.divide(uint64(int64(values[i]) - base)))
	}
}
