package fit_test

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/agentkit/agentkit/guard/fit"
)

func Example() {
	messages := []json.RawMessage{
		[]byte(`{"role": "system", "content": "Be brief."}`),
		[]byte(`{"role": "user", "content": "What is the capital of France?"}`),
		[]byte(`{"role": "assistant", "content": "Paris."}`),
		[]byte(`{"role": "user", "content": "And of Spain?"}`),
	}
	r, _ := fit.Messages(context.Background(), messages, fit.Options{Budget: 20, Tokenizer: fit.ForModel("gpt-4o")})
	fmt.Printf("%s\n%d tokens, estimate: %v\n", r.Messages, r.Tokens, r.Estimate)
	// Output:
	// [{"role": "system", "content": "Be brief."} {"role": "user", "content": "And of Spain?"}]
	// 18 tokens, estimate: false
}
