package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

const (
	// buildRuns is the most warm runs of a load or a map, each of which takes seconds.
	buildRuns = 3
	// heapInterval is how often the heap is read during a load. Each reading briefly stops the server.
	heapInterval = 20 * time.Millisecond
	// csvShare makes the CSV file TPC-H's lineitem at scale 1, which is 780 MB, when the benchmark's scale is 5.
	csvShare = 5
)

func (b *bench) loadSuite() error {
	data, _, err := b.tpch()
	if err != nil {
		return err
	}
	return b.timeLoad(fmt.Sprintf("Loading TPC-H from Parquet, scale %g; joinmap also builds every map", b.scale), data)
}

func (b *bench) csvSuite() error {
	data, _, err := b.tpch()
	if err != nil {
		return err
	}
	data.name, data.scale, data.model = "csv", b.scale/csvShare, model{Tables: fileTables("lineitem.csv")}
	return b.timeLoad(fmt.Sprintf("Loading TPC-H's lineitem from CSV, scale %g, with inferred types", data.scale), data)
}

// timeLoad loads a data set into an empty store and an empty database, and compares what they then hold.
func (b *bench) timeLoad(title string, d dataset) error {
	dir, err := b.files(d)
	if err != nil {
		return err
	}
	store, database := folder(dir.path("load-joinmap")), folder(dir.path("load-duckdb"))
	defer os.RemoveAll(string(store))
	defer os.RemoveAll(string(database))
	r := result{name: d.name}
	r.duckDB, err = measure(min(b.runs, buildRuns), func() (time.Duration, error) {
		if err := database.empty(); err != nil {
			return 0, err
		}
		duck, err := engine.OpenDuckDB(database.path("data.duckdb"))
		if err != nil {
			return 0, err
		}
		defer duck.Close()
		return whole(func() error { return duck.Exec(d.loadStatements(dir)...) })()
	})
	if err != nil {
		return err
	}
	var peak uint64
	r.joinmap, err = measure(min(b.runs, buildRuns), func() (time.Duration, error) {
		if err := store.empty(); err != nil {
			return 0, err
		}
		server, err := b.serve(dir, string(store))
		if err != nil {
			return 0, err
		}
		defer server.Stop()
		return watchHeap(server, &peak, whole(func() error { return server.Load(schemaName, d.model) }))
	})
	if err != nil {
		return err
	}
	server, err := b.serve(dir, string(store))
	if err != nil {
		return err
	}
	defer server.Stop()
	idle, err := server.Heap()
	if err != nil {
		return err
	}
	if err := compareTables(d, server, database.path("data.duckdb")); err != nil {
		return err
	}
	b.printResultHeader(title)
	b.printResult(r)
	b.printf("\n- Peak Go heap while loading: %s\n- Ready after a restart: %s ms\n- Go heap before the first query: %s\n",
		megabytes(peak), milliseconds(server.Startup), megabytes(idle))
	return nil
}

// watchHeap runs work, and raises peak to the most heap that it sees meanwhile.
func watchHeap(server *engine.Server, peak *uint64, work task) (time.Duration, error) {
	stop, stopped := make(chan struct{}), make(chan error)
	go func() {
		for {
			heap, err := server.Heap()
			*peak = max(*peak, heap)
			if err == nil {
				select {
				case <-time.After(heapInterval):
					continue
				case <-stop:
				}
			}
			stopped <- err
			return
		}
	}()
	elapsed, err := work()
	close(stop)
	return elapsed, errors.Join(err, <-stopped)
}

// compareTables compares, for every column, its count, its least and greatest value, and a sum over all its values.
func compareTables(d dataset, server *engine.Server, database string) error {
	duck, err := engine.OpenDuckDB(database)
	if err != nil {
		return err
	}
	defer duck.Close()
	for _, name := range slices.Sorted(maps.Keys(d.model.Tables)) {
		columns, err := duck.Query("SELECT column_name, column_type FROM (DESCRIBE " + name + ")")
		if err != nil {
			return err
		}
		var figures []string
		for _, column := range columns.Rows {
			value, term := "%s", "%s"
			switch column[1] {
			case "VARCHAR":
				term = "length(%s)"
			case "DATE":
				term = "year(%[1]s) * month(%[1]s) + day(%[1]s)"
			case "DOUBLE": // DuckDB infers it where joinmap infers a decimal
				value = "cast(%s as decimal(18,2))"
			}
			value = fmt.Sprintf(value, column[0])
			figures = append(figures, "count("+value+")", "min("+value+")", "max("+value+")", "sum("+fmt.Sprintf(term, value)+")")
		}
		want, err := duck.Query("SELECT " + strings.Join(figures, ", ") + " FROM " + name)
		if err != nil {
			return err
		}
		got, err := server.Query(schemaName, map[string]any{"from": name, "select": figures})
		if err == nil {
			err = engine.Compare(got, want)
		}
		if err != nil {
			return fmt.Errorf("table %s: %w", name, err)
		}
	}
	return nil
}
