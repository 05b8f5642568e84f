// Package hashtable numbers distinct keys, a block at a time.
package hashtable

import (
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
	"runtime"

	"github.com/joinmap/joinmap/internal/vector"
)

// Missing is the id that Find gives a key that is not in the table.
const Missing = math.MaxUint32

const (
	batchKeys   = 256     // keys hashed at once, so that their cache misses overlap
	cachedSlots = 1 << 14 // a table this small stays in the core's cache
	minSlots    = 16
)

// The seeds are random, so that no input is slow in every process. Ids do not depend on them.
var (
	stringSeed = maphash.MakeSeed()
	wordSeed   = rand.Uint64()
)

// Keys is a block of keys, as columns of one length.
type Keys struct {
	Words   [][]int64
	Strings [][]string
}

// Table gives distinct keys the ids 0, 1, 2… in the order of their insertion. The zero Table is empty; all keys of a
// Table have the same columns. Find may run concurrently, but not beside Insert.
type Table struct {
	slots     []slot
	shift     uint
	count     int
	keys      Keys // by id
	slab      vector.Slab
	textBytes int
}

type slot struct {
	digest uint64 // the key itself if it is one word, else its hash
	id     uint32 // plus one; 0 in a free slot
}

// Len returns the number of keys.
func (t *Table) Len() int { return t.count }

// Keys returns the keys with ids from from to to. Strings are the table's own copies.
func (t *Table) Keys(from, to int) Keys {
	var part Keys
	for _, column := range t.keys.Words {
		part.Words = append(part.Words, column[from:to])
	}
	for _, column := range t.keys.Strings {
		part.Strings = append(part.Strings, column[from:to])
	}
	return part
}

// Bytes estimates the memory that the table holds.
func (t *Table) Bytes() int {
	return 16*len(t.slots) + t.count*(8*len(t.keys.Words)+16*len(t.keys.Strings)) + t.textBytes
}

// Insert adds the keys that are new, and sets ids to each key's id.
func (t *Table) Insert(keys Keys, ids []uint32) {
	if t.slots == nil {
		t.keys = Keys{make([][]int64, len(keys.Words)), make([][]string, len(keys.Strings))}
	}
	t.probe(keys, ids, true)
}

// Find sets ids to each key's id, or to Missing.
func (t *Table) Find(keys Keys, ids []uint32) {
	if t.slots == nil {
		for i := range ids {
			ids[i] = Missing
		}
		return
	}
	t.probe(keys, ids, false)
}

func (t *Table) probe(keys Keys, ids []uint32, insert bool) {
	var buffer [batchKeys]uint64
	oneWord := len(keys.Words) == 1 && len(keys.Strings) == 0
	for start := 0; start < len(ids); start += batchKeys {
		digests := buffer[:min(batchKeys, len(ids)-start)]
		if oneWord {
			digests = vector.View[uint64](keys.Words[0][start : start+len(digests)])
		} else {
			hash(digests, keys, start)
		}
		if insert {
			t.reserve(t.count + len(digests))
		}
		t.prefetch(digests)
		slots, shift := t.slots, t.shift&63
		for i, digest := range digests {
			row, id := start+i, uint32(Missing)
			for at := mix(digest) >> shift; ; at = (at + 1) & uint64(len(slots)-1) {
				s := &slots[at]
				if s.id == 0 {
					if insert {
						id = t.add(&keys, row)
						*s = slot{digest, id + 1}
					}
					break
				}
				if s.digest == digest && (oneWord || t.holds(s.id-1, &keys, row)) {
					id = s.id - 1
					break
				}
			}
			ids[row] = id
		}
	}
}

// prefetch reads each key's slot in a loop with no branch on what it finds, so that the misses overlap.
func (t *Table) prefetch(digests []uint64) {
	if len(t.slots) <= cachedSlots {
		return
	}
	var seen uint32
	for _, digest := range digests {
		seen |= t.slots[mix(digest)>>(t.shift&63)].id
	}
	runtime.KeepAlive(seen)
}

func mix(word uint64) uint64 {
	const goldenRatio = 0x9E3779B97F4A7C15
	hi, lo := bits.Mul64(word^wordSeed, goldenRatio)
	return (hi ^ lo) * goldenRatio
}

func hash(digests []uint64, keys Keys, start int) {
	clear(digests)
	for _, column := range keys.Words {
		for i, word := range column[start : start+len(digests)] {
			digests[i] = mix(digests[i] ^ uint64(word))
		}
	}
	for _, column := range keys.Strings {
		for i, text := range column[start : start+len(digests)] {
			digests[i] = 31*digests[i] + maphash.String(stringSeed, text)
		}
	}
}

func (t *Table) holds(id uint32, keys *Keys, row int) bool {
	for c, column := range keys.Words {
		if t.keys.Words[c][id] != column[row] {
			return false
		}
	}
	for c, column := range keys.Strings {
		if t.keys.Strings[c][id] != column[row] {
			return false
		}
	}
	return true
}

func (t *Table) add(keys *Keys, row int) uint32 {
	for c, column := range keys.Words {
		t.keys.Words[c] = append(t.keys.Words[c], column[row])
	}
	for c, column := range keys.Strings {
		t.keys.Strings[c] = append(t.keys.Strings[c], t.slab.Clone(column[row]))
		t.textBytes += len(column[row])
	}
	t.count++
	return uint32(t.count - 1)
}

// reserve keeps the table at most half full with count keys.
func (t *Table) reserve(count int) {
	if 2*count <= len(t.slots) {
		return
	}
	size := bits.Len(uint(max(2*count, minSlots) - 1))
	old := t.slots
	t.slots, t.shift = vector.MakeLarge[slot](1<<size), uint(64-size)
	for _, s := range old {
		if s.id != 0 {
			at := mix(s.digest) >> t.shift
			for t.slots[at].id != 0 {
				at = (at + 1) & uint64(len(t.slots)-1)
			}
			t.slots[at] = s
		}
	}
	for c, column := range t.keys.Words {
		t.keys.Words[c] = append(make([]int64, 0, len(t.slots)/2), column...)
	}
	for c, column := range t.keys.Strings {
		t.keys.Strings[c] = append(make([]string, 0, len(t.slots)/2), column...)
	}
}
