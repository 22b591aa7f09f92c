package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/target/web"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

// A parameter is an argument that goes outside the body, or a field of a form.
type parameter struct {
	key, name, in string // key names it among the arguments
	style         string
	explode       bool
	asJSON        bool
}

// styles lists, for each place of a parameter, the ways to write it. The first is the default.
var styles = map[string][]string{
	"path":        {"simple", "label", "matrix"},
	"query":       {"form", "spaceDelimited", "pipeDelimited", "deepObject"},
	"querystring": {"form"},
	"header":      {"simple"},
	"cookie":      {"form", "cookie"},
}

var (
	// OpenAPI itself says that a parameter for one of these is ignored.
	describedElsewhere = lazy.Regexp(`(?i)^(?:accept|authorization|content-type)$`)
	// These belong to HTTP, or would change what kind of request it is.
	reservedHeader = lazy.Regexp(`(?i)^(?:accept-encoding|connection|content-(?:length|encoding)|cookie|expect|host|` +
		`te|trailer|transfer-encoding|upgrade|x-(?:http-)?method(?:-override)?)$`)
)

// newParameter reads how a value is written. in is one of the places in styles.
func newParameter(name, in string, o object) parameter {
	p := parameter{key: name, name: name, in: in, style: styles[in][0]}
	for _, style := range styles[in] {
		if strings.EqualFold(style, asText(o["style"])) {
			p.style = style
		}
	}
	p.explode = isSet(o["explode"])
	if o["explode"] == nil {
		p.explode = p.style == "form" || p.style == "cookie"
	}
	return p
}

// describeParameters adds the parameters to args. Of two with one name and place, the first counts.
func (op *operation) describeParameters(c *converter, entries []any, supplied map[string]bool, args *record) error {
	for _, name := range placeholder().FindAllString(op.path, -1) { // in case the document forgets one
		entries = append(entries, object{"name": name[1 : len(name)-1], "in": "path", "schema": object{"type": "string"}})
	}
	declared := map[string]bool{}
	for _, entry := range entries {
		o, err := c.follow(entry)
		if err != nil {
			return err
		}
		name, in := asText(o["name"]), strings.ToLower(asText(o["in"]))
		id := in + " " + name
		switch {
		case name == "":
			return errors.New("one of its parameters has no name")
		case styles[in] == nil:
			return fmt.Errorf("its parameter %q is in %q, which OpenAPI 3 lacks", name, asText(o["in"]))
		case declared[id], supplied[strings.ToLower(id)]:
		case in == "header" && describedElsewhere().MatchString(name):
		case in == "header" && reservedHeader().MatchString(name):
			c.ignore("the header " + name + " is not sent, since it changes how HTTP treats a request")
		case in == "path" && !strings.Contains(op.path, "{"+name+"}"):
			c.ignore(fmt.Sprintf("the parameter %.60q is not sent, since the path has no place for it", name))
		default:
			declared[id] = true
			err = op.addParameter(c, newParameter(name, in, o), o, args)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (op *operation) addParameter(c *converter, p parameter, o object, args *record) error {
	if style := asText(o["style"]); style != "" && !strings.EqualFold(style, p.style) {
		c.ignore(fmt.Sprintf("a %s parameter cannot have the style %.60q, so it is written as %s", p.in, style, p.style))
	}
	raw, media, err := parameterSchema(c.document, o)
	if err != nil {
		return err
	}
	if p.in == "querystring" && media != formType {
		return fmt.Errorf("its whole query is %s, which agentkit cannot write", cmp.Or(media, "of no type"))
	}
	p.asJSON = isJSON(media)
	taken := func(key string) bool { return hasAny(args.properties, key) }
	if taken(p.key) {
		p.key = unique(p.key+"_"+p.in, taken)
	}
	args.properties[p.key] = c.annotated(raw, o)
	if isSet(o["required"]) || p.in == "path" {
		args.required = append(args.required, p.key)
	}
	op.parameters = append(op.parameters, p)
	return nil
}

// parameterFields are the members of a parameter that say nothing of its values.
var parameterFields = strings.Fields("name in description required deprecated allowEmptyValue style explode allowReserved schema content example examples")

// parameterSchema returns the schema of a parameter, and its media type if it has one.
// Keywords that stand beside the schema, as they did in Swagger 2.0, count too.
func parameterSchema(d *document, o object) (raw any, media string, err error) {
	holder := o
	for name, content := range asObject(o["content"]) {
		media = web.MediaType(name)
		holder, err = d.follow(content)
	}
	beside := maps.Clone(o)
	maps.DeleteFunc(beside, func(key string, _ any) bool { return slices.Contains(parameterFields, key) })
	if len(beside) == 0 {
		return holder["schema"], media, err
	}
	maps.Copy(beside, asObject(holder["schema"]))
	return beside, media, err
}
