package loader

import (
	"fmt"
	"slices"
	"testing"

	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/schema"
)

func customer(i int) string { return fmt.Sprintf("%d,name%d", i, i) }

// shop has 100 customers and 200 orders. Only order 70 is an orphan: its customer is 100.
func shop(t *testing.T) *site {
	s := newSite(t)
	order := func(i int) string {
		if i == 70 {
			return "100,70"
		}
		return fmt.Sprint(i%100, ",", i)
	}
	s.must(putRows("customers", lines("id,name", 0, 100, customer)...), putRows("orders", lines("customer_id,total", 0, 200, order)...),
		putJoin("orders.customer", on("customers", "customer_id", "id")),
		putFormula("orders.twice", "total * 2"), putFormula("orders.who", "customer.name"),
		putTable("sums", `{"query":{"from":"orders","select":["sum(twice) as total"]}}`))
	return s
}

// rewrites applies a change, and checks which segments of each column lie in new files.
func (s *site) rewrites(change Change, want map[string][]int) {
	s.t.Helper()
	before := map[string]*store.Column{}
	for path := range want {
		before[path] = s.stored(path)
	}
	s.must(change)
	for path, old := range before {
		var got []int
		for segment, chunk := range s.stored(path).Chunks {
			if segment >= len(old.Chunks) || old.Chunks[segment].File != chunk.File {
				got = append(got, segment)
			}
		}
		if !slices.Equal(got, want[path]) {
			s.t.Errorf("%s rewrote segments %v of %s, want %v", change.describe(), got, path, want[path])
		}
	}
	s.checkFiles()
}

func TestAnAppendKeepsEarlierChunks(t *testing.T) {
	s := shop(t)
	epoch := s.at("orders").manifest.Epoch
	s.restart()
	s.rewrites(appendRows("orders", lines("customer_id,total", 0, 60, func(i int) string { return fmt.Sprint(i, ",1") })...),
		map[string][]int{"orders.total": {3, 4}, "orders.twice": {3, 4}, "orders.who": {3, 4}, "orders.customer>": {3, 4}, "sums.total": {0}})
	s.rewrites(appendRows("customers", "id,name", customer(100)),
		map[string][]int{"customers.id": {1}, "orders.twice": nil, "orders.who": {1}, "orders.customer>": {1}, "sums.total": nil})
	if s.at("orders").manifest.Epoch != epoch {
		t.Error("an append renewed the epoch")
	}
	if status := s.at("orders").JoinStatus(s.at("orders").Join("customer")); status.Matched != 260 || status.Orphans != 0 {
		t.Errorf("the join's status is %+v", status)
	}
	s.holds("sums.total", fmt.Sprint(199*200+120))
}

func TestOnlyWhatIsStaleIsRebuilt(t *testing.T) {
	s := shop(t)
	s.restart()
	version := s.state().Version
	s.rebuilds(edit(PutModel{s.state().Schema("s").Model()}))
	if s.state().Version != version {
		t.Error("a change of nothing was published")
	}
	s.rebuilds(putFormula("orders.twice", "(TOTAL*2)"))
	s.rebuilds(putFormula("orders.twice", "total * 3"), "formula s.orders.twice", "rows s.sums")
	s.rebuilds(putFormula("orders.revenue", "sum(total)"))
	s.rebuilds(putTable("sums", `{"query":{"from":"orders","select":["revenue"]}}`), "rows s.sums")
	s.rebuilds(putFormula("orders.revenue", "max(total)"), "rows s.sums")
	s.holds("sums.revenue", "199")
	s.rebuilds(putRows("customers", "id,name", "1,x"), "rows s.customers", "map s.orders.customer", "formula s.orders.who")

	model := s.state().Schema("s").Model()
	model.Tables["customers"] = parse[schema.Table](`{"columns":[{"name":"number","from":"id"}]}`)
	model.Joins["orders.customer"] = parse[schema.Join](on("s.customers", "s.orders.customer_id", "number"))
	s.rebuilds(edit(PutModel{model}))

	orders := s.at("orders")
	if s.must(putRows("unrelated", "id", "1")); s.at("orders") != orders {
		t.Error("a change resolved an unrelated table again")
	}
}

func TestDryRunsPublishNothing(t *testing.T) {
	s := shop(t)
	before := s.dump()
	dry := func(extent DryRun, change Change) Change {
		change.DryRun = extent
		return change
	}
	all := []string{"rows s.customers", "map s.orders.customer", "formula s.orders.who"}
	s.rebuilds(dry(CheckDefinitions, putRows("customers", "id,name", "1,a", "1,b")), all...)
	s.rebuilds(dry(CheckData, putRows("customers", "id,name", "1,a")), all...)
	s.refuses(dry(CheckData, putRows("customers", "id,name", "1,a", "1,b")), schema.CodeMultipleMatches)
	s.rebuilds(dry(CheckDefinitions, putTable("orders", `{"columns":[{"name":"total","type":"decimal(9,1)"}]}`)),
		"rows s.orders", "formula s.orders.twice", "rows s.sums")
	s.refuses(dry(CheckDefinitions, putFormula("orders.f", "totl")), invalid, "total")
	s.refuses(dry(CheckDefinitions, edit(DeleteTable{"customers"})), used)

	unread := func(expression string) Change {
		return dropping(dry(CheckDefinitions, putModel(fmt.Sprintf(`{"tables":{"new":{"upload":%q},"top":{"query":{"from":"new","select":["f"]}}},
			"formulas":{"new.f":{"expression":%q}},"joins":{"new.up":%s}}`, s.stage("s", "id", "1"), expression, on("new", "f", "id")))))
	}
	s.rebuilds(unread("id + 1"), "rows s.new", "formula s.new.f", "map s.new.up", "hierarchy s.new.up", "rows s.top")
	s.refuses(unread("id +"), invalid)
	if s.dump() != before || s.at("customers").Status().LastError != nil {
		t.Error("a dry run changed the state")
	}
	s.checkFiles()
}

func TestUniqueParentColumnsAreRecorded(t *testing.T) {
	s := newSite(t)
	s.must(putSchema("ref"), putRows("ref/parent", "id", "1", "2"), putTable("ref/twin", `{"alias_of":"parent"}`), putRows("child", "id", "1"),
		putJoin("child.p", on("ref.twin", "id", "id")))
	if s.restart(); !s.stored("ref/parent.id").Unique {
		t.Error("the parent's key is not marked unique")
	}
	if s.must(appendRows("ref/parent", "id", "2")); s.stored("ref/parent.id").Unique {
		t.Error("a key with duplicates is marked unique")
	}
	s.checkFiles()
}

func TestHierarchiesAliasesAndFilters(t *testing.T) {
	s := newSite(t)
	s.must(putRows("staff", "id,boss,name", "3,2,Cy", "1,,Ann", "2,1,Bo"), putJoin("staff.up", on("staff", "boss", "id")),
		putFormula("staff.top", "ancestor_at(name, 0)"), putTable("heads", `{"alias_of":"staff"}`), putTable("chiefs", `{"alias_of":"heads"}`),
		putJoin("chiefs.named", `{"parent":"staff","conditions":[{"child":"id","parent":"id"}],"filters":[{"column":"_LEAF","op":"=","value":false}]}`))
	s.holds("staff._LVL", "2 0 1")
	s.holds("chiefs.named>", "0 2 3")
	s.hasColumns("chiefs", "id integer, boss integer, name string, top string")
	s.must(appendRows("staff", "id,boss,name", "4,3,Di"))
	s.holds("chiefs.top", "Ann Ann Ann Ann")
	s.holds("chiefs.named>", "1 2 3 0")
	s.refuses(appendRows("staff", "id,boss,name", "7,8,x", "8,7,y"), schema.CodeHierarchyLoop, "s.staff.up")
	s.refuses(edit(DeleteJoin{"staff", "up"}), used, "s.staff.top")

	before := s.dump()
	if s.restart(); s.dump() != before || s.at("chiefs").node.Original != s.at("staff").node {
		t.Errorf("a restart turned\n%s\ninto\n%s", before, s.dump())
	}
}

// manyTables declares tables one by one, each with joins to two earlier ones.
func manyTables(s *site, count int) {
	for i := range count {
		s.must(putRows(fmt.Sprint("t", i), "id,a,b", "1,1,1"))
	}
	for i := count - 1; i > 0; i-- {
		s.must(putJoin(fmt.Sprint("t", i, ".a"), on(fmt.Sprint("t", i-1), "a", "id")), putJoin(fmt.Sprint("t", i, ".b"), on(fmt.Sprint("t", i/2), "b", "id")))
	}
}

func BenchmarkDeclare100Tables(b *testing.B) {
	for b.Loop() {
		manyTables(newSite(b), 100)
	}
}

func BenchmarkRestart100Tables(b *testing.B) {
	s := newSite(b)
	manyTables(s, 100)
	for b.Loop() {
		s.restart()
	}
}
