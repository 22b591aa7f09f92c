package report

import (
	"cmp"
	"math"
	"slices"
)

// A Deduction is one line of the score's explanation.
type Deduction struct {
	Subject string  `json:"subject"`
	Reason  string  `json:"reason"`
	Points  float64 `json:"points"`
}

// costs gives the part of a tool's remaining points that one finding takes, on
// valid and on invalid input.
var costs = map[Check][2]float64{
	Exit:        {0.90, 0.60},
	Hang:        {0.80, 0.55},
	Exception:   {0.50, 0.25},
	BadOutput:   {0.50, 0.25},
	Schema:      {0.50, 0.50},
	StdoutNoise: {0.30, 0.15},
	GiantOutput: {0.10, 0.05},
}

func (f Finding) cost() (part float64, reason string) {
	switch {
	case f.Excused:
		return 0, ""
	case f.InvalidInput:
		return costs[f.Check][1], string(f.Check) + " on invalid input"
	}
	return costs[f.Check][0], string(f.Check)
}

// Conclude sorts the findings and fills in what follows from them: the tools'
// statuses, the score and the gate.
func (r *Results) Conclude() {
	r.Version = Version
	r.Tools, r.Findings = append([]Tool{}, r.Tools...), append([]Finding{}, r.Findings...) // never null in JSON
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		costA, _ := a.cost()
		costB, _ := b.cost()
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Subject(), b.Subject()),
			cmp.Compare(costB, costA), cmp.Compare(a.ID, b.ID))
	})
	failed := map[[2]string]bool{}
	for _, f := range r.Findings {
		if f.Severity == Error {
			failed[[2]string{f.Target, f.Tool}] = true
		}
	}
	for i, t := range r.Tools {
		switch {
		case t.Status == Skipped:
		case failed[[2]string{t.Target, t.Name}]:
			r.Tools[i].Status = Failed
		case t.Succeeded == 0:
			r.Tools[i].Status = Unproven
		default:
			r.Tools[i].Status = Passed
		}
	}
	r.Score = r.score()
	if len(failed) > 0 {
		r.Score = min(r.Score, 99)
	}
	r.Passed = len(failed) == 0
	if r.MinScore != nil {
		r.Passed = r.Score >= *r.MinScore
	}
	r.Passed = r.Passed && len(r.Errors) == 0
}

// score gives each tested tool an equal share of 100 points, and lets each
// finding take its part of what its tool has left. A finding on no tested tool
// takes its part of what the whole target has left, scaled down to a third.
func (r *Results) score() int {
	r.Deductions = nil
	deduct := func(subject, reason string, points float64) {
		if points > 0 {
			r.Deductions = append(r.Deductions, Deduction{subject, reason, math.Round(points*10) / 10})
		}
	}
	left := map[[2]string]float64{}
	share := 100 / float64(r.Tested())
	for _, t := range r.Tools {
		switch key := [2]string{t.Target, t.Name}; {
		case t.Status == Skipped:
		case t.Succeeded == 0:
			left[key] = 0
			deduct(subject(t.Target, t.Name), "every call failed", share)
		default:
			left[key] = share
		}
	}
	for _, f := range r.Findings {
		part, reason := f.cost()
		own := [2]string{f.Target, f.Tool}
		points, tested := left[own]
		if tested {
			left[own] -= points * part
			deduct(f.Subject(), reason, points*part)
			continue
		}
		for _, t := range r.Tools {
			if key := [2]string{t.Target, t.Name}; t.Target == f.Target && t.Status != Skipped {
				points += left[key] * part / 3
				left[key] *= 1 - part/3
			}
		}
		deduct(f.Subject(), reason, points)
	}
	total := 0.0
	for _, t := range r.Tools {
		total += left[[2]string{t.Target, t.Name}]
	}
	return int(math.Floor(total + 1e-6))
}
