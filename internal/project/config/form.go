package config

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/agentkit/agentkit/internal/text/nearest"
)

// A form is how one kind of value is written. Its decoder and its JSON Schema
// are made side by side, so that editors and Load agree.
type form struct {
	schema object
	decode func(v value, into reflect.Value) error
}

type object = map[string]any

// Schema returns the JSON Schema of agentkit.yaml.
func Schema() ([]byte, error) {
	schema := formOf(reflect.TypeFor[Config](), "").schema
	// Draft 7 is the newest that every YAML editor plug-in understands.
	schema["$schema"] = "http://json-schema.org/draft-07/schema#"
	schema["title"] = "agentkit.yaml"
	text, err := json.MarshalIndent(schema, "", "  ")
	return append(text, '\n'), err
}

// forms are the spellings that a field can ask for with its form tag.
var forms = map[string]func() form{
	"command":    commandForm,
	"env":        envForm,
	"globs":      globsForm,
	"checks":     checksForm,
	"permission": permissionForm,
	"rate":       rateForm,
	"share":      shareForm,
}

func formOf(t reflect.Type, tag reflect.StructTag) form {
	if named, ok := forms[tag.Get("form")]; ok {
		return named()
	}
	switch t {
	case reflect.TypeFor[time.Duration]():
		return durationForm()
	case reflect.TypeFor[*regexp.Regexp]():
		return regexpForm()
	case reflect.TypeFor[map[string]any]():
		return argumentsForm()
	}
	switch t.Kind() {
	case reflect.String:
		return textForm()
	case reflect.Bool:
		return booleanForm()
	case reflect.Int, reflect.Int64:
		return integerForm(t, tag)
	case reflect.Float64:
		return amountForm()
	case reflect.Pointer:
		return pointerForm(t, tag)
	case reflect.Struct:
		return structForm(t)
	case reflect.Map:
		return mapForm(t)
	case reflect.Slice:
		if name, ok := keyField(t.Elem()); ok {
			return namedListForm(t, name)
		}
		return listForm(t)
	}
	// Only a new field can get here, and then every test of Load fails.
	return form{object{}, func(v value, _ reflect.Value) error { return v.errorf("no form for the type %s", t) }}
}

func pointerForm(t reflect.Type, tag reflect.StructTag) form {
	elem := formOf(t.Elem(), tag)
	return form{elem.schema, func(v value, into reflect.Value) error {
		into.Set(reflect.New(t.Elem()))
		return elem.decode(v, into.Elem())
	}}
}

func structForm(t reflect.Type) form {
	type field struct {
		reflect.StructField
		form
	}
	var keys []string
	fields, properties := map[string]field{}, object{}
	for f := range t.Fields() {
		key := f.Tag.Get("yaml")
		if key == "" {
			continue
		}
		keys = append(keys, key)
		fields[key] = field{f, formOf(f.Type, f.Tag)}
		fields[key].schema["description"] = f.Tag.Get("doc")
		properties[key] = fields[key].schema
	}
	schema := object{"type": "object", "properties": properties, "additionalProperties": false}
	if t == reflect.TypeFor[Target]() {
		var kinds []object
		for _, key := range []string{"command", "python", "node", "agent", "url", "openapi"} {
			kinds = append(kinds, object{"required": []string{key}})
		}
		schema["anyOf"] = kinds
	}
	return form{schema, func(v value, into reflect.Value) error {
		if v.Kind != yaml.MappingNode && !isNull(v.Node) {
			return v.mismatch("a mapping with keys from: " + strings.Join(keys, ", "))
		}
		for key, val := range v.entries() {
			f, known := fields[key.Value]
			if !known {
				return unknownKey(key, keys)
			}
			isBlank := isNull(val.Node) || val.Kind == yaml.SequenceNode && len(val.Content) == 0
			if advice := f.Tag.Get("blank"); advice != "" && isBlank {
				return val.errorf("%s is blank; %s", val.place(), advice)
			}
			// A key whose entries are all commented out is as good as absent.
			if isNull(val.Node) {
				continue
			}
			if err := f.decode(val, into.FieldByIndex(f.Index)); err != nil {
				return err
			}
		}
		if target, ok := into.Addr().Interface().(*Target); ok && target.Misfit() != "" {
			return v.errorf("%s %s", v.place(), target.Misfit())
		}
		return nil
	}}
}

func unknownKey(key value, known []string) error {
	where := "at the top level"
	if key.path != "" {
		where = "in " + key.path
	}
	fix := "the keys here are " + strings.Join(known, ", ")
	if before, _, cut := strings.Cut(key.Value, ":"); cut && slices.Contains(known, before) {
		fix = "put a space after the colon"
	} else if near := nearest.Name(key.Value, known); near != "" {
		fix = fmt.Sprintf("did you mean %q?", near)
	}
	return key.errorf("unknown key %q %s; %s", key.Value, where, fix)
}

func mapForm(t reflect.Type) form {
	elem := formOf(t.Elem(), "")
	return form{object{"type": "object", "additionalProperties": elem.schema}, func(v value, into reflect.Value) error {
		if v.Kind != yaml.MappingNode {
			return v.mismatch("a mapping, with `name: value` for each entry")
		}
		into.Set(reflect.MakeMap(t))
		for key, val := range v.entries() {
			member := reflect.New(t.Elem()).Elem()
			if err := elem.decode(val, member); err != nil {
				return err
			}
			into.SetMapIndex(reflect.ValueOf(key.Value), member)
		}
		return nil
	}}
}

// listForm also takes a single item without the brackets.
func listForm(t reflect.Type) form {
	elem := formOf(t.Elem(), "")
	return form{oneOrList(elem.schema), func(v value, into reflect.Value) error {
		if isNull(v.Node) {
			return nil
		}
		items := v.items()
		if v.Kind == yaml.MappingNode {
			// Resolve looks up lines by index, with or without the brackets.
			items[0] = v.child(v.Node, v.path+"[0]")
		}
		into.Set(reflect.MakeSlice(t, len(items), len(items)))
		for i, item := range items {
			if err := elem.decode(item, into.Index(i)); err != nil {
				return err
			}
		}
		return nil
	}}
}

func oneOrList(item object) object {
	return object{"anyOf": []object{{"type": "array", "items": item}, item}}
}

// namedListForm reads a mapping into a slice, which keeps the file's order.
func namedListForm(t reflect.Type, name reflect.StructField) form {
	elem := formOf(t.Elem(), "")
	kind := name.Tag.Get("key")
	return form{object{"type": "object", "additionalProperties": elem.schema}, func(v value, into reflect.Value) error {
		if v.Kind != yaml.MappingNode {
			return v.mismatch(fmt.Sprintf("a mapping, with each %s as a key and its settings indented under it", kind))
		}
		for key, val := range v.entries() {
			if strings.TrimSpace(key.Value) == "" {
				return key.errorf("%s has an empty key; give it a %s", v.path, kind)
			}
			if kind == "glob" {
				if err := checkGlob(key); err != nil {
					return err
				}
			}
			if val.Kind == yaml.MappingNode {
				// What is missing from an entry is best reported at its name.
				val.Line = key.Line
			}
			item := reflect.New(t.Elem()).Elem()
			if err := elem.decode(val, item); err != nil {
				return err
			}
			reflect.Indirect(item).FieldByIndex(name.Index).SetString(key.Value)
			into.Set(reflect.Append(into, item))
		}
		return nil
	}}
}

func keyField(t reflect.Type) (reflect.StructField, bool) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Tag.Get("key") != "" {
				return f, true
			}
		}
	}
	return reflect.StructField{}, false
}
