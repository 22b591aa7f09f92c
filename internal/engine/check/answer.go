package check

import (
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/report"
)

// onAnswer returns the check that no answer has a kind of fault. Package outcome finds those.
func onAnswer(name report.Check) *Check {
	return &Check{Name: name, Everywhere: true, Property: func(_ runner.Case, o runner.Observation) (found []Violation) {
		for i := range o.Results {
			for _, fault := range o.Results[i].Faults {
				if fault.Check == name {
					found = append(found, withRemedy(fault, &o.Results[i]))
				}
			}
		}
		return found
	}}
}
