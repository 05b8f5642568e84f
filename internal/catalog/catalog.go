// Package catalog keeps definitions, the names of manifests, jobs and access in SQL.
package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
)

// sqliteOptions make readers independent of the writer, and a commit survive the loss of power.
const sqliteOptions = "_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
	"&_pragma=fullfsync(1)&_pragma=foreign_keys(1)"

// Catalog is an open catalog. It is safe for concurrent use.
type Catalog struct {
	db      *sql.DB
	lock    *flock.Flock
	writing sync.Mutex // SQLite has one writer; this queues the others without polling
	version atomic.Int64
}

// Open opens or creates the SQLite catalog at path, and migrates it. It fails if another server has it open.
func Open(ctx context.Context, path string) (*Catalog, error) {
	lock := flock.New(path + ".lock")
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("lock the catalog: %w", err)
	case !locked:
		return nil, fmt.Errorf("catalog %s is in use by another server; stop that one, or use another data folder", path)
	}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+"?"+sqliteOptions)
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	c := &Catalog{db: db, lock: lock}
	if err := c.prepare(ctx, path); err != nil {
		return nil, errors.Join(fmt.Errorf("open catalog %s: %w", path, err), c.Close())
	}
	return c, nil
}

func (c *Catalog) prepare(ctx context.Context, path string) error {
	// SQLite would create a file that all may read. It gives its journal the mode of this one.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	if err := c.migrate(); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	version, err := c.Read(ctx, func(*sql.Tx) error { return nil })
	c.version.Store(version)
	return err
}

// Close closes the catalog, and lets another server open it.
func (c *Catalog) Close() error { return errors.Join(c.db.Close(), c.lock.Unlock()) }

// Version returns the version of the last Write, at the cost of a memory read.
func (c *Catalog) Version() int64 { return c.version.Load() }

// Read runs read on one consistent version of the catalog, and returns that version.
func (c *Catalog) Read(ctx context.Context, read func(tx *sql.Tx) error) (version int64, err error) {
	tx, err := c.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return 0, err
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	if err := tx.QueryRowContext(ctx, `SELECT version FROM catalog_version`).Scan(&version); err != nil {
		return 0, err
	}
	return version, read(tx)
}

// Write runs write in a transaction that raises the version, and returns the new version once it is durable.
// Writes run one at a time. If write fails, nothing changes and its error is returned as it is.
func (c *Catalog) Write(ctx context.Context, write func(tx *sql.Tx) error) (version int64, err error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	// Cancellation during the commit would leave its outcome unknown.
	tx, err := c.db.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return 0, err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit
	err = tx.QueryRowContext(ctx, `UPDATE catalog_version SET version = version + 1 RETURNING version`).Scan(&version)
	if err != nil {
		return 0, err
	}
	if err := write(tx); err != nil {
		return 0, err
	}
	if err := tx.Commit(); err != nil {
		return 0, fmt.Errorf("commit to the catalog: %w", err)
	}
	c.version.Store(version)
	return version, nil
}

// exec runs one statement that the version does not cover.
func (c *Catalog) exec(ctx context.Context, statement string, args ...any) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.db.ExecContext(ctx, statement, args...)
	return err
}

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// selectAll returns a query's rows. fields gives the destination of each column.
func selectAll[T any](ctx context.Context, from querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := from.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var item T
		if err := rows.Scan(fields(&item)...); err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}
