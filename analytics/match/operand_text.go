package match

import (
	"context"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/joinmap/joinmap/internal/parallel"
	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// textChunks reads an operand as texts.
type textChunks struct {
	chunks
	dictionary []string
	scratch    []byte // holds the texts of one block that are not in a file
}

// texts is the operand as a term.
func (o *operand) texts() func(at block, out []string) error {
	return (&textChunks{chunks: chunks{operand: o}}).read
}

func (c *textChunks) read(at block, out []string) (err error) {
	if err := c.open(at.segment); err != nil {
		return err
	}
	rows := store.Run(at.from, at.rows)
	switch {
	case c.allNull():
	case c.Type.Kind == schema.String:
		if c.data.Encoding == store.EncodingCodes && c.dictionary == nil {
			if c.dictionary, err = c.reader.Dictionary(c.Column); err != nil {
				return err
			}
		}
		c.data.Strings(out, rows, c.dictionary)
		c.foldAll(out)
	default:
		c.data.Decode(&c.values, vector.Wides, rows, nil)
		c.scratch = c.scratch[:0]
		for i, value := range c.values.Wides {
			start := len(c.scratch)
			c.scratch = appendProduct(c.scratch, value, c.factor)
			out[i] = asString(c.scratch[start:])
		}
	}
	blankNulls(&c.chunks, at, out, nullText)
	return nil
}

// foldAll gives texts as strings.ToLower would if the operand ignores case, but allocates nothing.
func (c *textChunks) foldAll(texts []string) {
	if !c.fold {
		return
	}
	folded := c.scratch[:0]
	for i, text := range texts {
		start := len(folded)
		for _, r := range text {
			if r < utf8.RuneSelf {
				folded = append(folded, byte(r)+byte(bit(uint32(r-'A') <= 'Z'-'A'))*('a'-'A'))
			} else {
				folded = utf8.AppendRune(folded, unicode.ToLower(r))
			}
		}
		texts[i] = asString(folded[start:])
	}
	c.scratch = folded
}

// appendProduct appends value*factor, which may need 256 bits, in a form that orders as numbers do: the sign with the
// count of words, then the words from the highest, all inverted if it is negative.
func appendProduct(dst []byte, value, factor schema.Int128) []byte {
	abs := value.Abs()
	var product [4]uint64
	for i, x := range [2]uint64{abs.Lo, uint64(abs.Hi)} {
		for j, y := range [2]uint64{factor.Lo, uint64(factor.Hi)} {
			hi, lo := bits.Mul64(x, y)
			var carry uint64
			lo, carry = bits.Add64(lo, product[i+2], 0)
			hi += carry
			product[i+j], carry = bits.Add64(product[i+j], lo, 0)
			product[i+2] = hi + carry
		}
	}
	words := product[:]
	for len(words) > 0 && words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	const positive = 0x80
	invert := uint64(value.Hi >> 63)
	dst = append(dst, byte(positive+len(words))^byte(invert))
	for _, word := range slices.Backward(words) {
		dst = binary.BigEndian.AppendUint64(dst, word^invert)
	}
	return dst
}

// A textLookup gives a number for each text of a block.
type textLookup = func(texts []string, out []int64)

// through returns the term of what a lookup gives for the operand's texts. Each worker gets its own lookup. Strings in
// the column's dictionary are looked up only once.
func (o *operand) through(newLookup func() textLookup) term {
	byCode := sync.OnceValues(func() ([]int64, error) { return o.lookUpDictionary(newLookup()) })
	return func() reader {
		c, lookup, buffer := &textChunks{chunks: chunks{operand: o}}, newLookup(), make([]string, blockRows)
		return func(at block, out []int64) error {
			if o.Chunks[at.segment].Encoding != store.EncodingCodes {
				if err := c.read(at, buffer[:at.rows]); err != nil {
					return err
				}
				lookup(buffer[:at.rows], out)
				return nil
			}
			results, err := byCode()
			if err != nil {
				return err
			}
			if err := c.open(at.segment); err != nil {
				return err
			}
			vector.Unpack(c.data.Packed(), out, at.from, nil)
			for i, code := range out {
				out[i] = results[code]
			}
			blankNulls(&c.chunks, at, out, results[len(results)-1])
			return nil
		}
	}
}

// lookUpDictionary returns the result for each code, and then that for null.
func (o *operand) lookUpDictionary(lookup textLookup) ([]int64, error) {
	dictionary, err := o.reader.Dictionary(o.Column)
	if err != nil {
		return nil, err
	}
	results := make([]int64, len(dictionary)+1)
	folder, buffer := &textChunks{chunks: chunks{operand: o}}, make([]string, blockRows)
	for from := 0; from < len(dictionary); from += blockRows {
		texts := buffer[:copy(buffer, dictionary[from:])]
		folder.foldAll(texts)
		lookup(texts, results[from:][:len(texts)])
	}
	lookup([]string{nullText}, results[len(dictionary):])
	return results, nil
}

// ordered returns a term for each operand, such that the numbers of any of them compare with those of the parent's
// operands as the values do. Texts become places among the parent's.
func (m *Matcher) ordered(ctx context.Context, operands, parents []*operand) ([]term, error) {
	terms := make([]term, len(operands))
	if areNumbers(operands) {
		for i, o := range operands {
			terms[i] = o.numbers
		}
		return terms, nil
	}
	sorted, err := m.distinctTexts(ctx, parents)
	place := func(texts []string, out []int64) {
		for i, text := range texts {
			at, found := slices.BinarySearch(sorted, text)
			if out[i] = int64(2*at + bit(found)); text == nullText {
				out[i] = null
			}
		}
	}
	for i, o := range operands {
		terms[i] = o.through(func() textLookup { return place })
	}
	return terms, err
}

// distinctTexts returns the texts of the parent's operands, in order.
func (m *Matcher) distinctTexts(ctx context.Context, operands []*operand) ([]string, error) {
	var all []string
	slabs := make([]vector.Slab, parallel.Workers())
	for _, o := range operands {
		segments := make([][]string, m.parent.Segments())
		err := scan(ctx, m.parent, o.texts, func(worker int, at block, texts []string) {
			kept := segments[at.segment]
			for _, text := range texts {
				kept = append(kept, slabs[worker].Clone(text))
			}
			if at.from+at.rows == m.parent.SegmentLen(at.segment) {
				slices.Sort(kept)
				kept = slices.Compact(kept)
			}
			segments[at.segment] = kept
		})
		if err != nil {
			return nil, err
		}
		all = append(all, slices.Concat(segments...)...)
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}
