package schema

import (
	"encoding/json"
	"errors"
	"math"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

// A textFormat is a rule for strings, with what to tell someone who has broken it.
type textFormat struct {
	fits func(string) bool
	want string
}

// textFormats are the formats that the official TypeScript clients assert, through
// ajv-formats. That differs from the RFCs in both directions, and no rule here refuses
// what it accepts.
var textFormats = map[string]textFormat{
	"date":          {isDate, "a date such as 2026-01-31"},
	"time":          {isZonedTime, "a time with a time zone, such as 09:30:00Z"},
	"date-time":     {withDate(isZonedTime), "a date and time with a time zone, such as 2026-01-31T09:30:00Z"},
	"iso-time":      {isTime, "a time such as 09:30:00"},
	"iso-date-time": {withDate(isTime), "a date and time such as 2026-01-31T09:30:00"},
	"duration":      {isDuration, "a duration in whole units, such as P1DT30M"},
	"uri":           {matches(`(?i)^[a-z][a-z\d+.-]*:(?:[` + uriCharacters + `]|` + escaped + `)+$`), "a URI with a scheme, and percent escapes for other characters than ASCII"},
	"uri-reference": {matches(`(?i)^(?:["` + uriCharacters + `]|` + escaped + `)*$`), "percent escapes for spaces and for other characters than ASCII"},
	"uri-template":  {matches(`(?i)^(?:[^\x00-\x20"'<>\\^{|}%\x60]|` + escaped + `|\{[^{}\s]+\})*$`), "a URI template"},
	"url":           {matches(`(?i)^(?:https?|ftp)://\S+\.\S+$`), "an http, https or ftp URL with a domain"},
	"email":         {matches(`(?i)^` + mailWord + `(?:\.` + mailWord + `)*@` + label + `(?:\.` + label + `)+$`), "an address such as name@example.com"},
	"hostname":      {matches(`(?i)^` + label + `(?:\.` + label + `)*\.?$`), "a host name"},
	"ipv4":          {isIPv4, "an address such as 192.0.2.1"},
	"ipv6":          {isIPv6, "an address such as 2001:db8::1"},
	"uuid":          {matches(`(?i)^(?:urn:uuid:)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$`), "a UUID with its dashes"},
	"byte":          {matches(`(?m)^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}[A-Za-z\d+/=]=)?$|\r`), "padded base64"},

	"json-pointer":          {matches(`^` + pointer + `$`), "a JSON pointer such as /a/0"},
	"relative-json-pointer": {matches(`^\d+(?:#|` + pointer + `)$`), "a relative JSON pointer such as 1/a"},
}

const (
	uriCharacters = `\w.~:/?#\[\]@!$&'()*+,;=-`
	escaped       = `%[\da-f]{2}`
	label         = `[a-z\d](?:[a-z\d-]*[a-z\d])?`
	mailWord      = `[\w!#$%&'*+/=?^\x60{|}~-]+`
	pointer       = `(?:/(?:[^~]|~[01])*)?`
)

// ignoredFormats are those that the validator knows and the clients do not.
var ignoredFormats = []string{"iri", "iri-reference", "period", "semver"}

func assertFormats(c *jsonschema.Compiler) {
	c.AssertFormat()
	for name, f := range textFormats {
		c.RegisterFormat(&jsonschema.Format{Name: name, Validate: f.validate})
	}
	for _, name := range ignoredFormats {
		c.RegisterFormat(&jsonschema.Format{Name: name, Validate: func(any) error { return nil }})
	}
	c.RegisterFormat(&jsonschema.Format{Name: "int32", Validate: wholeNumber(math.MinInt32, math.MaxInt32, "32")})
	c.RegisterFormat(&jsonschema.Format{Name: "int64", Validate: wholeNumber(math.Inf(-1), math.Inf(1), "64")})
}

const clientsWant = "the official TypeScript clients want "

func (f textFormat) validate(v any) error {
	text, isText := v.(string)
	if !isText || f.fits(text) {
		return nil
	}
	return errors.New(clientsWant + f.want)
}

func wholeNumber(low, high float64, bits string) func(any) error {
	return func(v any) error {
		n, isNumber := v.(json.Number)
		f, _ := n.Float64()
		fits := f == math.Trunc(f) && f >= low && f <= high
		if !isNumber || fits {
			return nil
		}
		return errors.New(clientsWant + "a whole number of " + bits + " bits")
	}
}

func matches(expr string) func(string) bool {
	re := lazy.Regexp(expr)
	return func(text string) bool { return re().MatchString(text) }
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

var (
	clock     = lazy.Regexp(`(?i)^(\d\d):(\d\d):(?:[0-5]\d|60)(?:\.\d+)?(z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?$`)
	separator = lazy.Regexp(`[Tt\s\pZ]`)
	duration  = lazy.Regexp(`^P(?:\d+W|(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?:\d+H)?(?:\d+M)?(?:\d+S)?)?)$`)
)

// readTime returns the time zone of a time of day, which may have none.
func readTime(text string) (zone string, ok bool) {
	m := clock().FindStringSubmatch(text)
	if m == nil {
		return "", false
	}
	hour, _ := strconv.Atoi(m[1]) // both are digits
	minute, _ := strconv.Atoi(m[2])
	return m[3], hour < 24 && minute < 60
}

func isTime(text string) bool {
	_, ok := readTime(text)
	return ok
}

func isZonedTime(text string) bool {
	zone, ok := readTime(text)
	return ok && zone != ""
}

func withDate(isTime func(string) bool) func(string) bool {
	return func(text string) bool {
		halves := separator().Split(text, -1)
		return len(halves) == 2 && isDate(halves[0]) && isTime(halves[1])
	}
}

func isDuration(text string) bool {
	return duration().MatchString(text) && text != "P" && !strings.HasSuffix(text, "T")
}

func isIPv4(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Is4()
}

func isIPv6(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Is6() && address.Zone() == ""
}
