package exec

import (
	"math/bits"
	"slices"

	"github.com/joinmap/joinmap/analytics/kernel"
	"github.com/joinmap/joinmap/analytics/plan"
	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/internal/vector"
)

// sieve tests the stored integers of one of the scanned table's own columns or maps. A null never passes.
type sieve struct {
	column *column
	// bounds gives the least and greatest value that can pass. It is asked for each morsel, and may narrow meanwhile.
	// If open, all rows pass for now, also nulls.
	bounds func() (lo, hi int64, open bool)
	// set, if not nil, has each passing value, as the number of the column's steps from zero.
	set  slotSet
	zero int64
}

type verdict int

const (
	somePass verdict = iota
	nonePass
	allPass
)

func fixedBounds(lo, hi int64) func() (int64, int64, bool) {
	return func() (int64, int64, bool) { return lo, hi, false }
}

// rangeSieve returns the sieve for a range of a column of the origin, or nil if n is something else.
func (p *program) rangeSieve(n *plan.Node) *sieve {
	if n.Op != plan.OpRange || n.Hop != p.origin || n.Inputs[0].Stored == nil {
		return nil
	}
	return &sieve{column: p.column(n.Inputs[0].Stored), bounds: fixedBounds(n.Least, n.Greatest)}
}

// codeSieve returns the sieve for a condition on one column of the origin that has few possible values, or nil.
func (p *program) codeSieve(n *plan.Node) *sieve {
	if n.Hop != p.origin || !p.hasSmallDomain(n) || n.Sole.Stored == nil {
		return nil
	}
	column := n.Sole
	codes := p.domainProgram(column).passing([]*plan.Node{n})
	if codes.has(0) && column.Nullable {
		return nil
	}
	codes[0] = 0
	s := setSieve(p.column(column.Stored), codes, column.Lo-column.Step())
	rawsAreCodes := func(chunk *store.Chunk) bool { return chunk.Scale == column.Step() || chunk.Min == chunk.Max }
	if s.set != nil && slices.ContainsFunc(column.Stored.Chunks, func(chunk *store.Chunk) bool { return !rawsAreCodes(chunk) }) {
		return nil
	}
	return s
}

// setSieve returns the sieve for the values whose steps from zero are in a set. It is a range where it can be.
func setSieve(c *column, set slotSet, zero int64) *sieve {
	lo, hi := set.bounds()
	s := &sieve{column: c, bounds: fixedBounds(zero+lo*c.Step, zero+hi*c.Step), zero: zero}
	if lo > hi {
		s.bounds = fixedBounds(1, 0)
	} else if int64(set.count()) <= hi-lo {
		s.set = set
	}
	return s
}

// forChunk decides by a chunk's min and max if it can, and else gives the test of its raw integers.
func (s *sieve) forChunk(chunk *store.Chunk) (kernel.RawTest, verdict) {
	lo, hi, open := s.bounds()
	lo, hi = max(lo, chunk.Min), min(hi, chunk.Max)
	switch {
	case open:
		return kernel.RawTest{}, allPass
	case lo > hi || chunk.Nulls == chunk.Rows:
		return kernel.RawTest{}, nonePass
	case s.set != nil:
		base := uint64(chunk.Base-s.zero)/uint64(s.column.Step) + slotBias
		return kernel.RawTest{Lo: base % 64, Set: kernel.Bitmap(s.set[base/64:])}, somePass
	case lo == chunk.Min && hi == chunk.Max && chunk.Nulls == 0:
		return kernel.RawTest{}, allPass
	}
	scale := uint64(chunk.Scale)
	first, last := uint64(lo-chunk.Base)/scale, uint64(hi-chunk.Base)/scale
	if first*scale != uint64(lo-chunk.Base) {
		first++
	}
	if first > last {
		return kernel.RawTest{}, nonePass
	}
	return kernel.RawTest{Lo: first, Span: last - first}, somePass
}

// chunkSieve is a sieve that is ready for one chunk.
type chunkSieve struct {
	kernel.RawTest
	column *column
}

// mask clears the bits of the failing rows among n from first on, which is a multiple of 64.
func (s chunkSieve) mask(mask kernel.Bitmap, segment, first, n int) {
	data := s.column.chunk(segment)
	s.Mask(mask, data.Packed(), first, n)
	if data.Nulls != 0 {
		whole := vector.View[uint64](data.Validity)[first/64:]
		mask[:n/64].Intersect(whole)
		for i := n &^ 63; i < n; i++ {
			if data.IsNull(first + i) {
				mask[i/64] &^= 1 << (i % 64)
			}
		}
	}
}

// keep removes the failing rows from slots, where a row is at first plus its slot.
func (s chunkSieve) keep(slots []uint32, segment, first int) []uint32 {
	data := s.column.chunk(segment)
	slots = s.Keep(slots, data.Packed(), first)
	if data.Nulls == 0 {
		return slots
	}
	kept := slots[:0]
	for _, slot := range slots {
		if !data.IsNull(first + int(slot)) {
			kept = append(kept, slot)
		}
	}
	return kept
}

// prefersMask reports whether testing all n rows is cheaper than fetching just the remaining ones.
func (s chunkSieve) prefersMask(segment, remaining, n int) bool {
	width := s.column.Chunks[segment].Width
	if s.Set != nil && width > 1 {
		return 3*remaining > n
	}
	return remaining<<(6-bits.Len(uint(width))) > n
}
