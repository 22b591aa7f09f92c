package outcome

import (
	"strings"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/report"
)

// OnPurpose is the cause of every [report.EndsRun] that a tool's own raise or throw brings about.
const OnPurpose = "raised on purpose"

// EndsTheRun is the end of the message of such a fault, or of a bug that does the same.
const EndsTheRun = " (this ends the agent's run)"

// Remedy returns the framework's way to hand the call's exception to the model, or "" if
// the exception is not known to end the agent's run.
func (o Outcome) Remedy() string {
	if o.Thrown == nil {
		return ""
	}
	return o.Thrown.EndsRun
}

// judgeEnding judges an exception that ends the agent's run, and reports whether it did.
// isRefusal says that it would be no fault if the model got it.
func (o *Outcome) judgeEnding(d crash.Diagnosis, isRefusal bool) bool {
	if o.Remedy() == "" {
		return false
	}
	var v *Verdict
	switch {
	case d.Kind == crash.Bug && !o.EndedRun:
		v = o.blameThrown(report.Exception, "", d)
	case d.Kind == crash.Surroundings || d.OfService():
		return false
	case d.Kind == crash.BadOutput && !o.EndedRun:
		return false
	case o.Thrown.Framework:
		v = o.blameThrown(report.EndsRun, "", d)
		v.InSDK = true
	case o.Thrown.Deliberate:
		v = o.blameThrown(report.EndsRun, "", d)
		v.Cause = OnPurpose
	default:
		v = o.blameThrown(report.EndsRun, "", d)
		v.Cause = strings.TrimPrefix(d.Class, "json.decoder.")
	}
	v.Message += EndsTheRun
	v.IsRefusal = isRefusal
	return true
}
