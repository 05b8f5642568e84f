package store

import (
	"unsafe"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// Data is a chunk's buffers, in mapped memory.
type Data struct {
	*Chunk
	Validity, Values, Text []byte
}

// Rows picks rows of a chunk: N of them, from First on if List is nil, else at First plus each of List.
type Rows struct {
	First, N int
	List     []uint32
}

// Run picks n rows from first on.
func Run(first, n int) Rows { return Rows{First: first, N: n} }

// At returns the place in the chunk of the i-th row.
func (r Rows) At(i int) int {
	if r.List == nil {
		return r.First + i
	}
	return r.First + int(r.List[i])
}

// Layout returns the narrowest layout that holds the chunk's values.
func (c *Chunk) Layout() vector.Layout {
	switch c.Encoding {
	case EncodingCodes, EncodingPlain:
		return vector.Strings
	case EncodingDouble:
		return vector.Floats
	case EncodingDecimal:
		return vector.Wides
	default:
		return vector.Ints
	}
}

// Decode makes out hold the chunk's values at rows. Beside its own layout, a packed chunk can be read as Wides, and a
// chunk of codes as Ints.
func (d *Data) Decode(out *vector.Vector, layout vector.Layout, rows Rows, dictionary []string) {
	switch {
	case layout == vector.Strings:
		out.Reset(layout, rows.N)
		d.Strings(out.Strings, rows, dictionary)
	case d.Encoding == EncodingDouble:
		out.Reset(layout, rows.N)
		pick(out.Floats, vector.View[float64](d.Values), rows)
	case d.Encoding == EncodingDecimal:
		out.Reset(layout, rows.N)
		pick(out.Wides, vector.View[schema.Int128](d.Values), rows)
	default:
		out.Reset(vector.Ints, rows.N)
		vector.Unpack(d.Packed(), out.Ints, rows.First, rows.List)
		if layout == vector.Wides {
			out.Widen()
		}
	}
	d.MarkNulls(out, rows)
}

// Packed returns the integers of a packed chunk, or the codes of a coded one.
func (d *Data) Packed() vector.Packed {
	return vector.Packed{Bytes: d.Values, Width: d.Width, Base: d.Base, Scale: d.Scale}
}

// IsNull reports whether a row of the chunk is null.
func (d *Data) IsNull(row int) bool {
	return d.Nulls != 0 && (d.Nulls == d.Rows || d.Validity[uint(row)/8]>>(uint(row)%8)&1 == 0)
}

// MarkNulls marks the positions of out, which has no marks yet, whose rows are null.
func (d *Data) MarkNulls(out *vector.Vector, rows Rows) {
	if d.Nulls == 0 {
		return
	}
	out.Marks = vector.Sized(out.Marks, rows.N)
	if d.Nulls == d.Rows {
		vector.Fill(out.Marks, vector.Null)
		return
	}
	if rows.List == nil && rows.First%8 == 0 {
		vector.MarkClearBits(out.Marks, d.Validity[rows.First/8:], vector.Null)
		return
	}
	for i := range out.Marks {
		at := uint(rows.At(i))
		out.Marks[i] = ^d.Validity[at/8] >> (at % 8) & vector.Null
	}
}

func pick[T any](out, values []T, rows Rows) {
	if rows.List == nil {
		copy(out, values[rows.First:])
		return
	}
	for i, at := range rows.List {
		out[i] = values[rows.First+int(at)]
	}
}

// Strings sets out to the strings at rows. Only a chunk of codes needs the dictionary.
func (d *Data) Strings(out []string, rows Rows, dictionary []string) {
	switch {
	case d.Nulls == d.Rows:
		clear(out)
	case d.Encoding == EncodingPlain && d.Width == 4:
		plainStrings(out, vector.View[uint32](d.Values), d.Text, rows)
	case d.Encoding == EncodingPlain:
		plainStrings(out, vector.View[uint64](d.Values), d.Text, rows)
	case d.Width == 1:
		codedStrings(out, d.Values, dictionary, rows)
	case d.Width == 2:
		codedStrings(out, vector.View[uint16](d.Values), dictionary, rows)
	default:
		codedStrings(out, vector.View[uint32](d.Values), dictionary, rows)
	}
}

func plainStrings[T vector.Unsigned](out []string, offsets []T, bytes []byte, rows Rows) {
	text := unsafe.String(unsafe.SliceData(bytes), len(bytes))
	if rows.List == nil {
		start := offsets[rows.First]
		for i, end := range offsets[rows.First+1:][:len(out)] {
			out[i], start = text[start:end], end
		}
		return
	}
	for i := range out {
		at := rows.At(i)
		out[i] = text[offsets[at]:offsets[at+1]]
	}
}

func codedStrings[T vector.Unsigned](out []string, codes []T, dictionary []string, rows Rows) {
	for i := range out {
		out[i] = dictionary[codes[rows.At(i)]]
	}
}
