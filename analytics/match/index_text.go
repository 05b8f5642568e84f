package match

import (
	"context"
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/joinmap/joinmap/internal/parallel"
	"github.com/joinmap/joinmap/internal/simd"
)

// textIndex is a hash table of strings. Its references lead to records, so that one more cache miss both checks a key
// and gives its slot.
type textIndex struct {
	*table
	records    [][]byte // for each of the parent's segments
	offsetBits int      // a reference is a segment, then an offset of this many bits, plus one
}

// A record is a slot, a length and the text.
const (
	recordLengthAt = 4
	recordTextAt   = 8
)

func (m *Matcher) indexTexts(ctx context.Context, child, parent *operand, eligible [][]uint64) (index, error) {
	texts := masked(parent.texts, eligible, nullText)
	x := &textIndex{records: make([][]byte, m.parent.Segments())}
	err := scan(ctx, m.parent, texts, func(_ int, at block, texts []string) {
		x.records[at.segment] = appendRecords(x.records[at.segment], m.parent.firstRow(at)+1, texts, m.parent.SegmentLen(at.segment)-at.from)
	})
	if err != nil {
		return index{}, err
	}
	for _, records := range x.records {
		x.offsetBits = max(x.offsetBits, bits.Len(uint(len(records))))
	}
	if x.table, err = newTable(ctx, m.parent.Rows, x.offsetBits+bits.Len(uint(len(x.records)))); err != nil {
		return index{}, err
	}
	cursors := newCursors()
	err = parallel.For(ctx, len(cursors), len(x.records), func(worker, segment int) error {
		x.add(&cursors[worker], segment)
		return nil
	})
	lookup := func() textLookup { return (&textProber{textIndex: x}).lookUp }
	return m.slotIndex(cursors, child.through(lookup), masked(parent.through(lookup), eligible, 0)), err
}

// appendRecords adds a block's texts. When it must grow, it makes room for all the rows left, at this block's size.
func appendRecords(records []byte, firstSlot int, texts []string, rowsLeft int) []byte {
	size := 0
	for _, text := range texts {
		size += (recordTextAt + len(text)) * bit(text != nullText)
	}
	if size > cap(records)-len(records) {
		const slack, maxGuess = 8, 1 << 25 // an eighth more; a block of huge texts says little of the rest
		guess := size / len(texts) * rowsLeft
		records = slices.Grow(records, max(size, min(guess+guess/slack, maxGuess)))
	}
	for i, text := range texts {
		if text != nullText {
			records = binary.LittleEndian.AppendUint32(records, uint32(firstSlot+i))
			records = binary.LittleEndian.AppendUint32(records, uint32(len(text)))
			records = append(records, text...)
		}
	}
	return records
}

func (x *textIndex) record(ref uint64) []byte {
	ref--
	return x.records[ref>>(x.offsetBits%64)][ref&(1<<(x.offsetBits%64)-1):]
}

func recordText(record []byte) string {
	return asString(record[recordTextAt:][:binary.LittleEndian.Uint32(record[recordLengthAt:])])
}

func asString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

func (x *textIndex) add(c *cursor, segment int) {
	same := func(a, b uint64) bool { return recordText(x.record(a)) == recordText(x.record(b)) }
	records := x.records[segment]
	for offset := 0; offset < len(records); {
		n := 0
		for ; n < blockRows && offset < len(records); n++ {
			text := recordText(records[offset:])
			c.words[n], c.refs[n] = xxh3.HashStringSeed(text, x.seed), uint64(segment<<x.offsetBits+offset+1)
			offset += recordTextAt + len(text)
		}
		x.insert(c, n, same)
	}
}

// textProber is one worker's state for looking texts up.
type textProber struct {
	*textIndex
	cursor
	runOf, firstOf [blockRows]uint16 // each row's run of equal texts, and each run's first row
	found          [blockRows]uint32
	addresses      [2 * blockRows]uintptr
}

// ahead is how many keys' cache misses are started before the work on those before them, which hides them.
const ahead = 8

func (p *textProber) lookUp(texts []string, slots []int64) {
	runs := 0
	for i, text := range texts {
		if i == 0 || text != texts[i-1] {
			word := xxh3.HashStringSeed(text, p.seed)
			p.words[runs], p.firstOf[runs], p.addresses[runs%ahead] = word, uint16(i), simd.Address(&p.table.entries[p.home(word)])
			if runs++; runs%ahead == 0 {
				simd.Prefetch(p.addresses[:ahead])
			}
		}
		p.runOf[i] = uint16(runs - 1)
	}
	p.probe(&p.cursor, runs)
	for run, ref := range p.refs[:runs] {
		var start uintptr
		if ref != 0 {
			start = simd.Address(unsafe.SliceData(p.record(ref)))
		}
		p.addresses[2*run], p.addresses[2*run+1] = start, start+recordTextAt+uintptr(len(texts[p.firstOf[run]]))-1
	}
	simd.Prefetch(p.addresses[:2*min(runs, 2*ahead)])
	for run, ref := range p.refs[:runs] {
		if run%ahead == 0 {
			simd.Prefetch(p.addresses[2*min(runs, run+2*ahead) : 2*min(runs, run+3*ahead)])
		}
		if p.found[run] = noParent; ref == 0 {
			continue
		}
		record, text := p.record(ref), texts[p.firstOf[run]]
		if p.found[run] = binary.LittleEndian.Uint32(record); recordText(record) != text {
			p.found[run] = p.findSlot(p.words[run], text)
		}
	}
	for i := range slots {
		slots[i] = int64(p.found[p.runOf[i]])
	}
}

func (x *textIndex) findSlot(word uint64, text string) uint32 {
	ref := x.find(word, func(ref uint64) bool { return recordText(x.record(ref)) == text })
	if ref == 0 {
		return noParent
	}
	return binary.LittleEndian.Uint32(x.record(ref))
}
