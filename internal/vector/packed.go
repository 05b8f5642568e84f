package vector

// Packed is integers kept narrow: each is Base + raw*Scale, where raw is an unsigned integer of Width bytes.
// The arithmetic wraps, which is exact whenever the value itself fits.
type Packed struct {
	Bytes       []byte
	Width       int
	Base, Scale int64
}

// Unpack fills out with the values from first on, or, if list is not nil, with those at first plus each of list.
func (p Packed) Unpack(out []int64, first int, list []uint32) {
	switch p.Width {
	case 1:
		unpack(out, p.Bytes, first, list, p.Base, p.Scale)
	case 2:
		unpack(out, View[uint16](p.Bytes), first, list, p.Base, p.Scale)
	case 4:
		unpack(out, View[uint32](p.Bytes), first, list, p.Base, p.Scale)
	default:
		unpack(out, View[uint64](p.Bytes), first, list, p.Base, p.Scale)
	}
}

func unpack[T Unsigned](out []int64, raws []T, first int, list []uint32, base, scale int64) {
	if list == nil {
		for i, raw := range raws[first:][:len(out)] {
			out[i] = base + int64(raw)*scale
		}
		return
	}
	for i, at := range list[:len(out)] {
		out[i] = base + int64(raws[first+int(at)])*scale
	}
}

// Pack stores values from position first on. Each must be one that p can hold, or else stores an arbitrary one.
func (p Packed) Pack(first int, values []int64) {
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

func pack[T Unsigned](raws []T, values []int64, base, scale int64) {
	raws = raws[:len(values)]
	if scale == 1 {
		for i, value := range values {
			raws[i] = T(value - base)
		}
		return
	}
	divisor := newExactDivisor(uint64(scale))
	for i, value := range values {
		raws[i] = T(divisor.divide(uint64(value - base)))
	}
}
