package cast_test

import (
	"context"
	"fmt"

	"github.com/agentkit/agentkit/guard/cast"
	"github.com/agentkit/agentkit/guard/vet"
)

func Example() {
	schema, _ := vet.New([]byte(`{"type": "object", "properties": {"count": {"type": "integer"}}}`))

	order, err := cast.Ask[struct{ Count int }](context.Background(), schema, 3, func(_ context.Context, last *cast.Error) (string, error) {
		if last == nil {
			return `Sure: {"count": "two"}`, nil
		}
		fmt.Println(last.Prompt) // send this to the model, after last.Reply
		return "```json\n{\"count\": 2}\n```", nil
	})
	fmt.Println(order.Count, err)
	// Output:
	// The JSON in your reply does not fit the schema:
	// - count: got string, want integer. Send a whole number.
	// Reply again with one complete JSON value, and nothing else.
	// 2 <nil>
}
