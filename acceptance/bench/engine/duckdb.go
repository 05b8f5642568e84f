package engine

import (
	"database/sql"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// DuckDB is one connection to a database, for one goroutine at a time.
type DuckDB struct{ db *sql.DB }

// OpenDuckDB opens a database file, or one in memory if path is empty. It uses only built-in extensions.
func OpenDuckDB(path string) (*DuckDB, error) {
	db, err := sql.Open("duckdb", path+"?autoinstall_known_extensions=false&autoload_known_extensions=false")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // settings belong to a connection
	d := &DuckDB{db}
	if err := d.Exec("SET TimeZone = 'UTC'"); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close closes the database.
func (d *DuckDB) Close() { _ = d.db.Close() } // whatever must last is checkpointed before

// Exec runs statements in order. A query's result is built in full, but not converted to Go values.
func (d *DuckDB) Exec(statements ...string) error {
	for _, statement := range statements {
		if _, err := d.db.Exec(statement); err != nil {
			return fmt.Errorf("DuckDB: %w\nin: %s", err, statement)
		}
	}
	return nil
}

// Query fetches all the rows of a query.
func (d *DuckDB) Query(query string) (Answer, error) {
	rows, err := d.db.Query(query)
	if err != nil {
		return Answer{}, fmt.Errorf("DuckDB: %w", err)
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return Answer{}, err
	}
	var answer Answer
	targets := make([]any, len(names))
	for rows.Next() {
		row := make([]any, len(names))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return Answer{}, err
		}
		for i, value := range row {
			row[i] = fromDuckDB(value)
		}
		answer.Rows = append(answer.Rows, row)
	}
	return answer, rows.Err()
}

func fromDuckDB(value any) any {
	switch v := value.(type) {
	case int8, int16, int32, int64, uint8, uint16, uint32, uint64, *big.Int, duckdb.Decimal:
		return exactOf(fmt.Sprint(v))
	case time.Time:
		return v.UTC()
	}
	return value
}

// Quote writes text as an SQL string.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
