package catalog

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/joinmap/joinmap/internal/access"
)

// Access reads and changes users, groups, tokens and grants. It is safe for concurrent use.
type Access struct {
	catalog *Catalog
	reading sync.Mutex // lets one request read a new version for all that wait
	latest  atomic.Pointer[access.Directory]
}

// NewAccess returns the access part of a catalog.
func NewAccess(c *Catalog) *Access { return &Access{catalog: c} }

// Directory returns the current version. Unless the catalog has changed, that takes no lock and no SQL.
func (a *Access) Directory(ctx context.Context) (*access.Directory, error) {
	version := a.catalog.Version()
	if latest := a.latest.Load(); latest != nil && latest.Version >= version {
		return latest, nil
	}
	a.reading.Lock()
	defer a.reading.Unlock()
	if latest := a.latest.Load(); latest != nil && latest.Version >= version {
		return latest, nil
	}
	var directory *access.Directory
	version, err := a.catalog.Read(ctx, func(tx *sql.Tx) (err error) {
		directory, err = readDirectory(ctx, tx)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read users and rights: %w", err)
	}
	directory.Version = version
	a.latest.Store(directory)
	return directory, nil
}

func readDirectory(ctx context.Context, tx *sql.Tx) (*access.Directory, error) {
	d := &access.Directory{
		Users: map[string]*access.User{}, Groups: map[string]*access.Group{},
		Tokens: map[string]*access.Token{}, Schemas: map[string]*access.Schema{},
	}
	for _, read := range []func(context.Context, *sql.Tx, *access.Directory) error{readUsers, readGroups, readTokens, readRights} {
		if err := read(ctx, tx, d); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// namedRow is a row of users or of access_groups.
type namedRow struct{ key, name, definition string }

func (r *namedRow) fields() []any { return []any{&r.key, &r.name, &r.definition} }

func readUsers(ctx context.Context, tx *sql.Tx, d *access.Directory) error {
	rows, err := selectAll(ctx, tx, (*namedRow).fields, `SELECT user_key, name, definition FROM users`)
	for _, row := range rows {
		user := &access.User{Name: row.name}
		if err := json.Unmarshal([]byte(row.definition), &user.Definition); err != nil {
			return err
		}
		d.Users[row.key] = user
	}
	return err
}

func readGroups(ctx context.Context, tx *sql.Tx, d *access.Directory) error {
	rows, err := selectAll(ctx, tx, (*namedRow).fields, `SELECT group_key, name, definition FROM access_groups`)
	for _, row := range rows {
		group := &access.Group{Name: row.name}
		if err := json.Unmarshal([]byte(row.definition), &group.Definition); err != nil {
			return err
		}
		if group.Roles, err = access.ParseRoles(group.Definition.Roles); err != nil {
			return err
		}
		d.Groups[row.key] = group
	}
	return err
}

func readTokens(ctx context.Context, tx *sql.Tx, d *access.Directory) error {
	type tokenRow struct {
		access.Token
		micros int64
	}
	rows, err := selectAll(ctx, tx, func(r *tokenRow) []any { return []any{&r.ID, &r.User, &r.Hash, &r.Description, &r.micros} },
		`SELECT id, user_key, hash, description, created_at FROM tokens`)
	for _, row := range rows {
		row.CreatedAt = time.UnixMicro(row.micros).UTC()
		d.Tokens[row.Hash] = &row.Token
	}
	return err
}

func readRights(ctx context.Context, tx *sql.Tx, d *access.Directory) error {
	type rightRow struct {
		schema, granted string
		holder          access.Holder
	}
	owners, err := selectAll(ctx, tx, func(r *rightRow) []any { return []any{&r.schema, &r.holder.Key} },
		`SELECT schema_key, COALESCE(owner, '') FROM schemas`)
	if err != nil {
		return err
	}
	for _, row := range owners {
		d.Schemas[row.schema] = &access.Schema{Owner: row.holder.Key, Grants: map[access.Holder]access.Right{}}
	}
	grants, err := selectAll(ctx, tx, func(r *rightRow) []any { return []any{&r.schema, &r.holder.Kind, &r.holder.Key, &r.granted} },
		`SELECT schema_key, 'user', holder_key, granted FROM user_grants
		UNION ALL SELECT schema_key, 'group', holder_key, granted FROM group_grants`)
	for _, row := range grants {
		if d.Schemas[row.schema].Grants[row.holder], err = access.ParseRight(row.granted); err != nil {
			return err
		}
	}
	return err
}
