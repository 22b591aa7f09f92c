package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/internal/target/web"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/tool"
)

// An api is a document made ready for calls.
type api struct {
	server     *url.URL
	tools      []tool.Tool
	operations map[string]*operation
	paths      []string
}

// An operation is how one tool's arguments become a request.
type operation struct {
	api          *api
	method, path string
	unusable     error
	parameters   []parameter
	input        *schema.Schema

	media    string // of the body, or "" if there is none
	bodyKey  string // the argument that is the body, or "" if the body is all that are no parameter
	needBody bool
	encoding object // how a form writes its fields

	responses map[string]*response // by status, as the document writes it
}

// A parameter is an argument that goes outside the body, or a field of a form.
type parameter struct {
	key, name, in string // key names it among the arguments
	style         string
	explode       bool
	asJSON        bool
}

var methods = []string{http.MethodPost, http.MethodGet, http.MethodHead, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions}

var (
	notInName   = lazy.Regexp(`[^A-Za-z0-9_.-]+`)
	placeholder = lazy.Regexp(`\{[^{}]*\}`)
	// These belong to HTTP, or would change what kind of request it is.
	reservedHeader = lazy.Regexp(`(?i)^(?:accept|accept-encoding|authorization|connection|content-(?:type|length|encoding)|cookie|expect|host|` +
		`te|trailer|transfer-encoding|upgrade|x-(?:http-)?method(?:-override)?)$`)
)

func slug(s string) string {
	return cmp.Or(strings.Trim(notInName().ReplaceAllString(s, "_"), "_"), "_")
}

// describe makes a tool of each operation, without the parameters that are supplied.
func (d *document) describe(supplied map[string]bool) (*api, error) {
	a := &api{server: cmp.Or(server(d.root["servers"]), &url.URL{Path: "/"}), operations: map[string]*operation{}}
	add := func(t tool.Tool, op *operation) {
		t.Name = unique(slug(t.Name), func(name string) bool { return a.operations[name] != nil })
		if op.unusable != nil {
			t.Uncallable, t.InputSchema = op.unusable.Error(), []byte(`{"type":"object","properties":{}}`)
		}
		a.tools, a.operations[t.Name] = append(a.tools, t), op
	}
	paths := asObject(d.root["paths"])
	for _, path := range jsonval.Keys(paths) {
		if !strings.HasPrefix(path, "/") { // an extension
			continue
		}
		a.paths = append(a.paths, path)
		item, err := d.follow(paths[path])
		if err != nil {
			add(tool.Tool{Name: path}, &operation{unusable: err})
		}
		for _, method := range methods {
			raw, ok := item[strings.ToLower(method)].(object)
			if !ok {
				continue
			}
			op := &operation{api: a, method: method, path: path}
			t := tool.Tool{
				Name:        cmp.Or(asText(raw["operationId"]), strings.ToLower(method)+"_"+strings.TrimLeft(slug(path), "_")),
				Description: strings.TrimSpace(asText(raw["summary"]) + "\n" + asText(raw["description"])),
				ReadOnly:    op.safe(),
			}
			if t.InputSchema, op.unusable = op.describe(d, item, raw, supplied); op.unusable == nil {
				op.unusable = op.readResponses(d, asObject(raw["responses"]))
			}
			add(t, op)
		}
	}
	if len(a.tools) == 0 {
		return nil, fmt.Errorf(`%s has no operations under "paths"; check that it is the whole document`, d.name)
	}
	return a, nil
}

func (op *operation) safe() bool { return op.method == http.MethodGet || op.method == http.MethodHead }

// describe reads the parameters and the body, and returns the tool's input schema.
func (op *operation) describe(d *document, item, raw object, supplied map[string]bool) ([]byte, error) {
	if own := cmp.Or(server(raw["servers"]), server(item["servers"])); own != nil && own.String() != op.api.server.String() {
		return nil, fmt.Errorf("it has a server of its own (%s%s)", own.Host, own.Path)
	}
	c, args := d.converter(false), &record{properties: object{}}
	declared := map[string]bool{}
	// The operation's parameters override those of its path.
	entries := slices.Concat(asList(raw["parameters"]), asList(item["parameters"]))
	for _, name := range placeholder().FindAllString(op.path, -1) { // in case the document forgets one
		entries = append(entries, object{"name": name[1 : len(name)-1], "in": "path", "schema": object{"type": "string"}})
	}
	for _, entry := range entries {
		o, err := d.follow(entry)
		if err != nil {
			return nil, err
		}
		p := newParameter(asText(o["name"]), asText(o["in"]), o)
		id := p.in + " " + p.name
		if declared[id] || supplied[strings.ToLower(id)] || p.in == "header" && reservedHeader().MatchString(p.name) {
			continue
		}
		if declared[id] = true; p.name == "" || !slices.Contains([]string{"path", "query", "header", "cookie"}, p.in) {
			return nil, fmt.Errorf("its parameter %q is in %q, which OpenAPI 3.0 and 3.1 lack", p.name, p.in)
		}
		holder := o
		for media, content := range asObject(o["content"]) {
			holder, p.asJSON = asObject(content), isJSON(web.MediaType(media))
		}
		if hasAny(args.properties, p.key) {
			p.key = unique(p.key+"_"+p.in, func(key string) bool { return hasAny(args.properties, key) })
		}
		args.properties[p.key] = c.annotated(holder["schema"], o)
		if o["required"] == true || p.in == "path" {
			args.required = append(args.required, p.key)
		}
		op.parameters = append(op.parameters, p)
	}
	if err := op.describeBody(c, raw["requestBody"], args); err != nil || c.err != nil {
		return nil, cmp.Or(err, c.err)
	}
	input := object{"type": "object", "properties": args.properties}
	var required []any
	for _, name := range args.required {
		if name, ok := name.(string); ok && !slices.Contains(required, any(name)) {
			required = append(required, name)
			input["required"] = required
		}
	}
	if args.closed {
		input["additionalProperties"] = false
	}
	op.input = schema.Read(c.finish(input))
	return jsonval.Encode(input), nil
}

func newParameter(name, in string, o object) parameter {
	p := parameter{key: name, name: name, in: in, style: "form"}
	if in == "path" || in == "header" {
		p.style = "simple"
	}
	p.style = cmp.Or(asText(o["style"]), p.style)
	p.explode = o["explode"] == true || o["explode"] == nil && p.style == "form"
	return p
}

// annotated converts a schema, with what the object that holds it says about it.
func (c *converter) annotated(raw any, holder object) object {
	out := object{}
	maps.Copy(out, asObject(c.convert(raw)))
	if text := asText(holder["description"]); text != "" {
		out["description"] = text
	}
	examples := []any{holder["example"]}
	for _, name := range jsonval.Keys(asObject(holder["examples"])) {
		example, _ := c.follow(asObject(holder["examples"])[name])
		examples = append(examples, example["value"])
	}
	addExamples(out, examples...)
	return out
}

const (
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
)

func isJSON(media string) bool {
	return media == "application/json" || strings.HasSuffix(media, "+json")
}

// sendable ranks the types of body that can be written, best first.
var sendable = []func(media string) bool{
	func(m string) bool { return m == "application/json" },
	func(m string) bool { return isJSON(m) || m == "*/*" || m == "application/*" },
	func(m string) bool { return m == formType },
	func(m string) bool { return m == multipartType },
	func(m string) bool { return m == "text/plain" || m == "application/octet-stream" },
}

// describeBody adds the body to args: its properties if it can, or else as one.
func (op *operation) describeBody(c *converter, raw any, args *record) error {
	body, err := c.follow(raw)
	content := asObject(body["content"])
	if len(content) == 0 {
		return err
	}
	types := jsonval.Keys(content)
	for _, fits := range slices.Backward(sendable) {
		if i := slices.IndexFunc(types, func(t string) bool { return fits(web.MediaType(t)) }); i >= 0 {
			op.media = types[i]
		}
	}
	if op.media == "" {
		return errors.New("its body is " + strings.Join(types, " or ") + ", which agentkit cannot write")
	}
	holder := asObject(content[op.media])
	if strings.Contains(op.media, "*") {
		op.media = "application/json"
	}
	op.needBody, op.encoding = body["required"] == true, asObject(holder["encoding"])
	whole, flat := c.annotated(holder["schema"], holder), &record{properties: object{}}
	if sendable[len(sendable)-1](web.MediaType(op.media)) {
		whole = object{"type": "string"}
	}
	collides := func(name string) bool { return hasAny(args.properties, name) }
	if !c.flatten(flat, whole, 0) || len(flat.properties) == 0 || slices.ContainsFunc(jsonval.Keys(flat.properties), collides) {
		op.bodyKey = unique("body", collides)
		if args.properties[op.bodyKey] = whole; op.needBody {
			args.required = append(args.required, op.bodyKey)
		}
		return nil
	}
	for name, property := range flat.properties {
		if own := maps.Clone(asObject(property)); own != nil {
			for _, example := range slices.Backward(flat.examples) {
				addExamples(own, asObject(example)[name])
			}
			property = own
		}
		args.properties[name] = property
	}
	args.required, args.closed = append(args.required, flat.required...), flat.closed
	return nil
}
