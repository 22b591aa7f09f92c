package openapi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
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

// A response is what the document promises for one status.
type response struct {
	// schemas holds a validator, compiled when first needed, for each media type that may be JSON.
	schemas map[string]func() *schema.Validator
	// onlyJSON says that each of its media types describes JSON. A type with no schema does
	// not: frameworks write that for a route whose answer they know nothing about.
	onlyJSON bool
	anyType  bool // one of its media types is a range, such as */*
}

// readResponses notes the successes. "default" is left out: it mostly describes errors.
func (op *operation) readResponses(c *converter, responses object) error {
	op.responses = map[string]*response{}
	for _, status := range jsonval.Keys(responses) {
		if !strings.HasPrefix(status, "2") {
			continue
		}
		o, err := c.follow(responses[status])
		if err != nil {
			op.ignoreAnswer(err)
		}
		content := asObject(o["content"])
		if len(content) == 1 && web.MediaType(jsonval.Keys(content)[0]) == eventStream {
			return errors.New("it answers with a stream of events, which has no end to wait for")
		}
		op.responses[strings.ToUpper(status)] = op.readContent(c, content)
	}
	if len(op.responses) == 0 && responses["default"] != nil {
		op.ignoreAnswer(errors.New("its only response for a success is default, which may describe errors"))
	}
	return nil
}

func (op *operation) ignoreAnswer(why error) {
	op.ignored = append(op.ignored, "its answer is not validated: "+why.Error())
}

func (op *operation) readContent(c *converter, content object) *response {
	r := &response{schemas: map[string]func() *schema.Validator{}, onlyJSON: len(content) > 0}
	for _, name := range jsonval.Keys(content) {
		media := web.MediaType(name)
		holder, err := c.follow(content[name])
		if err != nil {
			op.ignoreAnswer(err)
		}
		raw := holder["schema"]
		shape, _ := c.follow(raw) // converting it reports a broken reference
		isRange := media == "*/*" || media == "application/*"
		// A file is a string to the schema, whatever it holds, and so is any text under a range.
		isBytes := shape["format"] == "binary" || isRange && shape["type"] == "string"
		switch {
		case holder["itemSchema"] != nil:
			op.ignoreAnswer(errors.New("itemSchema describes a stream"))
		case len(asObject(raw)) == 0, isBytes:
		case isJSON(media) || isRange:
			r.schemas[media] = op.validator(c, raw)
			r.anyType = r.anyType || isRange
			continue
		case shape["type"] != "string" && !slices.ContainsFunc(jsonval.Keys(content), isJSON):
			op.ignoreAnswer(errors.New("it is " + media))
		}
		r.onlyJSON = false
	}
	return r
}

// validator converts the schema of an answer. One that cannot be read in full gives the
// nil validator, which accepts all.
func (op *operation) validator(c *converter, raw any) func() *schema.Validator {
	converted := asObject(c.convert(raw))
	ignored, err := c.takeRemarks()
	op.ignored = append(op.ignored, ignored...)
	if err != nil {
		op.ignoreAnswer(err)
		return func() *schema.Validator { return nil }
	}
	return sync.OnceValue(func() *schema.Validator {
		v, _ := schema.Compile(c.finish(converted)) // tidy has left out the keywords that would not compile
		return v
	})
}

// schemaFor returns the validator of the most specific media type that an answer falls under.
// With only JSON documented, that is any of them.
func (r *response) schemaFor(media string) *schema.Validator {
	names := []string{media}
	if isJSON(media) || r.onlyJSON {
		names = append(names, "application/*", "*/*")
	}
	if r.onlyJSON && len(r.schemas) == 1 {
		names = slices.AppendSeq(names, maps.Keys(r.schemas))
	}
	for _, name := range names {
		if compile := r.schemas[name]; compile != nil {
			return compile()
		}
	}
	return nil
}

// read turns an answer into a result.
func (op *operation) read(resp *http.Response) (tool.Result, error) {
	code, media := resp.StatusCode, web.MediaType(resp.Header.Get("Content-Type"))
	r := tool.Result{Status: tool.OK, Text: fmt.Sprintf("HTTP %d %s", code, http.StatusText(code))}
	// If every path is sent on, as from http to https, nothing here is being tested.
	to := web.Redirect(resp)
	if to != nil && !web.SameOrigin(to, resp.Request.URL) && samePath(to, resp.Request.URL) {
		return web.Missing("the service redirects elsewhere: to " + to.Scheme + "://" + to.Host + ", where agentkit does not follow; if that is the service, give that URL"), nil
	}
	if media == eventStream && code < 400 {
		return r, nil
	}
	body, err := io.ReadAll(resp.Body)
	if code >= 400 {
		return web.Failed(code, body), nil
	}
	if err != nil {
		return r, err
	}
	isEncoded := resp.Header.Get("Content-Encoding") != ""
	isBinary := !utf8.Valid(body) && !strings.HasPrefix(media, "text/")
	if isEncoded || isBinary {
		r.Text += fmt.Sprintf(": %d bytes of %s", len(body), cmp.Or(media, "data"))
		return r, nil
	}
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	r.Text = cmp.Or(string(body), r.Text)
	if op.hasWholeBody(code) {
		r.Structured, r.Malformed = op.checkBody(code, media, body)
	}
	if r.Malformed == tooCostly {
		r.Malformed, r.Unchecked = "", tooCostly
	}
	return r, nil
}

func (op *operation) hasWholeBody(code int) bool {
	lacking := []int{http.StatusNoContent, http.StatusResetContent, http.StatusPartialContent}
	return op.method != http.MethodHead && code < 300 && !slices.Contains(lacking, code)
}

// checkBody returns the body of a success if that is JSON, and how it breaks the document.
func (op *operation) checkBody(code int, media string, body []byte) (structured []byte, malformed string) {
	promised := cmp.Or(op.responses[strconv.Itoa(code)], op.responses["2XX"], &response{})
	// A range allows XML, say, but a page is no way to write data.
	wantsJSON := promised.onlyJSON && (!promised.anyType || media == "text/html")
	switch {
	case len(body) == 0 && promised.onlyJSON:
		return nil, fmt.Sprintf("the body is empty, though HTTP %d is documented as JSON", code)
	case len(body) == 0: // many frameworks name a type even so
		return nil, ""
	case !isJSON(media) && !wantsJSON:
		return nil, ""
	}
	value, err := jsonval.Decode(body)
	switch {
	case err != nil && tooDeep(err):
		return nil, ""
	case err != nil && isJSON(media):
		return nil, "the body is not valid JSON, though its type is " + media
	case err != nil:
		return nil, fmt.Sprintf("the body is %s, though HTTP %d is documented as JSON", cmp.Or(media, "of no type"), code)
	}
	broken := promised.schemaFor(media).Check(value)
	switch {
	case len(broken) == 0:
		return body, ""
	case broken[0].Keyword == schema.TooCostly:
		return body, tooCostly
	}
	return body, fmt.Sprintf("the body breaks the documented schema of HTTP %d: %.300s", code, broken[0])
}

// tooCostly is what checkBody says of a body that may well be right.
const tooCostly = "some answers were not checked against their schema, whose unions take too many steps"

// tooDeep reports whether valid JSON may have met the decoder's own limit.
func tooDeep(err error) bool { return strings.Contains(err.Error(), "exceeded max depth") }
