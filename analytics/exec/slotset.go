package exec

import (
	"math/bits"

	"github.com/joinmap/joinmap/analytics/kernel"
)

// slotBias puts slot 0 at the end of a set's first word, so that rows, and with them morsels, start on a word.
const slotBias = 63

// slotSet is a set of slots.
type slotSet kernel.Bitmap

func newSlotSet(rows int) slotSet { return slotSet(kernel.NewBitmap(rows + 1 + slotBias)) }

func (s slotSet) has(slot uint32) bool { return kernel.Bitmap(s).Has(uint(slot) + slotBias) }

func (s slotSet) add(slot uint32) { kernel.Bitmap(s).Add(uint(slot) + slotBias) }

func (s slotSet) count() int { return kernel.Bitmap(s).Count() }

// rows returns the words from a row on whose number is a multiple of 64.
func (s slotSet) rows(first int) kernel.Bitmap { return kernel.Bitmap(s[1+first/64:]) }

// bounds returns the least and the greatest slot; those of an empty set are in the wrong order.
func (s slotSet) bounds() (lo, hi int64) {
	least, greatest := kernel.Bitmap(s).Bounds()
	return int64(least - slotBias), int64(greatest - slotBias)
}

// eachOfWords visits the slots in some of the set's words, in order and some at a time.
func (s slotSet) eachOfWords(from, to int, visit func(slots []uint32)) {
	const batch = 256
	slots := make([]uint32, 0, batch+64)
	for w := from; w < to; w++ {
		for word := s[w]; word != 0; word &= word - 1 {
			slots = append(slots, uint32(64*w+bits.TrailingZeros64(word)-slotBias))
		}
		if len(slots) >= batch || w == to-1 && len(slots) != 0 {
			visit(slots)
			slots = slots[:0]
		}
	}
}
