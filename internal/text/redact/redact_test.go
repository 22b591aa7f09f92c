package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Credentials are put together here so that secret scanners pass this file.
var filler = strings.Repeat("a1B2", 9)

func TestSecretName(t *testing.T) {
	for want, names := range map[bool]string{
		true: `token GITHUB_TOKEN accessToken password PGPASSWORD newPassword password2 api_key apiKey APIKey apikey X-Api-Key
			client_secret SECRET_KEY_BASE AWS_SECRET_ACCESS_KEY Authorization Set-Cookie credentials privateKey
			STRIPE_KEY DB_PASS MYSQL_PWD GITHUB_PAT`,
		false: `max_tokens maxTokens page_token nextPageToken token_count tokenizer key KEY sort_key SORT_KEY publicKey monkey
			author auth PWD OLDPWD TOKEN_FILE SECRET_PATH TOKEN_URL secret_name AWS_ACCESS_KEY_ID has_password bypass
			GOOGLE_APPLICATION_CREDENTIALS SSH_AUTH_SOCK secretary compat _`,
	} {
		for name := range strings.FieldsSeq(names) {
			if SecretName(name) != want {
				t.Errorf("SecretName(%q) = %v", name, !want)
			}
		}
	}
}

func TestString(t *testing.T) {
	r := New(map[string]string{"A": "hunter22", "B": "hunter22-long", "ODD": `p"é <s>/x`, "SHORT": "abc", "example.a.password": "password"})
	for text, want := range map[string]string{
		"hunter22 and hunter22-long":                "${A} and ${B}",
		`p\"é <s>/x`:                                "${ODD}",
		`p\"\u00e9 <s>/x`:                           "${ODD}",
		`p\"é \u003cs\u003e/x`:                      "${ODD}",
		"?q=p%22%C3%A9+%3Cs%3E%2Fx":                 "?q=${ODD}",
		"my password":                               "my ${example.a.password}",
		"token=hunter22":                            "token=${A}",
		"key sk-" + filler + ".":                    "key [redacted].",
		`line\nghp_` + filler:                       `line\n[redacted]`,
		"AKIA" + "ABCDEFGH12345678":                 "[redacted]",
		"xoxb-" + filler:                            "[redacted]",
		"eyJ" + filler + ".e30." + filler:           "[redacted]",
		"sent Bearer abc123def.":                    "sent Bearer [redacted].",
		"Authorization: Bearer x":                   "Authorization: Bearer [redacted]",
		"postgres://me:p@ss@db.invalid/x":           "postgres://me:[redacted]@db.invalid/x",
		"?passwd=abc&user=me":                       "?passwd=[redacted]&user=me",
		`{"api_key": "a \" b", "id": "c"}`:          `{"api_key": "[redacted]", "id": "c"}`,
		`{\"api_key\":\"abc\"}`:                     `{\"api_key\":\"[redacted]\"}`,
		`{'secret': 'abc'}`:                         `{'secret': '[redacted]'}`,
		"HUNTER22 and mypassword":                   "${A} and mypassword",
		"https://0a1b2c3d4e5f6a7b@errors.invalid/1": "https://[redacted]@errors.invalid/1",
		"login --token abc123def shop":              "login --token [redacted] shop",
		"password=abc":                              "${example.a.password}=[redacted]",
		"secret=mysecret api_key=key123":            "secret=[redacted] api_key=[redacted]",
		`[{"name": "API_KEY", "value": "a"}, {"name": "PORT", "value": "b"}]`:       `[{"name": "API_KEY", "value": "[redacted]"}, {"name": "PORT", "value": "b"}]`,
		`{\"Value\": \"a\", \"Key\": \"token\"}`:                                    `{\"Value\": \"[redacted]\", \"Key\": \"token\"}`,
		"- name: DB_PASS\n  value: abc123def":                                       "- name: DB_PASS\n  value: [redacted]",
		"-----BEGIN RSA PRIVATE " + "KEY-----\nab\n-----END RSA PRIVATE KEY----- x": "[redacted] x",
	} {
		got := r.String(text)
		if got != want {
			t.Errorf("String(%q) = %q, want %q", text, got, want)
		}
		if again := r.String(got); again != got {
			t.Errorf("%q changed again, to %q", got, again)
		}
	}
}

func TestStringLeaves(t *testing.T) {
	for _, text := range []string{
		"", "task-" + filler, "sk-learn", "Bearer authentication failed", "Bearer ${TOKEN}", `"token": "Bearer ${TOKEN}"`,
		"token=${TOKEN}", "${TOKEN:-none}", "db://me:${PASS}@db.invalid", "http://localhost:8000/a@b",
		"password: Field required", "Unexpected token: }", `Unexpected token: '}'`, "token=None", "token == other", "token:",
		`{"page_token": "abc123def", "token": null, "secret": 12345678}`, "at token:12:5", "at auth/token.js:12",
		"token=token", "Client(api_key=key, password=pw)", "token=self.token", "token=get_token()", `api_key=os.environ["KEY"]`,
		`token=f"{a}"`, `url = "?token=" + token`, "{token: this.config.accessToken}", "curl -d token=$TOKEN", "WHERE password=%s",
		"--token is required", "ssh://git@github.invalid/a", `{"name": "max_tokens", "value": "abc123def"}`,
	} {
		if got := (*Redactor)(nil).String(text); got != text {
			t.Errorf("String(%q) = %q", text, got)
		}
	}
}

func TestValues(t *testing.T) {
	decode := func(text string) (v any) {
		if err := json.Unmarshal([]byte(text), &v); err != nil {
			t.Fatal(err)
		}
		return v
	}
	const input = `{"password": "made-up", "list": [{"token": "${T}", "secret": [1]}, "hunter22"], "cookie": null, "none": []}`
	for _, test := range []struct {
		redact func(any) any
		want   string
	}{
		{New(map[string]string{"A": "hunter22"}).Value, strings.Replace(input, "hunter22", "${A}", 1)},
		{ByName, strings.NewReplacer("made-up", mask, "[1]", `"[redacted]"`).Replace(input)},
	} {
		v := decode(input)
		if diff := cmp.Diff(decode(test.want), test.redact(v)) + cmp.Diff(decode(input), v); diff != "" {
			t.Error(diff)
		}
	}
}

func TestByNameReadsEntries(t *testing.T) {
	got := New(nil).JSON([]byte(`[{"name": "X-Api-Key", "secure": true, "value": "abc"}, {"name": "Accept", "value": "*/*"}]`))
	want := `[{"name":"X-Api-Key","secure":true,"value":"[redacted]"},{"name":"Accept","value":"*/*"}]`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestPartsOfASecretAreSecrets(t *testing.T) {
	for value, part := range map[string]string{
		"postgres://app:pa%2Fss-word1@db.invalid/x":  "pa/ss-word1",
		"postgres://app:pa/ss#word1@db.invalid/x":    "pa/ss#word1",
		"https://0a1b2c3d4e5f6a7b@errors.invalid/1":  "0a1b2c3d4e5f6a7b",
		"Server=db;Password=hunter22;Database=shop":  "hunter22",
		"Basic bWU6aHVudGVyMjI=":                     "hunter22",
		"theme=dark; sid=0a1b2c3d4e5f6a7b":           "0a1b2c3d4e5f6a7b",
		"first0a1b2c3d4e5f\nsecond0a1b2c3d4e5f\nend": "second0a1b2c3d4e5f",
	} {
		got := New(map[string]string{"A": value}).String("tried " + part + " on postgres")
		if !strings.HasPrefix(got, "tried ${A.part") || !strings.HasSuffix(got, "} on postgres") {
			t.Errorf("%q of %q became %q", part, value, got)
		}
	}
}

func TestADescriptionReadsTheSameWithAnyonesSecrets(t *testing.T) {
	r := New(map[string]string{"KEY": "sk-proj-" + filler, "DSN": "https://" + filler + "@errors.invalid", "PGPASSWORD": "postgres"})
	const description = "Queries Postgres at https://... with a key such as sk-proj-…"
	if got := r.Snapshot(description + " postgres"); got != description+" ${PGPASSWORD}" {
		t.Error(got)
	}
}

func TestSecrets(t *testing.T) {
	got := Secrets(
		[]string{"HOME=/home/me", "TOKEN=first1", "TOKEN=second", "DB=db://me:pw@db.invalid", "NO_VALUE", "SECRET="},
		[]string{"run", "--token", "abc==", "--api-key=def", "-e", "MY_SECRET=ghi", "--password", "--port", "80", "--token-file", "f", "sk-" + filler},
	)
	want := map[string]string{
		"TOKEN": "second", "TOKEN.2": "first1", "DB": "db://me:pw@db.invalid",
		"command.token": "abc==", "command.api-key": "def", "command.MY_SECRET": "ghi", "command.secret": "sk-" + filler,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkString(b *testing.B) {
	r := New(map[string]string{"A": "hunter22"})
	for name, unit := range map[string]string{
		"prose": "The task ran right through the night, and nothing came of it. ",
		"json":  `{"orderId": "A-100", "url": "https://shop.invalid/a", "amount": 5},`,
	} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				r.String(text)
			}
		})
	}
}

func FuzzString(f *testing.F) {
	f.Add(`token="a" Bearer abc123 \"secret\":\"x db://a:b@c ${hunter22}`)
	r := New(map[string]string{"A": "hunter22"})
	f.Fuzz(func(t *testing.T, text string) {
		if got := r.String(text + " hunter22"); strings.HasSuffix(got, "hunter22") {
			t.Errorf("the secret is still in %q", got)
		}
	})
}
