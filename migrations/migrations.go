// Package migrations holds the catalog's schema as golang-migrate files. A released file never changes.
package migrations

import "embed"

// Files is every migration.
//
//go:embed *.sql
var Files embed.FS
