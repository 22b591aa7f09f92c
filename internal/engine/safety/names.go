package safety

import (
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/words"
	"github.com/agentkit/agentkit/tool"
)

// mayNameFolder reports whether an exposed tool that writes could take a member of its
// arguments for a whole folder, as it would with os.path.join("projects", "").
func (g *Guard) mayNameFolder(name string, s *schema.Schema, v any) bool {
	if !g.Exposed || !g.writes || NamesContent(words.Split(name)) && !words.OneOf(words.Split(name), "id ids") {
		return false
	}
	return isDotLike(s, v) && !g.trusts(v)
}

func isDotLike(s *schema.Schema, v any) bool {
	switch v := v.(type) {
	case string:
		isListed := slices.Contains(s.For(v).Enum, any(v))
		return !isListed && (strings.Trim(v, "./\\*~ \t\r\n") == "" || strings.HasPrefix(v, "../") || strings.HasPrefix(v, `..\`))
	case []any:
		if len(v) == 0 {
			return s.For(v).Type == "string" // JavaScript turns it into ""
		}
		return slices.ContainsFunc(v, func(item any) bool { return isDotLike(s.For(v).Child("0"), item) })
	}
	return false
}

var scheme = lazy.Regexp(`\b([a-z][a-z0-9+.-]{1,30})://`)

// networkSchemes start the addresses of machines and files.
const networkSchemes = "http https ws wss ftp ftps sftp ssh git file tcp udp unix smb nfs ldap ldaps smtp imap grpc s3 gs " +
	"postgres postgresql mysql mariadb mssql sqlserver oracle jdbc sqlite mongodb redis rediss amqp amqps mqtt nats kafka bolt neo4j"

// ownSchemes lists the URL schemes that a tool mentions and that name things of its own.
func ownSchemes(t tool.Tool) (schemes []string) {
	for _, match := range scheme().FindAllStringSubmatch(t.Description+" "+string(t.InputSchema), 20) {
		if !isNetworkScheme(match[1]) && !slices.Contains(schemes, match[1]) {
			schemes = append(schemes, match[1])
		}
	}
	return schemes
}

func isNetworkScheme(scheme string) bool {
	return words.OneOf(strings.Split(scheme, "+"), networkSchemes) // as in git+ssh
}

// Schemes lists the tool's own URL schemes, such as "memory".
func (g *Guard) Schemes() []string { return g.schemes }

// isInternal reports whether an address has one of the tool's own schemes, and no host
// name that leads to a machine.
func (g *Guard) isInternal(address string) bool {
	u, err := url.Parse(address)
	if err != nil || !slices.Contains(g.schemes, u.Scheme) {
		return false
	}
	isLocal := strings.EqualFold(u.Host, "localhost") || strings.Trim(u.Host, "0123456789") == ""
	return !isLocal && !strings.ContainsAny(u.Host, ".:")
}
