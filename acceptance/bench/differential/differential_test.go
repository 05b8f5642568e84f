package differential

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

const (
	queriesPerModel = 100
	// failuresPerModel ends a model's run early, since one fault mostly fails many of its queries.
	failuresPerModel = 5
	// Models run in parallel, on one thread each. DuckDB keeps only the rewrites that make joins quick: the others
	// cost more than they save on small tables, and one of them fails on some valid queries.
	duckDBSettings = `SET threads = 1;
		SET VARIABLE idle = (SELECT string_agg(name, ',') FROM duckdb_optimizers()
			WHERE name NOT IN ('filter_pushdown', 'join_order', 'unused_columns', 'deliminator'));
		SET disabled_optimizers = getvariable('idle')`
)

var (
	seedFlag    = flag.Uint64("seed", 1, "seed of the first model; each next model has the next seed")
	queriesFlag = flag.Int("queries", 2000, "how many queries to run")
	onlyFlag    = flag.Int("only", -1, "run only the query of this `number` in the first model, and print the model")
	explainFlag = flag.Int("explain", 5, "run the SQL from explain for one in this many queries; 0 for none")
	binaryFlag  = flag.String("binary", "", "joinmap `binary` (default: build it from this checkout)")
	serveFlag   = flag.String("serve-flags", "", "`flags` for joinmap serve, in place of those that the seed picks")
	keepFlag    = flag.String("keep", "", "`folder` in which to leave each model's files and store")
)

// tuning draws the server's settings, none of which may change an answer. "" leaves the default.
func tuning(seed uint64) string {
	d := dice{rand.New(rand.NewPCG(seed, math.MaxUint64))}
	return strings.Join([]string{
		oneOf(d, "--segment-rows=64", "--segment-rows=256", ""),
		oneOf(d, "--block-rows=64", ""),
		oneOf(d, "--workers=1", "--workers=2", "--workers=5"),
		oneOf(d, "--strategy=auto", "--strategy=eager", "--strategy=gather", "--strategy=auto", "--strategy=eager"),
		oneOf(d, "--cache-bytes=16KiB", "", "", ""),
	}, " ")
}

// tally counts what was run, to show that the queries are not trivial.
type tally struct{ queries, withRows, refused, explained atomic.Int64 }

func TestAnswersEqualDuckDB(t *testing.T) {
	binary := *binaryFlag
	if binary == "" {
		var err error
		binary, err = engine.Build(t.TempDir())
		must(t, err)
	}
	var total tally
	t.Cleanup(func() {
		t.Logf("%d queries: %d with rows, %d that must fail, %d also run from explain",
			total.queries.Load(), total.withRows.Load(), total.refused.Load(), total.explained.Load())
	})
	if *onlyFlag >= 0 {
		runModel(t, binary, *seedFlag, *onlyFlag, *onlyFlag+1, &total)
		return
	}
	for done := 0; done < *queriesFlag; done += queriesPerModel {
		seed := *seedFlag + uint64(done/queriesPerModel)
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			runModel(t, binary, seed, 0, min(queriesPerModel, *queriesFlag-done), &total)
		})
	}
}

// runModel runs the model's queries from first to before end, on a server of its own.
func runModel(t *testing.T, binary string, seed uint64, first, end int, total *tally) {
	dir := t.TempDir()
	if *keepFlag != "" {
		dir = filepath.Join(*keepFlag, fmt.Sprint(seed))
		must(t, os.RemoveAll(dir))
		must(t, os.MkdirAll(dir, 0o750))
	}
	duck, err := engine.OpenDuckDB("")
	must(t, err)
	defer duck.Close()
	must(t, duck.Exec(duckDBSettings))
	m, err := newModel(seed, duck, dir)
	must(t, err)
	flags := cmp.Or(*serveFlag, tuning(seed))
	server, err := engine.Start(binary, m.path("store"), append([]string{"serve", "--source-dir", dir}, strings.Fields(flags)...)...)
	must(t, err)
	defer func() {
		server.Stop()
		if t.Failed() || *onlyFlag >= 0 {
			t.Logf("seed %d, served with %s\nmodel: %s\nlog: %s", seed, flags, mustJSON(m.definitions), server.Log())
		}
		if *onlyFlag >= 0 {
			t.Logf("reference tables:\n%s;", strings.Join(m.script, ";\n"))
		}
	}()
	must(t, m.load(server))
	for number, failures := first, 0; number < end && failures < failuresPerModel; number++ {
		q, err := m.newQuery(seed, number)
		explain := !m.logicGuards && *explainFlag > 0 && number%*explainFlag == 0
		if err == nil {
			err = m.check(server, q, explain)
		}
		if err != nil {
			failures++
			t.Errorf("replay with -seed %d -only %d\nquery: %s\nreference: %s\n%v", seed, number, mustJSON(q.request), q.sql, err)
		}
		total.count(q, explain)
	}
}

func (total *tally) count(q *query, explained bool) {
	total.queries.Add(1)
	if len(q.codes) > 0 {
		total.refused.Add(1)
		return
	}
	if len(q.want.Rows) > 0 {
		total.withRows.Add(1)
	}
	if explained {
		total.explained.Add(1)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
