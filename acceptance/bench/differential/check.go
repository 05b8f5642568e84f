package differential

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

// shownRows is how many rows of each answer a failure prints.
const shownRows = 8

// newQuery draws the query of the given number, which depends on no other, and has DuckDB answer it.
// An empty answer tests little, so it gets a second draw.
func (m *model) newQuery(seed uint64, number int) (q *query, err error) {
	d := dice{rand.New(rand.NewPCG(seed, uint64(number)+1))}
	for range 2 {
		q = m.drawQuery(d)
		if err = m.answer(q); err != nil || len(q.want.Rows)+len(q.codes) > 0 {
			break
		}
	}
	return q, err
}

func (m *model) answer(q *query) (err error) {
	for _, conflict := range q.conflicts {
		found, err := m.duck.Query(conflict)
		if err != nil && !q.mayOverflow {
			return err
		}
		if len(found.Rows) > 0 {
			q.codes = append(q.codes, "invalid")
		}
	}
	q.want, err = m.duck.Query(q.sql)
	if err != nil && q.mayOverflow && strings.Contains(err.Error(), "Overflow") {
		q.codes, err = append(q.codes, "overflow"), nil
	}
	return err
}

// check runs q on joinmap, and with explain also runs joinmap's own SQL for it on DuckDB.
func (m *model) check(server *engine.Server, q *query, explain bool) error {
	got, err := server.Query(schemaName, q.request)
	if len(q.codes) > 0 {
		if !isProblem(err, q.codes...) {
			return fmt.Errorf("want a failure with a code of %v, but got %d rows and the error: %w", q.codes, len(got.Rows), err)
		}
		return nil
	}
	if err != nil {
		return err
	}
	if err := compare(got, q.want); err != nil {
		return err
	}
	for i, column := range got.Columns {
		e := q.outputs[i]
		if column.Kind() != string(e.kind) || e.kind == decimal && !strings.HasSuffix(column.Type, fmt.Sprintf(",%d)", e.scale)) {
			return fmt.Errorf("%s has type %s, want %s", column.Name, column.Type, e.sqlType())
		}
	}
	if !explain {
		return nil
	}
	return m.checkExplanation(server, q, got)
}

func compare(got, want engine.Answer) error {
	if err := engine.Compare(got, want); err != nil {
		return fmt.Errorf("%w\njoinmap: %s\nDuckDB: %s", err, got.Head(shownRows), want.Head(shownRows))
	}
	return nil
}

func (m *model) checkExplanation(server *engine.Server, q *query, got engine.Answer) error {
	body, err := server.Call(http.MethodPost, engine.QueryPath(schemaName)+"?explain=true", q.request)
	if err != nil {
		return err
	}
	var explanation struct{ SQL string }
	if err := json.Unmarshal(body, &explanation); err != nil {
		return err
	}
	want, err := m.duck.Query(explanation.SQL)
	if err == nil {
		err = compare(got, want)
	}
	if err != nil {
		return fmt.Errorf("the SQL from explain: %w\n%s", err, explanation.SQL)
	}
	return nil
}
