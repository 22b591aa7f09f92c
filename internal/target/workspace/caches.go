package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A cache is a folder that a package manager or a compiler must write to in order to start a server.
type cache struct {
	programs string // that need it
	variable string // that moves it
	usual    string // below the home folder
}

var knownCaches = []cache{
	{"npx npm", "npm_config_cache", ".npm"},
	{"pnpm pnpx", "", ".cache/pnpm"},
	{"pnpm pnpx", "PNPM_HOME", ".local/share/pnpm"},
	{"yarn", "YARN_CACHE_FOLDER", ".cache/yarn"},
	{"yarn", "", ".yarn/berry"},
	{"yarn pnpm", "COREPACK_HOME", ".cache/node"},
	{"bun bunx", "BUN_INSTALL_CACHE_DIR", ".bun/install/cache"},
	{"deno", "DENO_DIR", ".cache/deno"},
	{"uv uvx", "UV_CACHE_DIR", ".cache/uv"},
	{"uv uvx", "UV_TOOL_DIR", ".local/share/uv/tools"},
	{"uv uvx", "UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"},
	{"pipx", "PIP_CACHE_DIR", ".cache/pip"},
	{"pipx", "", ".cache/pipx"},
	{"pipx", "PIPX_HOME", ".local/share/pipx"},
	{"pipx", "", ".local/state/pipx"},
	{"poetry", "POETRY_CACHE_DIR", ".cache/pypoetry"},
	{"go", "GOCACHE", ".cache/go-build"},
	{"go", "GOMODCACHE", "go/pkg"},
	{"cargo", "", ".cargo/registry"},
	{"mvn", "", ".m2/repository"},
	{"gradle gradlew", "GRADLE_USER_HOME", ".gradle"},
	{"dotnet", "NUGET_PACKAGES", ".nuget/packages"},
}

// homeVariables move the folders that programs keep below the home folder.
var homeVariables = map[string]string{
	"XDG_CACHE_HOME": ".cache", "XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share", "XDG_STATE_HOME": ".local/state",
}

// caches returns the real paths of the caches that exist. It makes those of a program that
// the command names, or each start would download its packages again.
func caches(command, env []string) (paths []string) {
	env = append(os.Environ(), env...)
	var named []string
	for _, word := range strings.Fields(strings.Join(command, " ")) {
		named = append(named, filepath.Base(word))
	}
	for _, c := range knownCaches {
		path := c.place(env)
		if !filepath.IsAbs(path) {
			continue
		}
		if slices.ContainsFunc(strings.Fields(c.programs), func(program string) bool { return slices.Contains(named, program) }) {
			_ = os.MkdirAll(path, 0o755) // the program will say what it lacks
		}
		real, err := filepath.EvalSymlinks(path)
		if err == nil {
			paths = append(paths, real)
		}
	}
	return paths
}

func (c cache) place(env []string) string {
	if moved := lookup(env, c.variable); moved != "" {
		return moved
	}
	for variable, usual := range homeVariables {
		rest, isBelow := strings.CutPrefix(c.usual, usual+"/")
		if isBelow && lookup(env, variable) != "" {
			return filepath.Join(lookup(env, variable), rest)
		}
	}
	return filepath.Join(lookup(env, "HOME"), c.usual)
}

// lookup returns the last value of a variable. npm takes its own in any letter case.
func lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		key, value, _ := strings.Cut(entry, "=")
		if name != "" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}
