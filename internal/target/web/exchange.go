package web

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/agentkit/agentkit/tool"
)

const (
	// MaxBody is the size in bytes of the longest answer that is read.
	MaxBody      = 16 << 20
	maxRedirects = 5

	// A server may hang up on a request that is larger than this, to spare itself
	// the rest. That is a refusal.
	largeHead = 8 << 10
	largeBody = 64 << 10
)

// A Request is one HTTP request. It gets the configured credentials only if it is
// for the service's own origin.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte
	// Safe says that it changes nothing, so that it may be sent twice.
	Safe bool
	// Follow says which redirects to follow; nil means none.
	Follow func(to *url.URL) bool
}

// An Exchange is one call, which may take several requests.
type Exchange struct {
	context.Context
	in   *Instance
	name string

	held    atomic.Int32              // requests that wait out a pause
	resumed atomic.Pointer[time.Time] // when the last of them went on
}

// await reports whether done was closed in time. A pause starts the clock anew.
func (x *Exchange) await(ctx context.Context, done <-chan struct{}, timeout time.Duration) bool {
	for left := timeout; ; {
		select {
		case <-done:
			return true
		case <-ctx.Done():
			return false
		case <-time.After(left):
		}
		if x.held.Load() > 0 {
			left = max(timeout, 10*time.Millisecond)
		} else if at := x.resumed.Load(); at != nil && time.Since(*at) < timeout {
			left = timeout - time.Since(*at)
		} else {
			return closed(done)
		}
	}
}

func closed(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}

func (x *Exchange) pass() (reason string) {
	if !x.in.client.wary() {
		return ""
	}
	x.held.Add(1)
	defer x.held.Add(-1)
	reason = x.in.client.pass(x, x.name)
	x.resumed.Store(new(time.Now()))
	return reason
}

var errLimited = errors.New("HTTP 429")

// Do sends a request, and returns what read makes of the answer, or why there is
// none. An error from read is one of the connection.
func (x *Exchange) Do(req Request, read func(*http.Response) (tool.Result, error)) tool.Result {
	transport := x.in.fresh
	if req.Safe {
		transport = x.in.kept
	}
	for pauses, hops := 0, 0; ; {
		reason := x.pass()
		if pauses > maxRetries {
			reason = stillLimited
		}
		if reason != "" {
			return Missing("a service limits its rate: " + reason + "; set a lower rate (--rate)")
		}
		var next *url.URL
		r, connected, err := x.attempt(transport, req, func(resp *http.Response) (tool.Result, error) {
			if x.in.client.limits(x.name, resp) {
				return tool.Result{}, errLimited
			}
			// The other redirects say that the request has been dealt with.
			keeps := resp.StatusCode == http.StatusTemporaryRedirect || resp.StatusCode == http.StatusPermanentRedirect || req.Method == http.MethodGet
			if to := Redirect(resp); to != nil && keeps && hops < maxRedirects && req.Follow != nil && req.Follow(to) {
				next = to
				return tool.Result{}, nil
			}
			return read(resp)
		})
		_, tooLarge := errors.AsType[*http.MaxBytesError](err)
		switch {
		case next != nil:
			req.URL, hops = next, hops+1
			continue
		case errors.Is(err, errLimited):
			pauses++
			continue
		case err == nil:
			return r
		case x.Err() != nil:
			return tool.Result{Status: tool.TimedOut}
		case tooLarge:
			return tool.Result{Status: tool.TooLarge, Text: fmt.Sprintf("answered with over %d MiB", MaxBody>>20)}
		}
		if connected && req.Safe && transport != x.in.fresh {
			transport = x.in.fresh // the kept connection may just have been stale
			continue
		}
		return x.broken(req, connected, err)
	}
}

func (x *Exchange) attempt(transport *http.Transport, req Request, read func(*http.Response) (tool.Result, error)) (_ tool.Result, connected bool, _ error) {
	var got atomic.Bool
	ctx, cancel := context.WithCancel(httptrace.WithClientTrace(x, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { got.Store(true) }}))
	defer cancel()
	out, err := http.NewRequestWithContext(ctx, req.Method, "", bytes.NewReader(req.Body))
	if err != nil {
		return tool.Result{}, false, err
	}
	out.URL = req.URL
	out.Header.Set("User-Agent", "agentkit")
	if SameOrigin(req.URL, x.in.URL) {
		x.in.authorize(out)
	}
	for name, values := range req.Header {
		if cookies := out.Header.Get("Cookie"); name == "Cookie" && cookies != "" {
			values = []string{cookies + "; " + values[0]}
		}
		out.Header[name] = values
	}
	resp, err := transport.RoundTrip(out)
	if err != nil {
		return tool.Result{}, got.Load(), err
	}
	defer resp.Body.Close()
	resp.Body = http.MaxBytesReader(nil, resp.Body, MaxBody)
	r, err := read(resp)
	if req.Safe { // the connection is kept only if the answer is read to its end
		defer time.AfterFunc(10*time.Millisecond, cancel).Stop()
		_, _ = io.Copy(io.Discard, resp.Body)
	}
	return r, true, err
}

func (in *Instance) authorize(out *http.Request) {
	if user := in.URL.User; user != nil {
		password, _ := user.Password()
		out.SetBasicAuth(user.Username(), password)
	}
	for name, value := range in.service.Headers {
		out.Header.Set(name, strings.TrimSpace(value))
	}
	out.Host = out.Header.Get("Host")
}

// broken explains a request that got no whole answer.
func (x *Exchange) broken(req Request, connected bool, err error) tool.Result {
	if connected { // a dying process closes its connections before its port
		select {
		case <-x.in.exited:
		case <-time.After(50 * time.Millisecond):
		}
	}
	if r, ended := x.in.ended(x, true); ended {
		return r
	}
	head := len(req.URL.RequestURI())
	for _, values := range req.Header {
		head += len(values[0])
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		return Missing(fmt.Sprintf("a service cannot be reached: %v; name the authority's certificate in SSL_CERT_FILE, or add it to the system's", err))
	case !connected:
		return Missing(fmt.Sprintf("a service cannot be reached: %v", err))
	case head > largeHead || len(req.Body) > largeBody:
		return Refusal("the service hung up on a large request")
	}
	return Fault("", "the service closed the connection without a whole answer")
}

// refused reports whether a dial was turned down, rather than lost on the way.
func refused(err error) bool {
	_, unknown := errors.AsType[*net.DNSError](err)
	slow, _ := errors.AsType[net.Error](err)
	return err != nil && !unknown && (slow == nil || !slow.Timeout())
}

// Redirect returns where an answer points, or nil if it is no redirect.
func Redirect(resp *http.Response) *url.URL {
	to, err := resp.Location()
	if resp.StatusCode/100 != 3 || err != nil || to.Scheme != "http" && to.Scheme != "https" {
		return nil
	}
	return to
}

// MediaType returns a content type in lower case, without parameters.
func MediaType(contentType string) string {
	media, _, _ := mime.ParseMediaType(contentType)
	return media
}
