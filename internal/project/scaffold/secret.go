package scaffold

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/text/redact"
)

// hideSecrets replaces the server's literal secrets with variables, because
// agentkit.yaml gets committed even where mcp.json is not.
func (d *draft) hideSecrets(s *server) {
	for _, name := range slices.Sorted(maps.Keys(s.env)) {
		if value := s.env[name]; redact.SecretName(name) || redact.Credential(value) {
			s.env[name] = d.hide(s.name, name, value)
		}
	}
	for _, arg := range redact.Arguments(s.command) {
		name := arg.Name
		// A flag's name alone, such as TOKEN, would be too vague for a variable.
		if name != strings.ToUpper(name) {
			name = s.name + "_" + name
		}
		s.command[arg.Index] = strings.TrimSuffix(s.command[arg.Index], arg.Value) + d.hide(s.name, name, arg.Value)
	}
}

// hide returns what to write in place of a value that may be a secret.
func (d *draft) hide(server, name, value string) string {
	// A default is as literal as any other text.
	bare := regexp.MustCompile(`\$\{(\w+):-[^{}]+\}`).ReplaceAllString(value, "$${$1}")
	fromVariable := regexp.MustCompile(`(^|[^$])\$\{\w+(:-)?\}`).MatchString(bare)
	if value == "" || fromVariable && !redact.Credential(bare) {
		if bare != value {
			d.notef("%s: the default in %s looks like a secret and was not copied; set the variable before you run agentkit", server, bare)
		}
		return bare
	}
	variable := variableName(name)
	for n := 2; d.secrets[variable] != "" && d.secrets[variable] != value; n++ {
		variable = fmt.Sprintf("%s_%d", variableName(name), n)
	}
	d.secrets[variable] = value
	d.notef("%s: a secret was not copied; set %s before you run agentkit", server, variable)
	return "${" + variable + "}"
}

// variableName turns api-key or apiKey into API_KEY.
func variableName(name string) string {
	name = regexp.MustCompile(`([a-z])([A-Z])`).ReplaceAllString(name, "${1}_$2")
	name = strings.ToUpper(regexp.MustCompile(`\W+`).ReplaceAllString(name, "_"))
	if name == "" || '0' <= name[0] && name[0] <= '9' {
		return "_" + name
	}
	return name
}
