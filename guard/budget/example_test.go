package budget_test

import (
	"fmt"

	"github.com/agentkit/agentkit/guard/budget"
)

func Example() {
	b, _ := budget.New(budget.Amount{Dollars: 0.01}, map[string]budget.Price{"large-*": {Input: new(2.0), Output: new(10.0)}})

	fmt.Println(b.Add("large-1", []byte(`{"prompt_tokens": 1000, "completion_tokens": 200}`)))                           // OpenAI
	fmt.Println(b.Add("large-2", []byte(`{"input_tokens": 500, "cache_read_input_tokens": 500, "output_tokens": 200}`))) // Anthropic
	fmt.Println(b.Add("large-3", []byte(`{"usageMetadata": {"promptTokenCount": 1000, "candidatesTokenCount": 200}}`)))  // Gemini
	fmt.Println(b.Add("small", []byte(`{"prompt_tokens": 1}`)))
	// Output:
	// <nil>
	// <nil>
	// $0.012 is over the budget of $0.01
	// the price of the model "small" is not known; add it to the budget's prices
}
