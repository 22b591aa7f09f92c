package redact

import (
	"slices"
	"strings"
	"sync"
)

// A noun is a word that a secret's name can end in. The word before it often
// settles the matter: an API key is a secret and a sort key is not.
type noun struct {
	word string
	// Space-separated words. With only set, no other may come before the noun.
	only, except string
}

var nouns = []noun{
	{word: "token", except: "page next previous prev continuation cursor pagination paging sync delta resume progress " +
		"cancel cancellation idempotency max min per stop start end bos eos pad unk mask unexpected from to"},
	{word: "key", only: "api private secret access signing encryption master license licence auth service role " +
		"app application client ssh subscription account admin deploy consumer hmac"},
	{word: "credentials", except: "application include with allow"}, // GOOGLE_APPLICATION_CREDENTIALS is a path
	{word: "pass", only: "db database smtp mail email user admin root ftp redis mysql postgres pg proxy auth"},
	{word: "pwd", only: "db database smtp user admin root mysql"},
	{word: "pat", only: "github gh gitlab azure devops airtable"},
	{word: "auth", only: "basic npm proxy"},
	{word: "password"}, {word: "passwd"}, {word: "passphrase"}, {word: "secret"},
	{word: "authorization"}, {word: "bearer"}, {word: "jwt"},
	{word: "cookie"}, {word: "cookies"}, {word: "credential"},
}

const (
	// Words that may follow the noun without changing what the name holds.
	qualifiers = "value string base base64 b64 hex pem json hash header confirm confirmation " +
		"prod production staging dev test live ro rw old new v"
	// A name that starts with one of these is a switch or a count.
	switches = "no is has use ask show skip require enable disable max min num"
	// Among environment variables, VENDOR_KEY is an API key unless it is one of these.
	plainKeys = "public pub publishable primary foreign sort partition hash range cache row object project issue idempotency config gpg"
)

// SecretName reports whether name, in any case style, is what a secret would be
// called: API_KEY or accessToken, but not max_tokens, page_token or TOKEN_FILE.
func SecretName(name string) bool {
	if !namesSecret(name) {
		return false
	}
	words := splitName(name)
	for len(words) > 1 && among(qualifiers, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	i := slices.IndexFunc(nouns, func(n noun) bool { return strings.HasSuffix(last, n.word) })
	if i < 0 || len(words) > 1 && among(switches, words[0]) {
		return false
	}
	// The word before may be run together with the noun, as in PGPASSWORD.
	before := strings.TrimSuffix(last, nouns[i].word)
	if before == "" && len(words) > 1 {
		before = words[len(words)-2]
		if last == "key" && name == strings.ToUpper(name) {
			return !among(plainKeys, before)
		}
	}
	if nouns[i].only != "" {
		return among(nouns[i].only, before)
	}
	return !among(nouns[i].except, before)
}

// namesSecret reports whether any word of text could be a secret's name.
func namesSecret(text string) bool {
	byLetter := nounsByLetter()
	for i := range len(text) {
		// Setting this bit puts a letter in lower case.
		for _, word := range byLetter[text[i]|0x20] {
			end := i + len(word)
			if end <= len(text) && text[i+1]|0x20 == word[1] && strings.EqualFold(text[i:end], word) {
				return true
			}
		}
	}
	return false
}

var nounsByLetter = sync.OnceValue(func() *[256][]string {
	var table [256][]string
	for _, n := range nouns {
		table[n.word[0]] = append(table[n.word[0]], n.word)
	}
	return &table
})

// splitName returns the runs of letters in name, split at camel humps, in lower case.
func splitName(name string) []string {
	words := make([]string, 0, 4)
	start := 0
	for i := 0; i <= len(name); i++ {
		letter := i < len(name) && isLetter(name[i])
		hump := letter && i > start && isUpper(name[i]) &&
			(!isUpper(name[i-1]) || i+1 < len(name) && isLetter(name[i+1]) && !isUpper(name[i+1]))
		if letter && !hump {
			continue
		}
		if i > start {
			words = append(words, strings.ToLower(name[start:i]))
		}
		if start = i; !letter {
			start++
		}
	}
	return words
}

func among(list, word string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isUpper(c) || 'a' <= c && c <= 'z' }
func isAlnum(c byte) bool  { return isLetter(c) || '0' <= c && c <= '9' }
