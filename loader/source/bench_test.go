package source

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

type discardSink struct{}

func (discardSink) Start([]Column) error                 { return nil }
func (discardSink) Write(int, int, *vector.Vector) error { return nil }

type sale struct {
	ID      int64
	Product int32
	Cents   int64  `parquet:",decimal(2:18)"`
	Day     int32  `parquet:",date"`
	Status  string `parquet:",dict"`
	Note    string `parquet:",plain"`
}

func sales() []sale {
	r := rand.New(rand.NewPCG(1, 1))
	rows := make([]sale, 1<<20)
	for i := range rows {
		note := oneOf(r, "left at the door", "call first, then ring", "no note", "fragile parcel for the third floor")
		rows[i] = sale{int64(i), r.Int32N(200_000), r.Int64N(1e7), 18_000 + r.Int32N(2500), oneOf(r, "open", "paid", "returned"), note}
	}
	return rows
}

func benchmarkRead(b *testing.B, format, content string) {
	request := Request{Files: writeFiles(b, format, content), SegmentRows: store.DefaultSegmentRows}
	b.SetBytes(int64(len(content)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Read(b.Context(), request, discardSink{}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCSV(b *testing.B) {
	for name, line := range map[string]func(sale) string{
		"plain": func(s sale) string {
			return fmt.Sprintf("%d,%d,%d.%02d,%s,%s,%q", s.ID, s.Product, s.Cents/100, s.Cents%100, schema.AppendDate(nil, int64(s.Day)), s.Status, s.Note)
		},
		"measurements": func(s sale) string {
			return fmt.Sprintf("%d,%g,%g,%s,true,", s.ID, float64(s.Product)/7, float64(s.Cents)*1e-13, schema.AppendTimestamp(nil, s.Cents*1e8, nil))
		},
		"european": func(s sale) string {
			year, month, day := schema.CivilOf(int64(s.Day))
			return fmt.Sprintf(`%d,NA,"%d.%03d,%02d",%02d.%02d.%d,%s,`, s.ID, 1+s.Cents/1e5, s.Cents/100%1000, s.Cents%100, day, month, year, s.Status)
		},
	} {
		b.Run(name, func(b *testing.B) {
			var text strings.Builder
			text.WriteString("a,b,c,d,e,f\n")
			for _, sale := range sales() {
				text.WriteString(line(sale) + "\n")
			}
			benchmarkRead(b, "csv", text.String())
		})
	}
}

func BenchmarkParquet(b *testing.B) {
	benchmarkRead(b, "parquet", parquetOf(b, sales(), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(122_880)))
}
