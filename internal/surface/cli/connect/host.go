package connect

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"parley/internal/core/fault"
	"parley/internal/surface/cli/login"
	"parley/internal/surface/report"
	"parley/plugins"
)

// Hosts names what can be connected.
var Hosts = []string{"hermes", "claude", "codex"}

// host is a program that takes our plugin. Its own files are changed only by its own commands, but for settings.
type host struct {
	title, program string
	// source is the plugin's folder in plugins.Files, and folder where it goes.
	source, folder  string
	settings        settings
	enable, disable [][]string
	schedule        []string
	// signIn says how the host starts OAuth.
	signIn string
	// rewrites is a file of the user's whose comments the host's commands drop.
	rewrites string
	// traces are what the host or the plugin makes of folder, and does not take away.
	traces []string
}

// settings is where a plugin finds its server and key.
type settings interface {
	load() (login.Login, error)
	save(login.Login) error
	clear() error
}

const pluginID = "parley@parley"

func find(name string) (host, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return host{}, fmt.Errorf("there is no home folder: %w", err)
	}
	loginFile, err := login.Path()
	if err != nil {
		return host{}, err
	}
	// Each has a folder of its own, since the key in it is its own.
	folder := filepath.Join(filepath.Dir(loginFile), "plugins", name)
	switch name {
	case "hermes":
		return hermes(hermesHome(home)), nil
	case "claude":
		return host{
			title: "Claude Code", program: name, source: "claude", folder: folder,
			settings: mcpFile{filepath.Join(folder, ".mcp.json"), "headers"},
			enable:   [][]string{{"plugin", "marketplace", "add", folder}, {"plugin", "install", pluginID}},
			disable:  [][]string{{"plugin", "uninstall", pluginID}, {"plugin", "marketplace", "remove", "parley"}},
			signIn:   "start it, type /mcp and choose parley",
			traces:   []string{filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "plugins", "cache", "parley", "parley")},
		}, nil
	case "codex":
		return host{
			title: "Codex", program: name, source: "claude", folder: folder,
			settings: mcpFile{filepath.Join(folder, "codex.mcp.json"), "http_headers"},
			enable:   [][]string{{"plugin", "marketplace", "add", folder}, {"plugin", "add", pluginID}},
			disable:  [][]string{{"plugin", "remove", pluginID}, {"plugin", "marketplace", "remove", "parley"}},
			signIn:   "run 'codex mcp login parley'",
		}, nil
	}
	return host{}, fault.New(fault.Invalid, "name what to connect first: %s", strings.Join(Hosts, ", "))
}

func hermes(home string) host {
	const job = "index-negotiator"
	script := filepath.Join(home, "scripts", job)
	h := host{
		title: "Hermes", program: "hermes", source: "hermes", folder: filepath.Join(home, "plugins", plugins.HermesName),
		settings: envFile(filepath.Join(home, ".env")), rewrites: filepath.Join(home, "config.yaml"),
		// Its status calls the server through the plugin, with the settings as Hermes reads them.
		enable:   [][]string{{"plugins", "enable", plugins.HermesName, "--no-allow-tool-override"}, {"index", "status"}},
		schedule: []string{"index", "schedule"},
		disable:  [][]string{{"plugins", "disable", plugins.HermesName}},
		traces:   []string{script + ".py", filepath.Join(home, "."+job+".json"), filepath.Join(home, "desktop-plugins", plugins.HermesName)},
	}
	if _, err := os.Stat(script + ".py"); err == nil {
		h.disable = append(h.disable, []string{"cron", "remove", job})
	}
	return h
}

// hermesHome is the folder that the hermes command would use, which is its active profile's.
func hermesHome(home string) string {
	root := filepath.Join(home, ".hermes")
	if runtime.GOOS == "windows" {
		root = filepath.Join(cmp.Or(os.Getenv("LOCALAPPDATA"), filepath.Join(home, "AppData", "Local")), "hermes")
	}
	root = cmp.Or(strings.TrimSpace(os.Getenv("HERMES_HOME")), root)
	active, _ := os.ReadFile(filepath.Join(root, "active_profile")) // most have none
	if profile := strings.TrimSpace(string(active)); profile != "default" && filepath.IsLocal(profile) {
		return filepath.Join(root, "profiles", profile)
	}
	return root
}

func (h host) installed() bool {
	_, err := exec.LookPath(h.program)
	return err == nil
}

// keepCopy returns a function to call after the host's commands. If they changed the user's file, it saves what that held.
func (h host) keepCopy(progress io.Writer) func() {
	before, _ := os.ReadFile(h.rewrites) // with none, nothing can be lost
	return func() {
		if after, _ := os.ReadFile(h.rewrites); len(before) == 0 || bytes.Equal(before, after) {
			return
		}
		kept := fmt.Sprintf("%s.before-parley-%.4x", h.rewrites, sha256.Sum256(before))
		if err := login.WritePrivately(kept, before); err != nil {
			kept = "not saved: " + err.Error()
		}
		say(progress, "%s rewrote %s, which drops any comments. The earlier file is %s", h.title, filepath.Base(h.rewrites), kept)
	}
}

// run shows what a command printed only if it fails, and then without the key.
func (h host) run(ctx context.Context, arguments []string, key string) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, h.program, arguments...)
	command.WaitDelay = 5 * time.Second
	printed, err := command.CombinedOutput()
	if err == nil {
		return nil
	}
	text := string(printed)
	if key != "" {
		text = strings.ReplaceAll(text, key, "(the key)")
	}
	words := []rune(strings.Join(strings.Fields(text), " "))
	const most = 400
	return fmt.Errorf("'%s' failed (%w): %s", h.line(arguments), err, report.Plain(string(words[max(0, len(words)-most):])))
}

func (h host) print(to io.Writer, steps [][]string) {
	for _, step := range steps {
		_, _ = fmt.Fprintln(to, "  "+h.line(step)) // as in say
	}
}

var plainWord = regexp.MustCompile(`^[\w@/.:-]+$`)

// line is a command as it would be typed.
func (h host) line(arguments []string) string {
	line := h.program
	for _, word := range arguments {
		if runtime.GOOS == "windows" && !plainWord.MatchString(word) {
			word = `"` + word + `"`
		} else if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		line += " " + word
	}
	return line
}
