package vet_test

import (
	"errors"
	"fmt"

	"github.com/agentkit/agentkit/guard/vet"
)

func Example() {
	schema, _ := vet.New([]byte(`{"type": "object", "additionalProperties": false, "required": ["order_id"], "properties": {
		"order_id": {"type": "string"}, "amount": {"type": "number", "maximum": 500}, "reason": {"enum": ["damaged", "late"]}}}`))

	var invalid *vet.Error
	if errors.As(schema.Check([]byte(`{"orderId": "A-100", "amount": "5", "reason": "Late"}`)), &invalid) {
		fmt.Println(invalid.Hint())
	}
	// Output:
	// The arguments are not valid:
	// - amount: got string, want number. Send a number, at most 500, and not as a string.
	// - orderId: is not among the allowed properties. Send order_id in its place.
	// - order_id: is required, but missing. Send a string.
	// - reason: value must be one of 'damaged', 'late'. Send one of "damaged", "late".
	// Correct them, and call the tool again.
}
