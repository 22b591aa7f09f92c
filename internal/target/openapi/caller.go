package openapi

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/words"
	"github.com/agentkit/agentkit/tool"
)

// A caller is the account that the credentials belong to, as far as they and the answers
// have shown it. It is safe for concurrent use.
type caller struct {
	mu    sync.Mutex
	names map[string]bool // its ids and logins, in canonical form
	// records holds the account by the path of each read that returns it unasked, such as /users/me.
	records map[string]object
	// collections holds the paths under which its id stands for it, such as /users.
	collections map[string]bool
}

// newCaller returns nil if there are no credentials.
func newCaller(headers map[string]string, base *url.URL) *caller {
	if len(headers) == 0 && base.User == nil {
		return nil
	}
	c := &caller{names: map[string]bool{}, records: map[string]object{}, collections: map[string]bool{}}
	c.addName(base.User.Username())
	for _, value := range headers {
		request := http.Request{Header: http.Header{"Authorization": {value}}}
		user, _, _ := request.BasicAuth()
		c.addName(user)
		claims := claimsOf(value)
		c.addName(claims["sub"])
		c.addName(claims["user_id"])
		c.addNames(claims)
	}
	return c
}

var jwtPayload = lazy.Regexp(`\beyJ[\w-]+\.(eyJ[\w-]+)\.`)

// claimsOf reads the JSON Web Token in a header, if it has one.
func claimsOf(header string) object {
	found := jwtPayload().FindStringSubmatch(header)
	if found == nil {
		return nil
	}
	payload, _ := base64.RawURLEncoding.DecodeString(found[1]) // a broken one has no claims
	claims, _ := jsonval.Decode(payload)
	return asObject(claims)
}

func isID(field string) bool {
	return words.OneOf([]string{strings.Join(words.Split(field), "")}, "id uid uuid userid")
}

func isLogin(field string) bool {
	return words.OneOf([]string{strings.Join(words.Split(field), "")}, "email emailaddress username preferredusername login")
}

// canonical is the same for the spellings of a name that a service may take for one.
func canonical(v any) string {
	name := strings.ToLower(strings.TrimSpace(text(v)))
	if number, err := strconv.ParseFloat(name, 64); err == nil {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return name
}

func (c *caller) addName(v any) {
	if jsonval.IsScalar(v) && v != nil && v != "" {
		c.names[canonical(v)] = true
	}
}

func (c *caller) addNames(record object) {
	for field, v := range record {
		if isID(field) || isLogin(field) {
			c.addName(v)
		}
	}
}

// recognize reports whether a record has the fields of an account, and whether it is the caller's.
func (c *caller) recognize(record object) (isAccount, isOwn bool) {
	var hasID, hasLogin bool
	for field, v := range record {
		id, login := isID(field), isLogin(field)
		hasID, hasLogin = hasID || id, hasLogin || login
		isOwn = isOwn || (id || login) && c.names[canonical(v)]
	}
	return hasID && hasLogin, isOwn && hasLogin
}

// observe learns from the answer to a call, and returns it. A refusal to show the caller's
// own record means that the credentials no longer work, whatever its status.
func (c *caller) observe(op *operation, r tool.Result) tool.Result {
	if c == nil || op.method != http.MethodGet {
		return r
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	unasked := len(op.parameters) == 0
	isRefusal := r.Thrown != nil && r.Thrown.Deliberate
	if unasked && isRefusal && c.records[op.route()] != nil {
		r.Denied = true
	}
	collection, _, _ := strings.Cut(op.route(), "/{")
	if c.collections[collection] && !unasked {
		return r
	}
	answer, _ := jsonval.Decode(r.Structured) // nil unless it succeeded
	jsonval.Walk(answer, 200, func(at jsonval.Path, v any) {
		if asObject(v) == nil || !isSubject(at) {
			return
		}
		isAccount, isOwn := c.recognize(asObject(v))
		isSingle := unasked && at.String() == at.Field()
		switch {
		case isSingle && (isAccount || isOwn):
			c.records[op.route()], c.collections[path.Dir(op.route())] = asObject(v), true
			c.addNames(asObject(v))
		case isOwn:
			c.collections[collection] = true
			c.addNames(asObject(v))
		}
	})
	return r
}

// isSubject reports whether a place in an answer may hold what was asked for: the answer, the
// one member of an envelope, or an item of a list in either. An item's owner lies deeper.
func isSubject(at jsonval.Path) bool {
	if len(at) != 2 {
		return len(at) < 2
	}
	_, err := strconv.Atoi(at[1])
	return err == nil
}

// route is the operation's path without a slash at its end.
func (op *operation) route() string { return strings.TrimSuffix(op.path, "/") }
