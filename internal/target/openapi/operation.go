package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/internal/target/web"
)

// An operation is how one tool's arguments become a request.
type operation struct {
	api          *api
	method, path string
	unusable     error
	ignored      []string // why each part of its description is left out
	parameters   []parameter
	input        *schema.Schema

	media    string // of the body, or "" if there is none
	bodyKey  string // the argument that is the body, or "" if the body is all that are no parameter
	needBody bool
	encoding object // how a form writes its fields

	responses map[string]*response // by status, as the document writes it
}

func (op *operation) safe() bool {
	return op.method == http.MethodGet || op.method == http.MethodHead || op.method == methodQuery
}

// describe reads the parameters and the body, and returns the tool's input schema.
func (op *operation) describe(d *document, item, raw object, supplied map[string]bool) ([]byte, error) {
	own := cmp.Or(server(raw["servers"]), server(item["servers"]))
	if own != nil && own.String() != op.api.server.String() {
		return nil, fmt.Errorf("it has a server of its own (%s%s)", own.Host, own.Path)
	}
	c, args := d.converter(false), &record{properties: object{}}
	// The operation's parameters override those of its path.
	entries := slices.Concat(listed(raw["parameters"]), listed(item["parameters"]))
	if err := op.describeParameters(c, entries, supplied, args); err != nil {
		return nil, err
	}
	if err := op.describeBody(c, raw["requestBody"], args); err != nil {
		return nil, err
	}
	ignored, err := c.takeRemarks()
	if err != nil {
		return nil, err
	}
	op.ignored = append(op.ignored, ignored...)
	input := object{"type": "object", "properties": args.properties}
	if len(args.required) > 0 {
		input["required"], _ = readNames(args.required)
	}
	if args.closed {
		input["additionalProperties"] = false
	}
	op.input = schema.Read(c.finish(input))
	return jsonval.Encode(input), nil
}

// listed takes one thing for a list of one.
func listed(v any) []any {
	if list, isList := v.([]any); isList || v == nil {
		return list
	}
	return []any{v}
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
		if len(body) > 0 {
			c.ignore("its requestBody has no content, so no body is sent")
		}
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
	holder, err := c.follow(content[op.media])
	if err != nil {
		return err
	}
	for _, other := range types {
		if other != op.media {
			c.ignore("its body is sent only as " + op.media)
		}
	}
	if strings.Contains(op.media, "*") {
		op.media = "application/json"
	}
	op.needBody, op.encoding = isSet(body["required"]), asObject(holder["encoding"])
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
