package output

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

const (
	// parquetPageBytes makes row groups of about 100,000 everyday rows: few enough for readers, and small in memory.
	parquetPageBytes = 8 << 20
	parquetMagic     = "PAR1"
	decimalBytes     = 16
)

// writeParquet makes a row group of each page, in what every reader knows: plain values in version 1 pages, under
// Snappy. It encodes whole columns itself, since parquet.Writer takes values one by one, at three times the cost.
func writeParquet(w io.Writer, a Answer) error {
	file := format.FileMetaData{Version: 1, CreatedBy: "joinmap"}
	file.Schema = append(file.Schema, format.SchemaElement{Name: "answer", NumChildren: thrift.New(int32(len(a.Columns)))})
	for _, column := range a.Columns {
		file.Schema = append(file.Schema, parquetElement(column))
	}
	elements := file.Schema[1:]
	var written int64
	return a.eachPage(parquetPageBytes, func(p *page) (func() error, error) {
		if p.out = p.out[:0]; p.firstRow == 0 {
			p.out = append(p.out, parquetMagic...)
		}
		group := format.RowGroup{NumRows: int64(p.rows)}
		for i := 0; i < len(elements) && p.rows > 0; i++ {
			chunk, err := p.addParquetChunk(&p.columns[i], elements[i])
			if err != nil {
				return nil, err
			}
			group.Columns = append(group.Columns, format.ColumnChunk{MetaData: chunk})
			group.TotalByteSize += chunk.TotalUncompressedSize
		}
		return func() error {
			for i := range group.Columns {
				group.Columns[i].MetaData.DataPageOffset += written
			}
			if p.rows > 0 {
				file.RowGroups = append(file.RowGroups, group)
			}
			file.NumRows += group.NumRows
			written += int64(len(p.out))
			if p.last {
				footer, err := thrift.Marshal(new(thrift.CompactProtocol), &file)
				if err != nil {
					return err
				}
				p.out = append(binary.LittleEndian.AppendUint32(append(p.out, footer...), uint32(len(footer))), parquetMagic...)
			}
			_, err := w.Write(p.out)
			return err
		}, nil
	})
}

func parquetElement(column Column) format.SchemaElement {
	element := format.SchemaElement{Name: column.Name, RepetitionType: thrift.New(format.Optional)}
	typ := parquet.String().Type()
	switch t := column.Type; t.Kind {
	case schema.Boolean:
		typ = parquet.BooleanType
	case schema.Integer:
		typ = parquet.Int(64).Type()
	case schema.Decimal:
		if typ = parquet.Int64Type; vector.LayoutOf(t) == vector.Wides {
			typ = parquet.FixedLenByteArrayType(decimalBytes)
			element.TypeLength.Set(decimalBytes)
		}
		typ = parquet.Decimal(t.Scale, t.Precision, typ).Type()
		element.Scale.Set(int32(t.Scale))
		element.Precision.Set(int32(t.Precision))
	case schema.Double:
		typ = parquet.DoubleType
	case schema.Date:
		typ = parquet.Date().Type()
	case schema.Timestamp, schema.TimestampTZ:
		typ = parquet.TimestampAdjusted(parquet.Microsecond, t.Kind == schema.TimestampTZ).Type()
	default:
	}
	element.Type.Set(*typ.PhysicalType())
	if logical := typ.LogicalType(); logical != nil {
		element.LogicalType = *logical
	}
	if converted := typ.ConvertedType(); converted != nil {
		element.ConvertedType.Set(*converted)
	}
	return element
}

// addParquetChunk appends a column to the page's output, as one data page. The offset that it returns is within that.
func (p *page) addParquetChunk(v *vector.Vector, element format.SchemaElement) (format.ColumnMetaData, error) {
	physical, _ := element.Type.Get()
	nulls := dropNulls(v)
	p.scratch = appendPlain(appendLevels(p.scratch[:0], v.Marks, p.rows), v, physical)
	size := len(p.scratch)
	p.scratch = slices.Grow(p.scratch, s2.MaxEncodedLen(size))
	compressed := s2.EncodeSnappy(p.scratch[size:cap(p.scratch)], p.scratch)
	statistics := format.Statistics{NullCount: int64(nulls)}
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		Type: format.DataPage, UncompressedPageSize: int32(size), CompressedPageSize: int32(len(compressed)), CRC: int32(crc32.ChecksumIEEE(compressed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(p.rows), Encoding: format.Plain, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE, Statistics: statistics,
		}),
	})
	offset := len(p.out)
	p.out = append(append(p.out, header...), compressed...)
	return format.ColumnMetaData{
		Type: physical, Encoding: []format.Encoding{format.Plain, format.RLE}, PathInSchema: []string{element.Name}, Codec: format.Snappy,
		NumValues: int64(p.rows), TotalUncompressedSize: int64(len(header) + size), TotalCompressedSize: int64(len(p.out) - offset),
		DataPageOffset: int64(offset), Statistics: statistics,
	}, err
}

// dropNulls removes the marked values, but not the marks, and returns how many there were.
func dropNulls(v *vector.Vector) int {
	before := v.Len()
	switch v.Layout {
	case vector.Wides:
		v.Wides = unmarked(v.Wides, v.Marks)
	case vector.Floats:
		v.Floats = unmarked(v.Floats, v.Marks)
	case vector.Strings:
		v.Strings = unmarked(v.Strings, v.Marks)
	default:
		v.Ints = unmarked(v.Ints, v.Marks)
	}
	return before - v.Len()
}

func unmarked[T any](values []T, marks []vector.Mark) []T {
	if len(marks) == 0 {
		return values
	}
	kept := 0
	for i, mark := range marks {
		values[kept] = values[i]
		kept += int(1 - min(mark, 1))
	}
	return values[:kept]
}

// appendLevels appends which rows have a value, as its length and then one run: of a repeated 1, or of packed bits.
func appendLevels(dst []byte, marks []vector.Mark, rows int) []byte {
	start := len(dst)
	dst = binary.LittleEndian.AppendUint32(dst, 0)
	if len(marks) == 0 {
		dst = append(binary.AppendUvarint(dst, uint64(rows)<<1), 1)
	} else {
		dst = appendBits(binary.AppendUvarint(dst, uint64(rows+7)/8<<1|1), marks, 0)
	}
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

func appendPlain(dst []byte, v *vector.Vector, physical format.Type) []byte {
	switch {
	case physical == format.Boolean:
		return appendBits(dst, v.Ints, 1)
	case physical == format.Double:
		return append(dst, vector.View[byte](v.Floats)...)
	case physical == format.Int64 && v.Layout == vector.Ints:
		return append(dst, vector.View[byte](v.Ints)...)
	case physical == format.Int64:
		for _, value := range v.Wides {
			dst = binary.LittleEndian.AppendUint64(dst, value.Lo)
		}
	case physical == format.Int32:
		for _, value := range v.Ints {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(value))
		}
	case physical == format.FixedLenByteArray:
		v.Widen()
		for _, value := range v.Wides {
			dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(value.Hi)), value.Lo)
		}
	case v.Layout == vector.Strings:
		for _, text := range v.Strings {
			dst = append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...)
		}
	}
	return dst
}

// appendBits appends a bit for each value, lowest first, which is set if the value is the given one.
func appendBits[T uint8 | int64](dst []byte, values []T, set T) []byte {
	for eight := range slices.Chunk(values, 8) {
		var packed byte
		for i, value := range eight {
			var bit byte
			if value == set {
				bit = 1
			}
			packed |= bit << i
		}
		dst = append(dst, packed)
	}
	return dst
}
