package output

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	null       = schema.Value{Null: true}
	stringType = schema.Type{Kind: schema.String}
)

// table is an answer's values, by column.
type table struct {
	columns []Column
	values  []*vector.Vector
}

func (t *table) add(name string, typ schema.Type, values ...schema.Value) *table {
	t.columns, t.values = append(t.columns, Column{name, typ}), append(t.values, vector.Of(vector.LayoutOf(typ), values...))
	return t
}

func (t *table) rows() int { return t.values[0].Len() }

func (t *table) answer() Answer {
	const batchRows = 2048
	return Answer{Columns: t.columns, Zone: must(time.LoadLocation("America/Santiago")), Snapshot: "7", Each: func(emit func([]*vector.Vector) error) error {
		batch := make([]*vector.Vector, len(t.values))
		for from := 0; from < t.rows(); from += batchRows {
			for i, values := range t.values {
				batch[i] = new(values.Slice(from, min(from+batchRows, t.rows())))
			}
			if err := emit(batch); err != nil {
				return err
			}
		}
		return nil
	}}
}

func texts(values ...string) (out []schema.Value) {
	for _, value := range values {
		out = append(out, schema.Value{String: value})
	}
	return out
}

func write(format string, a Answer) ([]byte, error) {
	var out bytes.Buffer
	err := must(Lookup(format)).Write(&out, a)
	return out.Bytes(), err
}

// extremes has every type. Each column repeats its awkward values, and null.
func extremes(rows int) *table {
	t := new(table)
	add := func(name string, typ schema.Type, values ...schema.Value) {
		values = append(values, null)
		t.add(name, typ, slices.Repeat(values, rows/len(values)+1)[:rows]...)
	}
	n, nines := schema.IntValue, schema.Int128{Lo: schema.Pow10(38).Lo - 1, Hi: schema.Pow10(38).Hi}
	add("yes", schema.Type{Kind: schema.Boolean}, n(1), n(0))
	add("n", schema.Type{Kind: schema.Integer}, n(math.MinInt64), n(999_999_999_999_999), n(1<<53+1))
	add("price", schema.DecimalType(12, 2), n(-5), n(1250))
	add("wide", schema.DecimalType(38, 20), schema.Value{Int: nines.Neg()}, schema.Value{Int: schema.Pow10(21)}, n(1))
	add("x", schema.Type{Kind: schema.Double}, schema.Value{Float: math.NaN()}, schema.Value{Float: 0.1}, schema.Value{Float: math.Inf(-1)}, schema.Value{Float: 1e300})
	add(`a "text"`, stringType, texts("=1+1", "", "a,\"b\"\r\n\\", " é😀 ", "<&>\x00\t\uffff", "_x0041_", "_x0041\x01")...)
	add("day", schema.Type{Kind: schema.Date}, n(19782), n(-30000))
	add("at", schema.Type{Kind: schema.Timestamp}, n(1709208000_000000), n(-1))
	add("zoned", schema.Type{Kind: schema.TimestampTZ}, n(1630814400_000000), n(1630814399_500000))
	add("nothing", schema.Type{})
	return t
}

func TestTextFormats(t *testing.T) {
	a := extremes(2).answer()
	a.Stats = func() any { return map[string]int{"rows": 2} }
	for format, want := range map[string]string{
		"json": `{"columns":[{"name":"yes","type":"boolean"},{"name":"n","type":"integer"},{"name":"price","type":"decimal(12,2)"},` +
			`{"name":"wide","type":"decimal(38,20)"},{"name":"x","type":"double"},{"name":"a \"text\"","type":"string"},{"name":"day","type":"date"},` +
			`{"name":"at","type":"timestamp"},{"name":"zoned","type":"timestamptz"},{"name":"nothing","type":"unknown"}],"rows":[` +
			`[true,-9223372036854775808,-0.05,-999999999999999999.99999999999999999999,"NaN","=1+1","2024-02-29","2024-02-29T12:00:00","2021-09-05T01:00:00-03:00",null],` +
			`[false,999999999999999,12.50,10.00000000000000000000,0.1,"","1887-11-12","1969-12-31T23:59:59.999999","2021-09-04T23:59:59.5-04:00",null]` +
			`],"snapshot":"7","stats":{"rows":2}}` + "\n",
		"csv": `yes,n,price,wide,x,"a ""text""",day,at,zoned,nothing
true,-9223372036854775808,-0.05,-999999999999999999.99999999999999999999,NaN,'=1+1,2024-02-29,2024-02-29T12:00:00,2021-09-05T01:00:00-03:00,
false,999999999999999,12.50,10.00000000000000000000,0.1,"",1887-11-12,1969-12-31T23:59:59.999999,2021-09-04T23:59:59.5-04:00,
`,
	} {
		if got := string(must(write(format, a))); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", format, got, want)
		}
	}
}

func TestCSVGuardsFormulasUnlessRaw(t *testing.T) {
	a := new(table).add("@head", stringType, texts("=a", "+a", "-a,b", "\t=a", "＝a", "a=b", "'a")...).answer()
	if got := string(must(write("csv", a))); got != "'@head\n'=a\n'+a\n\"'-a,b\"\n'\t=a\n'＝a\na=b\n'a\n" {
		t.Errorf("got %q", got)
	}
	a.Raw = true
	if got := string(must(write("csv", a))); got != "@head\n=a\n+a\n\"-a,b\"\n\t=a\n＝a\na=b\n'a\n" {
		t.Errorf("raw: got %q", got)
	}
}

func TestUnknownFormat(t *testing.T) {
	if _, err := Lookup("xml"); schema.CodeOf(err) != schema.CodeInvalid || !strings.Contains(err.Error(), "json, objects, csv") {
		t.Errorf("got %v", err)
	}
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestFailures(t *testing.T) {
	failure := errors.New("the query failed")
	small, large := extremes(10), extremes(20_000)
	for _, format := range formats {
		a := small.answer()
		a.Each = func(emit func([]*vector.Vector) error) error { return errors.Join(emit(small.values), failure) }
		if out, err := write(format.Name, a); !errors.Is(err, failure) || len(out) > 0 {
			t.Errorf("%s: a small answer that fails gave %d bytes and %v", format.Name, len(out), err)
		}
		if err := format.Write(brokenWriter{}, large.answer()); err == nil {
			t.Errorf("%s: a failed write went unnoticed", format.Name)
		}
	}
}

func TestRowsAreWrittenWhileLaterOnesAreRead(t *testing.T) {
	long := new(table).add("text", stringType, texts(strings.Repeat("x", 1<<20))...)
	for _, format := range []string{"json", "objects", "csv", "arrow", "parquet"} {
		a := long.answer()
		a.Each = func(emit func([]*vector.Vector) error) error {
			for range 2 * maxEncoders * parquetPageBytes >> 20 {
				if err := emit(long.values); err != nil {
					return err
				}
			}
			t.Errorf("%s: all rows were read before any was written", format)
			return nil
		}
		if err := must(Lookup(format)).Write(brokenWriter{}, a); err == nil {
			t.Errorf("%s: a failed write went unnoticed", format)
		}
	}
}

func TestSheetLimits(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	numbers := func(rows int) *table {
		values := make([]int64, rows)
		for i := range values {
			values[i] = int64(i) * 7_777_777
		}
		return &table{[]Column{{"n", schema.Type{Kind: schema.Integer}}}, []*vector.Vector{{Ints: values}}}
	}
	wide := new(table)
	for i := range maxSheetColumns + 1 {
		wide.add(strconv.Itoa(i), stringType)
	}
	for want, answer := range map[string]*table{
		"1048575 rows":        numbers(maxSheetRows + 1),
		"16384 columns":       wide,
		`row 2 of column "t"`: new(table).add("t", stringType, texts(strings.Repeat("é", maxCellLength), strings.Repeat("😀", maxCellLength/2+1))...),
	} {
		if out, err := write("xlsx", answer.answer()); len(out) > 0 || schema.CodeOf(err) != schema.CodeInvalid || !strings.Contains(err.Error(), want) {
			t.Errorf("got %d bytes and %v, want an error with %s", len(out), err, want)
		}
	}
	full := must(write("xlsx", numbers(maxSheetRows).answer()))
	sheet := must(io.ReadAll(must(must(zip.NewReader(bytes.NewReader(full), int64(len(full)))).Open("xl/worksheets/sheet1.xml"))))
	if rows := bytes.Count(sheet, []byte("<row>")); rows != maxSheetRows+1 || len(full) < maxSpoolMemory {
		t.Errorf("a full sheet has %d rows in %d bytes", rows, len(full))
	}
	if left := must(os.ReadDir(temp)); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, rows := range []int{10, 1_000_000} {
		orders := new(table)
		add := func(name string, typ schema.Type, value func(n int64) schema.Value) {
			values := make([]schema.Value, rows)
			for i := range values {
				values[i] = value(int64(i) * 2_654_435_761 % 1_000_000_007)
			}
			orders.add(name, typ, values...)
		}
		add("id", schema.Type{Kind: schema.Integer}, schema.IntValue)
		add("quantity", schema.Type{Kind: schema.Integer}, func(n int64) schema.Value { return schema.IntValue(n % 50) })
		add("price", schema.DecimalType(15, 2), func(n int64) schema.Value { return schema.IntValue(n % 10_000_000) })
		add("share", schema.Type{Kind: schema.Double}, func(n int64) schema.Value { return schema.Value{Float: float64(n) / 1_000_000_007} })
		add("day", schema.Type{Kind: schema.Date}, func(n int64) schema.Value { return schema.IntValue(18000 + n%2000) })
		add("at", schema.Type{Kind: schema.Timestamp}, func(n int64) schema.Value { return schema.IntValue(n * 1_000_000) })
		add("mode", stringType, func(n int64) schema.Value { return schema.Value{String: []string{"AIR", "RAIL", "TRUCK"}[n%3]} })
		add("note", stringType, func(n int64) schema.Value { return schema.Value{String: fmt.Sprint("a note on order number ", n)} })
		for _, format := range formats {
			b.Run(fmt.Sprintf("%s/rows=%d", format.Name, rows), func(b *testing.B) {
				b.ReportAllocs()
				a := orders.answer()
				for b.Loop() {
					if err := format.Write(io.Discard, a); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
