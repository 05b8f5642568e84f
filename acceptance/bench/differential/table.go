package differential

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

// table is a table of the model. Its twin in DuckDB also holds _row, each formula, and each join as the parent's _row.
type table struct {
	name      string
	rows      int
	original  *table // of an alias
	isQuery   bool
	columns   []*column // those from its source first
	stored    int       // how many columns come from its source
	key       func(n int) string
	foreign   []foreignKey
	joins     []*join
	measures  []aggregate
	hierarchy bool
}

type column struct {
	valueType
	name   string
	values []string // of a column from a source
	unique bool
}

// foreignKey is a set of columns whose values were drawn from those of another table's.
type foreignKey struct {
	parent           *table
	columns, targets []*column
}

// source returns the table whose rows t has.
func (t *table) source() *table {
	if t.original != nil {
		return t.original
	}
	return t
}

// fillTable draws a table's key and other columns.
func (m *model) fillTable(t *table, most int) {
	t.rows = oneOf(m.dice, m.between(2, 30), m.between(30, 300), m.between(most/3, most), m.between(most/3, most))
	if m.chance(12) {
		t.rows = oneOf(m.dice, 0, 1, 64, 128, 256, 257) // empty, or at the end of a segment
	}
	id := &column{name: "id", unique: true}
	id.valueType, t.key = m.keyType()
	for n := range t.rows {
		id.values = append(id.values, t.key(n))
	}
	if m.chance(50) {
		m.Shuffle(t.rows, func(i, j int) { id.values[i], id.values[j] = id.values[j], id.values[i] })
	}
	if t.rows > 0 && m.chance(25) {
		id.unique = false
		for range m.between(1, 1+t.rows/4) {
			id.values[m.IntN(t.rows)] = oneOf(m.dice, null, oneOf(m.dice, id.values...), oneOf(m.dice, id.values...))
		}
	}
	t.columns = []*column{id}
	kinds := []kind{integer, decimal, text}
	for range m.between(2, 6) {
		kinds = append(kinds, oneOf(m.dice, allKinds...))
	}
	for _, k := range kinds {
		t.columns = append(t.columns, m.drawColumn(k, t.rows))
	}
}

func (m *model) drawColumn(k kind, rows int) *column {
	c := &column{name: m.newName("c"), valueType: m.valueType(k, m.chance(20))}
	pool := make([]string, oneOf(m.dice, 1, 2, 5, 5, 20, 20, 300, rows+1))
	for i := range pool {
		if pool[i] = m.value(c.valueType); k == text && len(pool) > 20 {
			pool[i] += fmt.Sprint(i)
		}
	}
	if m.chance(30) {
		slices.Sort(pool)
	}
	for _, at := range m.draws(rows, len(pool)) {
		c.values = append(c.values, pool[at])
	}
	if len(pool) > rows && m.chance(50) {
		c.values = pool[:rows]
	}
	if m.chance(25) { // a run of few, small values, which its segments store in another way than the rest
		few, first := []string{m.likely(expr{valueType: c.valueType}), m.likely(expr{valueType: c.valueType})}, m.IntN(rows+1)
		for i := range c.values[first:m.between(first, rows)] {
			c.values[first+i] = oneOf(m.dice, few...)
		}
	}
	m.addNulls(c)
	return c
}

// draws returns count numbers below limit: even or skewed, and in order or not.
func (d dice) draws(count, limit int) []int {
	numbers, skewed := make([]int, count), d.chance(30)
	for i := range numbers {
		if numbers[i] = d.IntN(limit); skewed {
			numbers[i] = d.IntN(d.IntN(numbers[i]+1) + 1)
		}
	}
	if d.chance(40) {
		slices.Sort(numbers)
	}
	return numbers
}

// addNulls scatters nulls over the column, or fills a run of rows with them, or leaves it without.
func (d dice) addNulls(c *column) {
	percent, first, end := oneOf(d, 0, 0, 0, 2, 15, 50), 0, len(c.values)
	if d.chance(8) {
		percent, first = 100, oneOf(d, 0, d.IntN(end+1))
		end = oneOf(d, end, d.between(first, end))
	}
	for i := first; i < end; i++ {
		if d.chance(percent) {
			c.values[i] = null
		}
	}
}

// addForeignKey adds to t one or two columns that point at parent's rows, with some orphans.
func (m *model) addForeignKey(t, parent *table) {
	from := parent.source()
	key := foreignKey{parent: parent, targets: from.columns[:1:1]}
	if m.chance(35) {
		other := oneOf(m.dice, from.columns[1:4]...)
		key.targets = oneOf(m.dice, []*column{other}, []*column{from.columns[0], other}, from.columns[1:4:4])
	}
	rows, orphans := m.draws(t.rows, max(from.rows, 1)), oneOf(m.dice, 0, 0, 5, 30)
	for _, target := range key.targets {
		c := &column{name: m.newName("k"), valueType: target.valueType}
		mixedCase := c.kind == text && m.chance(20)
		for _, row := range rows {
			value := m.value(target.valueType)
			if from.rows > 0 && !m.chance(orphans) {
				value = target.values[row]
			} else if target == from.columns[0] {
				value = from.key(from.rows + m.IntN(20))
			}
			if mixedCase && value != null && m.chance(50) {
				value = strings.Map(unicode.ToUpper, value)
			}
			c.values = append(c.values, value)
		}
		if wider := map[kind]kind{integer: decimal, date: timestamp}[c.kind]; wider != "" && m.chance(15) {
			c.kind = wider
		}
		m.addNulls(c)
		key.columns = append(key.columns, c)
	}
	t.columns, t.foreign = append(t.columns, key.columns...), append(t.foreign, key)
}

// addParentKey adds a column that makes t's rows a forest, in which parents may come before or after their children.
func (m *model) addParentKey(t *table) {
	id := t.columns[0]
	c := &column{name: m.newName("k"), valueType: id.valueType, values: make([]string, t.rows)}
	order, reach := m.Perm(t.rows), oneOf(m.dice, t.rows, t.rows/10+1)
	for rank, row := range order {
		if rank > 0 && m.chance(95) {
			c.values[row] = id.values[order[m.between(max(0, rank-reach), rank-1)]]
		} else {
			c.values[row] = oneOf(m.dice, null, id.values[row], t.key(t.rows))
		}
	}
	t.columns, t.foreign = append(t.columns, c), append(t.foreign, foreignKey{t, []*column{c}, []*column{id}})
}

// create puts the table's rows into DuckDB.
func (m *model) create(t *table) error {
	t.stored = len(t.columns)
	records := make([][]string, t.rows)
	types := []string{"_row: 'BIGINT'"}
	for row := range records {
		records[row] = []string{fmt.Sprint(row + 1)}
	}
	for _, c := range t.columns {
		types = append(types, fmt.Sprintf("%s: '%s'", c.name, strings.Replace(c.declared(), string(integer), "BIGINT", 1)))
		for row, value := range c.values {
			records[row] = append(records[row], value)
		}
	}
	var content strings.Builder
	if err := csv.NewWriter(&content).WriteAll(records); err != nil {
		return err
	}
	file := m.path(t.name + ".csv")
	if err := os.WriteFile(file, []byte(content.String()), 0o600); err != nil {
		return err
	}
	return m.exec(fmt.Sprintf(`CREATE TABLE %s AS FROM read_csv(%s, auto_detect = false, header = false, nullstr = '%s', columns = {%s})`,
		t.name, engine.Quote(file), null, strings.Join(types, ", ")))
}

// loadedRows returns the SQL for the table's source: its rows after the first `skip`, up to and with row `last`.
func (t *table) loadedRows(skip, last int) string {
	var names []string
	for _, c := range t.columns[:t.stored] {
		names = append(names, c.name)
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE _row > %d AND _row <= %d ORDER BY _row", strings.Join(names, ", "), t.name, skip, last)
}

// writeParquet saves loadedRows, and returns the file's path.
func (m *model) writeParquet(t *table, skip, last int) (string, error) {
	file := m.path(fmt.Sprintf("%s-%d.parquet", t.name, skip))
	return file, m.duck.Exec(fmt.Sprintf("COPY (%s) TO %s", t.loadedRows(skip, last), engine.Quote(file)))
}
