package kernel

import (
	"slices"
	"sync"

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
	scratch := keepScratches.Get().(*keepScratch)
	defer keepScratches.Put(scratch)
	p.Base, p.Scale = 0, 1
	kept := list[:0]
	for part := range slices.Chunk(list, keepBatch) {
		raws := AsPacked(vector.View[uint32](scratch.raws[:])[:len(part)])
		if p.Width == 8 {
			raws = AsPacked(scratch.raws[:len(part)])
			vector.Unpack(p, scratch.raws[:len(part)], first, part)
		} else {
			vector.Unpack(p, vector.View[uint32](raws.Bytes), first, part)
		}
		mask := Bitmap(scratch.mask[:(len(part)+63)/64])
		mask.Fill(len(part))
		t.Mask(mask, raws, 0, len(part))
		places := mask.Members(scratch.places[:], mask.Count(), 0)
		vector.Unpack(AsPacked(part), kept[len(kept):len(kept)+len(places)], 0, places)
		kept = kept[:len(kept)+len(places)]
	}
	return kept
}

const keepBatch = 1024

type keepScratch struct {
	raws   [keepBatch]int64
	mask   [keepBatch / 64]uint64
	places [keepBatch + MembersSlack]uint32
}

var keepScratches = sync.Pool{New: func() any { return new(keepScratch) }}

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
