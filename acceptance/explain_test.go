//go:build unix

package acceptance

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

type typedColumn struct{ Name, Type string }

func explainFile(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", "explain", name))
	check(t, err)
	return string(text)
}

// inShop sends a request about the schema shop, which must succeed, and decodes the answer.
func inShop(t *testing.T, s *server, r request, into any) {
	t.Helper()
	r.path = "/v1/schemas/shop" + r.path
	got, err := s.send(r, adminToken)
	check(t, err)
	if got.status >= http.StatusMultipleChoices {
		t.Fatalf("%s %s %s: %d %s", r.method, r.path, r.body, got.status, got.body)
	}
	decoder := json.NewDecoder(strings.NewReader(got.body))
	decoder.UseNumber()
	check(t, decoder.Decode(into))
}

// loadShop gives both servers the same tables. PostgreSQL gets only their loaded columns.
func loadShop(t *testing.T, s *server, database *postgres) {
	var model struct {
		Tables map[string]struct{ Columns []typedColumn }
	}
	check(t, json.Unmarshal([]byte(explainFile(t, "model.json")), &model))
	inShop(t, s, request{http.MethodPut, "", jsonType, "{}"}, new(any))
	inShop(t, s, request{http.MethodPut, "/model", jsonType, explainFile(t, "model.json")}, new(any))
	database.cells(t, "CREATE SCHEMA shop")
	types := strings.NewReplacer("integer", "bigint", "double", "double precision", "string", "text")
	for name, table := range model.Tables {
		var columns []string
		for _, column := range table.Columns {
			columns = append(columns, `"`+strings.ReplaceAll(column.Name, `"`, `""`)+`" `+types.Replace(column.Type))
		}
		if len(columns) == 0 {
			continue // an alias
		}
		rows := explainFile(t, name+".csv")
		inShop(t, s, request{http.MethodPut, "/tables/" + name + "/data", fileType, rows}, new(any))
		database.cells(t, fmt.Sprintf("CREATE TABLE shop.%s (%s)", name, strings.Join(columns, ", ")))
		load := database.psql(t, `\copy shop.`+name+" FROM PSTDIN (FORMAT csv, HEADER)")
		load.Stdin = strings.NewReader(rows)
		succeed(t, load)
	}
}

func sameAsPostgres(value any, typ, cell string) bool {
	text := fmt.Sprint(value)
	switch {
	case value == nil || cell == postgresNull:
		return value == nil && cell == postgresNull
	case typ == "boolean":
		return text[:1] == cell
	case typ == "double":
		a, errA := strconv.ParseFloat(text, 64)
		b, errB := strconv.ParseFloat(cell, 64)
		return errA == nil && errB == nil && math.Abs(a-b) <= 1e-13*math.Abs(a)
	case typ == "timestamp":
		return strings.Replace(text, "T", " ", 1) == cell
	case typ == "timestamptz":
		a, errA := time.Parse(time.RFC3339, text)
		b, errB := time.Parse(time.RFC3339, strings.Replace(cell, " ", "T", 1))
		return errA == nil && errB == nil && a.Equal(b)
	}
	return text == cell
}

func TestPostgresRunsExplainedSQLToTheSameAnswer(t *testing.T) {
	t.Parallel()
	database, s := startPostgres(t), startServer(t)
	loadShop(t, s, database)
	for i, query := range slices.Collect(strings.Lines(explainFile(t, "queries.jsonl"))) {
		t.Run(fmt.Sprint("line ", i+1), func(t *testing.T) {
			var want struct {
				Columns []typedColumn
				Rows    [][]any
			}
			var explanation struct{ SQL string }
			inShop(t, s, request{http.MethodPost, "/query", jsonType, query}, &want)
			inShop(t, s, request{http.MethodPost, "/query?explain=true", jsonType, query}, &explanation)
			values, cells := slices.Concat(want.Rows...), database.cells(t, explanation.SQL)
			if len(values) == 0 || len(cells) != len(values) {
				t.Fatalf("joinmap: %v\nPostgreSQL: %q\n%s", want.Rows, cells, explanation.SQL)
			}
			for at, value := range values {
				if column := want.Columns[at%len(want.Columns)]; !sameAsPostgres(value, column.Type, cells[at]) {
					t.Errorf("row %d, %s: joinmap has %v, PostgreSQL %q", at/len(want.Columns)+1, column.Name, value, cells[at])
				}
			}
			if t.Failed() {
				t.Log(explanation.SQL)
			}
		})
	}
}
