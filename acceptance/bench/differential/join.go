package differential

import (
	"fmt"
	"slices"
	"strings"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

// maxPairs keeps the reference quick, since it lists every pair of rows with equal keys.
const maxPairs = 60_000

type object = map[string]any

// join is one join, as joinmap's definition and as the parts of the SQL that matches child c with parent p.
type join struct {
	name                string
	parent              *table
	conditions, filters []object
	equalities, tests   []string
	versions            []string
	toOne               bool // no child can have two parents, whatever part of the rows is loaded
}

func (j *join) definition(onMultiple string) object {
	definition := object{"parent": j.parent.name, "conditions": j.conditions, "on_multiple": onMultiple}
	if j.filters != nil {
		definition["filters"] = j.filters
	}
	return definition
}

// joinable reports whether a condition may compare the columns.
func joinable(a, b *column) bool {
	kinds := []kind{a.kind, b.kind}
	slices.Sort(kinds)
	return a.kind == b.kind && a.kind != double && a.kind != decimal ||
		a.isExact() && b.isExact() && max(a.whole, b.whole)+max(a.scale, b.scale) <= maxDigits ||
		slices.Equal(kinds, []kind{date, timestamp})
}

// columnPair draws a column of each table that a condition may compare, often among the child's latest formulas.
func (m *model) columnPair(child, parent *table) (a, b *column, ok bool) {
	for range 50 {
		a, b = oneOf(m.dice, child.columns[oneOf(m.dice, 0, len(child.columns)-1):]...), oneOf(m.dice, parent.columns...)
		if joinable(a, b) {
			return a, b, true
		}
	}
	return nil, nil, false
}

var sqlOperators = strings.NewReplacer("≠", "<>", "≤", "<=", "≥", ">=")

func (m *model) addCondition(j *join, child *column, op string, parent *column) {
	condition := object{"child": child.name, "op": op, "parent": parent.name}
	a, b := route{name: "c"}.read(child), route{name: "p"}.read(parent)
	m.generator().unify(&a, &b)
	if child.kind == text && m.chance(30) {
		condition["ignore_case"], a.sql, b.sql = true, "lower("+a.sql+")", "lower("+b.sql+")"
	}
	test := a.sql + " " + sqlOperators.Replace(op) + " " + b.sql
	if op == "=" {
		j.equalities, j.toOne = append(j.equalities, test), j.toOne || parent.unique
	} else if !slices.Contains([]string{"<>", "!=", "≠"}, op) && m.chance(30) {
		condition["open_ended"], j.tests = true, append(j.tests, "("+b.sql+" IS NULL OR "+test+")")
	} else {
		j.tests = append(j.tests, test)
	}
	j.conditions = append(j.conditions, condition)
}

func (m *model) addFilter(j *join) {
	c := oneOf(m.dice, j.parent.columns...)
	if c.extreme && c.kind == double {
		return // JSON has no NaN
	}
	e := route{name: "p"}.read(c)
	ops := append([]string{"in", "not_in", "between", "is_null", "is_not_null", "is_not_null"}, comparisons...)
	if c.kind == text && m.chance(50) {
		ops = []string{"like", "contains", "starts_with", "ends_with"}
	}
	op, values := oneOf(m.dice, ops...), []string{m.likely(e), m.likely(e)}
	filter := object{"column": c.name, "op": op}
	var test string
	switch words := strings.ReplaceAll(op, "_", " "); op {
	case "is_null", "is_not_null":
		test = e.sql + " " + words
	case "in", "not_in", "between":
		filter["values"] = []any{jsonValue(c.kind, values[0]), jsonValue(c.kind, values[1])}
		list := map[bool]string{true: "%s AND %s", false: "(%s, %s)"}[op == "between"]
		test = e.sql + " " + words + " " + fmt.Sprintf(list, c.sqlValue(values[0]), c.sqlValue(values[1]))
	case "like":
		pattern := m.pattern(e)
		filter["value"], test = pattern, e.sql+" LIKE "+engine.Quote(pattern)+` ESCAPE '\'`
	case "contains", "starts_with", "ends_with":
		part := oneOf(m.dice, syllables...)
		filter["value"], test = part, op+"("+e.sql+", "+engine.Quote(part)+")"
	default:
		filter["value"], test = jsonValue(c.kind, values[0]), e.sql+" "+op+" "+c.sqlValue(values[0])
	}
	j.filters, j.tests = append(j.filters, filter), append(j.tests, test)
}

func (m *model) addVersion(j *join, c *column) {
	op := oneOf(m.dice, "first_version", "last_version")
	j.filters = append(j.filters, object{"column": c.name, "op": op})
	j.versions = append(j.versions, "p."+c.name+map[string]string{"first_version": " ASC", "last_version": " DESC"}[op]+" NULLS LAST")
}

// addJoin draws the rest of a join on the key, and works out its map in DuckDB.
func (m *model) addJoin(t *table, key foreignKey) error {
	j := &join{name: m.newName("j"), parent: key.parent}
	for i, c := range key.columns {
		m.addCondition(j, c, "=", key.targets[i])
	}
	pairs, err := m.duck.Query(fmt.Sprintf("SELECT count(*) > %d FROM %s c, %s p WHERE %s", maxPairs, t.name, j.parent.name, strings.Join(j.equalities, " AND ")))
	if err != nil || pairs.Rows[0][0] == true {
		return err
	}
	if m.chance(map[bool]int{true: 15, false: 70}[j.toOne]) {
		m.narrow(t, j)
	}
	matches := fmt.Sprintf("SELECT c._row AS child, p._row AS parent FROM %s c, %s p WHERE %s",
		t.name, j.parent.name, strings.Join(slices.Concat(j.equalities, j.tests), " AND "))
	if len(j.versions) > 0 {
		matches += " QUALIFY rank() OVER (PARTITION BY c._row ORDER BY " + strings.Join(j.versions, ", ") + ") = 1"
	}
	err = m.exec("CREATE OR REPLACE TABLE matches AS SELECT child, min(parent) AS first, max(parent) AS last FROM (" + matches + ") GROUP BY child")
	if err != nil {
		return err
	}
	multiple, err := m.duck.Query("FROM matches WHERE first <> last LIMIT 1")
	if err != nil {
		return err
	}
	onMultiple := oneOf(m.dice, "first", "last", "first", "last", "none")
	if len(multiple.Rows) > 0 {
		m.refused[t.name+"/joins/"+j.name] = j.definition("error")
	} else if (j.toOne || !m.inParts) && m.chance(80) {
		onMultiple = "error"
	}
	m.definitions["joins"][t.name+"."+j.name], t.joins = j.definition(onMultiple), append(t.joins, j)
	parent := map[string]string{"first": "first", "last": "last", "error": "first", "none": "CASE WHEN first = last THEN first END"}[onMultiple]
	err = m.exec(fmt.Sprintf("CREATE OR REPLACE TABLE %s AS SELECT t.*, %s AS %s FROM %[1]s t LEFT JOIN matches ON child = _row", t.name, parent, j.name))
	if err != nil || j.parent != t {
		return err
	}
	return m.addHierarchy(t, j)
}

// narrow adds range conditions, filters and versions. A version is often of a range's column, as in an as-of join.
func (m *model) narrow(t *table, j *join) {
	version := oneOf(m.dice, j.parent.columns...)
	for range oneOf(m.dice, 0, 1, 1, 2, 3) {
		if child, parent, ok := m.columnPair(t, j.parent); ok {
			m.addCondition(j, child, oneOf(m.dice, "<>", "!=", "≠", "<", "<=", "≤", ">", ">", ">=", ">=", "≥"), parent)
			version = oneOf(m.dice, version, parent, parent)
		}
	}
	for range oneOf(m.dice, 0, 0, 0, 1, 1, 2) {
		m.addFilter(j)
	}
	for range oneOf(m.dice, 0, 1, 1, 2) {
		m.addVersion(j, version)
		version = oneOf(m.dice, j.parent.columns...)
	}
}

// addHierarchy lists, in the table t_up, each row with itself and with each of its ancestors.
func (m *model) addHierarchy(t *table, j *join) error {
	t.hierarchy = true
	t.columns = append(t.columns, &column{name: "_LVL", valueType: valueType{kind: integer, whole: 4}}, &column{name: "_LEAF", valueType: booleanType})
	return m.exec(fmt.Sprintf(`CREATE TABLE %s_up AS WITH RECURSIVE up AS (SELECT _row AS below, _row AS above FROM %[1]s
		UNION ALL SELECT below, %s FROM up, %[1]s WHERE _row = above AND %[2]s <> _row) FROM up;
		CREATE OR REPLACE TABLE %[1]s AS SELECT *, (SELECT count(*) - 1 FROM %[1]s_up WHERE below = _row) AS _LVL,
		_row NOT IN (SELECT above FROM %[1]s_up WHERE above <> below) AS _LEAF FROM %[1]s`, t.name, j.name))
}
