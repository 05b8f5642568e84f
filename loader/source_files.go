package loader

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/joinmap/joinmap/loader/source"
	"github.com/joinmap/joinmap/schema"
)

// sourceFiles returns the files that a path or pattern names, in name order, from the first source folder that has any.
func (s *step) sourceFiles(pattern string) ([]source.File, error) {
	if len(s.config.SourceDirs) == 0 {
		return nil, schema.Errorf(schema.CodeInvalid, "this server has no source folder; start it with --source-dir, or upload the file")
	}
	var usable []string
	var refusal error
	for _, dir := range s.config.SourceDirs {
		if s.changed[s.ref] && s.Rights.UseFolder != nil {
			if refusal = s.Rights.UseFolder(dir); refusal != nil {
				continue
			}
		}
		usable = append(usable, dir)
	}
	if len(usable) == 0 {
		return nil, refusal
	}
	inside := false
	for _, dir := range usable {
		if relative, ok := within(dir, pattern); ok {
			inside = true
			if files, err := glob(dir, relative); err != nil || len(files) > 0 {
				return files, err
			}
		}
	}
	if !inside {
		return nil, schema.Errorf(schema.CodeInvalid, "source path %q is not inside a source folder; write it relative to one, without ..", pattern)
	}
	return nil, schema.Errorf(schema.CodeInvalid, "no file in a source folder matches %q; check the path", pattern)
}

// within returns a pattern relative to dir and with slashes, unless it points outside.
func within(dir, pattern string) (relative string, ok bool) {
	if filepath.IsAbs(pattern) {
		absolute, err := filepath.Abs(dir)
		if err != nil {
			return "", false
		}
		if pattern, err = filepath.Rel(absolute, pattern); err != nil {
			return "", false
		}
	}
	return path.Clean(filepath.ToSlash(pattern)), filepath.IsLocal(pattern)
}

// glob looks through an os.Root, which follows no link out of the folder.
func glob(dir, pattern string) ([]source.File, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open source folder: %w", err)
	}
	defer func() { _ = root.Close() }()
	names := []string{pattern} // a file's own name may hold pattern characters
	if _, err := root.Lstat(pattern); err != nil {
		if names, err = fs.Glob(root.FS(), pattern); errors.Is(err, path.ErrBadPattern) {
			return nil, schema.Errorf(schema.CodeInvalid, "source path %q is no valid pattern; close each [ with a ]", pattern)
		} else if err != nil {
			return nil, err
		}
	}
	var files []source.File
	for _, name := range names {
		info, err := root.Stat(name)
		if err != nil {
			return nil, schema.Errorf(schema.CodeInvalid,
				"source file %q cannot be read; if it is a link, it must be relative and stay inside the source folder", name)
		}
		if !info.Mode().IsRegular() {
			continue
		}
		format, err := source.FormatOf(name)
		if err != nil {
			return nil, err
		}
		files = append(files, source.File{Path: filepath.Join(dir, filepath.FromSlash(name)), Name: name, Format: format})
	}
	return files, nil
}
