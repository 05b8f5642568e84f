package store

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/joinmap/joinmap/schema"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// NewManifest describes a table with no rows, in a new epoch.
func NewManifest(segmentRows int) *Manifest {
	return &Manifest{Format: FormatVersion, SegmentRows: segmentRows, Epoch: NewID()}
}

// manifestSuffix ends a manifest's name with its checksum, so that the file itself stays plain JSON.
func manifestSuffix(content []byte) string {
	return fmt.Sprintf("-%08x.json", crc32.Checksum(content, castagnoli))
}

// SaveManifest writes a manifest, and returns its file's name.
func (w *Writer) SaveManifest(m *Manifest) (string, error) {
	if err := m.check(); err != nil {
		return "", fmt.Errorf("save manifest: %w", err)
	}
	content, err := json.Marshal(m)
	if err != nil {
		return "", err
	}
	name := NewID() + manifestSuffix(content)
	return name, w.create(name, func(file io.Writer) error {
		_, err := file.Write(content)
		return err
	})
}

// LoadManifest reads a manifest. It refuses a format or a feature that this build does not know.
func (s *Store) LoadManifest(ctx context.Context, name string) (*Manifest, error) {
	content, release, err := s.mapFile(ctx, name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = release() }()
	if !strings.HasSuffix(name, manifestSuffix(content)) {
		return nil, damaged(name, "fails its checksum")
	}
	var m Manifest
	err = json.Unmarshal(content, &m)
	if m.Format > FormatVersion || len(m.Features) != 0 {
		return nil, schema.Errorf(schema.CodeDamaged,
			"stored file %s needs format %d and features %q, but this build reads only format %d; upgrade joinmap",
			name, m.Format, m.Features, FormatVersion)
	}
	if err == nil {
		err = m.check()
	}
	if err != nil {
		return nil, damaged(name, "is no valid manifest: "+err.Error())
	}
	return &m, nil
}

// check proves what readers assume of a manifest's shape.
func (m *Manifest) check() error {
	const minSegmentRows = 64 // so that a segment starts on a word of a bitmap
	if m.Format != FormatVersion || m.SegmentRows < minSegmentRows || m.SegmentRows&(m.SegmentRows-1) != 0 || m.Rows < 0 || m.Rows > MaxRows {
		return fmt.Errorf("format %d with %d rows in segments of %d", m.Format, m.Rows, m.SegmentRows)
	}
	for _, column := range m.Columns {
		if len(column.Chunks) != m.Segments() {
			return fmt.Errorf("column %s has %d chunks for %d segments", column.Name, len(column.Chunks), m.Segments())
		}
		for segment, chunk := range column.Chunks {
			if chunk == nil || chunk.Rows != m.SegmentLen(segment) {
				return fmt.Errorf("column %s has the wrong number of rows in segment %d", column.Name, segment)
			}
		}
	}
	return nil
}
