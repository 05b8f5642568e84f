package explain

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/expr"
	"github.com/joinmap/joinmap/schema/graph"
)

// That databases run the SQL to joinmap's answers is tested in acceptance, and in acceptance/bench.

func shop() *graph.Graph {
	g := &graph.Graph{Tables: map[string]*graph.Table{}}
	table := func(name string, columns ...string) *graph.Table {
		t := &graph.Table{Schema: "shop", Name: name}
		for _, column := range columns {
			t.Columns = append(t.Columns, &graph.Column{Table: t, Name: column, Type: integerType})
		}
		g.Tables[t.Key()] = t
		return t
	}
	lines, orders := table("lines", "order_id", "qty", "row#"), table("orders", "id", "freight")
	lines.Joins = []*graph.Join{{Name: "order", Child: lines, Parent: orders, OnMultiple: graph.MultipleError, Conditions: []graph.Condition{
		{Child: lines.Column("order_id"), Op: graph.Equal, Parent: orders.Column("id")},
	}}}
	previous := "qty"
	for i := range 60 {
		name := fmt.Sprint("twice", i)
		lines.Columns = append(lines.Columns, &graph.Column{Table: lines, Name: name, Type: integerType, Role: graph.Formula, Expression: previous + " + " + previous})
		previous = name
	}
	return g
}

func explain(t *testing.T, text string) (*schema.Explanation, error) {
	t.Helper()
	var query schema.Query
	if err := json.Unmarshal([]byte(text), &query); err != nil {
		t.Fatal(err)
	}
	g := shop()
	bound, err := expr.BindQuery(expr.Env{Graph: g, Schema: "shop"}, &query)
	if err != nil {
		t.Fatal(err)
	}
	return Explain(g, bound)
}

func TestSQLNumbersRowsOnlyWhereNeeded(t *testing.T) {
	for query, want := range map[string]string{
		`{"from":"lines","select":["order.id","sum(qty) as n"],"where":"twice0 > 1","limit":3}`: `
SELECT "grouped"."group_1" AS "id",
  "grouped"."sum_1" AS "n"
FROM (
  SELECT "order"."id" AS "group_1",
    CAST(sum("lines"."qty") AS DECIMAL(38,0)) AS "sum_1"
  FROM "shop"."lines" AS "lines"
  LEFT OUTER JOIN "shop"."orders" AS "order" ON "lines"."order_id" = "order"."id"
  WHERE ("lines"."qty" + "lines"."qty") > 1
  GROUP BY 1
) AS "grouped"
ORDER BY "grouped"."group_1" NULLS LAST
LIMIT 3`,
		`{"from":"lines","select":["qty"]}`: `
WITH "lines rows" AS MATERIALIZED (
  SELECT row_number() OVER () AS "row##",
    "qty"
  FROM "shop"."lines"
)
SELECT "lines"."qty" AS "qty"
FROM "lines rows" AS "lines"
ORDER BY "lines"."row##"`,
	} {
		if got, err := explain(t, query); err != nil || got.SQL != want[1:] {
			t.Errorf("%s\ngot %v, %v\nwant%s", query, got, err, want)
		}
	}
}

func TestPlanGivesEachAggregatesGrain(t *testing.T) {
	got, err := explain(t, `{"from":"lines","select":["sum(order.freight)","sum(qty * order.freight)"]}`)
	if err != nil {
		t.Fatal(err)
	}
	want := `{"aggregates":[{"expression":"sum(order.freight)","grain":"shop.orders","table":"shop.lines"},` +
		`{"expression":"sum(qty * order.freight)","grain":"shop.lines","table":"shop.lines"}],` +
		`"joins":[{"child":"shop.lines","parent":"shop.orders","path":"shop.lines.order"}],"tables":["shop.lines"]}`
	if plan, _ := json.Marshal(got.Plan); string(plan) != want {
		t.Errorf("got  %s\nwant %s", plan, want)
	}
}

func TestSQLThatDoublesAtEachLevelIsRefused(t *testing.T) {
	nestedCalls := strings.Repeat("round(", 40) + "qty / 3" + strings.Repeat(", 1)", 40)
	for _, item := range []string{"twice59", nestedCalls} {
		if _, err := explain(t, `{"from":"lines","select":["`+item+`"]}`); schema.CodeOf(err) != schema.CodeInvalid {
			t.Errorf("%.20s: got %v", item, err)
		}
	}
}

func TestQuoting(t *testing.T) {
	for text, want := range map[string]string{
		"it's":       `'it''s'`,
		`\' or true`: `(E'\\'' or true')`,
		"a\n1\x00é":  `(E'a\x0a1' || chr(0) || E'é')`,
	} {
		if got := quoteText(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	taken, long := names{}, strings.Repeat("é", 40)
	got := fmt.Sprint(taken.fresh("a"), taken.fresh("a_2"), taken.fresh("A"), taken.fresh(`"`), taken.fresh(long+"1"), taken.fresh(long+"2"))
	if want := `"a""a_2""A_3"""""` + `"` + long[:48] + `""` + long[:48] + `_2"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
