package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

//go:embed workloads/wide.sql
var wideSQL string

//go:embed workloads/wide.json
var wideWorkload []byte

const (
	// smallShare is how many times smaller the small data set is than the large one.
	smallShare = 100
	// eventsPerScale is the number of events that wide.sql makes at scale 1.
	eventsPerScale = 2_000_000
)

// wideLists are the long lists of the workload, each with the SQL that picks its values.
var wideLists = map[string]string{
	"{visits}":   "SELECT DISTINCT visit FROM events ORDER BY hash(visit) LIMIT 10000",
	"{accounts}": "SELECT id FROM accounts WHERE hash(id) % 2 = 0 ORDER BY hash(id) LIMIT 5000",
}

func (b *bench) wideSuite() error {
	var workload struct {
		Model   model
		Queries []query
	}
	if err := json.Unmarshal(wideWorkload, &workload); err != nil {
		return err
	}
	var failures []error
	for _, scale := range []float64{b.scale / smallShare, b.scale} {
		failures = append(failures, b.with(dataset{name: "wide", scale: scale, generate: wideSQL, model: workload.Model}, func(s *session) error {
			events := int(scale * eventsPerScale)
			queries, err := s.fillIn(workload.Queries, events)
			if err != nil {
				return err
			}
			err = s.timeQueries(fmt.Sprintf("Each feature, on %d events", events), queries)
			if scale == b.scale {
				err = errors.Join(err, s.timeExports(min(events/10, exportRows)))
			}
			return err
		}))
	}
	return errors.Join(failures...)
}

// fillIn replaces the workload's placeholders, which joinmap's queries hold as JSON strings and DuckDB's as they are.
func (s *session) fillIn(queries []query, events int) ([]query, error) {
	middle := fmt.Sprint(events / 2)
	inJSON, inSQL := []string{`"{middle}"`, middle}, []string{"{middle}", middle}
	for placeholder, pick := range wideLists {
		picked, err := s.duck.Query(pick)
		if err != nil {
			return nil, err
		}
		var values []string
		for _, row := range picked.Rows {
			if text, ok := row[0].(string); ok {
				values = append(values, engine.Quote(text))
			} else {
				values = append(values, fmt.Sprint(row[0]))
			}
		}
		list := strings.Join(values, ", ")
		inJSON = append(inJSON, `"`+placeholder+`"`, "["+strings.ReplaceAll(list, "'", `"`)+"]")
		inSQL = append(inSQL, placeholder, list)
	}
	var filled []query
	for _, q := range queries {
		q.Query = json.RawMessage(strings.NewReplacer(inJSON...).Replace(string(q.Query)))
		q.SQL = strings.NewReplacer(inSQL...).Replace(q.SQL)
		q.Kind = "features"
		filled = append(filled, q)
	}
	return filled, nil
}
