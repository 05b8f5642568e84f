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
	var results []result
	var failures []error
	for _, q := range queries {
		r, err := s.timeQuery(q)
		if err != nil {
			s.printRow(q.Name, "failed", "", "", "", "")
			failures = append(failures, fmt.Errorf("%s: %w", q.Name, err))
			continue
		}
		s.printResult(r)
		results = append(results, r)
	}
	s.printMeans(results)
	if len(failures) > 0 {
		return errors.Join(failures...)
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

// timeQuery checks the answer of every run, since a first run and a warm one may take different plans.
func (s *session) timeQuery(q query) (result, error) {
	want, err := s.reference(q.SQL)
	if err != nil {
		return result{}, err
	}
	var bodies [][]byte
	times, err := measure(s.runs, whole(func() error {
		body, err := s.server.Call(http.MethodPost, engine.QueryPath(schemaName), q.Query)
		bodies = append(bodies, body)
		return err
	}))
	if err != nil {
		return result{}, err
	}
	for run, body := range bodies {
		if err := compareBody(body, want.Answer); err != nil {
			return result{}, fmt.Errorf("run %d: %w", run+1, err)
		}
	}
	return result{q.Name, q.Kind, times, want.Times}, nil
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
