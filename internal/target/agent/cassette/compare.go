package cassette

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// A part is one piece of a request, which is compared as a whole.
type part struct {
	kind  partKind
	name  string // of a setting or a tool
	index int    // of a message
	value any
}

type partKind int

const (
	setting partKind = iota
	prompt           // a setting that the model reads
	toolDefinition
	message
)

var (
	// unread are the settings that change nothing for the model.
	unread  = []string{"stream", "stream_options", "user", "metadata", "store", "prompt_cache_key", "safety_identifier", "labels"}
	prompts = []string{"instructions", "system", "systemInstruction", "system_instruction", "input", "contents"}
)

// parts lists what the model gets of a request, in an order that does not depend on timing.
func (e *Exchange) parts() []part {
	all := []part{{name: "path", value: strings.Replace(e.Path, ":streamG", ":g", 1)}}
	for _, key := range jsonval.Keys(e.Settings) {
		if slices.Contains(prompts, key) {
			all = append(all, part{kind: prompt, name: key, value: e.Settings[key]})
		} else if !slices.Contains(unread, key) {
			all = append(all, part{name: key, value: e.Settings[key]})
		}
	}
	all = append(all, e.toolParts()...)
	for i, m := range withSortedResults(e.Messages) {
		all = append(all, part{kind: message, index: i, value: m})
	}
	return all
}

func (e *Exchange) toolParts() (all []part) {
	for _, t := range e.Tools {
		group, isGemini := listAt(t, "functionDeclarations", "function_declarations")
		if !isGemini {
			group = []any{t}
		}
		for _, each := range group {
			name := cmp.Or(textAt(each, "name"), textAt(each, "function", "name"), textAt(each, "type"))
			all = append(all, part{kind: toolDefinition, name: name, value: each})
		}
	}
	slices.SortStableFunc(all, func(a, b part) int { return strings.Compare(a.name, b.name) })
	return all
}

func at(v any, path ...string) any {
	found, _ := jsonval.Get(v, path)
	return found
}

// listAt returns the first of some members that is a list.
func listAt(v any, keys ...string) (list []any, ok bool) {
	for _, key := range keys {
		if list, ok = at(v, key).([]any); ok {
			break
		}
	}
	return list, ok
}

func textAt(v any, path ...string) string {
	text, _ := at(v, path...).(string)
	return text
}

// resultOf returns the id of the call whose result a message or a block is, or else its tool, or "".
func resultOf(v any) string {
	if textAt(v, "type") == "function_call_output" {
		return textAt(v, "call_id")
	}
	for _, key := range []string{"functionResponse", "function_response"} {
		if at(v, key) != nil {
			return textAt(v, key, "name")
		}
	}
	return cmp.Or(textAt(v, "tool_call_id"), textAt(v, "tool_use_id"))
}

// withSortedResults puts the results of parallel calls, which may end in any order, into one order.
func withSortedResults(list []any) []any {
	list = slices.Clone(list)
	for i, item := range list {
		for _, key := range []string{"content", "parts"} {
			if inner, isList := at(item, key).([]any); isList && len(inner) > 1 {
				list[i] = jsonval.With(item, jsonval.Path{key}, withSortedResults(inner))
			}
		}
	}
	for start := 0; start < len(list); start++ {
		end := start
		for end < len(list) && resultOf(list[end]) != "" {
			end++
		}
		slices.SortStableFunc(list[start:end], func(a, b any) int { return strings.Compare(resultOf(a), resultOf(b)) })
		start = end
	}
	return list
}

// A swap is a token that stands in the place of a recorded one.
type swap struct {
	was, now string
	change   change
}

// A comparison holds one request to a recorded one.
type comparison struct {
	concealer *concealer
	known     map[swap]bool // from earlier requests
	alike     map[[2]string]bool
	swaps     []swap // that are new
	strict    bool   // a doubtful change is a real one
	// pairs are the texts that were found alike.
	pairs [][2]string
}

func (c *comparison) sameRequest(was, now []part) bool {
	return slices.EqualFunc(was, now, c.samePart)
}

func (c *comparison) samePart(was, now part) bool {
	c.strict = was.kind == setting || was.kind == toolDefinition
	return was.kind == now.kind && was.name == now.name && c.same(was.value, now.value)
}

func (c *comparison) same(was, now any) bool {
	switch was := was.(type) {
	case object:
		members, ok := now.(object)
		return ok && maps.EqualFunc(was, members, c.same)
	case []any:
		items, ok := now.([]any)
		return ok && slices.EqualFunc(was, items, c.same)
	case string:
		text, ok := now.(string)
		return ok && c.sameText(was, text)
	case json.Number:
		number, ok := now.(json.Number)
		return ok && (jsonval.Equal(was, number) || c.sameText(fmt.Sprint(was), fmt.Sprint(number)))
	}
	return jsonval.Equal(was, now)
}

// sameText reports whether two texts differ only in times, ids and what may be one.
func (c *comparison) sameText(was, now string) bool {
	pair := [2]string{was, now}
	if was == now || c.alike[pair] {
		return true
	}
	was, now = aroundDifference(was, c.concealer.conceal(now))
	wasTokens, wasRest := tokenize(was)
	nowTokens, nowRest := tokenize(now)
	isAlike := wasRest == nowRest && slices.EqualFunc(wasTokens, nowTokens, c.sameToken)
	if isAlike {
		c.pairs = append(c.pairs, pair)
	}
	return isAlike
}

func (c *comparison) sameToken(was, now string) bool {
	now = cmp.Or(c.concealer.values[now], now)
	if was == now {
		return true
	}
	s := swap{was, now, classify(was, now)}
	if s.change == realChange || s.change == doubtful && c.strict && !c.known[s] {
		return false
	}
	if !c.known[s] && !slices.Contains(c.swaps, s) {
		c.swaps = append(c.swaps, s)
	}
	return true
}
