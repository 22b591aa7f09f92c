package openapi

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/redact"
	"github.com/agentkit/agentkit/internal/text/words"
)

const (
	reasonOwnID     = "calls that name the caller's own account are not sent, since they could lock the run out"
	reasonOwnDelete = "it would delete the caller's own account"
	reasonOwnAccess = "calls that change the caller's own login, password, role or flags are not sent, since they could lock the run out"
)

// withholds says why a call could take away the caller's access, or returns "".
func (c *caller) withholds(op *operation, arguments []byte) (reason string) {
	if c == nil || op.safe() {
		return ""
	}
	decoded, _ := jsonval.Decode(arguments) // what is no object is not sent anyway
	args := asObject(decoded)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isNamedIn(op, args) {
		return reasonOwnID
	}
	record, isOwn := c.records[op.route()]
	if isOwn && op.method == http.MethodDelete {
		return reasonOwnDelete
	}
	if !isOwn && !op.addsToList() {
		record, isOwn = c.records[path.Dir(op.route())] // as with /me/password
	}
	if isOwn && changesAccess(record, args) {
		return reasonOwnAccess
	}
	return ""
}

// isNamedIn reports whether a call works on the caller's account by its id, as
// PUT /users/7 and POST /users/7/disable do.
func (c *caller) isNamedIn(op *operation, args object) bool {
	const shortestUnique = 16 // a shorter id, such as 7, may also be that of another kind of thing
	for _, p := range op.parameters {
		collection, rest, inPath := strings.Cut(op.route(), "/{"+p.name+"}")
		name := canonical(args[p.key])
		switch {
		case !inPath || !c.names[name]:
		case len(name) < shortestUnique && !c.collections[collection]:
		case rest == "":
			return true
		case strings.Count(rest, "/") == 1 && !strings.Contains(rest, "{"):
			return !op.addsToList()
		}
	}
	return false
}

// addsToList reports whether the operation posts to a path that can also be read.
func (op *operation) addsToList() bool {
	return op.method == http.MethodPost && op.api.readable[op.path]
}

// changesAccess reports whether arguments set a part of an account that its access may depend on.
func changesAccess(record, args object) bool {
	var changed []string
	var flips bool
	jsonval.Walk(args, 1, func(at jsonval.Path, v any) {
		now, shown := record[at.Name()]
		if len(at) == 0 || asObject(v) != nil || shown && jsonval.Equal(now, v) {
			return
		}
		changed = append(changed, at.Name())
		flips = flips || jsonval.Type(now) == "boolean" || !shown && jsonval.Type(v) == "boolean"
	})
	grants := func(field string) bool {
		return isID(field) || isLogin(field) || words.OneOf(words.Split(field), "role roles permission permissions scope scopes group groups status")
	}
	// A call that must prove the present password fails, since the fuzzer does not know it.
	proves := func(field string) bool {
		return redact.SecretName(field) && words.OneOf(words.Split(field), "current old")
	}
	setsSecret := slices.ContainsFunc(changed, redact.SecretName) && !slices.ContainsFunc(changed, proves)
	return flips || setsSecret || slices.ContainsFunc(changed, grants)
}
