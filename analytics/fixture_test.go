package analytics_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/joinmap/joinmap/analytics"
	"github.com/joinmap/joinmap/internal/blob"
	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/expr"
	"github.com/joinmap/joinmap/schema/graph"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// shop is lines → orders → customers and lines → products, stored without the loader. Its tables are large enough to
// be sampled, and for the automatic strategy to use each of its shortcuts.
type shop struct {
	files       *store.Store
	dir         string
	snapshot    *analytics.Snapshot
	writer      *store.Writer
	segmentRows int
	values      map[string][]schema.Value // by table.column; a map's are its slots
}

var null = schema.Value{Null: true}

func newShop(t testing.TB, lines, segmentRows int) *shop {
	s := &shop{dir: t.TempDir(), segmentRows: segmentRows, values: map[string][]schema.Value{}}
	s.files = store.New(must(blob.OpenFolder(s.dir)))
	t.Cleanup(s.files.Close)
	s.writer = s.files.NewWriter(t.Context())
	s.snapshot = &analytics.Snapshot{Graph: &graph.Graph{Tables: map[string]*graph.Table{}}, Manifests: map[string]*store.Manifest{}}
	random := rand.New(rand.NewPCG(7, 7))
	number := func(below int) func(int) schema.Value {
		return func(int) schema.Value { return schema.IntValue(int64(random.IntN(below))) }
	}
	text := func(below int) func(int) schema.Value {
		return func(int) schema.Value { return schema.Value{String: fmt.Sprint("v", random.IntN(below))} }
	}
	sometimes := func(value func(int) schema.Value) func(int) schema.Value {
		return func(row int) schema.Value { return []schema.Value{null, value(row)}[min(random.IntN(10), 1)] }
	}
	customers, orders, products := s.table("customers", lines/40), s.table("orders", lines/4), s.table("products", lines/100)
	facts := s.table("lines", lines)
	s.column(customers, "region", "string", sometimes(text(5)))
	s.column(customers, "score", "double", sometimes(func(int) schema.Value { return schema.Value{Float: random.NormFloat64()} }))
	s.column(orders, "day", "date", sometimes(number(2000)))
	s.column(orders, "freight", "decimal(9,2)", number(5000))
	s.column(products, "brand", "string", text(40))
	s.column(facts, "qty", "integer", number(50))
	s.column(facts, "price", "decimal(12,2)", sometimes(number(1_000_000)))
	s.column(facts, "mode", "string", sometimes(text(7)))
	s.column(facts, "note", "string", text(lines))
	s.column(facts, "sparse", "integer", func(int) schema.Value { return schema.IntValue(int64(random.IntN(3000)) * 0x1234567890ab % 1e17) })
	s.join(orders, "customer", customers, func(int) int { return max(random.IntN(lines/40+20)-19, 0) })
	s.join(facts, "order", orders, func(row int) int { return 1 + row/4 })
	s.join(facts, "product", products, func(int) int { return random.IntN(lines/100 + 1) })
	if err := s.writer.Sync(); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *shop) table(name string, rows int) *graph.Table {
	table, m := &graph.Table{Schema: "s", Name: name}, store.NewManifest(s.segmentRows)
	m.Rows, s.snapshot.Graph.Tables[table.Key()], s.snapshot.Manifests[table.Key()] = rows, table, m
	s.column(table, "id", "integer", func(row int) schema.Value { return schema.IntValue(int64(3 * row)) }).Unique = true
	return table
}

func (s *shop) store(table *graph.Table, name string, t schema.Type, role store.Role, value func(row int) schema.Value) *store.Column {
	m, values, w := s.snapshot.Manifests[table.Key()], []schema.Value(nil), must(s.writer.NewColumn(t, s.segmentRows, nil))
	for segment := range m.Segments() {
		var slots []uint32
		for range m.SegmentLen(segment) {
			values = append(values, value(len(values)))
			slots = append(slots, uint32(values[len(values)-1].Int.Lo))
		}
		chunk := w.EncodeMap(slots)
		if role != store.RoleMap {
			chunk = must(w.Encode(vector.Of(vector.LayoutOf(t), values[segment*m.SegmentRows:]...)))
		}
		must(0, s.writer.WriteSegment(segment, chunk))
	}
	column := must(w.Finish(m.Segments()))
	column.Name, column.Role, m.Columns, s.values[table.Name+"."+name] = name, role, append(m.Columns, column), values
	return column
}

func (s *shop) column(table *graph.Table, name, typeName string, value func(row int) schema.Value) *store.Column {
	t := must(schema.ParseType(typeName))
	table.Columns = append(table.Columns, &graph.Column{Table: table, Name: name, Type: t})
	return s.store(table, name, t, store.RoleLoaded, value)
}

func (s *shop) join(child *graph.Table, name string, parent *graph.Table, slot func(row int) int) {
	child.Joins = append(child.Joins, &graph.Join{Name: name, Child: child, Parent: parent})
	info := &store.MapInfo{ChildEpoch: s.snapshot.Manifests[child.Key()].Epoch, ParentEpoch: s.snapshot.Manifests[parent.Key()].Epoch}
	s.store(child, name, schema.Type{Kind: schema.Integer}, store.RoleMap, func(row int) schema.Value {
		value := slot(row)
		info.Matched += min(value, 1)
		return schema.IntValue(int64(value))
	}).Map = info
}

// answer runs a query, given as the fields of its JSON, and returns a line for each row.
func (s *shop) answer(ctx context.Context, engine *analytics.Engine, fields string) (rows []string, err error) {
	var definition schema.Query
	must(0, json.Unmarshal([]byte("{"+fields+"}"), &definition))
	q := must(expr.BindQuery(expr.Env{Graph: s.snapshot.Graph, Schema: "s"}, &definition))
	result, err := engine.Query(ctx, s.snapshot, q)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	err = result.Each(func(block []*vector.Vector) error {
		for row := range block[0].Len() {
			var cells []string
			for i, column := range block {
				cells = append(cells, q.Outputs[i].Expr.Type.Format(column.Value(row), q.Zone))
			}
			rows = append(rows, strings.Clone(strings.Join(cells, " ")))
		}
		return nil
	})
	return rows, err
}
