// Package blob keeps immutable files in shared storage.
package blob

import (
	"context"
	"io"
	"time"
)

// Store holds files that never change, under names that are never reused. It is safe for concurrent use.
type Store interface {
	// Create starts a file. It can be read once closed, but may be lost in a crash until Sync has covered it.
	Create(ctx context.Context, name string) (io.WriteCloser, error)
	// Sync makes closed files durable, with their names.
	Sync(ctx context.Context, names []string) error
	// Map returns a file's bytes, read-only, and the function that releases them.
	Map(ctx context.Context, name string) (data []byte, release func() error, err error)
	// List returns every file.
	List(ctx context.Context) ([]File, error)
	// Delete removes a file. A missing one is no error.
	Delete(ctx context.Context, name string) error
}

// File describes a stored file.
type File struct {
	Name     string
	Size     int64
	Modified time.Time
}
