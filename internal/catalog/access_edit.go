package catalog

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/joinmap/joinmap/internal/access"
	"github.com/joinmap/joinmap/schema"
)

// AccessEdit is a change to access in the making. Its methods check their arguments against Before.
type AccessEdit struct {
	Before     *access.Directory
	statements []statement
}

type statement struct {
	text string
	args []any
}

func (e *AccessEdit) add(text string, args ...any) {
	e.statements = append(e.statements, statement{text, args})
}

// Edit runs edit while no other write can, and commits all of it or none. It refuses to leave the server without an admin.
func (a *Access) Edit(ctx context.Context, edit func(*AccessEdit) error) error {
	var after *access.Directory
	version, err := a.catalog.Write(ctx, func(tx *sql.Tx) error {
		before, err := a.Directory(ctx)
		if err != nil {
			return err
		}
		pending := &AccessEdit{Before: before}
		if err := edit(pending); err != nil {
			return err
		}
		for _, s := range pending.statements {
			if _, err := tx.ExecContext(ctx, s.text, s.args...); err != nil {
				return fmt.Errorf("write users and rights: %w", err)
			}
		}
		if after, err = readDirectory(ctx, tx); err != nil {
			return err
		}
		if !after.HasAdmin() {
			return schema.Errorf(schema.CodeInUse,
				"this would leave no admin with a token, and so nobody to manage the server; first create another admin's token")
		}
		return nil
	})
	if err == nil {
		// If this replaces a later version, Directory reads that again.
		after.Version = version
		a.latest.Store(after)
	}
	return err
}

// CreateAdmin creates a user with the admin role, through a group of the same name, and a token with this secret.
func (e *AccessEdit) CreateAdmin(name, secret string) {
	e.putNamed("access_groups", "group_key", name, schema.Group{Roles: []string{access.Admin.String()}})
	e.putNamed("users", "user_key", name, schema.User{Groups: []string{name}})
	e.addToken(name, secret, nil)
}

// PutGroup creates or replaces a group.
func (e *AccessEdit) PutGroup(name string, definition schema.Group) error {
	if err := access.CheckName(access.GroupHolder, name); err != nil {
		return err
	}
	if _, err := access.ParseRoles(definition.Roles); err != nil {
		return fmt.Errorf("group %q: %w", name, err)
	}
	e.putNamed("access_groups", "group_key", name, definition)
	return nil
}

// DeleteGroup deletes a group with its grants, and takes its members out of it.
func (e *AccessEdit) DeleteGroup(name string) {
	for _, user := range e.Before.Users {
		left := user.Definition
		left.Groups = slices.DeleteFunc(slices.Clone(left.Groups), func(group string) bool { return schema.SameName(group, name) })
		if len(left.Groups) < len(user.Definition.Groups) {
			e.putNamed("users", "user_key", user.Name, left)
		}
	}
	e.add(`DELETE FROM access_groups WHERE group_key = $1`, schema.Fold(name))
}

// PutUser creates or replaces a user, who keeps their tokens and grants.
func (e *AccessEdit) PutUser(name string, definition schema.User) error {
	if err := access.CheckName(access.UserHolder, name); err != nil {
		return err
	}
	for _, group := range definition.Groups {
		if _, err := e.Before.Group(group); err != nil {
			return schema.Errorf(schema.CodeInvalid, "user %q: %v", name, err)
		}
	}
	e.putNamed("users", "user_key", name, definition)
	return nil
}

// DeleteUser deletes a user with all that a later user of that name would otherwise inherit.
func (e *AccessEdit) DeleteUser(name string) {
	key := schema.Fold(name)
	e.add(`UPDATE schemas SET owner = NULL WHERE owner = $1`, key)
	e.add(`DELETE FROM jobs WHERE user_key = $1`, key)
	e.add(`DELETE FROM users WHERE user_key = $1`, key)
}

// putNamed writes a user or a group, which keeps the name that it was created with.
func (e *AccessEdit) putNamed(table, keyColumn, name string, definition any) {
	text, _ := json.Marshal(definition) // strings, and lists and maps of them
	e.add(fmt.Sprintf(`INSERT INTO %[1]s (%[2]s, name, definition) VALUES ($1, $2, $3)
		ON CONFLICT (%[2]s) DO UPDATE SET definition = excluded.definition`, table, keyColumn), schema.Fold(name), name, string(text))
}

// AddToken gives a user a token with this secret, of which only the hash is kept.
func (e *AccessEdit) AddToken(userName, secret string, description *string) (*access.Token, error) {
	if _, err := e.Before.User(userName); err != nil {
		return nil, err
	}
	return e.addToken(userName, secret, description), nil
}

func (e *AccessEdit) addToken(userName, secret string, description *string) *access.Token {
	token := &access.Token{
		ID: rand.Text(), User: schema.Fold(userName), Hash: access.HashSecret(secret),
		Description: description, CreatedAt: time.Now().UTC().Truncate(time.Microsecond),
	}
	e.add(`INSERT INTO tokens (id, user_key, hash, description, created_at) VALUES ($1, $2, $3, $4, $5)`,
		token.ID, token.User, token.Hash, token.Description, token.CreatedAt.UnixMicro())
	return token
}

// DeleteToken revokes a token.
func (e *AccessEdit) DeleteToken(id string) { e.add(`DELETE FROM tokens WHERE id = $1`, id) }

// PutGrant gives a right on a schema, which must exist.
func (e *AccessEdit) PutGrant(schemaName string, holder access.Holder, definition schema.Grant) error {
	if _, err := e.Before.HolderName(holder); err != nil {
		return err
	}
	if _, err := access.ParseRight(definition.Right); err != nil {
		return err
	}
	e.add(`INSERT INTO `+string(holder.Kind)+`_grants (schema_key, holder_key, granted) VALUES ($1, $2, $3)
		ON CONFLICT (schema_key, holder_key) DO UPDATE SET granted = excluded.granted`, schema.Fold(schemaName), holder.Key, definition.Right)
	return nil
}

// DeleteGrant revokes a right.
func (e *AccessEdit) DeleteGrant(schemaName string, holder access.Holder) {
	e.add(`DELETE FROM `+string(holder.Kind)+`_grants WHERE schema_key = $1 AND holder_key = $2`, schema.Fold(schemaName), holder.Key)
}
