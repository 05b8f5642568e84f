package catalog

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	"github.com/golang-migrate/migrate/v4/database/sqlite"
	"github.com/golang-migrate/migrate/v4/source/iofs"

	"github.com/joinmap/joinmap/migrations"
)

func (c *Catalog) migrate() error {
	files, err := iofs.New(migrations.Files, ".")
	if err != nil {
		return err
	}
	driver, err := sqlite.WithInstance(c.db, &sqlite.Config{})
	if err != nil {
		return err
	}
	migrator, err := migrate.NewWithInstance("iofs", files, "sqlite", &atomicMigrations{Driver: driver})
	if err != nil {
		return err
	}
	switch err := migrator.Up(); {
	case errors.Is(err, migrate.ErrNoChange):
		return nil
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("a newer release of joinmap wrote this catalog; use that release: %w", err)
	default:
		return err
	}
}

// atomicMigrations records a migration's version in the migration's own transaction. golang-migrate would commit a
// dirty flag before it and clear that after it, and a crash in between would leave a catalog that no start opens.
type atomicMigrations struct {
	database.Driver
	next int
}

func (m *atomicMigrations) SetVersion(version int, _ bool) error {
	m.next = version
	return nil
}

func (m *atomicMigrations) Run(migration io.Reader) error {
	record := fmt.Sprintf("\nDELETE FROM %[1]s; INSERT INTO %[1]s (version, dirty) VALUES (%[2]d, FALSE);", sqlite.DefaultMigrationsTable, m.next)
	return m.Driver.Run(io.MultiReader(migration, strings.NewReader(record)))
}
