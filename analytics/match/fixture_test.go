package match

import (
	"strings"
	"testing"

	"github.com/joinmap/joinmap/internal/blob"
	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/graph"
)

var (
	integerType = schema.Type{Kind: schema.Integer}
	stringType  = schema.Type{Kind: schema.String}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a store with tables in it.
type fixture struct {
	testing.TB
	files     *store.Store
	manifests map[string]*store.Manifest
}

func newFixture(t testing.TB) *fixture {
	files := store.New(must(blob.OpenFolder(t.TempDir())))
	t.Cleanup(files.Close)
	return &fixture{t, files, map[string]*store.Manifest{}}
}

func (f *fixture) table(name string, rows, segmentRows int) *graph.Table {
	table := &graph.Table{Schema: "s", Name: name}
	f.manifests[table.Key()] = store.NewManifest(segmentRows)
	f.manifests[table.Key()].Rows = rows
	return table
}

// column stores a column, given the value of each row.
func (f *fixture) column(table *graph.Table, name string, typ schema.Type, value func(row int) schema.Value) *graph.Column {
	manifest, w := f.manifests[table.Key()], f.files.NewWriter(f.Context())
	writer := must(w.NewColumn(typ, store.DefaultSegmentRows, nil))
	for segment := range manifest.Segments() {
		values := make([]schema.Value, manifest.SegmentLen(segment))
		for i := range values {
			values[i] = value(segment*manifest.SegmentRows + i)
		}
		check(f, w.WriteSegment(segment, must(writer.Encode(vector.Of(vector.LayoutOf(typ), values...)))))
	}
	stored := must(writer.Finish(manifest.Segments()))
	stored.Name, stored.Role = name, store.RoleLoaded
	manifest.Columns = append(manifest.Columns, stored)
	return &graph.Column{Table: table, Name: name, Type: typ}
}

func (f *fixture) integers(table *graph.Table, name string, value func(row int) int) *graph.Column {
	return f.column(table, name, integerType, func(row int) schema.Value { return schema.IntValue(int64(value(row))) })
}

// words stores a table of one segment with a string column for each heading. In a row, - is null.
func (f *fixture) words(name, headings string, rows ...string) (columns []*graph.Column) {
	table := f.table(name, len(rows), 64)
	for i, heading := range strings.Fields(headings) {
		columns = append(columns, f.column(table, heading, stringType, func(row int) schema.Value {
			word := strings.Fields(rows[row])[i]
			return schema.Value{String: word, Null: word == "-"}
		}))
	}
	return columns
}

func on(child *graph.Column, op graph.Comparison, parent *graph.Column) graph.Condition {
	return graph.Condition{Child: child, Op: op, Parent: parent}
}

func (f *fixture) join(onMultiple graph.OnMultiple, conditions ...graph.Condition) Input {
	reader := f.files.NewReader(f.Context())
	f.Cleanup(reader.Close)
	join := &graph.Join{
		Name: "j", Child: conditions[0].Child.Table, Parent: conditions[0].Parent.Table, Conditions: conditions, OnMultiple: onMultiple,
	}
	return Input{Join: join, Reader: reader, Manifests: f.manifests}
}

// build stores a join's map.
func (f *fixture) build(in Input) (*Matcher, *store.Column, error) {
	matcher := must(NewMatcher(f.Context(), in))
	segments := make([]int, matcher.child.Segments())
	for i := range segments {
		segments[i] = i
	}
	w := f.files.NewWriter(f.Context())
	writer := must(w.NewColumn(integerType, store.DefaultSegmentRows, nil))
	err := matcher.Match(f.Context(), segments, func(segment int, slots []uint32) error {
		return w.WriteSegment(segment, writer.EncodeMap(slots))
	})
	if err != nil {
		return matcher, nil, err
	}
	return matcher, must(writer.Finish(len(segments))), nil
}

func slotsOf(in Input, dataMap *store.Column) (slots []uint32) {
	for segment := range dataMap.Chunks {
		slots = append(slots, must(in.Reader.Slots(dataMap, segment))...)
	}
	return slots
}
