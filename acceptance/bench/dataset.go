package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

// schemaName is the schema into which each data set is loaded.
const schemaName = "bench"

// dataset is a set of generated files, which both engines load.
type dataset struct {
	name     string
	scale    float64
	generate string // SQL that creates the model's tables in DuckDB; {sf} is the scale
	order    string // an ORDER BY clause for writing each table, or ""
	model    model
}

type model struct {
	Tables map[string]table           `json:"tables"`
	Joins  map[string]json.RawMessage `json:"joins,omitempty"`
}

type table struct {
	Source struct {
		Path string `json:"path"`
	} `json:"source"`
}

// fileTables defines a table for each file, under the file's name less its extension.
func fileTables(files ...string) map[string]table {
	tables := map[string]table{}
	for _, file := range files {
		var t table
		t.Source.Path = file
		tables[strings.TrimSuffix(file, filepath.Ext(file))] = t
	}
	return tables
}

// folder is where a data set's files, DuckDB's database and joinmap's store are kept.
type folder string

func (f folder) path(names ...string) string {
	return filepath.Join(string(f), filepath.Join(names...))
}

func (f folder) empty() error {
	if err := os.RemoveAll(string(f)); err != nil {
		return err
	}
	return os.MkdirAll(string(f), 0o750)
}

// files generates the data set, unless the work folder has it. The folder's name changes with the SQL behind it.
func (b *bench) files(d dataset) (folder, error) {
	recipe := sha256.Sum256([]byte(d.generate + d.order))
	dir := folder(filepath.Join(b.work, fmt.Sprintf("%s-%g-%x", d.name, d.scale, recipe[:3])))
	return dir, createOnce(dir.path("files"), func(files string) error {
		log.Printf("generating %s at scale %g", d.name, d.scale)
		scratch := filepath.Join(files, "scratch.duckdb")
		statements := []string{strings.ReplaceAll(d.generate, "{sf}", strconv.FormatFloat(d.scale, 'f', -1, 64))}
		for name, t := range d.model.Tables {
			target := engine.Quote(filepath.Join(files, t.Source.Path))
			statements = append(statements, fmt.Sprintf("COPY (FROM %s %s) TO %s", name, d.order, target))
		}
		if err := execIn(scratch, statements); err != nil {
			return err
		}
		return os.Remove(scratch)
	})
}

// createOnce has fill make a folder that does not exist yet. One that is left half done is never taken for whole.
func createOnce(dir string, fill func(dir string) error) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	partial := dir + ".partial"
	if err := folder(partial).empty(); err != nil {
		return err
	}
	if err := fill(partial); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

func execIn(database string, statements []string) error {
	duck, err := engine.OpenDuckDB(database)
	if err != nil {
		return err
	}
	defer duck.Close()
	return duck.Exec(statements...)
}

// loadStatements copy the files into DuckDB's own storage.
func (d dataset) loadStatements(dir folder) []string {
	var statements []string
	for _, name := range slices.Sorted(maps.Keys(d.model.Tables)) {
		file := engine.Quote(dir.path("files", d.model.Tables[name].Source.Path))
		statements = append(statements, fmt.Sprintf("CREATE TABLE %s AS FROM %s", name, file))
	}
	return append(statements, "CHECKPOINT")
}

// openDuckDB opens the data set's database, which it loads the first time.
func (d dataset) openDuckDB(dir folder) (*engine.DuckDB, error) {
	const file = "data.duckdb"
	err := createOnce(dir.path("duckdb"), func(partial string) error {
		log.Printf("loading %s into DuckDB", d.name)
		return execIn(filepath.Join(partial, file), d.loadStatements(dir))
	})
	if err != nil {
		return nil, err
	}
	return engine.OpenDuckDB(dir.path("duckdb", file))
}

func (b *bench) serve(dir folder, store string) (*engine.Server, error) {
	args := append([]string{"serve", "--source-dir", dir.path("files")}, b.serveFlags...)
	return engine.Start(b.binary, filepath.Join(store, "data"), args...)
}

// openJoinmap starts a server on a store that an earlier process loaded, so that first runs find nothing cached.
func (b *bench) openJoinmap(d dataset, dir folder) (*engine.Server, error) {
	store := dir.path("joinmap")
	if !b.reuseStore {
		if err := os.RemoveAll(store); err != nil {
			return nil, err
		}
	}
	err := createOnce(store, func(partial string) error {
		log.Printf("loading %s into joinmap", d.name)
		server, err := b.serve(dir, partial)
		if err != nil {
			return err
		}
		defer server.Stop()
		return server.Load(schemaName, d.model)
	})
	if err != nil {
		return nil, err
	}
	return b.serve(dir, store)
}
