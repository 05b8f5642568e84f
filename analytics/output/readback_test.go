package output

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// readers give an answer's rows back as text, with "null" for null.
var readers = map[string]func(data []byte, a Answer) [][]string{
	"json": func(data []byte, _ Answer) (rows [][]string) {
		for _, row := range decodeJSON[struct{ Rows [][]any }](data).Rows {
			rows = append(rows, jsonTexts(row))
		}
		return rows
	},
	"objects": func(data []byte, a Answer) (rows [][]string) {
		for _, object := range decodeJSON[[]map[string]any](data) {
			var row []any
			for _, column := range a.Columns {
				row = append(row, object[column.Name])
			}
			rows = append(rows, jsonTexts(row))
		}
		return rows
	},
	"arrow":   readArrow,
	"parquet": readParquet,
}

func decodeJSON[T any](data []byte) (value T) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	return must(value, err)
}

func jsonTexts(values []any) (row []string) {
	for _, value := range values {
		row = append(row, strings.Replace(fmt.Sprint(value), "<nil>", "null", 1))
	}
	return row
}

func readArrow(data []byte, a Answer) (rows [][]string) {
	stream := must(ipc.NewReader(bytes.NewReader(data)))
	for stream.Next() {
		for i := range int(stream.Record().NumRows()) {
			var row []string
			for c, values := range stream.Record().Columns() {
				var v schema.Value
				switch values := values.(type) {
				case *array.Boolean:
					v = schema.IntValue(map[bool]int64{true: 1}[values.Value(i)])
				case *array.Int64:
					v = schema.IntValue(values.Value(i))
				case *array.Decimal128:
					v.Int = schema.Int128{Lo: values.Value(i).LowBits(), Hi: values.Value(i).HighBits()}
				case *array.Float64:
					v.Float = values.Value(i)
				case *array.String:
					v.String = values.Value(i)
				case *array.Date32:
					v = schema.IntValue(int64(values.Value(i)))
				case *array.Timestamp:
					v = schema.IntValue(int64(values.Value(i)))
				}
				v.Null = values.IsNull(i)
				row = append(row, a.Columns[c].Type.Format(v, a.Zone))
			}
			rows = append(rows, row)
		}
	}
	return must(rows, stream.Err())
}

func readParquet(data []byte, a Answer) (rows [][]string) {
	file, buffer := parquet.NewReader(bytes.NewReader(data)), make([]parquet.Row, 1)
	for range file.NumRows() {
		if n, err := file.ReadRows(buffer); n == 0 {
			panic(err)
		}
		var row []string
		for c, value := range buffer[0] {
			var v schema.Value
			switch value.Kind() {
			case parquet.Boolean, parquet.Int64:
				v = schema.IntValue(value.Int64())
			case parquet.Int32:
				v = schema.IntValue(int64(value.Int32()))
			case parquet.Double:
				v.Float = value.Double()
			case parquet.ByteArray:
				v.String = string(value.ByteArray())
			case parquet.FixedLenByteArray:
				v.Int = schema.Int128{Hi: int64(binary.BigEndian.Uint64(value.ByteArray())), Lo: binary.BigEndian.Uint64(value.ByteArray()[8:])}
			default:
				v.Null = true
			}
			row = append(row, a.Columns[c].Type.Format(v, a.Zone))
		}
		rows = append(rows, row)
	}
	return rows
}

func (t *table) texts(zone *time.Location) (rows [][]string) {
	for i := range t.rows() {
		var row []string
		for c, column := range t.columns {
			row = append(row, column.Type.Format(t.values[c].Value(i), zone))
		}
		rows = append(rows, row)
	}
	return rows
}

func TestAnswersReadBack(t *testing.T) {
	var many []schema.Value // enough for several pages in every format
	for i := range 5000 {
		many = append(many, schema.Value{String: fmt.Sprintf("%4000d", i)})
	}
	narrow := extremes(3) // decimals may come in either layout
	narrow.values[2].Widen()
	narrow.values[3] = vector.Of(vector.Ints, schema.IntValue(-1), null, schema.IntValue(7))
	for name, answer := range map[string]*table{"none": extremes(0), "few": extremes(9), "layouts": narrow, "many": extremes(len(many)).add("long", stringType, many...)} {
		a := answer.answer()
		for format, read := range readers {
			if got, want := read(must(write(format, a)), a), answer.texts(a.Zone); !reflect.DeepEqual(got, want) {
				t.Errorf("%s as %s:\ngot  %.60q\nwant %.60q", name, format, got[:min(9, len(got))], want[:min(9, len(want))])
			}
		}
	}
}

func TestCSVReadsBack(t *testing.T) {
	answer := extremes(5000)
	a := answer.answer()
	a.Raw = true
	got := must(csv.NewReader(bytes.NewReader(must(write("csv", a)))).ReadAll())[1:]
	lost := strings.NewReplacer("null", "", "\r\n", "\n") // by encoding/csv
	if want := lost.Replace(fmt.Sprint(answer.texts(a.Zone))); fmt.Sprint(got) != want {
		t.Errorf("got %.300s\nwant %.300s", fmt.Sprint(got), want)
	}
}

func TestBinaryFormatsCarryTypes(t *testing.T) {
	a := extremes(1).answer()
	var arrowTypes, parquetTypes []string
	for _, field := range must(ipc.NewReader(bytes.NewReader(must(write("arrow", a))))).Schema().Fields() {
		arrowTypes = append(arrowTypes, field.Type.String())
	}
	for _, field := range parquet.NewReader(bytes.NewReader(must(write("parquet", a)))).Schema().Fields() {
		parquetTypes = append(parquetTypes, field.Type().String())
	}
	want := "[bool int64 decimal(12, 2) decimal(38, 20) float64 utf8 date32 timestamp[us] timestamp[us, tz=America/Santiago] null] " +
		"[BOOLEAN INT(64,true) DECIMAL(12,2) DECIMAL(38,20) DOUBLE STRING DATE " +
		"TIMESTAMP(isAdjustedToUTC=false,unit=MICROS) TIMESTAMP(isAdjustedToUTC=true,unit=MICROS) STRING]"
	if got := fmt.Sprint(arrowTypes, parquetTypes); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestArrowHidesWhatLiesUnderNulls(t *testing.T) {
	answer := new(table).add("n", schema.Type{Kind: schema.Integer}, null).add("text", stringType, null)
	answer.values[0].Ints[0], answer.values[1].Strings[0] = int64(binary.LittleEndian.Uint64([]byte("a secret"))), "a secret"
	if bytes.Contains(must(write("arrow", answer.answer())), []byte("secret")) {
		t.Error("the stream shows a value that is marked null")
	}
}

func TestSheetReadsBack(t *testing.T) {
	const rows = 3001
	answer := extremes(rows)
	var data io.Reader = bytes.NewReader(must(write("xlsx", answer.answer())))
	book := must(excelize.OpenReader(data))
	got := must(book.GetRows("Answer"))
	want := [][]string{
		{"yes", "n", "price", "wide", "x", `a "text"`, "day", "at", "zoned", "nothing"},
		{"TRUE", "-9223372036854775808", "-0.05", "-999999999999999999.99999999999999999999", "NaN", "=1+1", "2024-02-29", "2024-02-29 12:00:00", "2021-09-05T01:00:00-03:00"},
		{"FALSE", "999999999999999", "12.50", "10.00000000000000000000", "0.1", "", "1887-11-12", "1969-12-31T23:59:59.999999", "2021-09-04T23:59:59.5-04:00"},
	}
	if len(got) != rows+1 || !reflect.DeepEqual(got[:3], want) {
		t.Fatalf("got %d rows:\n%q\nwant\n%q", len(got), got[:3], want)
	}
	for i, text := range answer.values[5].Strings[:7] {
		if got[i+1][5] != text {
			t.Errorf("got the text %q, want %q", got[i+1][5], text)
		}
	}
	for cell, isText := range map[string]bool{"B2": true, "B3": false, "B4": true, "D2": true, "D3": false, "F2": true, "G2": false, "G3": true, "H2": false} {
		if typ := must(book.GetCellType("Answer", cell)); (typ == excelize.CellTypeInlineString) != isText {
			t.Errorf("cell %s has the type %d", cell, typ)
		}
	}
}
