package output

import (
	"io"
	"strconv"
	"time"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// textPageBytes keeps a page and its text within a core's cache.
const textPageBytes = 128 << 10

// A cell appends a value that is not null.
type cell func(dst []byte, v *vector.Vector, row int) []byte

// plainCell returns the cell that gives a type's values with no quotes or escapes.
func plainCell(t schema.Type, zone *time.Location) cell {
	switch t.Kind {
	case schema.Boolean:
		return func(dst []byte, v *vector.Vector, row int) []byte { return strconv.AppendBool(dst, v.Ints[row] != 0) }
	case schema.Integer:
		return func(dst []byte, v *vector.Vector, row int) []byte { return strconv.AppendInt(dst, v.Ints[row], 10) }
	case schema.Decimal:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return schema.AppendDecimal(dst, unscaled(v, row), t.Scale)
		}
	case schema.Double:
		return func(dst []byte, v *vector.Vector, row int) []byte { return schema.AppendDouble(dst, v.Floats[row]) }
	case schema.Date:
		return func(dst []byte, v *vector.Vector, row int) []byte { return schema.AppendDate(dst, v.Ints[row]) }
	case schema.Timestamp:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return schema.AppendTimestamp(dst, v.Ints[row], nil)
		}
	case schema.TimestampTZ:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return schema.AppendTimestamp(dst, v.Ints[row], zone)
		}
	default:
		return func(dst []byte, v *vector.Vector, row int) []byte { return append(dst, v.Strings[row]...) }
	}
}

func unscaled(v *vector.Vector, row int) schema.Int128 {
	if v.Layout == vector.Wides {
		return v.Wides[row]
	}
	return schema.Wide(v.Ints[row])
}

// enclosed returns a cell that puts fixed text around another.
func enclosed(before string, inner cell, after string) cell {
	return func(dst []byte, v *vector.Vector, row int) []byte {
		return append(inner(append(dst, before...), v, row), after...)
	}
}

// rowFormat lays rows out as text.
type rowFormat struct {
	cells        []cell
	before       []string // each cell
	null         string
	end, between string // after each row, and between two
}

func (f *rowFormat) add(before string, c cell) {
	f.before, f.cells = append(f.before, before), append(f.cells, c)
}

func (f *rowFormat) appendRows(dst []byte, p *page) []byte {
	for row := range p.rows {
		if p.firstRow+row > 0 {
			dst = appendShort(dst, f.between)
		}
		for i, appendCell := range f.cells {
			dst = appendShort(dst, f.before[i])
			if values := &p.columns[i]; values.Marked(row) {
				dst = append(dst, f.null...)
			} else {
				dst = appendCell(dst, values, row)
			}
		}
		dst = appendShort(dst, f.end)
	}
	return dst
}

// appendShort spares separators a call to memmove.
func appendShort(dst []byte, text string) []byte {
	switch len(text) {
	case 0:
		return dst
	case 1:
		return append(dst, text[0])
	}
	return append(dst, text...)
}

// write writes head, the answer's rows, and what tail appends once they are all read.
func (f *rowFormat) write(w io.Writer, a Answer, head []byte, tail func(dst []byte) ([]byte, error)) error {
	return a.eachPage(textPageBytes, func(p *page) (func() error, error) {
		if p.out = p.out[:0]; p.firstRow == 0 {
			p.out = append(p.out, head...)
		}
		p.out = f.appendRows(p.out, p)
		return func() (err error) {
			if p.last && tail != nil {
				if p.out, err = tail(p.out); err != nil {
					return err
				}
			}
			_, err = w.Write(p.out)
			return err
		}, nil
	})
}

// byteSet finds the bytes that a format must escape.
type byteSet [256]uint8

func newByteSet(members string, withControls bool) *byteSet {
	set := new(byteSet)
	for i := range len(members) {
		set[members[i]] = 1
	}
	if withControls {
		vector.Fill(set[:' '], 1)
	}
	return set
}

func (s *byteSet) occursIn(text string) bool {
	var found uint8
	for ; len(text) >= 4; text = text[4:] {
		found |= s[text[0]] | s[text[1]] | s[text[2]] | s[text[3]]
	}
	for i := range len(text) {
		found |= s[text[i]]
	}
	return found != 0
}
