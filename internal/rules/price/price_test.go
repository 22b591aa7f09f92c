package price

import (
	"math"
	"testing"

	"github.com/agentkit/agentkit/trace"
)

func TestCacheWrites(t *testing.T) {
	prices := List{
		"default": {Input: new(4.0), Output: new(20.0)},
		"stated":  {Input: new(4.0), Output: new(20.0), Cached: new(0.5), CacheWrite: new(6.0), CacheWriteHour: new(7.0)},
	}
	for _, c := range []struct {
		model, usage string
		want         float64
	}{
		{"default", `{"input_tokens":0,"cache_creation_input_tokens":1e6,"output_tokens":0}`, 5},
		{"default", `{"input_tokens":0,"cache_creation_input_tokens":3e6,"cache_creation":{"ephemeral_1h_input_tokens":1e6}}`, 18},
		{"stated", `{"input_tokens":0,"cache_creation_input_tokens":3e6,"cache_creation":{"ephemeral_1h_input_tokens":1e6}}`, 19},
		{"stated", `{"inputTokens":1e6,"cacheReadInputTokens":1e6,"cacheWriteInputTokens":1e6,"outputTokens":1e6}`, 30.5},
		{"stated", `{"input_tokens":3e6,"input_token_details":{"cache_read":1e6,"cache_creation":1e6}}`, 10.5},
		{"stated", `{"prompt_tokens":2e6,"cache_creation_input_tokens":1e6}`, 10},
		{"stated", `{"inputTokens":2e6,"inputTokenDetails":{"cacheWriteTokens":1e6}}`, 10},
	} {
		usage, err := trace.ReadUsage([]byte(c.usage))
		if err != nil {
			t.Fatal(err)
		}
		usage.Model = c.model
		if got, _ := prices.Cost(usage); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s at the %s price: got $%g, want $%g", c.usage, c.model, got, c.want)
		}
	}
}
