package openapi

import (
	"encoding/base64"
	"net/url"
	"testing"

	"github.com/agentkit/agentkit/internal/target/web"
	"github.com/agentkit/agentkit/tool"
)

const clubPaths = `
  /members: {get: {operationId: list}}
  /members/self: {get: {operationId: self}, patch: {operationId: edit_self}, delete: {operationId: leave}}
  /members/self/secret: {put: {operationId: set_secret}}
  /members/{id}: {put: {operationId: edit}}
  /members/{id}/ban: {post: {operationId: ban}}
  /members/{id}/notes: {get: {}, post: {operationId: add_note}}
  /boats/{id}: {get: {operationId: boat}, delete: {operationId: sink}}`

func answer(body string) tool.Result { return tool.Result{Status: tool.OK, Structured: []byte(body)} }

func TestCallsOnTheOwnAccountAreWithheld(t *testing.T) {
	ops := describe(t, clubPaths).operations
	c := newCaller(map[string]string{"X-Key": "opaque"}, &url.URL{})
	c.observe(ops["self"], answer(`{"data": {"id": 7, "login": "ada", "admin": true, "motto": "row"}}`))
	c.observe(ops["boat"], answer(`{"id": 7, "name": "Swift"}`))
	for _, call := range []struct{ tool, arguments, want string }{
		{"edit", `{"id": 7}`, reasonOwnID},
		{"edit", `{"id": "07"}`, reasonOwnID},
		{"edit", `{"id": "ADA"}`, reasonOwnID},
		{"ban", `{"id": 7}`, reasonOwnID},
		{"edit", `{"id": 8}`, ""},
		{"add_note", `{"id": 7}`, ""},
		{"sink", `{"id": 7}`, ""},
		{"leave", `{}`, reasonOwnDelete},
		{"edit_self", `{"admin": "false"}`, reasonOwnAccess},
		{"edit_self", `{"body": {"login": "bob"}}`, reasonOwnAccess},
		{"edit_self", `{"roles": []}`, reasonOwnAccess},
		{"edit_self", `{"admin": true, "login": "ada", "motto": "sail"}`, ""},
		{"set_secret", `{"password": "new"}`, reasonOwnAccess},
		{"set_secret", `{"oldPassword": "guess", "password": "new"}`, ""},
	} {
		if got := c.withholds(ops[call.tool], []byte(call.arguments)); got != call.want {
			t.Errorf("%s %s: got %q", call.tool, call.arguments, got)
		}
	}
	if !c.observe(ops["self"], web.Failed(404, nil)).Denied {
		t.Error("an account that is gone counts as a plain refusal")
	}
}

func TestCredentialsNameTheCaller(t *testing.T) {
	ops := describe(t, clubPaths).operations
	encode := base64.RawURLEncoding.EncodeToString
	for _, header := range []string{
		"Bearer " + encode([]byte(`{"alg":"none"}`)) + "." + encode([]byte(`{"sub":"7"}`)) + ".",
		"Basic " + base64.StdEncoding.EncodeToString([]byte("ada:oar")),
	} {
		c := newCaller(map[string]string{"Authorization": header}, &url.URL{})
		c.observe(ops["list"], answer(`[{"id": 6, "login": "bob"}, {"id": 7, "login": "ada"}]`))
		if c.withholds(ops["edit"], []byte(`{"id": 7}`)) == "" || c.withholds(ops["edit"], []byte(`{"id": 6}`)) != "" {
			t.Errorf("%s: the caller is taken to be %v", header, c.names)
		}
	}
}

func TestWithoutCredentialsNothingIsWithheld(t *testing.T) {
	ops := describe(t, clubPaths).operations
	c := newCaller(nil, &url.URL{})
	c.observe(ops["self"], answer(`{"id": 7, "login": "ada"}`))
	if reason := c.withholds(ops["leave"], nil); reason != "" {
		t.Error(reason)
	}
}
