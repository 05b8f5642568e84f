package kernel

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/joinmap/joinmap/internal/vector"
)

// Entry is a row that is being sorted.
type Entry struct {
	Word uint64 // the part of its key that is being compared
	Slot uint32
	At   uint32 // its place in the vector of keys
}

// Run is entries that are equal so far.
type Run struct {
	Start, End int
	Depth      int  // which word of the key is compared
	Filled     bool // the entries hold that word
}

// NullWord is the first word of a null, in both directions.
const NullWord = math.MaxUint64

const (
	textPerWord   = 7 // bytes of a string; the eighth tells how many there were
	radixBits     = 10
	insertionSort = 32 // the most entries that are sorted by insertion
)

// orderWord returns the depth-th word of a key. Keys order as their words do.
func orderWord(keys *vector.Vector, at, depth int, flip uint64) uint64 {
	switch {
	case keys.Marked(at):
		return NullWord
	case keys.Layout == vector.Strings:
		return textWord(keys.Strings[at][depth*textPerWord:]) ^ flip
	case keys.Layout == vector.Wides && depth == 0:
		return uint64(keys.Wides[at].Hi) ^ signBit ^ flip
	case keys.Layout == vector.Wides:
		return keys.Wides[at].Lo ^ flip
	case depth != 0: // a number whose first word was a null's
		return 0
	case keys.Layout == vector.Floats:
		return floatWord(keys.Floats[at]) ^ flip
	}
	return uint64(keys.Ints[at]) ^ signBit ^ flip
}

// AppendUpTo appends an entry for each of slots whose key's first word is at most threshold.
func AppendUpTo(entries []Entry, threshold uint64, slots []uint32, keys *vector.Vector, descending bool) []Entry {
	flip := uint64(-oneIf(descending))
	for i := 0; i < len(slots); i++ {
		if threshold != NullWord {
			if i = skipAbove(threshold, keys, i, flip); i == len(slots) {
				break
			}
		}
		if word := orderWord(keys, i, 0, flip); word <= threshold {
			entries = append(entries, Entry{Word: word, Slot: slots[i]})
		}
	}
	return entries
}

// skipAbove passes over keys that are surely above threshold, in loops that are tight, as nearly all keys are.
func skipAbove(threshold uint64, keys *vector.Vector, i int, flip uint64) int {
	switch keys.Layout {
	case vector.Ints:
		for values := keys.Ints; i < len(values) && uint64(values[i])^signBit^flip > threshold; {
			i++
		}
	case vector.Floats:
		sign := float64(int64(flip) | 1)
		for values, bound := keys.Floats, sign*floatOfWord(threshold^flip); i < len(values) && sign*values[i] > bound; {
			i++
		}
	case vector.Strings:
		for values := keys.Strings; i < len(values) && len(values[i]) > textPerWord && (bits.ReverseBytes64(wordOf(values[i]))^flip)>>8 > threshold>>8; {
			i++
		}
	default:
	}
	return i
}

// IntOfWord returns the integer whose first word this is.
func IntOfWord(word uint64, descending bool) int64 {
	return int64(word ^ signBit ^ uint64(-oneIf(descending)))
}

// textWord's last byte is never 0, so that no string's word is NullWord in either direction.
func textWord(text string) uint64 {
	if len(text) > textPerWord {
		return bits.ReverseBytes64(wordOf(text))&^0xff | (2 + textPerWord)
	}
	var start [8]byte
	copy(start[:textPerWord], text)
	start[textPerWord] = byte(1 + len(text))
	return binary.BigEndian.Uint64(start[:])
}

// Sorter orders entries by one key, most significant digit first. It leaves alone what lies wholly outside the
// places from From to To. Sorters may share Entries and Spare while they work on different runs.
type Sorter struct {
	Entries, Spare []Entry
	Keys           *vector.Vector // nil if the entries come with words that are the whole key
	Descending     bool
	From, To       int
	Ties           []Run // the runs of equal keys that it found
}

// Sort orders runs, but for parts of at most leave entries, which it returns.
func (s *Sorter) Sort(runs []Run, leave int) (left []Run) {
	var pending []Run
	for _, run := range runs {
		for pending = append(pending, run); len(pending) != 0; {
			run, pending = pending[len(pending)-1], pending[:len(pending)-1]
			switch {
			case run.End <= s.From || run.Start >= s.To:
			case run.End-run.Start <= leave:
				left = append(left, run)
			default:
				pending = s.split(run, pending)
			}
		}
	}
	return left
}

// split orders a run by one digit, and appends the parts that need more.
func (s *Sorter) split(run Run, pending []Run) []Run {
	entries := s.Entries[run.Start:run.End]
	if !run.Filled && s.Keys != nil {
		for i := range entries {
			entries[i].Word = orderWord(s.Keys, int(entries[i].At), run.Depth, uint64(-oneIf(s.Descending)))
		}
	}
	least, greatest, ordered := entries[0].Word, entries[0].Word, int64(1)
	for _, e := range entries {
		ordered &= oneIf(e.Word >= greatest)
		least, greatest = min(least, e.Word), max(greatest, e.Word)
	}
	if ordered == 0 && len(entries) > insertionSort {
		return s.distribute(run, least, greatest, pending)
	}
	if ordered == 0 {
		slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Word, b.Word) })
	}
	for start, end := 0, 1; start < len(entries); start, end = end, end+1 {
		for end < len(entries) && entries[end].Word == entries[start].Word {
			end++
		}
		equal := Run{Start: run.Start + start, End: run.Start + end}
		switch {
		case end-start == 1 || equal.End <= s.From || equal.Start >= s.To:
		case s.hasMore(entries[start].Word, run.Depth):
			equal.Depth = run.Depth + 1
			pending = append(pending, equal)
		default:
			s.Ties = append(s.Ties, equal)
		}
	}
	return pending
}

func (s *Sorter) distribute(run Run, least, greatest uint64, pending []Run) []Run {
	entries, spare := s.Entries[run.Start:run.End], s.Spare[run.Start:run.End]
	digitBits := min(radixBits, bits.Len(uint(len(entries)))-2)
	shift := uint(max(bits.Len64(greatest-least)-digitBits, 0)) & 63
	var counters [1 << radixBits]uint32
	places := counters[:1<<digitBits]
	for _, e := range entries {
		places[(e.Word-least)>>shift]++
	}
	start := uint32(0)
	for digit, count := range places {
		if count > 1 {
			pending = append(pending, Run{run.Start + int(start), run.Start + int(start+count), run.Depth, true})
		}
		places[digit], start = start, start+count
	}
	for _, e := range entries {
		place := &places[(e.Word-least)>>shift]
		spare[*place] = e
		*place++
	}
	copy(entries, spare)
	return pending
}

// hasMore reports whether keys with this word at this depth may still differ.
func (s *Sorter) hasMore(word uint64, depth int) bool {
	switch {
	case s.Keys == nil:
		return false
	case s.Keys.Layout == vector.Strings:
		return byte(word^uint64(-oneIf(s.Descending))) == 2+textPerWord
	case s.Keys.Layout == vector.Wides:
		return depth == 0
	}
	return depth == 0 && word == NullWord
}

// MixRanks appends a digit to each of out: a code below count, in its order or the reverse, with 0, a null, last.
func MixRanks(out []int64, codes []uint32, count uint32, descending bool) {
	out = out[:len(codes)]
	if descending {
		for i, code := range codes {
			out[i] = out[i]*int64(count) + int64(count-1-code)
		}
		return
	}
	for i, code := range codes {
		out[i] = out[i]*int64(count) + int64(min(code-1, count-1))
	}
}
