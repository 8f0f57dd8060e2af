package connect

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parley/internal/surface/cli/login"
	"parley/internal/testenv"
)

func FuzzEnvFile(f *testing.F) {
	file := envFile(filepath.Join(f.TempDir(), ".env"))
	testenv.FuzzText(f, []string{
		"# mine\r\nexport INDEX_API_KEY = 'old'\r\nA=\"two\nINDEX_API_URL=lines\"\n«B=c # d\n»", "\xff\xfeA\x00=\x00b\x00", "\xef\xbb\xbf'INDEX_MCP_URL'=\"a\nb\"",
		"\xff\xfeA", "\xfe\xff\xd8\x00\x00A",
	}, func(t *testing.T, text string) {
		if strings.Contains(text, envHeading) || strings.Contains(text, envSetAside) {
			return
		}
		if err := os.WriteFile(string(file), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		ours := login.Login{URL: "http://127.0.0.1:3001", Key: "parley_agent_key"}
		if err := file.save(ours); err == nil {
			if got, err := file.load(); err != nil || got != ours {
				t.Errorf("%q then gives %+v, %v", text, got, err)
			}
			if err := file.clear(); err != nil {
				t.Error(err)
			}
		}
		if got, err := os.ReadFile(string(file)); err != nil || string(got) != text {
			t.Errorf("%q came back as %q, %v", text, got, err)
		}
	})
}
