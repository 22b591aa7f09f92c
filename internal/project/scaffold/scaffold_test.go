package scaffold

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentkit/agentkit/internal/project/config"
)

func TestTargetName(t *testing.T) {
	for command, want := range map[string]string{
		"node /a/b/server.js":                            "server",
		"node --import tsx src/shop.ts":                  "shop",
		"npx -y @modelcontextprotocol/server-memory@1.2": "server-memory",
		"cmd /c npx -y shop":                             "shop",
		"python -m pkg.srv":                              "pkg.srv",
		"/venv/bin/python3.12 -u shop.py":                "shop",
		"python -c print(1)":                             "server",
		"uvx mcp-server-git --repo x":                    "mcp-server-git",
		"uvx --from pkg shop==1.0":                       "shop",
		"uv run --directory d x.py":                      "x",
		"uv run fastmcp run shop.py:app":                 "shop",
		"./bin/shop --fixed":                             "shop",
		`C:\bin\shop.exe`:                                "shop",
		"java -jar shop-1.2.0.jar":                       "shop",
		"docker run -i --rm -e TOKEN mcp/shop:1":         "shop",
		"env A=1 ./shop":                                 "shop",
		"go run .":                                       "server",
		"go run ./cmd/shop":                              "shop",
		"node":                                           "server",
		"":                                               "server",
	} {
		if got := TargetName(strings.Fields(command)); got != want {
			t.Errorf("TargetName(%s) = %q, want %q", command, got, want)
		}
	}
}

type files = map[string]string

func project(t *testing.T, content files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range content {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestConfig(t *testing.T) {
	for _, test := range []struct {
		name           string
		command        []string
		files          files
		targets, notes []string
	}{{
		name:    "a command with awkward words",
		command: []string{"npx", "@a/shop", "${scratch}", "no", "", "a: b #c", `C:\é`, "1.10", "\n"},
		files:   files{".mcp.json": "not read"},
		targets: []string{`shop ["npx" "@a/shop" "${scratch}" "no" "" "a: b #c" "C:\\é" "1.10" "\n"] map[] `},
	}, {
		name:    "a quoted command",
		command: []string{"node shop.js --token hunter22"},
		targets: []string{`shop ["node" "shop.js" "--token" "${SHOP_TOKEN}"] map[] `},
		notes:   []string{"set SHOP_TOKEN"},
	}, {
		name: "VS Code",
		files: files{".vscode/mcp.json": "\uFEFF" + `{"servers": {
			"shop": {"type": "stdio", "command": "node", "args": ["${workspaceFolder}/a.js", 80,], "cwd": "${workspaceFolder}/sub",
				"env": {"API_KEY": "${input:shop-key}", "H": "${env:HOST}", "ON": true, "GONE": null}, "envFile": ".env"},
			/* remote */ "web": {"type": "http", "url": "http://web.invalid"},
		}} // the end`},
		targets: []string{`shop ["node" "../a.js" "80"] map[API_KEY:${SHOP_KEY} H:${HOST} ON:true] sub`},
		notes:   []string{"set SHOP_KEY", "does not read .env", "skipped web in .vscode/mcp.json: it does not run on stdio"},
	}, {
		name: "several files",
		files: files{
			".mcp.json":        `{"mcpServers": {"z": {"command": "z", "args": ["1"]}, "a": {"command": "a"}, "off": {"command": "x", "disabled": true}}}`,
			".cursor/mcp.json": `{"mcpServers": {"z": {"command": "z 1"}, "a": {"command": "b"}}}`,
		},
		targets: []string{`z ["z" "1"] map[] `, `a ["a"] map[] `, `a-2 ["b"] map[] `},
		notes:   []string{"it is disabled", "now a-2"},
	}, {
		name: "secrets",
		files: files{".mcp.json": `{"mcpServers": {
			"a": {"command": "a", "args": ["--api-key=hunter22", "db://me:hunter22@db.invalid"], "env": {"TOKEN": "hunter22"}},
			"b": {"command": "b", "env": {"SECRET": "${S:-hunter22}", "TOKEN": "hunter22b"}}}}`},
		targets: []string{`a ["a" "--api-key=${A_API_KEY}" "${A_SECRET}"] map[TOKEN:${TOKEN}] `, `b ["b"] map[SECRET:${S} TOKEN:${TOKEN_2}] `},
		notes:   []string{"set TOKEN ", "set A_API_KEY", "set A_SECRET", "default in ${S}", "set TOKEN_2"},
	}} {
		t.Run(test.name, func(t *testing.T) {
			text, notes, err := Config(project(t, test.files), test.command)
			if err != nil {
				t.Fatal(err)
			}
			if strings.Contains(fmt.Sprint(string(text), notes), "hunter22") || !strings.Contains(string(text), "# allow_writes: true") {
				t.Errorf("wrote:\n%s%q", text, notes)
			}
			loaded, err := config.Load(filepath.Join(project(t, files{"agentkit.yaml": string(text)}), "agentkit.yaml"))
			if err != nil {
				t.Fatalf("%v in:\n%s", err, text)
			}
			var targets []string
			for _, target := range loaded.Targets {
				targets = append(targets, fmt.Sprintf("%s %q %v %s", target.Name, target.Command, target.Env, target.Dir))
				if target.AllowWrites != nil {
					t.Errorf("%s may write", target.Name)
				}
			}
			if diff := cmp.Diff(test.targets, targets); diff != "" {
				t.Error(diff)
			}
			if len(notes) != len(test.notes) {
				t.Fatalf("notes: %q", notes)
			}
			for i, want := range test.notes {
				if !strings.Contains(notes[i], want) {
					t.Errorf("note %q lacks %q", notes[i], want)
				}
			}
		})
	}
}

func TestConfigErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":   ".mcp.json, .cursor/mcp.json, .vscode/mcp.json; name yours with `agentkit init -- COMMAND`",
		"[]": `has neither "mcpServers" nor "servers"`,

		`{"servers": {"a": {"url": "http://a.invalid"}}}`:       "skipped a",
		`{"servers": {"a": null}}`:                              "it has no command",
		"{\n\"servers\": }":                                     ".mcp.json: invalid JSON at line 2",
		`{"token": "hunter22\q"}`:                               "invalid literal",
		"{\n\"servers\": []}":                                   `.mcp.json:2: "servers" must be an object`,
		"{\"servers\": {\n\"a\": {\"args\": \"x\"}}}":           `.mcp.json:2: server "a": unexpected string for args`,
		`{"servers": {"a": {"command": "a", "args": [["x"]]}}}`: "unexpected array",
	} {
		_, _, err := Config(project(t, files{".mcp.json": text}), nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter22") {
			t.Errorf("%s:\n got %v\nwant %s", text, err, want)
		}
	}
}
