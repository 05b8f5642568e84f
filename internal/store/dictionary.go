package store

import (
	"sync"
	"sync/atomic"

	"github.com/joinmap/joinmap/internal/hashtable"
	"github.com/joinmap/joinmap/internal/vector"
)

const (
	// minRepeats is how often a full segment must repeat its strings, on average, for codes to be worth a dictionary.
	minRepeats = 4
	// A dictionary stops growing at either limit, since every append and every query that uses it reads it whole.
	maxDictionaryEntries = 1 << 20
	maxDictionaryBytes   = 96 << 20
	// maxDictionaryPieces is when a dictionary is rewritten as one piece, so that small appends leave no trail of files.
	maxDictionaryPieces = 8
	// probeRows is how many strings are numbered between looks at their count.
	probeRows = 4096
)

// dictionary is a column's dictionary while it is written. Workers number a chunk's strings on their own, and hold
// the lock only to remap the distinct ones.
type dictionary struct {
	maxDistinct int         // in one chunk
	abandoned   atomic.Bool // queries gain from codes only if every chunk has them, so one plain chunk ends the effort

	mu      sync.Mutex
	entries hashtable.Table
}

func stringKeys(values []string) hashtable.Keys { return hashtable.Keys{Strings: [][]string{values}} }

func (d *dictionary) encode(e *Encoded, v *vector.Vector) {
	if d.abandoned.Load() || !d.encodeCodes(e, v) {
		d.abandoned.Store(true)
		e.encodePlain(v)
	}
}

func (d *dictionary) encodeCodes(e *Encoded, v *vector.Vector) bool {
	var scratch vector.Arena
	defer scratch.Release()
	codes := vector.Borrow[int64](&scratch, v.Len())
	if e.data.Nulls == e.data.Rows {
		clear(codes)
	} else {
		distinct := d.numberLocally(e, codes, v)
		remap, ok := d.add(distinct)
		if distinct == nil || !ok {
			return false
		}
		for i, local := range codes {
			codes[i] = int64(remap[local])
		}
	}
	e.data.Min, e.data.Max = vector.Bounds(codes)
	e.data.Encoding, e.data.Scale, e.data.Width = EncodingCodes, 1, vector.WidthFor(uint64(e.data.Max))
	e.pack(codes, v.Marks)
	return true
}

// numberLocally sets codes to indexes into the strings that it returns. It returns nil if there would be too many.
func (d *dictionary) numberLocally(e *Encoded, codes []int64, v *vector.Vector) []string {
	if v.Layout == vector.Codes {
		var used []string
		numbers := make([]int64, len(v.Strings)) // plus one
		for i, code := range withoutNulls(e, v.Ints, v.Marks) {
			if numbers[code] == 0 {
				used = append(used, v.Strings[code])
				numbers[code] = int64(len(used))
			}
			codes[i] = numbers[code] - 1
		}
		if len(used) > d.maxDistinct {
			return nil
		}
		return used
	}
	var (
		local  hashtable.Table
		ids    = make([]uint32, min(probeRows, len(codes)))
		values = withoutNulls(e, v.Strings, v.Marks)
	)
	for start := 0; start < len(values); start += probeRows {
		part := values[start:min(start+probeRows, len(values))]
		local.Insert(stringKeys(part), ids[:len(part)])
		if local.Len() > d.maxDistinct {
			return nil
		}
		for i, id := range ids[:len(part)] {
			codes[start+i] = int64(id)
		}
	}
	return local.Keys(0, local.Len()).Strings[0]
}

// add returns the codes of values, unless the dictionary is full.
func (d *dictionary) add(values []string) ([]uint32, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.entries.Len() >= maxDictionaryEntries || d.entries.Bytes() >= maxDictionaryBytes {
		return nil, false
	}
	codes := make([]uint32, len(values))
	d.entries.Insert(stringKeys(values), codes)
	return codes, true
}
