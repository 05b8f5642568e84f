package expr

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/graph"
)

var rewrite = flag.Bool("rewrite", false, "write the results into the files under testdata")

// bindLine binds a query in JSON, a join filter on s.t ("filter COLUMN OP VALUES"), or a formula of s.t.
func bindLine(env Env, line string) ([]string, error) {
	table := env.Graph.Table("s", "t")
	if strings.HasPrefix(line, "{") {
		var q schema.Query
		if err := json.Unmarshal([]byte(line), &q); err != nil {
			return nil, err
		}
		bound, err := BindQuery(env, &q)
		if err != nil {
			return nil, err
		}
		return showQuery(bound), nil
	}
	if words := strings.SplitN(line, " ", 4); words[0] == "filter" {
		filter := graph.Filter{Column: table.Column(words[1]), Op: words[2]}
		if err := json.Unmarshal([]byte(words[3]), &filter.Values); err != nil {
			return nil, err
		}
		e, err := BindFilters(table, []graph.Filter{filter})
		if err != nil {
			return nil, err
		}
		return []string{show(e)}, nil
	}
	e, t, isMeasure, err := BindFormula(env, table, line)
	switch {
	case err != nil:
		return nil, err
	case isMeasure:
		return []string{"measure:" + t.String()}, nil
	}
	return []string{show(e)}, nil
}

func caseFiles(t testing.TB) map[string]string {
	names, _ := filepath.Glob("testdata/*.txt")
	files := map[string]string{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	if len(files) == 0 {
		t.Fatal("no files under testdata")
	}
	return files
}

func isInput(line string) bool { return line != "" && line[0] != '#' && line[0] != '\t' }

// TestFiles binds each input line, and compares the result with the indented lines below it.
func TestFiles(t *testing.T) {
	env := shop()
	for name, text := range caseFiles(t) {
		var rewritten strings.Builder
		lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		for i, line := range lines {
			if !strings.HasPrefix(line, "\t") {
				rewritten.WriteString(line + "\n")
			}
			if !isInput(line) {
				continue
			}
			results, err := bindLine(env, line)
			if err != nil {
				results = []string{fmt.Sprintf("! %s: %v", schema.CodeOf(err), err)}
			}
			got, want := "\t"+strings.Join(results, "\n\t")+"\n", ""
			for j := i + 1; j < len(lines) && strings.HasPrefix(lines[j], "\t"); j++ {
				want += lines[j] + "\n"
			}
			if rewritten.WriteString(got); got != want && !*rewrite {
				t.Errorf("%s:%d: %s\ngot:\n%swant:\n%s", name, i+1, line, got, want)
			}
		}
		if *rewrite {
			if err := os.WriteFile(name, []byte(rewritten.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func query(from string, items ...string) *schema.Query {
	return &schema.Query{From: &from, Select: items}
}

func TestRequireSeesAllThatIsRead(t *testing.T) {
	env := shop()
	var seen []string
	env.Require = func(node any) error {
		if name := node.(fmt.Stringer).String(); !slices.Contains(seen, name) {
			seen = append(seen, name)
		}
		return nil
	}
	if _, err := BindQuery(env, query("lines", "countries.name", "order.shipping")); err != nil {
		t.Fatal(err)
	}
	want := []string{"s.lines", "s.lines.order", "s.orders.customer", "s.customers.country", "ref.countries", "ref.countries.Name",
		"s.orders", "s.orders.shipping", "s.orders.freight"}
	if !slices.Equal(seen, want) {
		t.Errorf("got %v, want %v", seen, want)
	}

	refused := errors.New("refused")
	env.Require = func(node any) error {
		if join, ok := node.(*graph.Join); ok && join.Name == "safe" {
			return refused
		}
		return nil
	}
	if _, err := BindQuery(env, query("customers", "safe.wrong")); !errors.Is(err, refused) {
		t.Errorf("got %v, want the error of Require", err)
	}
}

func TestDiamondsAreSearchedOnce(t *testing.T) {
	m := newModel()
	below := m.table("s.t0", "x:integer")
	for i := 1; i <= 60; i++ {
		above := m.table(fmt.Sprint("s.t", i), "x:integer")
		join(below, "left", above)
		join(below, "right", above)
		below = above
	}
	join(m.Table("s", "t0"), "side", m.table("s.aside", "x:integer"))
	env := Env{Graph: m.Graph, Schema: "s"}
	for name, want := range map[string]schema.Code{"t60.x": schema.CodeAmbiguousPath, "nowhere.x": schema.CodeInvalid} {
		if _, err := BindQuery(env, query("t0", name)); err == nil || schema.CodeOf(err) != want || strings.Contains(err.Error(), "terms") {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
	if _, err := BindQuery(env, query("t0", "aside.x")); err != nil {
		t.Error(err)
	}
}

func TestLimits(t *testing.T) {
	env := shop()
	doubling := []string{"x:integer", "m0=sum(x)"}
	for i := range 60 {
		doubling = append(doubling, fmt.Sprintf("m%d=m%d + m%[2]d", i+1, i))
	}
	model{env.Graph}.table("s.doubling", doubling...)
	wide := make([]string, maxOutputs)
	for i := range wide {
		wide[i] = fmt.Sprintf("c%d:integer", i)
	}
	model{env.Graph}.table("s.wide", wide...)
	nest := func(before, middle, after string, n int) string {
		return strings.Repeat(before, n) + middle + strings.Repeat(after, n)
	}
	for _, c := range []struct{ from, text, want string }{
		{"t", nest("(", "i", ")", 400), ""},
		{"t", nest("", "i", " + i", 400), ""},
		{"t", nest("", "b", " or i = j", 10_000), ""},
		{"t", nest("", "case", " when i = j then 1", 5000) + " end", ""},
		{"t", "i in (1" + strings.Repeat(", 2", 100_000) + ")", ""},
		{"t", nest("(", "i", ")", 100_000), "levels deep"},
		{"t", nest("not ", "b", "", 100_000), "levels deep"},
		{"t", nest("", "i", " + i", 100_000), "levels deep"},
		{"t", nest("", "i", "::text", 100_000), "levels deep"},
		{"t", nest("nullif(", "i", ", 1)", 60), "terms"},
		{"t", nest("(", "b", " between b and b)", 60), "terms"},
		{"t", nest("case ", "i", " when 1 then 2 when 3 then 4 end", 60), "terms"},
		{"t", nest("(", "i", " is distinct from j)::int", 60), "terms"},
		{"t", "i in (1" + strings.Repeat(",2", 1_000_000) + ")", "terms"},
		{"t", strings.Repeat(" ", maxTextBytes) + "i", "longer than"},
		{"t", strings.Repeat("X", maxNameBytes+1), "at most 1024 bytes"},
		{"t", nest("", "case '"+strings.Repeat("0", 1<<20)+"'", " when i then 1", 1000) + " end", "terms"},
		{"t", "'1." + strings.Repeat("1", 1<<21) + "e1'::decimal(9,2)", "does not fit"},
		{"wide", "*", ""},
		{"wide", "C77", ""},
		{"doubling", "m60", "terms"},
		{"staff", nest("boss.", "name", "", maxPathJoins), ""},
		{"staff", nest("boss.", "name", "", maxPathJoins+1), "at most 64 joins"},
	} {
		_, err := BindQuery(env, query(c.from, c.text))
		if (err == nil) != (c.want == "") || err != nil && (!strings.Contains(err.Error(), c.want) || len(err.Error()) > 500) {
			t.Errorf("%.40s: got %.600v, want %q", c.text, err, c.want)
		}
	}
}

func TestLongListParameter(t *testing.T) {
	const count = 100_000
	ids := make([]string, count)
	for i := range ids {
		ids[i] = fmt.Sprintf("%036d", i)
	}
	q := query("t", ":p is null or s in :p")
	raw, _ := json.Marshal(ids)
	q.Params = map[string]json.RawMessage{"p": raw}
	bound, err := BindQuery(shop(), q)
	if err != nil {
		t.Fatal(err)
	}
	if e := bound.Outputs[0].Expr; e.Op != OpIn || len(e.Values) != count || e.Values[count-1].String != ids[count-1] {
		t.Errorf("got operation %d with %d values", e.Op, len(e.Values))
	}
}

func TestKeys(t *testing.T) {
	env := shop()
	key := func(text string) string {
		e, _, _, err := BindFormula(env, env.Graph.Table("s", "t"), text)
		if err != nil {
			t.Fatal(err)
		}
		return e.Key()
	}
	if key("I+(1)") != key("t.i + 1") {
		t.Error("spelling changed a key")
	}
	seen := map[string]string{}
	for _, text := range []string{"i", "j", "0", "0.0", "0e0", "''", "null", "false", "i + 1", "1 + i", "i - 1", "i in (1, 2)", "i in (1, 3)",
		"lower(s)", "upper(s)", "s || 'a' || 'bc'", "s || 'ab' || 'c'"} {
		if other, clash := seen[key(text)]; clash {
			t.Errorf("%s has the key of %s", text, other)
		}
		seen[key(text)] = text
	}
}

func TestNearest(t *testing.T) {
	candidates := []string{"Customer", "country", "id", "c_name"}
	for name, want := range map[string]string{"custmer": "Customer", "COUNTYR": "country", "name": "c_name", "wombat": "", "x": "", "": ""} {
		if got := Nearest(name, candidates); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func BenchmarkBindQuery(b *testing.B) {
	env := shop()
	q := query("lines", "countries.name", "kind", "sum(qty * product.price * (1 - 0.05)) as revenue", "count(*)")
	q.Where, q.OrderBy = new("order.freight between 1 and 10 and kind in ('a', 'b') and order.id >= :since"), []string{"revenue desc"}
	q.Params = map[string]json.RawMessage{"since": json.RawMessage("100")}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := BindQuery(env, q); err != nil {
			b.Fatal(err)
		}
	}
}
