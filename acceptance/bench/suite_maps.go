package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

//go:embed workloads/maps.sql
var mapsSQL string

// dataMap is one join, as joinmap defines it and as DuckDB's FROM clause of child c and parent p.
type dataMap struct{ name, child, join, from string }

var dataMaps = []dataMap{
	{"integer_sorted", "lines", `{"parent": "orders", "conditions": [{"child": "order_key", "parent": "order_key"}]}`,
		"lines c JOIN orders p USING (order_key)"},
	{"integer_random", "lines", `{"parent": "parts", "conditions": [{"child": "part_key", "parent": "part_key"}]}`,
		"lines c JOIN parts p USING (part_key)"},
	{"composite", "lines", `{"parent": "supplies", "conditions": [{"child": "part_key", "parent": "part_key"},
		{"child": "supplier_key", "parent": "supplier_key"}]}`,
		"lines c JOIN supplies p USING (part_key, supplier_key)"},
	{"string", "lines", `{"parent": "parts", "conditions": [{"child": "sku", "parent": "sku"}]}`,
		"lines c JOIN parts p USING (sku)"},
	{"as_of", "sales", `{"parent": "prices", "conditions": [{"child": "product", "parent": "product"},
		{"child": "sold_at", "op": ">=", "parent": "since"}], "filters": [{"column": "since", "op": "last_version"}]}`,
		"sales c ASOF JOIN prices p ON c.product = p.product AND c.sold_at >= p.since"},
}

func (b *bench) mapsSuite() error {
	tables := fileTables("lines.parquet", "orders.parquet", "parts.parquet", "supplies.parquet", "prices.parquet", "sales.parquet")
	return b.with(dataset{name: "maps", scale: b.scale, generate: mapsSQL, model: model{Tables: tables}}, func(s *session) error {
		s.printResultHeader(fmt.Sprintf("Building one map, against DuckDB storing the same row pairs, scale %g", b.scale))
		for _, m := range dataMaps {
			if !s.only.MatchString(m.name) {
				continue
			}
			r, err := s.timeMap(m)
			if err != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
			s.printResult(r)
		}
		return nil
	})
}

func (s *session) timeMap(m dataMap) (r result, err error) {
	r.name = m.name
	var forms []task
	for _, from := range sqlForms(m.from) {
		forms = append(forms, func() (time.Duration, error) {
			if err := s.duck.Exec("DROP TABLE IF EXISTS pairs", "CHECKPOINT"); err != nil {
				return 0, err
			}
			return whole(func() error {
				return s.duck.Exec("CREATE TABLE pairs AS SELECT c.rowid AS child, p.rowid AS parent FROM " + from)
			})()
		})
	}
	if r.duckDB, err = measure(min(s.runs, buildRuns), forms...); err != nil {
		return r, err
	}
	path := engine.SchemaPath(schemaName) + "/tables/" + m.child + "/joins/p"
	checked := false
	build := func() (time.Duration, error) {
		elapsed, err := whole(func() error { return s.server.Stream(http.MethodPut, path, json.RawMessage(m.join), io.Discard) })()
		if err != nil {
			return 0, err
		}
		if !checked {
			checked, err = true, s.comparePairs(m.child)
		}
		return elapsed, errors.Join(err, s.server.Stream(http.MethodDelete, path, nil, io.Discard))
	}
	if r.joinmap, err = measure(min(s.runs, buildRuns), build); err != nil {
		return r, err
	}
	return r, s.saveProfile(func() error { _, err := build(); return err })
}

// comparePairs has DuckDB compare every pair of joinmap's map with its own.
func (s *session) comparePairs(child string) error {
	file, err := os.Create(s.dir.path("pairs.parquet"))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	pairs := map[string]any{"from": child, "select": []string{"id as child", "p.id as parent"}, "where": "p.id is not null"}
	err = s.server.Stream(http.MethodPost, engine.QueryPath(schemaName)+"?format=parquet", pairs, file)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	differing, err := s.duck.Query(fmt.Sprintf(`FROM %s j POSITIONAL JOIN (FROM pairs WHERE parent IS NOT NULL ORDER BY child) d
		WHERE j.child IS DISTINCT FROM d.child OR j.parent IS DISTINCT FROM d.parent LIMIT 5`, engine.Quote(file.Name())))
	if err == nil && len(differing.Rows) > 0 {
		err = fmt.Errorf("row pairs differ (joinmap's child and parent, then DuckDB's): %s", differing.Head(len(differing.Rows)))
	}
	return err
}
