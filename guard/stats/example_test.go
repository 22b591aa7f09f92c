package stats_test

import (
	"fmt"
	"time"

	"github.com/agentkit/agentkit/guard/stats"
	"github.com/agentkit/agentkit/trace"
)

func Example() {
	start := time.Now()
	var c stats.Collector
	c.Add(&trace.Run{Usage: []trace.Usage{{Model: "large", Input: 900, Output: 100}}, Calls: []trace.Call{
		{Tool: "search", Outcome: trace.OK, Started: start, Ended: start.Add(20 * time.Millisecond)},
		{Tool: "search", Outcome: trace.Error, Started: start, Ended: start.Add(90 * time.Millisecond)},
	}})
	r, err := c.Report()
	fmt.Println(r.Tools[0].Name, *r.Tools[0].ErrorRate, *r.Tools[0].P50, *r.Tools[0].P95, *r.Total.Tokens)
	fmt.Println(err)
	// Output:
	// search 0.5 20 90 1000
	// no price is known for the models ["large"]
}
