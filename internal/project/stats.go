package project

import (
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/agentkit/agentkit/guard/stats"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
)

// Stats writes the numbers of the recorded runs, as tables or as JSON. A price that is
// missing from a list of prices is an error, after all the rest has been written.
func (p *Project) Stats(ctx context.Context, w io.Writer, asJSON bool, warn func(string)) error {
	c := stats.Collector{Prices: p.config.Golden.Prices}
	for run, err := range p.Runs(ctx, warn) {
		if err != nil {
			return err
		}
		c.Add(run)
	}
	r, unpriced := c.Report()
	text, err := jsonval.Indented(r)
	if !asJSON {
		text = []byte(table("tool", r.Tools) + "\n" + table("run", append(r.Runs, r.Total)))
	}
	if err == nil {
		_, err = w.Write(text)
	}
	if err != nil || unpriced == nil {
		return err
	}
	if err = fmt.Errorf("%w, so their cost is unknown; add them under golden.prices in agentkit.yaml", unpriced); len(c.Prices) == 0 {
		warn(err.Error())
		return nil
	}
	return err
}

func table(of string, rows []stats.Row) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
	spent := map[string]string{"run": "tokens\tcost\t"}[of]
	fmt.Fprintf(w, "calls\terrors\tblocked\tp50 ms\tp95 ms\tp99 ms\t%s  %s\n", spent, of)
	for _, r := range rows {
		if r.ErrorRate != nil {
			r.ErrorRate = new(*r.ErrorRate * 100)
		}
		if spent != "" {
			spent = known("%d", r.Tokens) + known("$%.4f", r.Dollars)
		}
		fmt.Fprintf(w, "%d\t%s%d\t%s%s%s%s  %s\n", r.Calls, known("%.1f%%", r.ErrorRate), r.Blocked, known("%.1f", r.P50), known("%.1f", r.P95), known("%.1f", r.P99), spent, inert.Line(r.Name))
	}
	_ = w.Flush()
	return b.String()
}

func known[T any](format string, v *T) string {
	if v == nil {
		return "?\t"
	}
	return fmt.Sprintf(format+"\t", *v)
}
