package config

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/joho/godotenv"
)

// DotEnv returns the variables in the .env files of some folders, as KEY=VALUE. A program
// may load those by itself, so their secrets are redacted too. They are used for nothing else.
func DotEnv(dirs ...string) (env []string) {
	for _, dir := range slices.Compact(dirs) {
		for _, name := range []string{".env", ".env.local"} {
			path := filepath.Join(dir, name)
			if !isFile(path) {
				continue
			}
			values, _ := godotenv.Read(path) // what it cannot read, the program is unlikely to
			for _, key := range slices.Sorted(maps.Keys(values)) {
				env = append(env, key+"="+values[key])
			}
		}
	}
	return env
}
