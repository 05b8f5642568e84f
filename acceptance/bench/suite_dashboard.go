package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

//go:embed workloads/dashboard.json
var dashboardWorkload []byte

const (
	demoSchema       = "shop"
	dashboardClients = 32
)

// largeQueries are the two of the TPC-H workload that run, over and over, beside the small ones.
var largeQueries = []string{"q1", "top_parts"}

// probe is a query whose answer has been checked, with the bytes that its answer must hold from then on.
type probe struct {
	path string
	body json.RawMessage
	rows json.RawMessage
}

func (b *bench) dashboardSuite() error {
	var small []query
	if err := json.Unmarshal(dashboardWorkload, &small); err != nil {
		return err
	}
	data, large, err := b.tpch()
	if err != nil {
		return err
	}
	large = slices.DeleteFunc(large, func(q query) bool { return !slices.Contains(largeQueries, q.Name) })
	return b.with(data, func(s *session) error {
		if err := s.copyDemo(); err != nil {
			return err
		}
		smallProbes, err := s.probes(demoSchema, small)
		if err != nil {
			return err
		}
		largeProbes, err := s.probes(schemaName, large)
		if err != nil {
			return err
		}
		s.printHeader(fmt.Sprintf("Small queries on the demo data, from %d clients on the same cores", dashboardClients),
			"Beside them", "Queries a second", "Median", "p99", "Large queries answered")
		if err := s.timeDashboard("nothing", smallProbes, nil); err != nil {
			return err
		}
		if err := s.timeDashboard(fmt.Sprintf("two TPC-H queries at scale %g", b.scale), smallProbes, largeProbes); err != nil {
			return err
		}
		return s.saveProfile(func() error {
			_, _, err := s.drive(smallProbes, nil)
			return err
		})
	})
}

// copyDemo gives the session's server the demo's model and rows, and DuckDB views of those rows.
func (s *session) copyDemo() error {
	files := folder(s.dir.path("files", demoSchema))
	if err := files.empty(); err != nil {
		return err
	}
	return engine.WithDemo(s.binary, string(files), func(demo *engine.Server) error {
		definitions, err := demo.Call(http.MethodGet, engine.SchemaPath(demoSchema)+"/model", nil)
		if err != nil {
			return err
		}
		var shop model
		if err := json.Unmarshal(definitions, &shop); err != nil {
			return err
		}
		for name, t := range shop.Tables {
			rows, err := demo.Call(http.MethodPost, engine.QueryPath(demoSchema)+"?format=parquet", map[string]any{"from": name, "select": []string{"*"}})
			if err != nil {
				return err
			}
			t.Source.Path = filepath.Join(demoSchema, name+".parquet")
			shop.Tables[name] = t
			file := s.dir.path("files", t.Source.Path)
			if err := os.WriteFile(file, rows, 0o600); err != nil {
				return err
			}
			if err := s.duck.Exec(fmt.Sprintf("CREATE TEMP VIEW shop_%s AS FROM %s", name, engine.Quote(file))); err != nil {
				return err
			}
		}
		return s.server.Load(demoSchema, shop)
	})
}

func (s *session) probes(schema string, queries []query) ([]probe, error) {
	var probes []probe
	for _, q := range queries {
		want, err := s.duck.Query(q.SQL)
		if err != nil {
			return nil, err
		}
		p := probe{path: engine.QueryPath(schema), body: q.Query}
		body, err := s.server.Call(http.MethodPost, p.path, p.body)
		if err != nil {
			return nil, err
		}
		if err := compareBody(body, want); err != nil {
			return nil, fmt.Errorf("%s: %w", q.Name, err)
		}
		if err := json.Unmarshal(body, &struct{ Rows *json.RawMessage }{&p.rows}); err != nil {
			return nil, err
		}
		probes = append(probes, p)
	}
	return probes, nil
}

func (s *session) timeDashboard(beside string, small, large []probe) error {
	started := time.Now()
	times, largeTimes, err := s.drive(small, large)
	if err != nil {
		return err
	}
	s.printRow(beside, fmt.Sprintf("%.0f", float64(len(times))/time.Since(started).Seconds()),
		milliseconds(quantile(times, 0.5)), milliseconds(quantile(times, 0.99)), fmt.Sprint(len(largeTimes)))
	return nil
}

// drive runs the dashboard's clients, and one more for each large query, for the set duration.
func (s *session) drive(small, large []probe) (smallTimes, largeTimes []time.Duration, err error) {
	limit, cancel := context.WithTimeout(context.Background(), s.duration)
	defer cancel()
	clients, running := errgroup.WithContext(limit)
	times := make([][]time.Duration, dashboardClients+len(large))
	for client := range times {
		turn := small
		if client >= dashboardClients {
			turn = large[client-dashboardClients:][:1]
		}
		clients.Go(func() error {
			var body bytes.Buffer
			for n := client; n == client || running.Err() == nil; n++ {
				p, started := turn[n%len(turn)], time.Now()
				body.Reset()
				if err := s.server.Stream(http.MethodPost, p.path, p.body, &body); err != nil {
					return err
				}
				times[client] = append(times[client], time.Since(started))
				if !bytes.Contains(body.Bytes(), p.rows) {
					return fmt.Errorf("under load, the answer to %s became %s", p.body, &body)
				}
			}
			return nil
		})
	}
	err = clients.Wait()
	return slices.Concat(times[:dashboardClients]...), slices.Concat(times[dashboardClients:]...), err
}
