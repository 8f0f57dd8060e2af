package backup_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"parley/internal/core/store"
	"parley/internal/core/vault"
	"parley/internal/surface/cli"
)

func streamOf(t *testing.T, path string) string {
	packed, err := gzip.NewReader(bytes.NewReader(read(t, path)))
	must(t, err)
	stream, err := io.ReadAll(packed)
	must(t, err)
	return string(stream)
}

func pack(t *testing.T, stream string) []byte {
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	_, err := io.WriteString(packed, stream)
	must(t, err)
	must(t, packed.Close())
	return out.Bytes()
}

func TestABadFileIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	t.Parallel()
	sound := filepath.Join(fixtures(t)[0], backupFile)
	whole, stream := read(t, sound), streamOf(t, sound)
	body := stream[:strings.LastIndex(stream, `{"sha256"`)]
	// changed gives a backup whose checksums hold.
	changed := func(pattern, to string) []byte {
		body := regexp.MustCompile(pattern).ReplaceAllString(body, to)
		return pack(t, body+`{"sha256":"`+digest([]byte(body))+`"}`+"\n")
	}
	flipped := func(at int) []byte {
		content := slices.Clone(whole)
		content[at] ^= 1
		return content
	}
	for i, bad := range []struct {
		content []byte
		why     string
	}{
		{nil, "not a Parley backup"},
		{read(t, fixtures(t)[0], folderFile), "not a Parley backup"},
		{pack(t, "name,email\n"), "not a Parley backup"},
		{whole[:len(whole)/2], "cut short"},
		{whole[:len(whole)-1], "cut short"},
		{pack(t, body), "cut short"},
		{flipped(len(whole) / 2), "damaged"},
		{flipped(len(whole) - 6), "damaged"},
		{slices.Concat(whole, whole), "follows its end"},
		{pack(t, strings.Replace(stream, "plumber", "plummer", 1)), "checksum is wrong"},
		{changed(`"schema":\d+`, `"schema":9999`), "newer Parley (schema 9999"},
		{changed(`"format":\d+`, `"format":99`), "newer Parley (format 99"},
		{changed(`"name":"avatars/`, `"name":"../../`), "outside its folder"},
		{changed(`"name":"avatars/`, `"name":"/`), "outside its folder"},
		{changed(`(?m)^\[`, `[1,`), "does not fit"},
	} {
		folder := t.TempDir()
		path := filepath.Join(folder, "backup")
		must(t, os.WriteFile(path, bad.content, 0o600))
		status, said := parley(t, store.Config{Dir: filepath.Join(folder, "data")}, "restore", path)
		if left, _ := os.ReadDir(folder); status != 2 || !strings.Contains(said, bad.why) || len(left) != 1 {
			t.Errorf("file %d: exit status %d, leaving %v; want a refusal with %q: %s", i, status, left, bad.why, said)
		}
	}
}

func TestAPipeCarriesAWholeCommunityOrNone(t *testing.T) {
	t.Parallel()
	from, to := t.TempDir(), t.TempDir()
	unpack(t, fixtures(t)[0], from)
	var piped, said bytes.Buffer
	if cli.Run(t.Context(), []string{"backup", "-", "--data", from}, nil, &piped, &said) != 0 {
		t.Fatal(&said)
	}
	restore := func(ctx context.Context, content io.Reader, want string) {
		said.Reset()
		status := cli.Run(ctx, []string{"restore", "-", "--data", to}, content, &said, &said)
		if !strings.Contains(said.String(), want) {
			t.Errorf("want %q: %s", want, &said)
		}
		for _, pattern := range []string{store.File + "*", vault.File, "files/*/*"} {
			if left, _ := filepath.Glob(filepath.Join(to, pattern)); status != 0 && left != nil {
				t.Error(want, "left", left)
			}
		}
	}
	most := piped.Bytes()[:piped.Len()-1]
	restore(t.Context(), bytes.NewReader(most), "cut short")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	restore(ctx, io.MultiReader(iotest.OneByteReader(bytes.NewReader(most)), atEnd(interrupt)), "interrupted")
	restore(t.Context(), &piped, "people 6,")
}

// atEnd is called when it is read, and holds nothing.
type atEnd func()

func (call atEnd) Read([]byte) (int, error) { call(); return 0, io.EOF }

func TestASlipOverwritesNothing(t *testing.T) {
	t.Parallel()
	fixture, config, other := fixtures(t)[0], store.Config{Dir: t.TempDir()}, store.Config{Dir: t.TempDir()}
	unpack(t, fixture, config.Dir)
	for name, why := range map[string]string{
		store.File: "database uses", store.File + "-wal": "database uses", vault.File: "not a backup", "files/b": "among the uploads", "files": "is a folder", "no/b": "cannot write",
	} {
		refuses(t, config, why, "backup", filepath.Join(config.Dir, name))
	}
	refuses(t, other, "holds no community", "backup", filepath.Join(other.Dir, "b"))
	refuses(t, config, "give --database-url", "migrate-db")
	must(t, vault.Vault{Dir: other.Dir}.Ready())
	refuses(t, other, "another key", "restore", filepath.Join(fixture, backupFile))
}
