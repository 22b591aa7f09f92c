package fit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

type message struct {
	Role       string
	ToolCalls  []struct{ ID string } `json:"tool_calls"`
	ToolCallID *string               `json:"tool_call_id"`
	Content    json.RawMessage
}

// loose lists the calls that have no result, and the results that have no call. It also returns
// the role that opens the conversation, and the last message that the user typed.
func loose(messages []json.RawMessage) (unpaired int, opens string, asked json.RawMessage) {
	waiting := map[string]int{}
	for _, raw := range messages {
		var m message
		var blocks []struct {
			Type, ID string
			For      string `json:"tool_use_id"`
		}
		_ = json.Unmarshal(raw, &m)
		_ = json.Unmarshal(m.Content, &blocks)
		answers := 0
		answer := func(id string) {
			if answers++; waiting[id] == 0 {
				unpaired++
			} else {
				waiting[id]--
			}
		}
		for _, call := range m.ToolCalls {
			waiting[call.ID]++
		}
		if m.ToolCallID != nil {
			answer(*m.ToolCallID)
		}
		for _, b := range blocks {
			switch b.Type {
			case "tool_use":
				waiting[b.ID]++
			case "tool_result":
				answer(b.For)
			}
		}
		if opens == "" && m.Role != "system" {
			opens = m.Role
		}
		if m.Role == "user" && answers == 0 {
			asked = raw
		}
	}
	for _, n := range waiting {
		unpaired += n
	}
	return unpaired, opens, asked
}

// holds trims to a part of the whole, and checks what comes out. It reports whether anything was dropped.
func holds(t rapid.TB, messages []json.RawMessage, tokenizer Tokenizer, percent, strategy int) bool {
	t.Helper()
	count := func(messages []json.RawMessage) int {
		r, err := Messages(context.Background(), messages, Options{Budget: 1 << 30, Tokenizer: tokenizer})
		if err != nil {
			t.Fatal(err)
		}
		return r.Tokens
	}
	opts := Options{Budget: 1 + count(messages)*percent/100, Tokenizer: tokenizer, Middle: strategy == 1}
	if strategy == 2 {
		opts.Summarise = func(_ context.Context, _ []json.RawMessage, tokens int) (string, error) {
			return strings.Repeat("so ", tokens/2), nil
		}
	}
	r, err := Messages(context.Background(), messages, opts)
	if tight := (*BudgetError)(nil); errors.As(err, &tight) && tight.Need > opts.Budget {
		if _, err := Messages(context.Background(), messages, Options{Budget: tight.Need, Tokenizer: tokenizer}); err != nil {
			t.Fatalf("with the budget that it asked for: %v", err)
		}
		return false
	} else if err != nil {
		t.Fatal(err)
	}
	if n := count(r.Messages); n != r.Tokens || n > opts.Budget {
		t.Fatalf("%d tokens, said to be %d, for a budget of %d", n, r.Tokens, opts.Budget)
	}
	kept := slices.DeleteFunc(slices.Clone(r.Messages), func(m json.RawMessage) bool { return bytes.Contains(m, []byte("Summary of the earlier")) })
	wasLoose, wasOpened, wasAsked := loose(messages)
	isLoose, _, isAsked := loose(kept)
	if _, isOpened, _ := loose(r.Messages); isLoose > wasLoose || wasOpened == "user" && isOpened != "user" || !bytes.Equal(wasAsked, isAsked) {
		t.Fatalf("it is not well formed:\n%.3000s", r.Messages)
	}
	rest := kept
	for i, m := range messages {
		if len(rest) > 0 && &rest[0][0] == &m[0] {
			rest = rest[1:]
		} else if i == len(messages)-1 || regexp.MustCompile(`"role": ?"system"`).Match(m) {
			t.Fatalf("message %d had to stay", i)
		}
	}
	if len(rest) > 0 {
		t.Fatal("a message was changed or moved")
	}
	return r.Dropped > 0
}

func TestGeneratedConversations(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	words := Tokenizer{Count: func(text string) int { return len(strings.Fields(text)) }}
	trimmed := 0
	rapid.Check(t, func(t *rapid.T) {
		var messages []json.RawMessage
		add := func(format string, args ...any) { messages = append(messages, fmt.Appendf(nil, format, args...)) }
		text := func() string { return strings.Repeat("word ", rapid.IntRange(0, 60).Draw(t, "words")) }
		anthropic := rapid.Bool().Draw(t, "anthropic")
		add(`{"role": "system", "content": %q}`, text())
		for range rapid.IntRange(1, 6).Draw(t, "turns") {
			add(`{"role": "user", "content": %q}`, text())
			for range rapid.IntRange(0, 4).Draw(t, "steps") {
				var calls, results []string
				for _, id := range rapid.Permutation([]string{"a", "b", "c"}).Draw(t, "ids")[:rapid.IntRange(1, 3).Draw(t, "calls")] {
					calls = append(calls, fmt.Sprintf(`{"type": %q, "id": %q, "input": {}}`, map[bool]string{true: "tool_use", false: "function"}[anthropic], id))
					results = append(results, fmt.Sprintf(map[bool]string{
						true: `{"type": "tool_result", "tool_use_id": %q, "content": %q}`, false: `{"role": "tool", "tool_call_id": %q, "content": %q}`,
					}[anthropic], id, text()))
				}
				if slices.Reverse(results); anthropic {
					results = []string{`{"role": "user", "content": [` + strings.Join(results, ",") + `]}`}
				}
				add(`{"role": "assistant", %q: [%s]}`, map[bool]string{true: "content", false: "tool_calls"}[anthropic], strings.Join(calls, ","))
				for _, result := range results {
					add("%s", result)
				}
			}
			if rapid.Bool().Draw(t, "answered") {
				add(`{"role": "assistant", "content": %q}`, text())
			}
		}
		if holds(t, messages, words, rapid.IntRange(10, 100).Draw(t, "percent"), rapid.IntRange(0, 2).Draw(t, "strategy")) {
			trimmed++
		}
	})
	if trimmed < 20 {
		t.Errorf("only %d conversations were trimmed", trimmed)
	}
}

// recorded returns the lists of messages in the corpus, wherever they stand in its files.
func recorded() (conversations [][]json.RawMessage) {
	for _, folder := range []string{"openai-chat", "anthropic", "tau-bench"} {
		files, _ := filepath.Glob(filepath.Join(os.Getenv("AGENTKIT_CORPUS"), folder, "*"))
		for _, file := range files {
			data, _ := os.ReadFile(file)
			for dec := json.NewDecoder(bytes.NewReader(data)); ; {
				var doc any
				if dec.Decode(&doc) != nil {
					break
				}
				jsonval.Walk(doc, 10_000, func(_ jsonval.Path, v any) {
					list, _ := v.([]any)
					var messages []json.RawMessage
					for _, m := range list {
						if _, ok := jsonval.Get(m, jsonval.Path{"role"}); ok {
							messages = append(messages, jsonval.Encode(m))
						}
					}
					if len(messages) > 2 && len(messages) == len(list) {
						conversations = append(conversations, messages)
					}
				})
			}
		}
	}
	return conversations
}

func TestRecordedConversations(t *testing.T) {
	if os.Getenv("AGENTKIT_CORPUS") == "" {
		t.Skip("needs AGENTKIT_CORPUS: a folder of recorded runs")
	}
	all, trimmed, counts := recorded(), 0, map[string]int{}
	real := ForModel("gpt-4o")
	cached := Tokenizer{Count: func(text string) int {
		if _, ok := counts[text]; !ok {
			counts[text] = real.Count(text)
		}
		return counts[text]
	}}
	for _, messages := range all {
		for i := range 9 {
			if holds(t, messages, cached, 40+25*(i/3), i%3) {
				trimmed++
			}
		}
	}
	if t.Logf("%d conversations, trimmed in %d of %d tries", len(all), trimmed, 9*len(all)); trimmed <= len(all) {
		t.Error("too few were trimmed to show anything")
	}
}

func TestCountsEqualTheReference(t *testing.T) {
	if os.Getenv("AGENTKIT_SDK") == "" {
		t.Skip("needs js-tiktoken: scripts/test installs it and sets AGENTKIT_SDK")
	}
	texts := []string{"", "I'M can't DON'T they'Ll", "東京タワー 🙂👨‍👩‍👧 e\u0301 नमस्ते", "a  \n\n \r\n\tb   ", "1234567 3.14e10", "<|endoftext|>", "x/\n/y \u00a0\u2028z", strings.Repeat("a", 500)}
	for seed := range 300 {
		texts = append(texts, rapid.String().Example(seed))
	}
	for _, messages := range recorded() {
		texts = append(texts, fmt.Sprintf("%.2000s", messages[len(messages)/2]))
	}
	for name := range encodings {
		cmd := exec.Command("node", "../../testdata/sdk/reports/tokens.mjs", name)
		cmd.Stdin, cmd.Stderr = bytes.NewReader(jsonval.Encode(texts)), os.Stderr
		out, err := cmd.Output()
		var want []int
		if err = errors.Join(err, json.Unmarshal(out, &want)); err != nil {
			t.Fatal(err)
		}
		tokenizer, _ := Encoding(name)
		for i, text := range texts {
			if got := tokenizer.Count(text); got != want[i] {
				t.Errorf("%s, %+.200q: got %d, want %d", name, text, got, want[i])
			}
		}
		t.Logf("%s: %d texts", name, len(texts))
	}
}
