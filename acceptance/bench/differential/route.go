package differential

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

// root is the name of the route of no joins. A longer route adds ".join" for each of its joins.
const root = "@"

// maxHops keeps the reference's joins few.
const maxHops = 4

// route is a way from a table to a table. In SQL, its name in double quotes is the alias of the row that it reaches.
type route struct {
	name   string
	table  *table
	prefix string // how joinmap's text begins a name on it
}

func (r route) row() string { return `"` + r.name + `"._row` }

// routes lists r and every route that goes on from it, with at most two steps of a self-join.
func (r route) routes() []route {
	all := []route{r}
	if strings.Count(r.name, ".") < maxHops {
		for _, j := range r.table.joins {
			if !strings.HasSuffix(r.name, "."+j.name+"."+j.name) {
				all = append(all, route{r.name + "." + j.name, j.parent, r.prefix + j.name + "."}.routes()...)
			}
		}
	}
	return all
}

// onlyRoute returns the name of t's route to target, if there is just one that takes no self-join.
func (t *table) onlyRoute(target *table) (string, bool) {
	var found []string
	var search func(at *table, name string)
	search = func(at *table, name string) {
		if at == target {
			found = append(found, name)
		}
		for _, j := range at.joins {
			if j.parent != at {
				search(j.parent, name+"."+j.name)
			}
		}
	}
	if search(t, root); len(found) != 1 {
		return "", false
	}
	return found[0], true
}

var aliasPattern = regexp.MustCompile(`"(@[\w.]*)"`)

// from returns the FROM clause that gives the row of each route that sql names.
func (t *table) from(sql string) string {
	clause, joined := fmt.Sprintf(` FROM %s "%s"`, t.name, root), map[string]bool{}
	for _, alias := range aliasPattern.FindAllStringSubmatch(sql, -1) {
		at, name := t, root
		for _, step := range strings.Split(alias[1], ".")[1:] {
			child := name
			at, name = at.joins[slices.IndexFunc(at.joins, func(j *join) bool { return j.name == step })].parent, name+"."+step
			if !joined[name] {
				joined[name] = true
				clause += fmt.Sprintf(` LEFT JOIN %s "%s" ON "%s".%s = "%[2]s"._row`, at.name, name, child, step)
			}
		}
	}
	return clause
}

// sharedRoute returns the longest route with which all the given ones begin.
func sharedRoute(names []string) string {
	if len(names) == 0 {
		return root
	}
	shared := names[0]
	for _, name := range names {
		for !continues(name, shared) {
			shared = shared[:strings.LastIndex(shared, ".")]
		}
	}
	return shared
}

func continues(name, start string) bool { return strings.HasPrefix(name+".", start+".") }

func (r route) read(c *column) expr {
	return expr{valueType: c.valueType, text: r.prefix + c.name, sql: `"` + r.name + `".` + c.name, reads: []string{r.name}, samples: c.values}
}

// on returns a generator that reads the columns at the end of the routes, and some hierarchy functions of them.
func (g *generator) on(routes ...route) *generator {
	leaves := slices.Clone(g.everywhere)
	for _, r := range routes {
		for _, c := range r.table.columns {
			leaves = append(leaves, r.read(c))
		}
		if r.table.hierarchy {
			leaves = append(leaves, g.descendantOf(r), g.ancestorAt(r))
		}
	}
	return g.over(leaves)
}

func (g *generator) descendantOf(r route) expr {
	c := oneOf(g.dice, r.table.columns[:3]...)
	e := r.read(c)
	sql := fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN %[1]s IN (SELECT u.below FROM %s_up u, %[2]s x WHERE x._row = u.above AND x.%s = {1}) END",
		r.row(), r.table.name, c.name)
	return compose(booleanType, "descendant_of({0}, {1})", sql, e, g.constant(c.valueType, g.likely(e), true))
}

func (g *generator) ancestorAt(r route) expr {
	c, level := oneOf(g.dice, r.table.columns...), g.between(0, 3)
	sql := fmt.Sprintf("(SELECT x.%s FROM %s_up u, %[2]s x WHERE x._row = u.above AND x._LVL = %d AND u.below = %s)", c.name, r.table.name, level, r.row())
	e := compose(c.valueType, fmt.Sprintf("ancestor_at({0}, %d)", level), sql, r.read(c))
	e.samples = c.values
	return e
}

// sqlValue writes a value of the column.
func (c *column) sqlValue(value string) string { return engine.Quote(value) + "::" + c.sqlType() }
