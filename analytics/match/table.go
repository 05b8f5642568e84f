package match

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"sync/atomic"

	"github.com/joinmap/joinmap/internal/parallel"
)

// entriesPerRow keeps a table at most half full, where probes are short.
const entriesPerRow = 2

// table is an open-addressed hash table that all workers fill at once. A key comes as a word: its hash, or where
// that leaves room for a reference, the key itself scrambled. An entry is the word's high bits, which are its tag, and in place
// of the low ones a reference to the key's first parent, which is never 0.
type table struct {
	entries []uint64
	refMask uint64
	seed    uint64 // random, so that no input is slow by design
}

func newTable(ctx context.Context, rows, refBits int) (*table, error) {
	entries, err := touchedZeros[uint64](ctx, entriesPerRow*rows+1)
	return &table{entries, 1<<refBits - 1, rand.Uint64()}, err
}

// home returns the place at which the search for a word starts.
func (t *table) home(word uint64) uint64 {
	at, _ := bits.Mul64(word, uint64(len(t.entries)))
	return at
}

func (t *table) next(at uint64) uint64 {
	if at++; at == uint64(len(t.entries)) {
		return 0
	}
	return at
}

// cursor holds one worker's buffers for a block of keys.
type cursor struct {
	words, refs, places, entries [blockRows]uint64
	pending                      [blockRows + 1]uint16
	rows, distinct               int // inserted so far
}

func newCursors() []cursor { return make([]cursor, parallel.Workers()) }

// fetch loads the home entries of the first n words, in a loop so tight that its cache misses overlap.
func (t *table) fetch(c *cursor, n int) {
	entries := t.entries
	for i, word := range c.words[:n] {
		at := t.home(word)
		c.places[i], c.entries[i] = at, atomic.LoadUint64(&entries[at])
	}
}

// insert adds the first n words with their refs, but for keys that are there already. Where tags agree, same says
// whether two references have one key.
func (t *table) insert(c *cursor, n int, same func(a, b uint64) bool) {
	t.fetch(c, n)
	c.rows += n
	for i, ref := range c.refs[:n] {
		tag := c.words[i] &^ t.refMask
		for at := c.places[i]; ; {
			entry := atomic.LoadUint64(&t.entries[at])
			if entry == 0 {
				if !atomic.CompareAndSwapUint64(&t.entries[at], 0, tag|ref) {
					continue
				}
				c.distinct++
				break
			}
			if entry&^t.refMask == tag && same(entry&t.refMask, ref) {
				break
			}
			at = t.next(at)
		}
	}
}

// probe sets the refs of the first n words to those of the first entries with their tags, or to 0. It goes in rounds
// over the words that are still unsettled, so that no branch depends on the table.
func (t *table) probe(c *cursor, n int) {
	t.fetch(c, n)
	mask, pending := t.refMask, 0
	for i, entry := range c.entries[:n] {
		c.refs[i], c.pending[pending] = entry&mask, uint16(i)
		pending += bit(entry != 0) & bit(entry^c.words[i] > mask)
	}
	for pending > 0 {
		unsettled := c.pending[:pending]
		pending = 0
		for _, i := range unsettled {
			at := t.next(c.places[i])
			entry := t.entries[at]
			c.places[i], c.refs[i], c.pending[pending] = at, entry&mask, i
			pending += bit(entry != 0) & bit(entry^c.words[i] > mask)
		}
	}
}

// find returns the reference with the word's tag that is accepted, or 0. It serves the rare key whose probe gave
// another key with the same tag.
func (t *table) find(word uint64, accept func(ref uint64) bool) uint64 {
	for at := t.home(word); t.entries[at] != 0; at = t.next(at) {
		if entry := t.entries[at]; entry^word <= t.refMask && accept(entry&t.refMask) {
			return entry & t.refMask
		}
	}
	return 0
}

// slotIndex describes the index that the cursors filled, given the terms that probe it.
func (m *Matcher) slotIndex(cursors []cursor, child, parent term) index {
	built := index{key: key{child, parent, 1, int64(max(1, m.parent.Rows))}, idsAreSlots: true}
	for i := range cursors {
		built.rows += cursors[i].rows
		built.distinct += cursors[i].distinct
	}
	return built
}
