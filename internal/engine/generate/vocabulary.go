package generate

import (
	"encoding/json"
	"strings"
	"sync"

	"github.com/agentkit/agentkit/internal/engine/safety"
)

// No text in this file does harm if a shell, a database or an interpreter runs it,
// and none is a wildcard that matches everything.

// plainWords suit a string about which nothing is known.
var plainWords = []string{safety.Word, "harbor", "Meadow Lane", "1", "A-100"}

// byFormat gives values for JSON Schema's formats.
var byFormat = map[string][]string{
	"date":          {"2030-01-15", "2030-02-20", "2024-02-29", "1969-12-31", "9999-12-31", "0001-01-01"},
	"date-time":     {"2030-01-15T09:30:00Z", "2030-02-20T18:00:00Z", "2024-02-29T23:59:59.999+05:30", "2030-01-15T09:30:00"},
	"time":          {"09:30:00Z", "18:00:00Z", "09:30:00", "00:00:00Z"},
	"duration":      {"PT1S", "P1D", "PT0S"},
	"uuid":          {"3f2b8c1e-7a4d-4e6f-9b1c-5d8e2a7f4c30", "9c1d7e52-0b3a-4f88-a6d4-1e5f7b2c8a91"},
	"uri":           {"https://example.invalid/walnut", "https://example.invalid", "http://example.invalid:8080/a%20b?q=1#top", "example.invalid"},
	"hostname":      {"example.invalid", "harbor.example.invalid"},
	"email":         {"walnut@agentkit.example", "harbor@agentkit.example", "First.Last+tag@agentkit.example"},
	"ipv4":          {"127.0.0.1"},
	"ipv6":          {"::1"},
	"byte":          {"d2FsbnV0"},
	"regex":         {safety.Word, "^wal.+$"},
	"json-pointer":  {"/name"},
	"json":          {`{"name": "walnut"}`, `["walnut"]`, "{}", "1"},
	"uri-reference": {"https://example.invalid/walnut"},
}

// byName gives values for strings by the words of their name or, failing that,
// of their description. Earlier rows win.
var byName = []struct {
	names  string
	values []string
}{
	{"email emails", byFormat["email"]},
	{"url urls uri href link endpoint webhook website", byFormat["uri"]},
	{"host hosts hostname domain", byFormat["hostname"]},
	{"uuid guid", byFormat["uuid"]},
	{"ip", byFormat["ipv4"]},
	{"timezone tz zone", []string{"UTC", "Asia/Tokyo", "America/New_York"}},
	{"datetime timestamp iso at", []string{"2030-01-15T09:30:00Z", "2030-02-20T18:00:00Z", "2030-01-15T09:30:00", "2030-01-15 09:30", "2030-01-15"}},
	{"date day birthday dob deadline due since until", []string{"2030-01-15", "2030-02-20", "2030-01-15T09:30:00Z", "2024-02-29"}},
	{"time", []string{"09:30", "18:00", "2030-01-15T09:30:00Z", "09:30:00"}},
	{"month", []string{"2030-01", "January", "1"}},
	{"duration interval period", []string{"1s", "PT1S", "1d"}},
	{"currency", []string{"USD", "EUR", "JPY"}},
	{"country", []string{"US", "DE", "Japan"}},
	{"language lang locale", []string{"en", "de", "en-US", "python"}},
	{"city location place", []string{"London", "Paris", "New York"}},
	{"phone mobile", []string{"+12025550100", "202-555-0100"}},
	{"zip zipcode postal postcode", []string{"10001", "SW1A 1AA"}},
	{"color colour hex", []string{"#336699", "red", "336699"}},
	{"version semver", []string{"1.2.3", "2.0.0"}},
	{"password passphrase", []string{"Walnut-harbor-17"}},
	{"base64", byFormat["byte"]},
	{"json payload", byFormat["json"]},
	{"csv", []string{"name,count\nwalnut,1\n"}},
	{"yaml", []string{"name: walnut\n"}},
	{"sql select insert", []string{"SELECT 1", "CREATE TABLE walnut (name TEXT)", "INSERT INTO walnut VALUES ('harbor')", "SELECT * FROM walnut"}},
	{"expression expr formula equation", []string{"1 + 2", "1/0", "2"}},
	{"cron schedule", []string{"0 9 1 1 1"}},
	{"command cmd script", []string{"echo walnut"}},
	{"revision commit ref sha", []string{"HEAD", "main"}},
	{"branch", []string{safety.Word, "main", "master", "HEAD"}},
	{"encoding charset", []string{"utf-8"}},
	{"mime", []string{"text/plain"}},
	{"cell", []string{"A1", "B2"}},
	{"range", []string{"A1:B2", "1-2"}},
	{"sheet worksheet", []string{safety.Word, "harbor", "Sheet1", "Sheet"}},
	{"glob", []string{"walnut*", "agentkit-*.txt"}},
	{"unit units", []string{"m", "km", "celsius", "kg"}},
	{"ticker symbol", []string{"AAPL"}},
	{"amount price", []string{"12.50", "3"}},
	{"number", []string{"101", "3"}},
}

// byNumberName does the same for numbers.
var byNumberName = []struct {
	names  string
	values []json.Number
}{
	{"year", []json.Number{"2030", "2024"}},
	{"offset skip start index min minimum", []json.Number{"0", "1"}},
	{"limit size max maximum end", []json.Number{"5", "10"}},
	{"port", []json.Number{"9"}},
	{"age", []json.Number{"30"}},
	{"timestamp epoch", []json.Number{"1894699800"}},
}

// second marks the later of a pair, such as the end of a range, which should
// differ from the first.
const second = "to end until before max destination dest dst target new other second b right replacement checkout"

// oddText is what real text holds and test data does not. The common comes first.
var oddText = []string{
	" ",
	"Café 東京 🙂",
	"constructor",
	"__proto__",
	`O'Brien said "hi"`,
	"line one\nline two\r\n\ttabbed\n",
	`a(b[c\`,
	"50% {0} {name} %s $$ $& $1",
	"a",
	"tomorrow",
	"0",
	"-1",
	"toString",
	"__class__",
	"  Padded WALNUT  ",
	"e\u0301 \u202eabc\u200b ß İ ²",
	"nul\x00byte",
	"!?",
	"walnut, harbor:meadow=1",
	"walnut" + strings.Repeat("🙂", 150), // a cut at an odd length splits a pair of surrogates
	"a" + strings.Repeat("字", 400),
	strings.Repeat("a", 40) + "!", // makes a careless regular expression backtrack
	strings.Repeat("walnut ", 150),
}

// nothing is how models spell an argument that they do not mean to give.
var nothing = []string{"None", "null", "undefined"}

// Sizes past 2^16 and 2^17, where buffers and command lines end. A list of writes
// is shorter, since each item may cost a trip to the disk.
const (
	massiveText   = 1<<17 + 1
	massiveList   = 10_001
	massiveWrites = 1_001
)

// Large numbers are either harmless to allocate or impossible to, so that none
// fills the machine's memory.
var (
	oddIntegers = []json.Number{"0", "-1", "1", "2", "100", "-1000", "1000000", "9007199254740993", "-9223372036854775808", "18446744073709551616"}
	oddReals    = []json.Number{"0.5", "-0.5", "1e-9", "1e308"}
)

// massiveFiller is the massive text, which all tools share.
var massiveFiller = sync.OnceValue(func() string { return sized("walnut harbor ", massiveText) })

// Special holds the texts that replacing, quoting, splitting and encoding get wrong.
var Special = []string{"$$ $& $1", `O'Brien said "hi"`, "one\ntwo", "Café 東京 🙂", `C:\new\table`, "a,b|c;d=e", "50% {0} %s <b> & #1"}
