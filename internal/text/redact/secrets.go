package redact

import (
	"fmt"
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

// Secrets collects the secrets, by name, among KEY=VALUE pairs and the words of
// a command. One from a command is named like "command.api-key". Where a name
// has several values the last keeps it, and the others get a number.
func Secrets(env []string, command []string) map[string]string {
	secrets := map[string]string{}
	add := func(name, value string) {
		if hidden(value) {
			return
		}
		if old, taken := secrets[name]; taken && old != value {
			spare := name
			for n := 2; secrets[spare] != ""; n++ {
				spare = fmt.Sprintf("%s.%d", name, n)
			}
			secrets[spare] = old
		}
		secrets[name] = value
	}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		if SecretName(name) || Credential(value) || !hidden(passwordOf(value)) {
			add(name, value)
		}
	}
	for _, arg := range Arguments(command) {
		add("command."+arg.Name, arg.Value)
	}
	return secrets
}

// An Argument is a secret in a command.
type Argument struct {
	Index int    // of the word, which ends with Value
	Name  string // the flag without its dashes, or "secret" if there is none
	Value string
}

var assignment = lazy.Regexp(`(?s)^-{0,2}(\w[\w.-]*)=(.+)`)

// Arguments finds the secrets in a command: `--token X`, `--api-key=X`,
// `TOKEN=X`, and words shaped like a credential.
func Arguments(command []string) []Argument {
	var found []Argument
	for i, word := range command {
		arg := Argument{Index: i, Value: word}
		if i > 0 && strings.HasPrefix(command[i-1], "-") && !strings.Contains(command[i-1], "=") && !strings.HasPrefix(word, "-") {
			arg.Name = strings.TrimLeft(command[i-1], "-")
		}
		if !SecretName(arg.Name) && strings.Contains(word, "=") {
			if match := assignment().FindStringSubmatch(word); match != nil {
				arg.Name, arg.Value = match[1], match[2]
			}
		}
		if hidden(arg.Value) || !SecretName(arg.Name) && !Credential(arg.Value) {
			continue
		}
		if len(arg.Name) < 2 {
			arg.Name = "secret"
		}
		found = append(found, arg)
	}
	return found
}
