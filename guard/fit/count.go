package fit

import (
	"fmt"
	"strings"
	"sync"

	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
	"github.com/agentkit/agentkit/internal/text/glob"
)

// A Tokenizer counts the tokens of a text.
type Tokenizer struct {
	Count func(text string) int
	// Exact says that this is the model's own tokenizer.
	Exact bool
}

var encodings = map[string]func() *codec.Codec{"o200k_base": sync.OnceValue(codec.NewO200kBase), "cl100k_base": sync.OnceValue(codec.NewCl100kBase)}

// Encoding returns one of OpenAI's tokenizers: o200k_base or cl100k_base. The names of
// special tokens count as ordinary text, as they do in a message.
func Encoding(name string) (Tokenizer, error) {
	load := encodings[name]
	if load == nil {
		return Tokenizer{}, fmt.Errorf("there is no encoding %q; use o200k_base or cl100k_base", name)
	}
	return Tokenizer{Exact: true, Count: func(text string) int {
		// The library passes over DEL. Another control character is, like it, one token that joins no other.
		n, err := load().Count(strings.ReplaceAll(text, "\x7f", "\x15"))
		if err != nil {
			return len(text) // no token is shorter than a byte
		}
		return n
	}}, nil
}

// ForModel returns an OpenAI model's tokenizer. Other makers publish none, so any other
// model gets an estimate: o200k_base and a fifth more.
func ForModel(model string) Tokenizer {
	model = strings.ToLower(model[strings.LastIndex(model, "/")+1:])
	t, _ := Encoding("o200k_base")
	switch count := t.Count; {
	case glob.Any([]string{"gpt-4o*", "chatgpt-4o*", "gpt-4.*", "gpt-5*", "o[134]", "o[134]-*"}, model):
	case glob.Any([]string{"gpt-4", "gpt-4-*", "gpt-3.5*", "gpt-35*"}, model):
		t, _ = Encoding("cl100k_base")
	default:
		t = Tokenizer{Count: func(text string) int { return (count(text)*6 + 4) / 5 }}
	}
	return t
}

// What OpenAI's chat format adds, and a guess at an image, a sound or a file.
const (
	perMessage = 3
	perReply   = 3
	perMedium  = 1600
)

// cost counts a message. It is exact only for plain text: no maker says how it renders the rest.
func (t Tokenizer) cost(message jsonindex.Value) (tokens int, exact bool) {
	tokens, exact = perMessage, t.Exact
	for field := range message.Children() {
		switch key := string(field.Key()); {
		case field.IsString() && (key == "role" || key == "content" || key == "name"):
			if tokens += t.Count(field.Text()); key == "name" {
				tokens++
			}
		case field.Truthy():
			tokens, exact = tokens+t.rough(field), false
		}
	}
	return tokens, exact
}

func (t Tokenizer) rough(v jsonindex.Value) (tokens int) {
	switch kind := v.Get("type"); {
	case kind.Is("image", "image_url", "input_image", "input_audio", "input_file", "file") || kind.Is("document") && !v.Get("source").Get("type").Is("text", "content"):
		return perMedium
	case v.IsString():
		return t.Count(v.Text())
	case !v.IsObject() && !v.IsArray() || string(v.Key()) == "input" && v.IsObject():
		return t.Count(string(v.Raw()))
	}
	for child := range v.Children() {
		tokens += 1 + t.rough(child)
	}
	return tokens
}
