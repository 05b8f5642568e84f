package loader

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/joinmap/joinmap/internal/catalog"
	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/loader/source"
	"github.com/joinmap/joinmap/schema"
)

// uploadLifetime is how long a staged file waits for its change: longer than the slowest run of a deployment.
const uploadLifetime = 24 * time.Hour

const (
	bodyPrefix   = "body-"   // a file that belongs to a request of this process
	stagedPrefix = "staged-" // a file that the catalog lists
	uploadName   = "upload"  // what messages call either
)

func (c *Config) stagedPath(id string) string { return filepath.Join(c.SpoolDir, stagedPrefix+id) }

// openSpool creates the spool folder, and deletes the bodies of an earlier process.
func (l *Loader) openSpool() error {
	if err := os.MkdirAll(l.config.SpoolDir, 0o700); err != nil {
		return fmt.Errorf("create spool folder: %w", err)
	}
	bodies, err := l.spooled(bodyPrefix)
	for _, path := range bodies {
		l.warn("delete a spooled upload", os.Remove(path))
	}
	return err
}

// spooled returns the paths of the spool's files that have a prefix, by the rest of their names.
func (l *Loader) spooled(prefix string) (map[string]string, error) {
	entries, err := os.ReadDir(l.config.SpoolDir)
	paths := map[string]string{}
	for _, entry := range entries {
		if id, ok := strings.CutPrefix(entry.Name(), prefix); ok {
			paths[id] = filepath.Join(l.config.SpoolDir, entry.Name())
		}
	}
	return paths, err
}

// receive spools a change's body before it queues, so that a slow client holds no lease.
func (l *Loader) receive(change Change) (r *request, err error) {
	r = &request{Change: change}
	if data, ok := change.Edit.(PutData); ok {
		r.body = source.File{Name: uploadName, Format: data.Format}
		r.body.Path, err = l.spool(change.Schema, data.Format, data.Body, false)
	}
	return r, err
}

func (l *Loader) discardBody(r *request) {
	if r.body.Path != "" {
		l.warn("delete a spooled upload", os.Remove(r.body.Path))
	}
}

func (l *Loader) spool(schemaName, format string, body io.Reader, durable bool) (path string, err error) {
	if l.versions.latest().Schema(schemaName) == nil {
		return "", noSchema(schemaName)
	}
	if err := source.CheckFormat(format); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(l.config.SpoolDir, bodyPrefix)
	if err != nil {
		return "", fmt.Errorf("spool upload: %w", err)
	}
	_, err = io.Copy(file, body)
	if _, isOurs := errors.AsType[*fs.PathError](err); err != nil && !isOurs && schema.CodeOf(err) == schema.CodeInternal {
		err = fmt.Errorf("%w: %w", schema.Errorf(schema.CodeBadRequest, "the upload did not arrive whole; send it again"), err)
	}
	if err == nil && durable {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// Stage keeps a file for one later change of the same schema, and returns the id by which a table names it.
func (l *Loader) Stage(ctx context.Context, schemaName, format string, body io.Reader) (id string, err error) {
	path, err := l.spool(schemaName, format, body, true)
	if err != nil {
		return "", err
	}
	id = store.NewID()
	// The record comes first, since a staged file without one is garbage.
	if err = l.config.Catalog.AddUpload(ctx, catalog.Upload{ID: id, Schema: schemaName, Format: format}, time.Now()); err == nil {
		err = os.Rename(path, l.config.stagedPath(id))
	}
	if err != nil {
		return "", errors.Join(fmt.Errorf("stage upload: %w", err), os.Remove(path))
	}
	return id, nil
}

// expireUploads deletes the staged files that have waited too long, or whose schema is gone.
func (l *Loader) expireUploads(ctx context.Context, now time.Time) error {
	paths, err := l.spooled(stagedPrefix)
	if err != nil {
		return err
	}
	kept, err := l.config.Catalog.ExpireUploads(ctx, now.Add(-uploadLifetime))
	if err != nil {
		return err
	}
	for _, upload := range kept {
		delete(paths, upload.ID)
	}
	for _, path := range paths {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
