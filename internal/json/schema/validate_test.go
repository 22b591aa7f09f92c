package schema

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

func decode(t *testing.T, text string) any {
	t.Helper()
	v, err := jsonval.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestCostIsBounded(t *testing.T) {
	v, err := Compile(decode(t, `{"oneOf": [{"type": "array", "items": {"$ref": "#"}}, {"type": "array", "items": {"$ref": "#"}, "minItems": 9}, {"type": "null"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	nested := func(depth int) any { return decode(t, strings.Repeat("[", depth)+strings.Repeat("]", depth)) }
	long := []any{make([]any, 8), slices.Repeat([]any{nil}, 3)}
	if !v.Valid(nested(8)) || !v.Valid(long) || !v.Affords(make([]any, 200_000)) {
		t.Error("a shallow value was refused")
	}
	broken := v.Check(nested(60))
	if v.Valid(nested(60)) || len(broken) != 1 || broken[0].Keyword != TooCostly {
		t.Errorf("got %v", broken)
	}
}

func TestUnionBlamesTheNearestBranch(t *testing.T) {
	v, err := CompileOutput(decode(t, `{"anyOf": [
		{"type": "null"},
		{"type": "object", "required": ["category", "content"]},
		{"type": "object", "properties": {"kind": {"const": "link"}}},
		{"type": "object", "properties": {"kind": {"const": "note"}, "made": {"format": "date-time"}}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	broken := v.Check(decode(t, `{"kind": "note", "made": "2026-01-02T03:04:05"}`))
	if len(broken) != 1 || broken[0].Path.String() != "made" {
		t.Errorf("got %v", broken)
	}
}

func TestRecursionSharesNodes(t *testing.T) {
	root := Read(decode(t, `{"properties": {"a": {"$ref": "#"}, "b": {"$ref": "#"}}}`)).Options()[0]
	a := root.Child("a").Options()[0]
	if a.Child("b").Options()[0] != a {
		t.Error("the same reference has two nodes")
	}
}

type formatCase struct {
	Format string
	Value  any
	fits   bool
}

func formatCases() (cases []formatCase) {
	for format, values := range map[string][2][]any{ // those that fit, and those that do not
		"date":          {{"2024-02-29", 5.0}, {"2023-02-29", "2024-2-1", ""}},
		"time":          {{"09:30:00z", "23:59:60Z", "09:30:00.5+0530", "09:30:00-05"}, {"09:30:00", "24:00:00Z", "9:30Z"}},
		"date-time":     {{"2026-01-02T03:04:05Z", "2026-01-02 03:04:05+01:00"}, {"2026-01-02T03:04:05", "2026-01-02"}},
		"iso-date-time": {{"2026-01-02T03:04:05"}, {"2026-01-02"}},
		"duration":      {{"P1Y2D", "PT0S", "P3W"}, {"P", "P1DT", "PT1.5S", "-P1D"}},
		"uri":           {{"memory://a/b", "urn:x:1", "file:///a%20b", "http://[::1]/?q#f"}, {"https://a.test/Köln", "/a", "a:b c", "a:%z", ""}},
		"uri-reference": {{"", "../a?b", `a"b`}, {"a b", "é"}},
		"uri-template":  {{"/a/{id}{?q,r}"}, {"/a/{id", "a b"}},
		"url":           {{"https://a.test/Köln"}, {"a.test", "http://localhost"}},
		"email":         {{"a.b+c@d.test"}, {"a@localhost", "a..b@d.test", "é@d.test"}},
		"hostname":      {{"a-b.test.", "1"}, {"a_b", "-a"}},
		"ipv4":          {{"192.0.2.1"}, {"192.0.2.256", "192.0.2.01", "::1"}},
		"ipv6":          {{"::", "::ffff:192.0.2.1"}, {"fe80::1%eth0", "192.0.2.1"}},
		"uuid":          {{"urn:uuid:00000000-0000-0000-0000-00000000000A"}, {"00000000000000000000000000000000"}},
		"byte":          {{"", "YQ==", "YWI=", "YWJj\nYWJj"}, {"YQ", "a-b_"}},
		"json-pointer":  {{"", "/a~1b/"}, {"a", "/~2"}},
		"int32":         {{-2147483648.0, "text"}, {2147483648.0, 0.5}},
		"semver":        {{"not one"}, nil},
		"iri":           {{"no scheme"}, nil},
	} {
		for i, group := range values {
			for _, value := range group {
				cases = append(cases, formatCase{format, value, i == 0})
			}
		}
	}
	return cases
}

func TestOutputFormats(t *testing.T) {
	for _, c := range formatCases() {
		value := decode(t, string(jsonval.Encode(c.Value)))
		for _, dialect := range []string{"http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"} {
			v, err := CompileOutput(object{"$schema": dialect, "format": c.Format})
			if err != nil || v.Valid(value) != c.fits {
				t.Errorf("%+v in %s: %v %v", c, dialect, err, v.Check(value))
			}
		}
	}
}

func TestOfficialClientAgreesOnFormats(t *testing.T) {
	if os.Getenv("AGENTKIT_SDK") == "" {
		t.Skip("needs the TypeScript SDK: scripts/test installs it and sets AGENTKIT_SDK")
	}
	cases := formatCases()
	cmd := exec.CommandContext(t.Context(), "node", "../../../testdata/sdk/node/formats.mjs")
	cmd.Stdin = bytes.NewReader(jsonval.Encode(cases))
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var fits []bool
	err = json.Unmarshal(out, &fits)
	if err != nil || len(fits) != len(cases) {
		t.Fatalf("%v: %s", err, out)
	}
	for i, c := range cases {
		if fits[i] != c.fits {
			t.Errorf("the client disagrees on %+v", c)
		}
	}
}
