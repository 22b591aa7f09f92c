// Package stats sums up recorded runs: calls, errors, latency, tokens and cost. What a
// recording lacks stays unknown, and is never shown as zero.
package stats

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/rules/price"
	"github.com/agentkit/agentkit/trace"
)

// A Price is in dollars for a million tokens.
type Price = price.Price

// A Row is about a tool, a run, or everything. A nil field is unknown. Tokens are spent by the
// model and not by a tool, so a tool's row has none.
type Row struct {
	Name    string `json:"name"`
	Calls   int    `json:"calls"`
	Errors  int    `json:"errors"`
	Blocked int    `json:"blocked"` // by the guard, or answered in the tool's place
	// ErrorRate is of the calls that reached their tool and have a recorded outcome.
	ErrorRate *float64 `json:"error_rate"`
	// The percentiles are by nearest rank, in milliseconds, of the calls that have times.
	P50     *float64 `json:"p50_ms"`
	P95     *float64 `json:"p95_ms"`
	P99     *float64 `json:"p99_ms"`
	Tokens  *int     `json:"tokens"`
	Dollars *float64 `json:"dollars"`

	succeeded int
	latencies []float64
}

// A Report is all the rows. The total's tokens and dollars are of the runs that record
// them; its dollars are unknown if any run's tokens could not be priced.
type Report struct {
	Tools []Row `json:"tools"`
	Runs  []Row `json:"runs"`
	Total Row   `json:"total"`
}

// A PriceError lists the models whose tokens could not be turned into dollars.
type PriceError struct{ Models []string }

func (e *PriceError) Error() string {
	return fmt.Sprintf("no price is known for the models %q", e.Models)
}

// A Collector takes one run after another. The zero value is ready.
type Collector struct {
	Prices map[string]Price // by model name or glob

	tools    map[string]*Row
	runs     []Row
	total    Row
	unpriced []string
}

// Add counts a run, and keeps nothing of it but numbers and names.
func (c *Collector) Add(run *trace.Run) {
	row := Row{Name: fmt.Sprintf("%s, run %d", run.File, run.Index)}
	for _, call := range run.Calls {
		if c.tools[call.Tool] == nil {
			if c.tools == nil {
				c.tools = map[string]*Row{}
			}
			name := strings.Clone(call.Tool)
			c.tools[name] = &Row{Name: name}
		}
		for _, r := range []*Row{&row, c.tools[call.Tool], &c.total} {
			r.count(call)
		}
	}
	for _, u := range run.Usage {
		row.Tokens = add(row.Tokens, u.Input+u.Output)
		c.total.Tokens = add(c.total.Tokens, u.Input+u.Output)
	}
	if dollars, lacks := price.List(c.Prices).Run(run); lacks == "" {
		row.Dollars, c.total.Dollars = &dollars, add(c.total.Dollars, dollars)
	} else {
		for _, u := range run.Usage {
			u.Model = cmp.Or(u.Model, run.Model)
			if _, priced := price.List(c.Prices).Cost(u); !priced && !slices.Contains(c.unpriced, u.Model) {
				c.unpriced = append(c.unpriced, strings.Clone(u.Model))
			}
		}
	}
	c.runs = append(c.runs, row.done())
}

func add[T int | float64](sum *T, n T) *T { return new(*cmp.Or(sum, new(T)) + n) }

func (r *Row) count(call trace.Call) {
	switch r.Calls++; {
	case !call.Happened():
		r.Blocked++
		return
	case call.Outcome == trace.Error:
		r.Errors++
	case call.Outcome == trace.OK:
		r.succeeded++
	}
	if !call.Started.IsZero() && !call.Ended.Before(call.Started) {
		r.latencies = append(r.latencies, float64(call.Ended.Sub(call.Started).Microseconds())/1000)
	}
}

func (r Row) done() Row {
	if known := r.succeeded + r.Errors; known > 0 {
		r.ErrorRate = new(float64(r.Errors) / float64(known))
	}
	if slices.Sort(r.latencies); r.latencies != nil {
		rank := func(percent float64) *float64 {
			return new(r.latencies[int(math.Ceil(percent*float64(len(r.latencies))/100))-1])
		}
		r.P50, r.P95, r.P99 = rank(50), rank(95), rank(99)
	}
	r.latencies = nil
	return r
}

// Report returns the rows, the busiest tool first. They are good even beside a [*PriceError].
func (c *Collector) Report() (Report, error) {
	report := Report{Tools: []Row{}, Runs: append([]Row{}, c.runs...), Total: c.total.done()}
	for _, row := range c.tools {
		report.Tools = append(report.Tools, row.done())
	}
	slices.SortFunc(report.Tools, func(a, b Row) int { return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Name, b.Name)) })
	if report.Total.Name = "total"; c.unpriced != nil {
		report.Total.Dollars = nil
		return report, &PriceError{c.unpriced}
	}
	return report, nil
}
