package edit

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Commit writes the changed files. All are prepared before any is replaced, so a full disk,
// a read-only directory or a file that changed since it was read leaves every file as it was.
func (s *Stage) Commit() error {
	changed := s.Changed()
	prepared := map[*File]string{}
	defer func() {
		for _, temp := range prepared {
			_ = os.Remove(temp)
		}
	}()
	for _, f := range changed {
		if f.deleted() {
			continue
		}
		prepared[f] = filepath.Join(filepath.Dir(f.Path), ".elis-"+rand.Text())
		if err := f.writeTo(prepared[f]); err != nil {
			return fmt.Errorf("cannot write %s: %w", f.Path, err)
		}
	}
	for _, f := range changed {
		if now, err := read(f.Path); err != nil {
			return err
		} else if now.original != f.original {
			return fmt.Errorf("%s changed in the meantime; run the command again", f.Path)
		}
	}
	for _, f := range changed {
		var err error
		if f.deleted() {
			err = os.Remove(f.Path)
		} else {
			err = os.Rename(prepared[f], f.Path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *File) deleted() bool { return f.Text == "" && !f.linked }

func (f *File) writeTo(temp string) error {
	dirMode, mode := fs.FileMode(0o777), fs.FileMode(0o666)
	if f.Private {
		dirMode = 0o700
	}
	if f.Private || f.exists {
		mode = 0o600
	}
	if err := os.MkdirAll(filepath.Dir(temp), dirMode); err != nil {
		return err
	}
	out, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = out.WriteString(f.bom + f.Text)
	if f.exists {
		err = errors.Join(err, out.Chmod(f.mode))
	}
	return errors.Join(err, out.Sync(), out.Close())
}
