package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const byteOrderMark = "\ufeff"

// File is a staged file. Assign to Text to change it; an empty Text deletes it.
type File struct {
	// Path has its symbolic links resolved, so writing to it keeps them.
	Path string
	// Text is without the byte order mark, which is kept.
	Text string
	// Private makes a new file readable by its owner alone.
	Private bool

	original string
	bom      string
	exists   bool
	linked   bool
	mode     fs.FileMode
}

// Changed reports whether committing would touch the file.
func (f *File) Changed() bool { return f.Text != f.original }

// Linked reports whether the file was reached through a symbolic link, which deleting it would break.
func (f *File) Linked() bool { return f.linked }

// Exposed reports whether the file exists and other users may read it.
func (f *File) Exposed() bool { return f.exists && f.mode&0o044 != 0 }

// Fault puts the file's name in front of err, if there is one.
func (f *File) Fault(err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

// Stage holds edits until they are committed. The zero value is empty.
type Stage struct{ files []*File }

// Open stages the file at path, which need not exist. Two paths to one file give one File.
func (s *Stage) Open(path string) (*File, error) {
	resolved, err := Resolve(path)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(s.files, func(f *File) bool { return f.Path == resolved })
	if i < 0 {
		f, err := read(resolved)
		if err != nil {
			return nil, err
		}
		i, s.files = len(s.files), append(s.files, f)
	}
	if _, err := os.Readlink(path); err == nil {
		s.files[i].linked = true
	}
	return s.files[i], nil
}

// Changed lists the files that committing would touch.
func (s *Stage) Changed() []*File {
	return slices.DeleteFunc(slices.Clone(s.files), func(f *File) bool { return !f.Changed() })
}

func read(path string) (*File, error) {
	f := &File{Path: path}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	b, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, hasBOM := strings.CutPrefix(string(b), byteOrderMark)
	if i := strings.IndexByte(text, 0); i >= 0 {
		return nil, f.Fault(errorAt(text, i, "a NUL byte, as in UTF-16 text; save the file as UTF-8"))
	}
	if hasBOM {
		f.bom = byteOrderMark
	}
	f.Text, f.original, f.exists, f.mode = text, text, true, info.Mode().Perm()
	return f, nil
}

// Resolve follows symbolic links as far as path exists, dangling ones included.
func Resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return resolved, err
	}
	dir, err := Resolve(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	if target, err := os.Readlink(path); err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		return Resolve(target)
	}
	return filepath.Join(dir, filepath.Base(path)), nil
}
