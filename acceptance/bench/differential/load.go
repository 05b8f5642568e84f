package differential

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

const schemaName = "s"

// load gives joinmap the model: as one change, or as definitions whose rows then arrive in parts, in any order.
func (m *model) load(server *engine.Server) error {
	var uploads [][2]string
	for _, t := range m.tables {
		if t.original != nil || t.isQuery {
			continue
		}
		files, err := m.defineSource(t)
		if err != nil {
			return err
		}
		at := 0
		for _, file := range files {
			at = m.between(at, len(uploads))
			uploads = slices.Insert(uploads, at, [2]string{t.name, file})
			at++
		}
	}
	if err := server.Load(schemaName, m.definitions); err != nil {
		return err
	}
	tables := engine.SchemaPath(schemaName) + "/tables/"
	for _, upload := range uploads {
		if err := server.Append(tables+upload[0]+"/data?format=parquet", upload[1]); err != nil {
			return err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(m.refused)) {
		if _, err := server.Call(http.MethodPut, tables+path, m.refused[path]); !isProblem(err, "multiple_matches") {
			return fmt.Errorf("%s must fail with multiple_matches without its on_multiple, but gave: %w", path, err)
		}
	}
	return nil
}

// defineSource writes the table's files and definition, and returns the files that are to be appended.
func (m *model) defineSource(t *table) (parts []string, err error) {
	if !m.inParts {
		file, err := m.writeParquet(t, 0, t.rows)
		m.definitions["tables"][t.name] = object{"source": object{"path": filepath.Base(file)}}
		return nil, err
	}
	var columns []object
	for _, c := range t.columns[:t.stored] {
		columns = append(columns, object{"name": c.name, "type": c.declared()})
	}
	m.definitions["tables"][t.name] = object{"columns": columns}
	for done := 0; done < t.rows; {
		last := oneOf(m.dice, t.rows, m.between(done+1, t.rows))
		file, err := m.writeParquet(t, done, last)
		if err != nil {
			return nil, err
		}
		parts, done = append(parts, file), last
	}
	return parts, nil
}

func isProblem(err error, codes ...string) bool {
	problem, ok := errors.AsType[*engine.Problem](err)
	return ok && slices.Contains(codes, problem.Code)
}
