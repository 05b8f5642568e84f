package differential

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

const (
	// With segments of 64 or 256 rows, these are enough to cross many of them.
	parentRows = 700
	factRows   = 2000
	// largeRows is enough for the engine to sample a table before it plans.
	largeRows = 9000
)

// model is a random schema: its definitions for joinmap, and its rows, formulas and maps as worked out by DuckDB.
type model struct {
	dice
	duck        *engine.DuckDB
	dir         string
	tables      []*table          // parents before their children
	definitions map[string]object // the body of a model PUT
	refused     map[string]object // by path, joins that must fail with multiple_matches
	inParts     bool              // rows are uploaded and appended after the definitions
	logicGuards bool              // expressions may rely on guards other than case, which the SQL from explain cannot
	script      []string          // the statements that built the reference
	names       int
}

func (m *model) path(file string) string { return filepath.Join(m.dir, file) }

func (m *model) newName(prefix string) string {
	m.names++
	return fmt.Sprint(prefix, m.names)
}

func (m *model) exec(statement string) error {
	m.script = append(m.script, statement)
	return m.duck.Exec(statement)
}

// generator returns a generator for definitions, which have no parameters and read clocks in UTC.
func (m *model) generator() *generator {
	return &generator{dice: m.dice, zone: "UTC", logicGuards: m.logicGuards, depth: m.between(0, 2)}
}

// newModel draws a model, and builds its reference in duck. Files go into dir.
func newModel(seed uint64, duck *engine.DuckDB, dir string) (*model, error) {
	m := &model{
		dice: dice{rand.New(rand.NewPCG(seed, 0))}, duck: duck, dir: dir, refused: map[string]object{},
		definitions: map[string]object{"tables": {}, "joins": {}, "formulas": {}},
	}
	m.inParts, m.logicGuards = m.chance(30), m.chance(30)
	m.drawTables()
	for _, t := range m.tables {
		if t.original == nil && !t.isQuery {
			if err := m.create(t); err != nil {
				return nil, err
			}
		}
	}
	// The SQL from explain gets a schema of its own, which holds only what was loaded, in row order.
	statements := []string{"CREATE SCHEMA " + schemaName}
	for i, t := range m.tables {
		if err := m.define(t, m.tables[:i]); err != nil {
			return nil, err
		}
		if t.original == nil {
			statements = append(statements, fmt.Sprintf("CREATE TABLE %s.%s AS %s", schemaName, t.name, t.loadedRows(0, math.MaxInt)))
		}
	}
	return m, duck.Exec(statements...)
}

// drawTables draws the rows of each table that has a source, with keys into the tables before it.
func (m *model) drawTables() {
	const facts = 2
	var sourced []*table
	count := m.between(1, 5) + facts
	for i := range count {
		t := &table{name: m.newName("t")}
		m.tables = append(m.tables, t)
		switch {
		case i >= count-facts:
			m.fillTable(t, oneOf(m.dice, factRows, factRows, factRows, largeRows))
		case i > 0 && m.chance(30):
			t.isQuery = m.chance(40)
			continue
		default:
			m.fillTable(t, parentRows)
		}
		sourced = append(sourced, t)
	}
	for i, t := range m.tables {
		if !slices.Contains(sourced, t) {
			if !t.isQuery {
				t.original = oneOf(m.dice, sourced...) // also a later table, as when an alias breaks a cycle
			}
			continue
		}
		for range min(2*i, oneOf(m.dice, 1, 1, 2, 3)) {
			if parent := oneOf(m.dice, m.tables[oneOf(m.dice, 0, max(0, i-2)):i]...); !parent.isQuery {
				m.addForeignKey(t, parent)
			}
		}
		if t.columns[0].unique && m.chance(25) {
			m.addParentKey(t)
		}
	}
}

// define draws a table's joins, formulas and measures, each of which may use those before it.
func (m *model) define(t *table, earlier []*table) error {
	if err := m.defineRows(t, earlier); err != nil {
		return err
	}
	for _, key := range t.foreign {
		if err := m.addJoin(t, key); err != nil {
			return err
		}
	}
	for range m.between(0, 4) {
		var err error
		if len(earlier) > 0 && m.chance(35) {
			parent := oneOf(m.dice, earlier...)
			if a, b, ok := m.columnPair(t, parent); ok {
				err = m.addJoin(t, foreignKey{parent, []*column{a}, []*column{b}})
			}
		} else if t.original == nil {
			err = m.addFormula(t)
		}
		if err != nil {
			return err
		}
	}
	if t.original == nil {
		m.addMeasures(t)
	}
	return nil
}

func (m *model) defineRows(t *table, earlier []*table) error {
	switch {
	case t.isQuery:
		return m.defineQuery(t, oneOf(m.dice, earlier...))
	case t.original != nil:
		m.definitions["tables"][t.name] = object{"alias_of": t.original.name}
		names := []string{"_row"}
		for _, c := range t.original.columns {
			if !strings.HasPrefix(c.name, "_") { // levels and leaves belong to the original's self-join
				t.columns, names = append(t.columns, c), append(names, c.name)
			}
		}
		t.measures = slices.DeleteFunc(slices.Clone(t.original.measures), aggregate.leavesItsTable)
		for _, key := range t.original.foreign {
			ownHierarchy := key.parent == t.original && m.chance(50)
			if ownHierarchy {
				key.parent = t
			}
			if ownHierarchy || slices.Contains(earlier, key.parent) {
				t.foreign = append(t.foreign, key)
			}
		}
		return m.exec(fmt.Sprintf("CREATE TABLE %s AS SELECT %s FROM %s", t.name, strings.Join(names, ", "), t.original.name))
	}
	return nil
}

func (m *model) defineQuery(t, from *table) error {
	for {
		g := m.generator()
		g.outputPrefix = t.name + "_"
		q := g.query(from)
		if q.mayFail() || slices.ContainsFunc(q.outputs, func(e expr) bool { return e.approximate }) {
			continue
		}
		m.definitions["tables"][t.name] = object{"query": q.request}
		t.stored = len(q.outputs)
		for i, e := range q.outputs {
			t.columns = append(t.columns, &column{name: g.outputName(i), valueType: e.valueType})
		}
		return m.exec(fmt.Sprintf("CREATE TABLE %s AS %s; CREATE OR REPLACE TABLE %[1]s AS SELECT rowid + 1 AS _row, * FROM %[1]s", t.name, q.sql))
	}
}

func (m *model) addFormula(t *table) error {
	g := m.generator()
	e := g.on(g.focus(route{name: root, table: t}.routes())...).expr(allKinds...)
	c := &column{name: m.newName("f"), valueType: e.valueType, values: e.samples}
	m.definitions["formulas"][t.name+"."+c.name], t.columns = object{"expression": e.text}, append(t.columns, c)
	return m.exec(fmt.Sprintf(`CREATE OR REPLACE TABLE %s AS SELECT "%s".*, (%s)::%s AS %s%s`, t.name, root, e.sql, e.sqlType(), c.name, t.from(e.sql)))
}

func (m *model) addMeasures(t *table) {
	for range m.between(0, 2) {
		measure := m.generator().aggregate(route{name: root, table: t}.routes())
		name := m.newName("m")
		m.definitions["formulas"][t.name+"."+name] = object{"expression": measure.text}
		measure.text = name
		t.measures = append(t.measures, measure)
	}
}
