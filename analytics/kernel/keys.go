package kernel

import (
	"math"

	"github.com/joinmap/joinmap/internal/hashtable"
	"github.com/joinmap/joinmap/internal/simd"
	"github.com/joinmap/joinmap/internal/vector"
)

const signBit = 1 << 63

// floatWord maps doubles to integers of the same order, in which both zeros are equal and NaN is one value above all.
func floatWord(v float64) uint64 {
	if v != v { // NaN; math.IsNaN would keep this from being inlined
		v = math.NaN()
	}
	word := math.Float64bits(v + 0)
	return word ^ (uint64(int64(word)>>63) | signBit)
}

// orderedInts returns integers that order as the doubles do, in buffer if that is large enough.
func orderedInts(buffer []int64, values []float64) []int64 {
	buffer = vector.Sized(buffer, len(values))
	for i := simd.OrderWords(buffer, values); i < len(values); i++ {
		buffer[i] = int64(floatWord(values[i]) ^ signBit)
	}
	return buffer
}

func floatOfWord(word uint64) float64 {
	return math.Float64frombits(word ^ (uint64(int64(^word)>>63) | signBit))
}

// KeyColumns lays vectors out as hash keys that are equal where the values are. It reuses its buffers after Reset,
// and may refer to the vectors.
type KeyColumns struct {
	hashtable.Keys
	buffers [][]int64
	texts   [][]string
}

// Reset removes all columns.
func (k *KeyColumns) Reset() { k.Keys = hashtable.Keys{Words: k.Words[:0], Strings: k.Strings[:0]} }

// AddWords adds a column of n words, for the caller to fill.
func (k *KeyColumns) AddWords(n int) []int64 {
	words := nextBuffer(&k.buffers, len(k.Words), n)
	k.Words = append(k.Words, words)
	return words
}

func nextBuffer[T any](buffers *[][]T, at, n int) []T {
	for len(*buffers) <= at {
		*buffers = append(*buffers, nil)
	}
	(*buffers)[at] = vector.Sized((*buffers)[at], n)
	return (*buffers)[at]
}

// AddValues adds v's values. A marked one becomes nullInt among Ints, and else something that no value is.
func (k *KeyColumns) AddValues(v *vector.Vector, nullInt int64) {
	const noText, noNumber = "\xff", math.MinInt64 // not UTF-8; below all doubles' words and 38 digits' high words
	n := v.Len()
	switch {
	case v.Layout == vector.Strings && len(v.Marks) == 0:
		k.Strings = append(k.Strings, v.Strings)
	case v.Layout == vector.Strings:
		texts := nextBuffer(&k.texts, len(k.Strings), n)
		copy(texts, v.Strings)
		k.Strings = append(k.Strings, replaceMarked(texts, v.Marks, noText))
	case v.Layout == vector.Wides:
		high, low := k.AddWords(n), k.AddWords(n)
		for i, value := range v.Wides {
			high[i], low[i] = value.Hi, int64(value.Lo)
		}
		replaceMarked(high, v.Marks, noNumber)
		replaceMarked(low, v.Marks, 0)
	case v.Layout == vector.Floats:
		replaceMarked(orderedInts(k.AddWords(n), v.Floats), v.Marks, noNumber)
	case len(v.Marks) == 0:
		k.Words = append(k.Words, v.Ints)
	default:
		words := k.AddWords(n)
		copy(words, v.Ints)
		replaceMarked(words, v.Marks, nullInt)
	}
}

// AddNulls adds a column that tells marked Ints from those that equal nullInt.
func (k *KeyColumns) AddNulls(v *vector.Vector) {
	words := k.AddWords(v.Len())
	clear(words)
	for i, mark := range v.Marks {
		words[i] = int64(min(mark, 1))
	}
}

func replaceMarked[T any](values []T, marks []vector.Mark, replacement T) []T {
	for i, mark := range marks {
		if mark != 0 {
			values[i] = replacement
		}
	}
	return values
}

// ReplaceMarked sets the indexes at marked positions to replacement: 0 for a code, NoGroup for a group.
func ReplaceMarked(indexes []uint32, marks []vector.Mark, replacement uint32) {
	done := simd.ReplaceMarked(indexes, marks, replacement)
	replaceMarked(indexes[done:], marks[done:], replacement)
}

// Pick returns a copy of the keys at some positions.
func (k *KeyColumns) Pick(positions []uint32) hashtable.Keys {
	picked := hashtable.Keys{Tags: vector.Picked(k.Tags, positions)}
	for _, column := range k.Words {
		picked.Words = append(picked.Words, vector.Picked(column, positions))
	}
	for _, column := range k.Strings {
		picked.Strings = append(picked.Strings, vector.Picked(column, positions))
	}
	return picked
}
