package openapi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/internal/target/web"
	"github.com/agentkit/agentkit/tool"
)

const eventStream = "text/event-stream"

// A response is what the document promises for one status: a validator for each
// JSON media type, compiled when first needed. A schema that cannot be read in full
// gives the nil validator, which accepts all.
type response struct {
	schemas map[string]func() *schema.Validator
}

// readResponses notes the successes. "default" is left out: it mostly describes errors.
func (op *operation) readResponses(d *document, responses object) error {
	op.responses = map[string]*response{}
	for status, raw := range responses {
		if !strings.HasPrefix(status, "2") {
			continue
		}
		o, _ := d.follow(raw)
		content, r := asObject(o["content"]), &response{map[string]func() *schema.Validator{}}
		if len(content) == 1 && hasAny(content, eventStream) {
			return errors.New("it answers with a stream of events, which has no end to wait for")
		}
		for media, holder := range content {
			if raw := asObject(asObject(holder)["schema"]); len(raw) > 0 {
				r.schemas[web.MediaType(media)] = sync.OnceValue(func() *schema.Validator {
					c := d.converter(true)
					converted := c.finish(asObject(c.convert(raw)))
					// A file is a string to the schema, whatever it holds.
					if c.err != nil || raw["format"] == "binary" {
						return nil
					}
					v, _ := schema.Compile(converted)
					return v
				})
			}
		}
		op.responses[strings.ToUpper(status)] = r
	}
	return nil
}

// read turns an answer into a result.
func (op *operation) read(resp *http.Response) (tool.Result, error) {
	code, media := resp.StatusCode, web.MediaType(resp.Header.Get("Content-Type"))
	r := tool.Result{Status: tool.OK, Text: fmt.Sprintf("HTTP %d %s", code, http.StatusText(code))}
	// If every path is sent on, as from http to https, nothing here is being tested.
	if to := web.Redirect(resp); to != nil && !web.SameOrigin(to, resp.Request.URL) && samePath(to, resp.Request.URL) {
		return web.Missing("the service redirects elsewhere: to " + to.Scheme + "://" + to.Host + ", where agentkit does not follow; if that is the service, give that URL"), nil
	}
	if media == eventStream && code < 400 {
		return r, nil
	}
	body, err := io.ReadAll(resp.Body)
	switch {
	case code >= 400:
		return web.Failed(code, body), nil
	case err != nil:
		return r, err
	case len(body) == 0: // many frameworks name a type even so
		return r, nil
	case !utf8.Valid(body) && !strings.HasPrefix(media, "text/"), resp.Header.Get("Content-Encoding") != "":
		r.Text += fmt.Sprintf(": %d bytes of %s", len(body), cmp.Or(media, "data"))
		return r, nil
	}
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if r.Text = string(body); !isJSON(media) || code >= 300 || code == http.StatusPartialContent {
		return r, nil
	}
	value, err := jsonval.Decode(body)
	if err != nil {
		if !tooDeep(err) {
			r.Malformed = "the body is not valid JSON, though its type is " + media
		}
		return r, nil
	}
	r.Structured = body
	if promised := cmp.Or(op.responses[strconv.Itoa(code)], op.responses["2XX"]); promised != nil && promised.schemas[media] != nil {
		if broken := promised.schemas[media]().Check(value); len(broken) > 0 {
			r.Malformed = fmt.Sprintf("the body breaks the documented schema of HTTP %d: %.300s", code, broken[0])
		}
	}
	return r, nil
}

// tooDeep reports whether valid JSON may have met the decoder's own limit.
func tooDeep(err error) bool { return strings.Contains(err.Error(), "exceeded max depth") }
