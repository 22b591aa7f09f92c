package safety

import "testing"

func TestUnreachable(t *testing.T) {
	for address, want := range map[string]bool{
		"https://example.invalid/a":            true,
		"First.Last+tag@agentkit.example":      true,
		"ada@example.com":                      false,
		"ada@agentkit.example.org":             false,
		"ada@example.com,bob@agentkit.example": false,
		"example.com/@agentkit.example":        false,
	} {
		if unreachable(address) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}
