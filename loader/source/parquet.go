package source

import (
	"context"
	"sync"

	"github.com/joinmap/joinmap/internal/parallel"
	"github.com/joinmap/joinmap/schema"
)

const (
	// A stripe is the segments that one task decodes of one column. A page that crosses a stripe's edge is decoded
	// twice, so stripes are long, unless that would leave workers idle.
	defaultStripeRows = 1 << 21
	minStripeRows     = 1 << 17
)

// parquetLoad reads Parquet files as one run of row groups.
type parquetLoad struct {
	*job
	files   []*parquetFile
	targets []target
	groups  []rowGroup // none is empty
	rows    int
}

// rowGroup is one of a file's row groups.
type rowGroup struct {
	file, index int
	start, rows int // among the rows of all files
	startInFile int
}

func readParquet(ctx context.Context, j *job) (int, error) {
	l := &parquetLoad{job: j, files: make([]*parquetFile, len(j.Files))}
	defer func() {
		for _, file := range l.files {
			file.close()
		}
	}()
	err := parallel.For(ctx, j.workers, len(j.Files), func(_, i int) (err error) {
		l.files[i], err = openParquet(j.Files[i])
		return err
	})
	if err != nil {
		return 0, err
	}
	columns, err := l.settleColumns()
	if err != nil {
		return 0, err
	}
	if err := l.listGroups(); err != nil {
		return 0, err
	}
	if err := j.sink.Start(columns); err != nil {
		return 0, err
	}
	return l.rows, l.deliver(ctx)
}

// settleColumns gives each column the type that holds its values in every file.
func (l *parquetLoad) settleColumns() (columns []Column, err error) {
	fields := make([][]field, len(l.files))
	for i, file := range l.files {
		if err := l.checkSupported(file); err != nil {
			return nil, err
		}
		fields[i] = file.fields
	}
	if l.targets, err = l.match(fields); err != nil {
		return nil, err
	}
	for i := range l.targets {
		t := &l.targets[i]
		for f, at := range t.fields {
			if at < 0 {
				continue
			}
			found, ok := l.files[f].columns[at], true
			if !t.Declared {
				t.Type, ok = widen(t.Type, found.typ)
			}
			if !ok {
				return nil, schema.Errorf(schema.CodeBadRow, "%s, column %s: its type is %s, but earlier rows made it %s; "+
					"give the column a type in `columns`", l.files[f].Name, quote(t.Name), found.typ, t.Type)
			}
		}
		columns = append(columns, t.Column)
	}
	return columns, l.checkColumns(columns)
}

func (l *parquetLoad) checkSupported(file *parquetFile) error {
	var refused []field
	for i, field := range file.fields {
		if file.columns[i].unsupported && !l.excluded[schema.Fold(field.name)] {
			refused = append(refused, field)
		}
	}
	if refused == nil {
		return nil
	}
	return invalid("%s: nested columns (lists, maps, structs), intervals, BSON and geometries cannot be loaded; list %s in `exclude`",
		file.Name, showFields(refused))
}

func (l *parquetLoad) listGroups() error {
	for f, file := range l.files {
		first := l.rows
		for i, group := range file.groups {
			if group.NumRows > 0 {
				l.groups = append(l.groups, rowGroup{f, i, l.rows, int(group.NumRows), l.rows - first})
			}
			l.rows += int(group.NumRows)
			if err := checkRowCount(l.FirstRow + l.rows); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *parquetLoad) deliver(ctx context.Context) error {
	if l.rows == 0 {
		return nil
	}
	first, end := l.FirstRow/l.SegmentRows, (l.FirstRow+l.rows-1)/l.SegmentRows+1
	stripe := max(min(max(l.rows/(2*l.workers), minStripeRows), l.stripeRows)/l.SegmentRows, 1)
	stripes := (end - first + stripe - 1) / stripe
	rowAt := func(segment int) int { return min(max(segment*l.SegmentRows-l.FirstRow, 0), l.rows) }

	readers, progress := make([]columnReader, l.workers), l.progress()
	return parallel.For(ctx, l.workers, stripes*len(l.targets), func(worker, task int) error {
		from, column, reader := first+task/len(l.targets)*stripe, task%len(l.targets), &readers[worker]
		reader.seek(l, &l.targets[column], rowAt(from))
		for segment := from; segment < min(from+stripe, end); segment++ {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			values, err := reader.next(rowAt(segment+1) - rowAt(segment))
			if err != nil {
				return err
			}
			if err := l.sink.Write(segment, column, values); err != nil {
				return err
			}
			progress(values.Len())
		}
		return nil
	})
}

// progress returns a function that counts delivered values, and reports them as their share of the files' bytes.
func (l *parquetLoad) progress() func(values int) {
	var mu sync.Mutex
	var done, totalBytes int64
	for _, file := range l.files {
		totalBytes += int64(len(file.data))
	}
	return func(values int) {
		mu.Lock()
		defer mu.Unlock()
		done += int64(values)
		l.Progress(int64(float64(done)/float64(l.rows*len(l.targets))*float64(totalBytes)), totalBytes)
	}
}
