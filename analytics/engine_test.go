package analytics_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/joinmap/joinmap/analytics"
	"github.com/joinmap/joinmap/schema"
)

func TestTuningNeverChangesAnAnswer(t *testing.T) {
	s := newShop(t, 40_000, 1<<12)
	plainest := analytics.NewEngine(s.files, analytics.Options{Workers: 1, Strategy: "gather"})
	engines := map[analytics.Options]*analytics.Engine{}
	for _, options := range []analytics.Options{
		{}, {Workers: 3, BlockRows: 64}, {Workers: 2, CacheBytes: 30_000}, {Workers: 4, BlockRows: 128, Strategy: "eager"}, {Workers: 3, Strategy: "gather"},
	} {
		engines[options] = analytics.NewEngine(s.files, options)
	}
	for _, where := range []string{
		"true", "qty < 48", "qty between 3 and 9 and price > 100", "mode in ('v1', 'v4')", "coalesce(mode, 'v2') = 'v2'", "note like '%12%'",
		"note = 'v77'", "qty in (3, 7, 44)", "year(order.day) = 1972", "mode = 'v1' and qty < 5 or mode = 'v2' and qty > 45",
		"qty < price", "order.day < date '1970-04-01'", "order.customer.region is null", "product.brand = 'v3' and order.freight > 5",
		"order.customer.id = 30", "product.brand = 'v1' and qty < 9 or product.brand = 'v2' and order.customer.score > 0",
	} {
		for _, shape := range []string{
			`"select":["count(*)","sum(price * (1 - qty))","sum(order.freight)","stddev(order.customer.score)","min(note)"]`,
			`"select":["mode","sum(qty)","sum(qty * qty)","sum(id)","sum(qty + id)","avg(qty)","count(*)"]`,
			`"select":["order.customer.region","year(order.day)","product.brand","sum(price) filter (where qty > 9)","median(qty)"]`,
			`"select":["order.id","order.day","sum(qty) as n"],"order_by":["n desc"],"limit":7,"offset":3`,
			`"select":["mode","count(distinct order.customer.id)","count(distinct note)","sum(distinct qty)"]`,
			`"select":["sparse","order.customer.score > 0","count(*) as n","max(price)","count(distinct qty)"],"having":"n > 2"`,
			`"select":["id","price","order.customer.region"],"order_by":["price desc"],"limit":20`,
			`"select":["note","product.brand"],"order_by":["product.brand desc","note"],"offset":100,"limit":9000`,
			`"select":["id"],"order_by":["mode desc","order.customer.region","price desc","order.day"],"limit":50`,
			`"select":["case when qty < 9 then 'a' when price > 5000 then 'b' when qty > 40 then 'a' end","max(mode)","avg(order.day + 3 - date '1971-01-01')"]`,
			`"select":["min(qty)","max(price)","sum(cast(qty as double))"]`,
			`"select":["id","upper(mode)"],"offset":50,"limit":30`,
		} {
			query := `"from":"lines","where":"` + where + `",` + shape
			want := must(s.answer(t.Context(), plainest, query))
			for options, engine := range engines {
				if got, err := s.answer(t.Context(), engine, query); err != nil || !slices.Equal(got, want) {
					t.Errorf("%s\nwith %+v gives %.200s, %v\nwant %.200s", query, options, fmt.Sprint(got), err, fmt.Sprint(want))
				}
			}
		}
	}
}

func TestTwoHopsGiveWhatFollowingTheRowsGives(t *testing.T) {
	s := newShop(t, 20_000, 1<<10)
	sums := map[string]uint64{}
	for row, qty := range s.values["lines.qty"] {
		region := "~"
		if customer := s.values["orders.customer"][s.values["lines.order"][row].Int.Lo-1].Int.Lo; customer != 0 {
			if value := s.values["customers.region"][customer-1]; !value.Null {
				region = value.String
			}
		}
		sums[region] += qty.Int.Lo
	}
	var want []string
	for region, sum := range sums {
		want = append(want, fmt.Sprint(region, " ", sum))
	}
	slices.Sort(want)
	got := must(s.answer(t.Context(), analytics.NewEngine(s.files, analytics.Options{}),
		`"from":"lines","select":["coalesce(order.customer.region, '~')","sum(qty)"]`))
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnOffsetWithNoFilter(t *testing.T) {
	s := newShop(t, 20_000, 1<<10)
	engine := analytics.NewEngine(s.files, analytics.Options{BlockRows: 64})
	for _, window := range []string{`"offset":1000`, `"offset":19999,"limit":5`, `"offset":20001`, `"offset":3,"limit":9000`} {
		query := `"from":"lines","select":["id"],` + window
		if got, want := must(s.answer(t.Context(), engine, query)), must(s.answer(t.Context(), engine, query+`,"where":"id >= 0"`)); !slices.Equal(got, want) {
			t.Errorf("%s gives %d rows, and with a filter that all pass %d", window, len(got), len(want))
		}
	}
}

func TestAQueryCopiesNoColumnOfTheTableThatItScans(t *testing.T) {
	const lines = 1 << 18
	s := newShop(t, lines, 1<<16)
	engine := analytics.NewEngine(s.files, analytics.Options{Workers: 1})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	must(s.answer(t.Context(), engine, `"from":"lines","select":["product.brand","sum(price)"]`))
	runtime.ReadMemStats(&after)
	if allocated, read := after.TotalAlloc-before.TotalAlloc, uint64(lines*(4+4)); allocated > read/4 {
		t.Errorf("a first query that reads %d bytes allocated %d", read, allocated)
	}
}

func TestFailures(t *testing.T) {
	s := newShop(t, 20_000, 1<<12)
	engine := analytics.NewEngine(s.files, analytics.Options{QueryBytes: 1 << 20, Workers: 2, BlockRows: 64})
	for query, want := range map[string]struct {
		code schema.Code
		text string
	}{
		`"select":["note","sparse","count(*)"]`:                                                {schema.CodeMemoryLimit, "1 MB"},
		`"select":["id"],"order_by":["repeat(note, 999)"]`:                                     {schema.CodeMemoryLimit, "1 MB"},
		`"select":["sum(sparse * sparse)"]`:                                                    {schema.CodeOverflow, "sparse * sparse"},
		`"select":["id"],"where":"cast(product.brand as integer) > 0"`:                         {schema.CodeInvalid, `"v`},
		`"select":["cast(mode as date)","count(*)"],"where":"mode = 'v3'"`:                     {schema.CodeInvalid, `"v3"`},
		`"select":["sum(case when qty > 9 then order.freight else 0 end)"],"where":"id < 900"`: {schema.CodeInvalid, "two values"},
	} {
		if _, err := s.answer(t.Context(), engine, `"from":"lines",`+query); schema.CodeOf(err) != want.code || !strings.Contains(err.Error(), want.text) {
			t.Errorf("%s: got %v, want %+v", query, err, want)
		}
	}
	if rows, err := s.answer(t.Context(), engine, `"from":"lines","select":["count(*)"],"where":"cast(mode as integer) > 0 and qty < 0"`); err != nil {
		t.Errorf("rows that do not pass gave %v, %v", rows, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.answer(ctx, engine, `"from":"lines","select":["sum(qty)"]`); !errors.Is(err, context.Canceled) {
		t.Errorf("a canceled query gave %v", err)
	}
}

func TestAFileCutShortWhileMappedFailsOnlyItsQuery(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not truncate a mapped file")
	}
	s := newShop(t, 20_000, 1<<14)
	engine := analytics.NewEngine(s.files, analytics.Options{})
	const query = `"from":"lines","select":["sum(price)"]`
	must(s.answer(t.Context(), engine, query))
	must(0, os.Truncate(filepath.Join(s.dir, s.snapshot.Manifests["s.lines"].Column("price").Chunks[0].File), 0))
	if _, err := s.answer(t.Context(), engine, query); schema.CodeOf(err) != schema.CodeDamaged {
		t.Errorf("got %v", err)
	}
	must(s.answer(t.Context(), engine, `"from":"lines","select":["sum(qty)"]`))
}
