package check

import (
	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/report"
)

// withRemedy makes a violation of one fault in an answer. If an exception that ends the agent's
// run is behind it, the fix is the framework's own.
func withRemedy(fault outcome.Verdict, answer *outcome.Outcome) Violation {
	v := Violation{Verdict: fault, Warning: fault.OnPurpose()}
	if fault.Check == report.EndsRun || fault.Check == report.Exception {
		v.Fix = answer.Remedy()
	}
	return v
}
