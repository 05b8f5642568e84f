package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sync/errgroup"
)

// concurrentSyncs lets the file system cover many files with one journal commit.
const concurrentSyncs = 16

// Folder is a Store in a local or shared folder.
type Folder struct{ dir string }

// OpenFolder opens a folder, and creates it if need be.
func OpenFolder(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create storage folder: %w", err)
	}
	return &Folder{dir}, syncFolder(filepath.Dir(filepath.Clean(dir)))
}

func (f *Folder) path(name string) string { return filepath.Join(f.dir, filepath.Base(name)) }

// Create implements Store.
func (f *Folder) Create(_ context.Context, name string) (io.WriteCloser, error) {
	return os.OpenFile(f.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// Sync implements Store.
func (f *Folder) Sync(_ context.Context, names []string) error {
	var group errgroup.Group
	group.SetLimit(concurrentSyncs)
	for _, name := range names {
		group.Go(func() error { return syncPath(f.path(name), os.O_WRONLY) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return syncFolder(f.dir)
}

func syncFolder(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a folder, and journals names with their files
	}
	return syncPath(dir, os.O_RDONLY)
}

func syncPath(path string, flag int) error {
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// Map implements Store.
func (f *Folder) Map(_ context.Context, name string) ([]byte, func() error, error) {
	file, err := os.Open(f.path(name))
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return nil, func() error { return nil }, err
	}
	data, err := mmap.MapRegion(file, int(info.Size()), mmap.RDONLY, 0, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("map %s: %w", name, err)
	}
	return data, data.Unmap, nil
}

// List implements Store.
func (f *Folder) List(context.Context) ([]File, error) {
	entries, err := os.ReadDir(f.dir)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, entry := range entries {
		info, err := entry.Info()
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case info.Mode().IsRegular():
			files = append(files, File{entry.Name(), info.Size(), info.ModTime()})
		}
	}
	return files, nil
}

// Delete implements Store.
func (f *Folder) Delete(_ context.Context, name string) error {
	if err := os.Remove(f.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
