package output

import (
	"encoding/binary"
	"io"
	"unsafe"

	"github.com/parquet-go/parquet-go"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

const (
	// parquetPageBytes makes row groups of about 100,000 everyday rows: few enough for readers, and small in memory.
	parquetPageBytes = 8 << 20
	parquetRunRows   = 1024 // how many values are converted at a time, to stay in the cache
	decimalBytes     = 16
)

// orderedGroup keeps its columns' order, where parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func writeParquet(w io.Writer, a Answer) error {
	root := orderedGroup{Group: parquet.Group{}}
	for _, column := range a.Columns {
		node := parquet.Optional(parquet.Encoded(parquetNode(column.Type), &parquet.Plain))
		root.Group[column.Name], root.fields = node, append(root.fields, parquet.Group{column.Name: node}.Fields()...)
	}
	// Plain values in version 1 pages, under Snappy, are what every reader knows.
	file := parquet.NewWriter(w, parquet.NewSchema("answer", root), parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1))
	err := a.eachPage(parquetPageBytes, func(p *page) (func() error, error) {
		group := file.BeginRowGroup()
		for i, column := range group.ColumnWriters() {
			if err := p.writeParquetColumn(column, i, root.fields[i].Type().Kind()); err != nil {
				return nil, err
			}
		}
		return func() error {
			_, err := group.Commit()
			return err
		}, nil
	})
	if err != nil {
		return err // and no footer
	}
	return file.Close()
}

func parquetNode(t schema.Type) parquet.Node {
	switch t.Kind {
	case schema.Boolean:
		return parquet.Leaf(parquet.BooleanType)
	case schema.Integer:
		return parquet.Int(64)
	case schema.Decimal:
		if vector.LayoutOf(t) == vector.Ints {
			return parquet.Decimal(t.Scale, t.Precision, parquet.Int64Type)
		}
		return parquet.Decimal(t.Scale, t.Precision, parquet.FixedLenByteArrayType(decimalBytes))
	case schema.Double:
		return parquet.Leaf(parquet.DoubleType)
	case schema.Date:
		return parquet.Date()
	case schema.Timestamp, schema.TimestampTZ:
		return parquet.TimestampAdjusted(parquet.Microsecond, t.Kind == schema.TimestampTZ)
	default:
		return parquet.String()
	}
}

func (p *page) writeParquetColumn(writer *parquet.ColumnWriter, column int, kind parquet.Kind) error {
	v, buffer := &p.columns[column], make([]parquet.Value, min(p.rows, parquetRunRows))
	p.out = vector.Sized(p.out, decimalBytes*len(buffer))
	for from := 0; from < p.rows; from += len(buffer) {
		values := buffer[:min(len(buffer), p.rows-from)]
		for i := range values {
			const defined = 1
			switch row := from + i; {
			case v.Marked(row):
				values[i] = parquet.NullValue().Level(0, 0, column)
			case kind == parquet.Int64:
				values[i] = parquet.Int64Value(int64(unscaled(v, row).Lo)).Level(0, defined, column)
			case kind == parquet.ByteArray:
				text := unsafe.Slice(unsafe.StringData(v.Strings[row]), len(v.Strings[row]))
				values[i] = parquet.ByteArrayValue(text).Level(0, defined, column)
			case kind == parquet.Int32:
				values[i] = parquet.Int32Value(int32(v.Ints[row])).Level(0, defined, column)
			case kind == parquet.Double:
				values[i] = parquet.DoubleValue(v.Floats[row]).Level(0, defined, column)
			case kind == parquet.Boolean:
				values[i] = parquet.BooleanValue(v.Ints[row] != 0).Level(0, defined, column)
			default:
				value, bytes := unscaled(v, row), p.out[i*decimalBytes:][:0]
				bytes = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(bytes, uint64(value.Hi)), value.Lo)
				values[i] = parquet.FixedLenByteArrayValue(bytes).Level(0, defined, column)
			}
		}
		if _, err := writer.WriteRowValues(values); err != nil {
			return err
		}
	}
	return writer.Flush()
}
