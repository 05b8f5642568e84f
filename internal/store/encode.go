package store

import (
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// Encoded is a chunk that is not written yet. It can be written once.
type Encoded struct {
	// Fingerprint becomes the chunk's.
	Fingerprint string

	data   Data
	column *ColumnWriter
	arena  vector.Arena
}

// buffer returns n arbitrary bytes, aligned for any value, that live until the chunk is written.
func (e *Encoded) buffer(n int) []byte { return vector.Borrow[byte](&e.arena, n) }

// Encode encodes one segment's values. It keeps no reference to v, and may run concurrently.
func (c *ColumnWriter) Encode(v *vector.Vector) (*Encoded, error) {
	e := &Encoded{column: c, data: Data{Chunk: &Chunk{Rows: v.Len()}}}
	e.encodeNulls(v.Marks)
	switch {
	case c.typ.Kind == schema.String:
		c.dictionary.encode(e, v)
	case c.typ.Kind == schema.Double:
		e.data.Encoding, e.data.Width = EncodingDouble, 8
		encodeFixed(e, v.Floats, v.Marks)
	case v.Layout == vector.Wides:
		e.encodeWides(v)
	default:
		e.encodeInts(v.Ints, v.Marks)
	}
	return e, nil
}

// EncodeMap encodes one segment of a data map. The slots must not change until it is written.
func (c *ColumnWriter) EncodeMap(slots []uint32) *Encoded {
	chunk := &Chunk{Rows: len(slots), Encoding: EncodingPacked, Width: 4, Scale: 1, Sorted: slices.IsSorted(slots)}
	chunk.Min, chunk.Max = int64(slots[0]), int64(slots[len(slots)-1])
	var values [1024]int64
	for from := 0; from < len(slots) && !chunk.Sorted; from += len(values) {
		part := values[:min(len(values), len(slots)-from)]
		vector.Unpack(vector.AsPacked(slots), part, from, nil)
		least, greatest := vector.Bounds(part)
		chunk.Min, chunk.Max = min(chunk.Min, least), max(chunk.Max, greatest)
	}
	return &Encoded{column: c, data: Data{Chunk: chunk, Values: vector.View[byte](slots)}}
}

func (e *Encoded) encodeNulls(marks []vector.Mark) {
	if !vector.AnyMarked(marks) {
		return
	}
	validity := e.buffer((len(marks) + 7) / 8)
	clear(validity)
	for i, mark := range marks {
		validity[i/8] |= (1 - min(mark, 1)) << (i % 8)
	}
	if e.data.Nulls = len(marks) - bitutil.CountSetBits(validity, 0, len(marks)); e.data.Nulls < len(marks) {
		e.data.Validity = validity
	}
}

// withoutNulls returns values, with some value of the chunk in place of each null's arbitrary one.
func withoutNulls[T any](e *Encoded, values []T, marks []vector.Mark) []T {
	if e.data.Nulls == 0 {
		return values
	}
	var filler T
	if at := slices.Index(marks, 0); at >= 0 {
		filler = values[at]
	}
	values = slices.Clone(values)
	for i, mark := range marks {
		if mark != 0 {
			values[i] = filler
		}
	}
	return values
}

func (e *Encoded) zeroNulls(marks []vector.Mark) {
	for i, mark := range marks {
		if mark != 0 {
			clear(e.data.Values[i*e.data.Width:][:e.data.Width])
		}
	}
}

func encodeFixed[T any](e *Encoded, values []T, marks []vector.Mark) {
	e.data.Values = e.buffer(len(values) * e.data.Width)
	copy(e.data.Values, vector.View[byte](values))
	e.zeroNulls(marks)
}

func (e *Encoded) encodeWides(v *vector.Vector) {
	var scratch vector.Arena
	defer scratch.Release()
	narrow := vector.Borrow[int64](&scratch, v.Len())
	for i, value := range v.Wides {
		var fits bool
		if narrow[i], fits = value.Int64(); !fits && !v.Marked(i) {
			e.data.Encoding, e.data.Width = EncodingDecimal, 16
			encodeFixed(e, v.Wides, v.Marks)
			return
		}
	}
	e.encodeInts(narrow, v.Marks)
}

func (e *Encoded) encodeInts(values []int64, marks []vector.Mark) {
	values = withoutNulls(e, values, marks)
	d := &e.data
	d.Min, d.Max = vector.Bounds(values)
	d.Encoding, d.Base, d.Scale = EncodingPacked, d.Min, vector.CommonStep(values, d.Min, d.Max)
	d.Width = vector.WidthFor(uint64(d.Max-d.Min) / uint64(d.Scale))
	e.pack(values, marks)
}

func (e *Encoded) pack(values []int64, marks []vector.Mark) {
	e.data.Values = e.buffer(len(values) * e.data.Width)
	vector.Pack(e.data.Packed(), 0, values)
	e.zeroNulls(marks)
}

func (e *Encoded) encodePlain(v *vector.Vector) {
	size := 0
	for i := range e.data.Rows {
		size += len(stringAt(v, i))
	}
	e.data.Encoding, e.data.Text = EncodingPlain, e.buffer(size)
	if size <= math.MaxInt32 {
		e.data.Width, e.data.Values = 4, e.buffer(4*(e.data.Rows+1))
		concatenate(e.data.Text, vector.View[uint32](e.data.Values), v)
	} else {
		e.data.Width, e.data.Values = 8, e.buffer(8*(e.data.Rows+1))
		concatenate(e.data.Text, vector.View[uint64](e.data.Values), v)
	}
}

func concatenate[T vector.Unsigned](text []byte, offsets []T, v *vector.Vector) {
	end := 0
	offsets[0] = 0
	for i := range offsets[1:] {
		end += copy(text[end:], stringAt(v, i))
		offsets[i+1] = T(end)
	}
}

func stringAt(v *vector.Vector, i int) string {
	switch {
	case v.Marked(i):
		return ""
	case v.Layout == vector.Codes:
		return v.Strings[v.Ints[i]]
	}
	return v.Strings[i]
}
