package kernel

import (
	"github.com/joinmap/joinmap/internal/simd"
	"github.com/joinmap/joinmap/internal/vector"
)

// RawTest is a test of a chunk's raw integers, which spares decoding them. A raw passes if it lies from Lo to Lo+Span,
// or, where there is a Set, if that has raw+Lo. A range lies within the raws' width; with a Set, Lo is below 64.
type RawTest struct {
	Lo, Span uint64
	Set      Bitmap
}

// Mask clears the bits of the n rows from first on that fail.
func (t RawTest) Mask(mask Bitmap, p vector.Packed, first, n int) {
	switch p.Width {
	case 1:
		maskRaws(mask, p.Bytes[first:first+n], t)
	case 2:
		maskRaws(mask, vector.View[uint16](p.Bytes)[first:first+n], t)
	case 4:
		maskRaws(mask, vector.View[uint32](p.Bytes)[first:first+n], t)
	default:
		maskRaws(mask, vector.View[uint64](p.Bytes)[first:first+n], t)
	}
}

func maskRaws[T vector.Unsigned](mask Bitmap, raws []T, t RawTest) {
	lo, span, set := t.Lo, t.Span, t.Set
	var done int
	if set == nil {
		done = simd.MaskRange(mask, raws, lo, span)
	} else {
		done = simd.MaskSet(mask, raws, set, lo)
	}
	for w := done / 64; 64*w < len(raws); w++ {
		if mask[w] == 0 {
			continue
		}
		var word uint64
		part := raws[64*w : min(64*w+64, len(raws))]
		if set == nil {
			for i := len(part) - 1; i >= 0; i-- {
				word += word + uint64(oneIf(uint64(part[i])-lo <= span))
			}
		} else {
			for i := len(part) - 1; i >= 0; i-- {
				word += word + uint64(oneIf(set.Has(uint(uint64(part[i])+lo))))
			}
		}
		mask[w] &= word
	}
}

// Keep removes from list the rows that fail, where a row is at first plus its element.
func (t RawTest) Keep(list []uint32, p vector.Packed, first int) []uint32 {
	switch p.Width {
	case 1:
		return keepRaws(list, p.Bytes, first, t)
	case 2:
		return keepRaws(list, vector.View[uint16](p.Bytes), first, t)
	case 4:
		return keepRaws(list, vector.View[uint32](p.Bytes), first, t)
	}
	return keepRaws(list, vector.View[uint64](p.Bytes), first, t)
}

func keepRaws[T vector.Unsigned](list []uint32, raws []T, first int, t RawTest) []uint32 {
	const batch = 256 // loaded before any is tested, so that their cache misses overlap
	var loaded [batch]T
	lo, span, set, n := t.Lo, t.Span, t.Set, int64(0)
	for start := 0; start < len(list); start += batch {
		part := list[start:min(start+batch, len(list))]
		for i, row := range part {
			loaded[i%batch] = raws[first+int(row)]
		}
		if set == nil {
			for i, row := range part {
				list[n] = row
				n += oneIf(uint64(loaded[i%batch])-lo <= span)
			}
			continue
		}
		for i, row := range part {
			list[n] = row
			n += oneIf(set.Has(uint(uint64(loaded[i%batch]) + lo)))
		}
	}
	return list[:n]
}

// KeepTrue writes the rows whose condition is true to out, which may be rows itself, and returns those.
func KeepTrue(out, rows []uint32, condition *vector.Vector) []uint32 {
	n, values := int64(0), condition.Ints[:len(rows)]
	if len(condition.Marks) == 0 {
		for i, row := range rows {
			out[n] = row
			n += values[i]
		}
		return out[:n]
	}
	for i, row := range rows {
		out[n] = row
		n += values[i] & oneIf(condition.Marks[i] == 0)
	}
	return out[:n]
}

// FirstFailure returns the first position with a failure that is not in NoGroup, or -1. Groups may be nil.
func FirstFailure(marks []vector.Mark, groups []uint32) int {
	for i, mark := range marks {
		if mark&vector.Failed != 0 && (groups == nil || groups[i] != NoGroup) {
			return i
		}
	}
	return -1
}
