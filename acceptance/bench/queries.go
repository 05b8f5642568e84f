package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

// query is one question, as each engine is asked it.
type query struct {
	Name, Kind string
	Query      json.RawMessage
	SQL        string
}

var anyJoin = regexp.MustCompile(`(LEFT )?JOIN`)

// sqlForms returns sql and, if that differs, sql with each join made a left join.
func sqlForms(sql string) []string {
	return slices.Compact([]string{sql, anyJoin.ReplaceAllString(sql, "LEFT JOIN")})
}

// session is a data set, loaded into both engines.
type session struct {
	*bench
	dir    folder
	duck   *engine.DuckDB
	server *engine.Server
}

// with loads a data set into both engines for as long as use runs.
func (b *bench) with(d dataset, use func(*session) error) (err error) {
	s := &session{bench: b}
	if s.dir, err = b.files(d); err != nil {
		return err
	}
	if s.duck, err = d.openDuckDB(s.dir); err != nil {
		return err
	}
	defer s.duck.Close()
	if s.server, err = b.openJoinmap(d, s.dir); err != nil {
		return err
	}
	defer s.server.Stop()
	return use(s)
}

// timeQueries prints a table of the chosen queries. A query that fails or differs does not stop the others.
func (s *session) timeQueries(title string, queries []query) error {
	queries = slices.DeleteFunc(slices.Clone(queries), func(q query) bool { return !s.only.MatchString(q.Name) })
	if len(queries) == 0 {
		return nil
	}
	if s.reuseDuckDB {
		title += " (DuckDB's times may be from an earlier run)"
	}
	s.printResultHeader(title)
	// One engine after the other, since joinmap may go on building a cache after it has answered.
	wants, firsts := make([]reference, len(queries)), make([]time.Duration, len(queries))
	failures := make([]error, len(queries))
	for i, q := range queries {
		wants[i], failures[i] = s.reference(q.SQL)
	}
	for i, q := range queries {
		if failures[i] == nil {
			firsts[i], failures[i] = s.timeQuery(q, wants[i].Answer, 1)
		}
	}
	var results []result
	for i, q := range queries {
		r := result{q.Name, q.Kind, timing{First: firsts[i]}, wants[i].Times}
		if failures[i] == nil {
			r.joinmap.Warm, failures[i] = s.timeQuery(q, wants[i].Answer, s.runs)
		}
		if failures[i] != nil {
			s.printRow(q.Name, "failed", "", "", "", "")
			failures[i] = fmt.Errorf("%s: %w", q.Name, failures[i])
			continue
		}
		s.printResult(r)
		results = append(results, r)
	}
	s.printMeans(results)
	if err := errors.Join(failures...); err != nil {
		return err
	}
	heap, err := s.server.Heap()
	if err != nil {
		return err
	}
	s.printf("- Go heap after these queries, with caches: %s\n", megabytes(heap))
	return s.saveProfile(func() error {
		for _, q := range queries {
			if err := s.server.Stream(http.MethodPost, engine.QueryPath(schemaName), q.Query, io.Discard); err != nil {
				return err
			}
		}
		return nil
	})
}

// timeQuery returns the median time of some runs. It checks every answer, since runs may take different plans.
func (s *session) timeQuery(q query, want engine.Answer, runs int) (time.Duration, error) {
	times := make([]time.Duration, runs)
	for run := range times {
		started := time.Now()
		body, err := s.server.Call(http.MethodPost, engine.QueryPath(schemaName), q.Query)
		if times[run] = time.Since(started); err != nil {
			return 0, err
		}
		if err := compareBody(body, want); err != nil {
			return 0, err
		}
	}
	return quantile(times, 0.5), nil
}

func compareBody(body []byte, want engine.Answer) error {
	got, err := engine.DecodeAnswer(body)
	if err != nil {
		return err
	}
	return engine.Compare(got, want)
}

// saveProfile repeats work for as long as the server takes a CPU profile, if one is asked for.
func (s *session) saveProfile(work func() error) error {
	if s.profile == "" {
		return nil
	}
	var profile bytes.Buffer
	done := make(chan error, 1)
	go func() {
		done <- s.server.Debug(fmt.Sprintf("/debug/pprof/profile?seconds=%.0f", math.Ceil(s.duration.Seconds())), &profile)
	}()
	for len(done) == 0 {
		if err := work(); err != nil {
			return err
		}
	}
	if err := <-done; err != nil {
		return err
	}
	return os.WriteFile(s.profile, profile.Bytes(), 0o600)
}
