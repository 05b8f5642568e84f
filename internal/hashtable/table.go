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
	cachedKeys  = 1 << 14 // a table with this few stays in the core's cache
	likelySlots = 3       // nearly every key is within this many slots of its home
	minSlots    = 16
	maxLeapBits = 24
	// maxCopiedBytes is how much text a table that may share its strings copies all the same, to have it close together.
	maxCopiedBytes = 1 << 20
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
	Tags    []uint32 // or nil: one more column, which costs no cache miss to compare
}

// Table gives distinct keys the ids 0, 1, 2… in the order of their insertion. The zero Table is empty; all keys of a
// Table have the same columns. Find may run concurrently, but not beside Insert.
type Table struct {
	Arena         *vector.Arena // lends the table its memory, unless it is nil
	SharesStrings bool          // the keys' strings outlive the table anyway, and need no copy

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
	tag    uint32
}

// Len returns the number of keys.
func (t *Table) Len() int { return t.count }

// Keys returns the keys with ids from from to to.
func (t *Table) Keys(from, to int) Keys {
	var part Keys
	if len(t.keys.Tags) != 0 {
		part.Tags = t.keys.Tags[from:to]
	}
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
	return 16*len(t.slots) + 4*len(t.keys.Tags) + t.count*(8*len(t.keys.Words)+16*len(t.keys.Strings)) + t.textBytes
}

// Insert adds the keys that are new, and sets ids to each key's id.
func (t *Table) Insert(keys Keys, ids []uint32) {
	if t.slots == nil {
		t.keys = Keys{Words: make([][]int64, len(keys.Words)), Strings: make([][]string, len(keys.Strings))}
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
	var buffer, homes [batchKeys]uint64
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
		slots, tags := t.slots, noTags[:]
		if keys.Tags != nil {
			tags = keys.Tags[start:]
		}
		for i, digest := range digests {
			homes[i] = t.home(digest, tags[i])
		}
		t.prefetch(digests, homes[:len(digests)], oneWord)
		for i, digest := range digests {
			row, id, tag := start+i, uint32(Missing), tags[i]
			for at := homes[i]; ; at = (at + 1) & uint64(len(slots)-1) {
				s := &slots[at]
				if s.id == 0 {
					if insert {
						id = t.add(&keys, row)
						*s = slot{digest, id + 1, tag}
					}
					break
				}
				if s.digest == digest && s.tag == tag && (oneWord || t.holds(s.id-1, &keys, row)) {
					id = s.id - 1
					break
				}
			}
			ids[row] = id
		}
	}
}

// prefetch reads what each key will need: its slot, the key that it likely has, and that key's text. Each loop has no
// branch on what it finds, so that its cache misses overlap.
func (t *Table) prefetch(digests, places []uint64, oneWord bool) {
	if t.count <= cachedKeys {
		return
	}
	var (
		seen   uint64
		likely [batchKeys]uint32
	)
	slots := t.slots
	for _, at := range places {
		seen |= slots[at].digest
	}
	if runtime.KeepAlive(seen); oneWord {
		return
	}
	for i, digest := range digests {
		id := uint32(1)
		for step := range uint64(likelySlots) {
			if s := slots[(places[i]+step)&uint64(len(slots)-1)]; s.digest == digest {
				id = s.id
			}
		}
		likely[i] = max(id, 1) - 1
	}
	for _, column := range t.keys.Words {
		for _, id := range likely[:len(digests)] {
			seen |= uint64(column[id])
		}
	}
	for _, column := range t.keys.Strings {
		var texts [batchKeys]string
		for i, id := range likely[:len(digests)] {
			texts[i] = column[id]
		}
		for _, text := range texts[:len(digests)] {
			if text != "" {
				seen |= uint64(text[0]) | uint64(text[len(text)-1])
			}
		}
	}
	runtime.KeepAlive(seen)
}

var noTags [batchKeys]uint32

// home returns the slot at which the search for a key starts.
func (t *Table) home(digest uint64, tag uint32) uint64 {
	return mix(digest+uint64(tag)*(wordSeed|1)) >> (t.shift & 63)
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
		text := column[row]
		if t.textBytes += len(text); !t.SharesStrings || t.textBytes < maxCopiedBytes {
			text = t.slab.Clone(text)
		}
		t.keys.Strings[c] = append(t.keys.Strings[c], text)
	}
	if keys.Tags != nil {
		t.keys.Tags = append(t.keys.Tags, keys.Tags[row])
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
	if size%2 == 1 && size < maxLeapBits {
		size++ // rehashing costs more than the room to do it half as often
	}
	old := t.slots
	t.slots, t.shift = vector.BorrowZeroed[slot](t.Arena, 1<<size), uint(64-size)
	for _, s := range old {
		if s.id != 0 {
			at := t.home(s.digest, s.tag)
			for t.slots[at].id != 0 {
				at = (at + 1) & uint64(len(t.slots)-1)
			}
			t.slots[at] = s
		}
	}
	if len(t.keys.Tags) != 0 {
		t.keys.Tags = append(vector.Borrow[uint32](t.Arena, len(t.slots)/2)[:0], t.keys.Tags...)
	}
	for c, column := range t.keys.Words {
		t.keys.Words[c] = append(vector.Borrow[int64](t.Arena, len(t.slots)/2)[:0], column...)
	}
	for c, column := range t.keys.Strings {
		t.keys.Strings[c] = append(vector.MakeLarge[string](len(t.slots) / 2)[:0], column...)
	}
}
