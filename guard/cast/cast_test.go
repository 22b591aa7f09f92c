package cast

import (
	"errors"
	"strings"
	"testing"
)

func outcome(reply string) string {
	value, err := Extract(reply, nil)
	if failed := (*Error)(nil); errors.As(err, &failed) {
		return string(failed.Reason)
	}
	return string(value)
}

func TestExtract(t *testing.T) {
	for reply, want := range map[string]string{
		"\uFEFF 9007199254740993\r\n":                                   "9007199254740993",
		`As [1] shows, in [0, 1) use {name}: {"a": "} ` + "```" + `"}.`: `{"a": "} ` + "```" + `"}`,
		"Not {\"a\": 1} but:\r\n```JSON\r\n{\"a\": 2}\r\n```":           `{"a": 2}`,
		`<think>maybe {"a": 1</think> {"a": 2}, again {"a":2}`:          `{"a": 2}`,
		"The list is [1, 2].":                                           "[1, 2]",
		"```\ntrue\n```":                                                "true",
		`{"a": 1} or {"a": 2}`:                                          "ambiguous",
		`{"a": {"b": 1},}`:                                              "malformed",
		`{'a': {"b": 1}}`:                                               "malformed",
		`{"a": 1, "a": 2}`:                                              "malformed",
		"Like {\"a\": 1}:\n```json\n[{\"a\": 2}, \n```":                 "truncated",
		"I cannot help with that {sorry}.":                              "no-json",
	} {
		if got := outcome(reply); got != want {
			t.Errorf("%q: got %s, want %s", reply, got, want)
		}
	}
}

func TestNoPrefixIsTakenForTheWhole(t *testing.T) {
	for _, whole := range []string{`{"items": [{"id": 1, "tags": ["a\"]}", null]}, {"id": -2.5e3}], "ok": true}`, `[[1, 2], [true], {"a": {}}]`, `[true, null]`} {
		for _, lead := range []string{"", "Here you go: ", "```json\n"} {
			for n := 1; n < len(whole); n++ {
				if got := outcome(lead + whole[:n]); got != "truncated" && !strings.HasPrefix(got, "no-json") {
					t.Errorf("%q: got %s", lead+whole[:n], got)
				}
			}
		}
	}
}
