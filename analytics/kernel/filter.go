package kernel

import (
	"bytes"
	"math"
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

// Keep removes from list the rows that fail, where a row is at first plus its element. Loading a batch before testing
// any lets the cache misses overlap.
func (t RawTest) Keep(list []uint32, p vector.Packed, first int) []uint32 {
	room := keepRooms.Get().(*keepRoom)
	defer keepRooms.Put(room)
	p.Base, p.Scale = 0, 1
	kept := 0
	for part := range slices.Chunk(list, keepBatch) {
		raws, narrow := vector.AsPacked(room.raws[:len(part)]), vector.View[uint32](room.raws[:])[:len(part)]
		if p.Width == 8 {
			vector.Unpack(p, room.raws[:len(part)], first, part)
		} else {
			vector.Unpack(p, narrow, first, part)
			raws = vector.AsPacked(narrow)
		}
		mask := Bitmap(room.mask[:(len(part)+63)/64])
		mask.Fill(len(part))
		t.Mask(mask, raws, 0, len(part))
		kept += len(Pick(list[kept:], part, mask, mask.Count(), room.places[:]))
	}
	return list[:kept]
}

// MaskTrue sets mask to the positions at which a condition is true.
func MaskTrue(mask Bitmap, condition *vector.Vector) {
	mask.Fill(len(condition.Ints))
	RawTest{Lo: 1}.Mask(mask, vector.AsPacked(condition.Ints), 0, len(condition.Ints))
	RawTest{}.Mask(mask, vector.Packed{Bytes: condition.Marks, Width: 1}, 0, len(condition.Marks))
}

// Pick writes the count rows that are in mask to out, which may be rows itself. It needs room as Members does.
func Pick(out, rows []uint32, mask Bitmap, count int, room []uint32) []uint32 {
	vector.Unpack(vector.AsPacked(rows), out[:count], 0, mask.Members(room, count, 0))
	return out[:count]
}

const keepBatch = 1024

type keepRoom struct {
	raws   [keepBatch]int64
	mask   [keepBatch / 64]uint64
	places [keepBatch + MembersSlack]uint32
}

var keepRooms = sync.Pool{New: func() any { return new(keepRoom) }}

// MarkZeros sets marks to mark where an index is 0, and else to 0.
func MarkZeros(marks []vector.Mark, indexes []uint32, mark vector.Mark) {
	room := keepRooms.Get().(*keepRoom)
	defer keepRooms.Put(room)
	for from := 0; from < len(indexes); from += keepBatch {
		n := min(keepBatch, len(indexes)-from)
		vector.Fill(room.mask[:], math.MaxUint64)
		RawTest{Lo: 1, Span: math.MaxUint32 - 1}.Mask(room.mask[:], vector.AsPacked(indexes), from, n)
		vector.MarkClearBits(marks[from:from+n], vector.View[byte](room.mask[:]), mark)
	}
}

// FirstFailure returns the first position with a failure that is not in NoGroup, or -1. Groups may be nil.
func FirstFailure(marks []vector.Mark, groups []uint32) int {
	if bytes.Count(marks, []byte{0})+bytes.Count(marks, []byte{vector.Null}) == len(marks) {
		return -1
	}
	for i, mark := range marks {
		if mark&vector.Failed != 0 && (groups == nil || groups[i] != NoGroup) {
			return i
		}
	}
	return -1
}
