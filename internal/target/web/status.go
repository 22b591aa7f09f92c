package web

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/tool"
)

// Failed returns the result that a status of 400 or more stands for.
func Failed(code int, body []byte) tool.Result {
	status := fmt.Sprintf("HTTP %d", code)
	var r tool.Result
	switch {
	case code == http.StatusUnauthorized, code == http.StatusForbidden, code == http.StatusProxyAuthRequired:
		r = Refusal("")
		r.Denied, body = true, nil // it may quote the credentials
	case code < 500, code == http.StatusNotImplemented:
		r = Refusal("")
	case http.StatusBadGateway <= code && code <= http.StatusGatewayTimeout:
		r = Missing("a service is unavailable: " + status + " " + http.StatusText(code))
	default:
		// The body is no part of the cause: it tends to hold a time or a request's id.
		r = Fault(status, http.StatusText(code))
	}
	r.Text = strings.TrimSpace(status + " " + http.StatusText(code))
	if text := strings.TrimSpace(string(body)); text != "" {
		r.Text += ": " + inert.Cut(strings.ToValidUTF8(text, "\uFFFD"), 4000)
	}
	return r
}

// Refusal is an error that is no fault, even if its text reads like a crash.
func Refusal(text string) tool.Result {
	return tool.Result{Status: tool.Error, Text: text, Thrown: &tool.Thrown{Deliberate: true}}
}

// Fault is an error that is a bug in the service.
func Fault(class, message string) tool.Result {
	return tool.Result{Status: tool.Error, Text: message, Thrown: &tool.Thrown{Class: class, Message: message, Fault: true}}
}

// Missing is an error that lies in the surroundings, given as "what: detail".
func Missing(what string) tool.Result {
	return tool.Result{Status: tool.Error, Text: what, Missing: what}
}

// Unready explains why a request that a start depends on failed.
func Unready(what string, r tool.Result) error {
	switch {
	case r.Denied:
		return fmt.Errorf("%s was answered with %s; give the credentials that the service needs with --header 'Name: value' (headers in the config)", what, r.Text)
	case r.Status == tool.TimedOut:
		return fmt.Errorf("%s failed: the service %s; check the URL, or raise --start-timeout (start_timeout in the config)", what, r.Text)
	case r.Status != tool.Error:
		return fmt.Errorf("%s failed: the service %s", what, r.Text)
	}
	return fmt.Errorf("%s failed: %s", what, inert.Cut(inert.Line(r.Text), 400))
}
