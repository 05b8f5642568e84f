package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"time"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

// reference is DuckDB's answer to a query, and its times.
type reference struct {
	Answer engine.Answer
	Times  timing
}

func init() {
	gob.Register(engine.Exact(""))
	gob.Register(time.Time{})
}

// reference times sql on DuckDB in its better form, and keeps the outcome for -reuse-duckdb.
func (s *session) reference(sql string) (r reference, err error) {
	file := s.dir.path("duckdb", fmt.Sprintf("%x.gob", sha256.Sum256([]byte(sql))))
	if kept, err := os.ReadFile(file); err == nil && s.reuseDuckDB {
		err = gob.NewDecoder(bytes.NewReader(kept)).Decode(&r)
		return r, err
	}
	forms := sqlForms(sql)
	answers := make([]engine.Answer, len(forms))
	var tasks []task
	for i, form := range forms {
		tasks = append(tasks, whole(func() (err error) {
			answers[i], err = s.duck.Query(form)
			return err
		}))
	}
	if r.Times, err = measure(s.runs, tasks...); err != nil {
		return r, err
	}
	if r.Answer = answers[0]; engine.Compare(r.Answer, answers[len(answers)-1]) != nil {
		return r, fmt.Errorf("left joins change the answer of %s", sql)
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(r); err != nil {
		return r, err
	}
	return r, os.WriteFile(file, encoded.Bytes(), 0o600)
}
