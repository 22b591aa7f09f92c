package golden

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/redact"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/trace"
)

// A call is a trace.Call whose arguments are decoded once, and only if a rule asks.
type call struct {
	trace.Call
	number  int // from 1
	decoded any
	known   bool
}

func (c *call) args() any {
	if !c.known {
		c.decoded, _ = jsonval.Decode(c.Arguments)
		c.known = true
	}
	return c.decoded
}

// key returns the call's values at the paths, as text that is equal where they are.
// ok is false if one is missing.
func (c *call) key(paths []jsonval.Path) (key string, ok bool) {
	for _, path := range paths {
		v, ok := jsonval.Get(c.args(), path)
		if !ok {
			return "", false
		}
		key += canonical(v) + "\n"
	}
	return key, true
}

// identity is the same for calls with the same tool and arguments.
func (c *call) identity() [sha256.Size]byte {
	return sha256.Sum256([]byte(c.Tool + "\n" + canonical(c.args())))
}

// canonical writes v so that 5 and 5.0 read the same, and large integers stay apart.
func canonical(v any) string {
	switch v := v.(type) {
	case json.Number:
		if f, err := v.Float64(); err == nil && len(v) < 100 && math.Abs(f) > 1e-300 {
			exact, _ := new(big.Rat).SetString(string(v))
			return exact.RatString()
		} else if err == nil && f == 0 {
			return "0"
		}
	case []any:
		parts := make([]string, len(v))
		for i, item := range v {
			parts[i] = canonical(item)
		}
		return "[" + strings.Join(parts, ",") + "]"
	case map[string]any:
		var parts []string
		for _, key := range jsonval.Keys(v) {
			parts = append(parts, canonical(key)+":"+canonical(v[key]))
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
	return string(jsonval.Encode(v))
}

// shown returns the arguments without their secrets.
func (c *call) shown() any {
	var shapes *redact.Redactor
	return shapes.Value(redact.ByName(c.args()))
}

// values spells out the arguments at the paths, as in: order_id "A-1".
func (c *call) values(paths []jsonval.Path) string {
	parts := make([]string, len(paths))
	for i, path := range paths {
		if v, ok := jsonval.Get(c.shown(), path); ok {
			parts[i] = path.String() + " " + jsonval.Brief(v)
		} else {
			parts[i] = "no " + path.String()
		}
	}
	return strings.Join(parts, " and ")
}

// says makes a line of evidence about the call.
func (c *call) says(format string, args ...any) report.Detail {
	return report.Detail{Label: fmt.Sprint("call ", c.number), Text: c.Tool + " " + fmt.Sprintf(format, args...)}
}

// failure returns the gist of a failed call's result, after a colon.
func (c *call) failure() string {
	v, err := jsonval.Decode(c.Result)
	text, isText := v.(string)
	switch {
	case err != nil:
		return ""
	case !isText:
		text = jsonval.Brief(redact.ByName(v))
	}
	var shapes *redact.Redactor
	return ": " + inert.Cut(strings.Join(strings.Fields(shapes.WithArguments(c.Arguments).String(text)), " "), 160)
}
