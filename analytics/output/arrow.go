package output

import (
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// arrowPageBytes makes record batches large enough that readers spend little on each.
const arrowPageBytes = 1 << 20

func writeArrow(w io.Writer, a Answer) error {
	fields := make([]arrow.Field, len(a.Columns))
	for i, column := range a.Columns {
		fields[i] = arrow.Field{Name: column.Name, Type: arrowType(column.Type, a.zone().String()), Nullable: true}
	}
	layout := arrow.NewSchema(fields, nil)
	stream := ipc.NewWriter(w, ipc.WithSchema(layout))
	err := a.eachPage(arrowPageBytes, func(p *page) (func() error, error) {
		p.out = p.out[:0]
		arrays := make([]arrow.Array, len(fields))
		for i, field := range fields {
			arrays[i] = p.arrowArray(&p.columns[i], field.Type)
		}
		return func() error { return stream.Write(array.NewRecord(layout, arrays, int64(p.rows))) }, nil
	})
	if err != nil {
		return err // and no end-of-stream marker
	}
	return stream.Close()
}

func arrowType(t schema.Type, zone string) arrow.DataType {
	switch t.Kind {
	case schema.Boolean:
		return arrow.FixedWidthTypes.Boolean
	case schema.Integer:
		return arrow.PrimitiveTypes.Int64
	case schema.Decimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case schema.Double:
		return arrow.PrimitiveTypes.Float64
	case schema.String:
		return arrow.BinaryTypes.String
	case schema.Date:
		return arrow.FixedWidthTypes.Date32
	case schema.Timestamp:
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	case schema.TimestampTZ:
		return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: zone}
	default:
		return arrow.Null
	}
}

// buffer returns n zero bytes of the page's output, aligned for any value.
func (p *page) buffer(n int) []byte {
	start, padded := len(p.out), bitutil.CeilByte(n)
	if padded > cap(p.out)-start {
		p.out, start = make([]byte, 0, max(padded, 2*cap(p.out))), 0
	}
	p.out = p.out[:start+padded]
	clear(p.out[start:])
	return p.out[start:][:n]
}

func (p *page) arrowArray(v *vector.Vector, t arrow.DataType) arrow.Array {
	var values, text []byte
	switch t.ID() {
	case arrow.NULL:
		return array.NewNull(p.rows)
	case arrow.BOOL:
		values = appendBits(p.buffer((p.rows + 7) / 8)[:0], v.Ints, 1)
	case arrow.DECIMAL128:
		v.Widen()
		values = vector.View[byte](v.Wides)
	case arrow.FLOAT64:
		values = vector.View[byte](v.Floats)
	case arrow.DATE32:
		values = p.buffer(arrow.Date32SizeBytes * p.rows)
		days := vector.View[int32](values)
		for row, value := range v.Ints {
			days[row] = int32(value)
		}
	case arrow.STRING:
		values = p.buffer(arrow.Int32SizeBytes * (p.rows + 1))
		offsets := vector.View[int32](values)
		for row, value := range v.Strings {
			offsets[row+1] = offsets[row] + int32(len(value))
		}
		text = p.buffer(int(offsets[p.rows]))
		for row, value := range v.Strings {
			copy(text[offsets[row]:], value)
		}
	default:
		values = vector.View[byte](v.Ints)
	}
	validity, nulls := p.validity(v, values, t)
	buffers := []*memory.Buffer{validity, memory.NewBufferBytes(values), memory.NewBufferBytes(text)}
	return array.MakeFromData(array.NewData(t, p.rows, buffers[:len(t.Layout().Buffers)], nil, nulls, 0))
}

// validity returns a column's bitmap and count of nulls. It also zeroes their values, which might otherwise show what
// the query did not ask for.
func (p *page) validity(v *vector.Vector, values []byte, t arrow.DataType) (bitmap *memory.Buffer, nulls int) {
	if len(v.Marks) == 0 {
		return nil, 0
	}
	for row, mark := range v.Marks {
		if mark == 0 {
			continue
		}
		switch nulls++; t.ID() {
		case arrow.STRING:
		case arrow.BOOL:
			bitutil.ClearBit(values, row)
		default:
			width := len(values) / p.rows
			clear(values[row*width:][:width])
		}
	}
	return memory.NewBufferBytes(appendBits(p.buffer((p.rows + 7) / 8)[:0], v.Marks, 0)), nulls
}
