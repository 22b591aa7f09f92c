// Package viewer assembles the single page that shows calls in a browser, for the
// HTML report and for the live dashboard.
package viewer

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

var (
	//go:embed page.html
	page string
	//go:embed viewer.css
	style string
	//go:embed viewer.mjs
	library string
)

var moduleSyntax = lazy.Regexp(`(?m)^import [^;]*;|^export `)

// Write writes a page that runs script, a module that imports from viewer.mjs and
// finds data through its pageData. The page can load nothing, and can connect only
// to its own origin, if it is live.
func Write(w io.Writer, script string, data any, live bool) error {
	encoded, err := json.Marshal(data) // it escapes <, so no text can end the element
	if err != nil {
		return err
	}
	script = moduleSyntax().ReplaceAllString(library+script, "")
	policy := fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; script-src %s; style-src %s", digest(script), digest(style))
	if live {
		policy += "; connect-src 'self'"
	}
	_, err = strings.NewReplacer("{{policy}}", policy, "/*style*/", style, `"{{data}}"`, string(encoded), "/*script*/", script).WriteString(w, page)
	return err
}

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
