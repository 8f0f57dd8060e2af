package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"parley/internal/core/fault"
	"parley/internal/discovery/roster"
	"parley/internal/surface/cli/login"
)

// readUntilInterrupted gives up on a terminal or pipe that sends nothing, whose
// read cannot itself be cancelled.
func readUntilInterrupted(ctx context.Context, path string, stdin io.Reader, limit int64) (roster.File, error) {
	return login.Await(ctx, func() (roster.File, error) { return readFile(path, stdin, limit) })
}

// readFile reads at most one byte past limit, which is enough for the roster
// reader to refuse the file.
func readFile(path string, stdin io.Reader, limit int64) (roster.File, error) {
	name, from := "standard input", stdin
	if path != "-" {
		file, err := os.Open(path) //nolint:gosec // the user names their own roster
		if err != nil {
			return roster.File{}, fault.New(fault.Invalid, "cannot read %s: %v", path, cause(err))
		}
		defer file.Close() //nolint:errcheck // it was only read
		name, from = path, file
	}
	data, err := io.ReadAll(io.LimitReader(from, max(limit, limit+1)))
	if err != nil {
		return roster.File{}, fault.New(fault.Invalid, "cannot read %s: %v", name, cause(err))
	}
	return roster.File{Name: name, Data: data}, nil
}

// cause drops the operation and the path, which the caller's message has.
func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

func sameFile(a, b string) bool {
	one, errA := os.Stat(a)
	other, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(one, other)
	}
	a, errA = filepath.Abs(a)
	b, errB = filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// checkWritable finds out now, and not after the matching, that a result could not be saved.
func checkWritable(flag, path string, rosters []string) error {
	if path == "" {
		return nil
	}
	if path == "-" {
		return fault.New(fault.Invalid, "%s needs a file name, since standard output carries the table", flag)
	}
	for _, input := range rosters {
		if sameFile(path, input) {
			return fault.New(fault.Invalid, "%s would overwrite the roster %s: name another file", flag, input)
		}
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fault.New(fault.Invalid, "%s: %s is a folder: name a file", flag, path)
	} else if err == nil && !info.Mode().IsRegular() {
		return nil
	}
	probe, err := os.CreateTemp(filepath.Dir(path), ".parley-")
	if err != nil {
		return fault.New(fault.Invalid, "%s: cannot write in %s: %v", flag, filepath.Dir(path), cause(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// output is a file that a run is to write.
type output struct {
	path  string
	write func(io.Writer) error
}

// writeAll replaces no file until all the new ones are complete. A new file is
// its owner's alone, since it holds what people told the organiser.
func writeAll(outputs []output) (err error) {
	drafts := map[string]string{} // by the file that each replaces
	defer func() {
		for _, draft := range drafts {
			err = errors.Join(err, os.Remove(draft))
		}
	}()
	for _, o := range outputs {
		file, replaces, err := openDraft(o.path)
		if err == nil {
			if replaces != "" {
				drafts[replaces] = file.Name()
			}
			err = fill(file, o.write, replaces != "")
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", o.path, cause(err))
		}
	}
	for target, draft := range drafts {
		if err := os.Rename(draft, target); err != nil {
			return err
		}
		delete(drafts, target)
	}
	return nil
}

// openDraft opens a file beside the one that it is to replace. A pipe or a
// device cannot be replaced, so it is opened itself.
func openDraft(path string) (file *os.File, replaces string, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		file, err = os.OpenFile(path, os.O_WRONLY, 0) //nolint:gosec // the user names it
		return file, "", err
	}
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	file, err = os.CreateTemp(filepath.Dir(path), ".parley-")
	return file, path, err
}

// fill syncs a draft, or a power cut could leave less than the file that it replaced.
func fill(file *os.File, write func(io.Writer) error, draft bool) error {
	buffer := bufio.NewWriter(file)
	err := errors.Join(write(buffer), buffer.Flush())
	if err == nil && draft {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}
