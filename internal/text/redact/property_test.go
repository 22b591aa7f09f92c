package redact

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

var encoders = []func(string) string{
	strings.ToLower, strings.ToUpper, url.QueryEscape, url.PathEscape, html.EscapeString, strconv.Quote, strconv.QuoteToASCII,
	func(s string) string {
		text, _ := json.Marshal(s)
		return string(text)
	},
}

// generate returns a secret whose only k, q, w and z are those in its runs of letters. No
// escape, placeholder or filler in these tests has one.
func generate(random *rand.Rand) string {
	const letters = "kqwzKQWZ"
	odd := []rune("\"'\\&<>/+%=# \n\té€😀$;")
	var secret []rune
	for len(secret) < 16 {
		for range random.IntN(3) {
			secret = append(secret, odd[random.IntN(len(odd))])
		}
		for range 1 + random.IntN(8) {
			secret = append(secret, rune(letters[random.IntN(len(letters))]))
		}
	}
	return string(secret)
}

func TestASecretIsFoundUnderAnyEscapings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 3000 {
		secret := generate(random)
		text := "before " + secret + " after"
		for range random.IntN(maxNesting + 1) {
			text = encoders[random.IntN(len(encoders))](text)
		}
		got := New(map[string]string{"A": secret}).Data(text)
		rest := strings.NewReplacer("quot", "", "QUOT", "").Replace(got)
		if strings.ContainsAny(rest, "kqwzKQWZ") || !strings.Contains(strings.ToLower(got), "after") {
			t.Fatalf("the secret %q in %q: got %q", secret, text, got)
		}
	}
}

func TestASecretIsFoundInBase64(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for i := range 300 {
		secret := generate(random)
		encoding := []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}[i%2]
		user := "alice"[:i%5]
		got := New(map[string]string{"A": secret}).Data(encoding.EncodeToString([]byte(user + ":" + secret)))
		before, after, found := strings.Cut(got, "${A.base64}")
		if !found || len(before) > encoding.EncodedLen(len(user)+1) || len(after) > 3 {
			t.Fatalf("the secret %q of %q: got %q", secret, user, got)
		}
	}
}

func TestTheStartOfASecretIsFoundWhereATextWasCut(t *testing.T) {
	const secret = `kqwzKQ"WZkq&wzKQWZ`
	r := New(map[string]string{"A": secret})
	escaped := url.QueryEscape(secret)
	for end := shortestSecret; end < len(escaped); end++ {
		for _, text := range []string{escaped[:end] + "… (90 items)", strings.Repeat("y ", 100) + escaped[:end]} {
			if got := r.Data(text); strings.ContainsAny(got, "kqwzKQWZ") {
				t.Errorf("Data(%q) = %q", text, got)
			}
		}
	}
	if got := r.Data("kqwzKQ is short"); got != "kqwzKQ is short" {
		t.Errorf("a text that was not cut became %q", got)
	}
}
