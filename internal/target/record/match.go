package record

import (
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/agent/provider"
)

// Match returns, for each call that a model asked for, the one of seen that the hooks saw it as, or nil.
func Match(asked []provider.Call, seen []Call) []*Call {
	free := map[string][]*Call{}
	for i, c := range seen {
		key := callKey(c.Tool, c.Arguments)
		free[key] = append(free[key], &seen[i])
	}
	matched, taken := make([]*Call, len(asked)), map[*Call]bool{}
	unmatched := map[string][]int{} // by tool
	for i, c := range asked {
		key := callKey(c.Tool, []byte(c.Arguments))
		if len(free[key]) == 0 {
			unmatched[c.Tool] = append(unmatched[c.Tool], i)
			continue
		}
		matched[i], free[key] = free[key][0], free[key][1:]
		taken[matched[i]] = true
	}
	// A hook may see the arguments only after they were converted. Then the order has to tell.
	left := map[string][]*Call{}
	for i, c := range seen {
		if !taken[&seen[i]] {
			left[c.Tool] = append(left[c.Tool], &seen[i])
		}
	}
	for name, places := range unmatched {
		for k, i := range places {
			if len(left[name]) == len(places) {
				matched[i] = left[name][k]
			}
		}
	}
	return matched
}

func callKey(name string, arguments []byte) string {
	if decoded, err := jsonval.Decode(arguments); err == nil {
		arguments = jsonval.Encode(decoded)
	}
	return name + " " + string(arguments)
}
