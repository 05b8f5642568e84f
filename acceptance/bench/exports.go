package main

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

// exportRows is the most rows that are exported: a million, which a spreadsheet still holds.
const exportRows = 1_000_000

// export is an output format, with the options by which DuckDB's COPY writes the like, and a reader to check it.
type export struct {
	format, copyOptions string
	read                func(s *session, body []byte, columns []engine.Column) (engine.Answer, error)
}

var exports = []export{
	{"json", "FORMAT json", readJSON},
	{"objects", "FORMAT json, ARRAY true", readObjects},
	{"csv", "FORMAT csv", readCSV},
	{"parquet", "FORMAT parquet", readParquet},
	{"arrow", "", readArrow},
	{"xlsx", "", readSheet},
}

// timeExports times the first rows of events, with a parent's column, in each format.
// DuckDB may give them in any order. Against Arrow it only builds its own result, and it has no xlsx built in.
func (s *session) timeExports(rows int) error {
	var chosen []export
	for _, e := range exports {
		if s.only.MatchString("out_" + e.format) {
			chosen = append(chosen, e)
		}
	}
	if len(chosen) == 0 {
		return nil
	}
	request := map[string]any{
		"from": "events", "select": []string{"id", "happened", "kind", "amount", "latency", "account.name"}, "where": fmt.Sprint("id < ", rows),
	}
	sql := fmt.Sprint("SELECT e.id, happened, kind, amount, latency, name FROM events e LEFT JOIN accounts a ON account_id = a.id WHERE e.id < ", rows)
	want, err := s.duck.Query(sql + " ORDER BY 1")
	if err != nil {
		return err
	}
	want.Columns = []engine.Column{
		{Name: "id", Type: "integer"}, {Name: "happened", Type: "timestamptz"}, {Name: "kind", Type: "string"},
		{Name: "amount", Type: "decimal"}, {Name: "latency", Type: "double"}, {Name: "name", Type: "string"},
	}
	s.printResultHeader(fmt.Sprintf("%d rows out", rows))
	var failures []error
	for _, e := range chosen {
		if err := s.timeExport(e, request, sql, want); err != nil {
			failures = append(failures, fmt.Errorf("out_%s: %w", e.format, err))
		}
	}
	return errors.Join(failures...)
}

func (s *session) timeExport(e export, request any, sql string, want engine.Answer) (err error) {
	r := result{name: "out_" + e.format}
	if e.copyOptions != "" {
		file := s.dir.path("export")
		defer os.Remove(file)
		sql = fmt.Sprintf("COPY (%s) TO %s (%s)", sql, engine.Quote(file), e.copyOptions)
	}
	if e.format != "xlsx" {
		if r.duckDB, err = measure(s.runs, whole(func() error { return s.duck.Exec(sql) })); err != nil {
			return err
		}
	}
	var body bytes.Buffer
	fetch := func() error {
		body.Reset()
		return s.server.Stream(http.MethodPost, engine.QueryPath(schemaName)+"?format="+e.format, request, &body)
	}
	if r.joinmap, err = measure(s.runs, whole(fetch)); err != nil {
		return err
	}
	got, err := e.read(s, body.Bytes(), want.Columns)
	if err != nil {
		return err
	}
	if err := engine.Compare(got, want); err != nil {
		return err
	}
	s.printResult(r)
	return s.saveProfile(fetch)
}
