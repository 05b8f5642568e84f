package store

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

// syncAheadBytes is how much is written before it is synced in the background, so that the disk works beside the build.
const syncAheadBytes = 16 << 20

// Writer writes the files of one change. It is safe for concurrent use, but for Sync and Discard, which come last.
type Writer struct {
	store   *Store
	ctx     context.Context
	syncing sync.WaitGroup

	mu            sync.Mutex
	files         []string
	unsynced      []string
	unsyncedBytes int64
	syncErr       error
}

// NewWriter returns a Writer, on which the caller must call Sync or Discard.
func (s *Store) NewWriter(ctx context.Context) *Writer { return &Writer{store: s, ctx: ctx} }

// WriteSegment writes chunks of one segment, of different columns, as one file.
func (w *Writer) WriteSegment(segment int, chunks ...*Encoded) error {
	if err := w.writeFile(chunks); err != nil {
		return err
	}
	for _, chunk := range chunks {
		chunk.column.set(segment, chunk.data.Chunk)
	}
	return nil
}

type countingWriter struct {
	io.Writer
	written int64
}

func (c *countingWriter) Write(p []byte) (int, error) {
	n, err := c.Writer.Write(p)
	c.written += int64(n)
	return n, err
}

func (w *Writer) create(name string, write func(io.Writer) error) error {
	w.mu.Lock()
	w.files = append(w.files, name) // before it exists, so that it is never taken for garbage
	w.mu.Unlock()
	file, err := w.store.blobs.Create(w.ctx, name)
	if err != nil {
		return fmt.Errorf("create stored file: %w", err)
	}
	counter := &countingWriter{Writer: file}
	buffered := bufio.NewWriter(counter)
	if err := errors.Join(write(buffered), buffered.Flush(), file.Close()); err != nil {
		return fmt.Errorf("write stored file: %w", err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unsynced = append(w.unsynced, name)
	if w.unsyncedBytes += counter.written; w.unsyncedBytes >= syncAheadBytes {
		w.startSync()
	}
	return nil
}

func (w *Writer) startSync() {
	names := w.unsynced
	w.unsynced, w.unsyncedBytes = nil, 0
	w.syncing.Go(func() {
		if err := w.store.blobs.Sync(w.ctx, names); err != nil {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.syncErr = fmt.Errorf("sync stored files: %w", err)
		}
	})
}

// Sync makes all that was written durable.
func (w *Writer) Sync() error {
	w.mu.Lock()
	if len(w.unsynced) != 0 {
		w.startSync()
	}
	w.mu.Unlock()
	w.syncing.Wait()
	return w.syncErr
}

// Files returns the names of all files that were started.
func (w *Writer) Files() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.files)
}

// Discard deletes all that was written, also if the change's context has ended.
func (w *Writer) Discard() (err error) {
	w.syncing.Wait()
	files := w.Files()
	w.store.Forget(files)
	for _, name := range files {
		err = errors.Join(err, w.store.blobs.Delete(context.WithoutCancel(w.ctx), name))
	}
	return err
}
