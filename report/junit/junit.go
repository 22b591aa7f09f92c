// Package junit writes results as JUnit XML: a test for each tool, rule and
// snapshot, so that a test keeps its name and its history whatever is found.
package junit

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/jstemmer/go-junit-report/v2/junit"

	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/report"
)

// Write writes r to w.
func Write(w io.Writer, r *report.Results) error {
	var suites []*junit.Testsuite
	add := func(suite, name string, tc junit.Testcase) {
		suite = inert.Line(suite)
		i := slices.IndexFunc(suites, func(s *junit.Testsuite) bool { return s.Name == suite })
		if i < 0 {
			i, suites = len(suites), append(suites, &junit.Testsuite{Name: suite, ID: len(suites), Time: "0"})
			suites[i].AddProperty("score", strconv.Itoa(r.Score))
			suites[i].AddProperty("seed", strconv.FormatInt(r.Seed, 10))
		}
		// Jenkins splits a class name at its last dot.
		if r.Interrupted() && passes(tc) {
			tc.Skipped = &junit.Result{Message: "the run was interrupted"}
		}
		tc.Name, tc.Classname, tc.Time = inert.Line(name), "agentkit."+strings.ReplaceAll(suite, ".", "_"), "0"
		suites[i].AddTestcase(tc)
	}
	about := map[[2]string][]report.Finding{}
	for _, f := range r.Findings {
		key := [2]string{f.Target, f.Tool}
		if f.Rule != "" {
			key = [2]string{"\x00" + f.Kind, f.Rule}
		}
		about[key] = append(about[key], f)
		for _, name := range f.Tools()[1:] {
			about[[2]string{f.Target, name}] = append(about[[2]string{f.Target, name}], f)
		}
	}
	for _, rule := range r.Rules {
		tc := testcase(about[[2]string{"\x00" + rule.Kind, rule.Name}])
		if rule.Status == report.Unproven {
			tc.Skipped = &junit.Result{Message: "it could be checked on no run"}
		}
		if rule.Runs > 0 && rule.Target == "" {
			addRate(&tc, rule)
		}
		add(rule.Kind, rule.Name, tc)
	}
	for _, t := range r.Tools {
		if t.Reason == report.ReasonElsewhere {
			continue // CI systems add up the files of all jobs
		}
		key := [2]string{t.Target, t.Name}
		tc := testcase(about[key])
		reason := map[report.Status]string{report.Skipped: t.Reason, report.Unproven: "no call succeeded"}[t.Status]
		if passes(tc) && reason != "" {
			tc.Skipped = &junit.Result{Message: inert.Line(reason)}
		}
		add(t.Target, t.Name, tc)
		delete(about, key)
	}
	for _, f := range r.Findings {
		if key := [2]string{f.Target, f.Tool}; about[key] != nil && f.Rule == "" {
			add(f.Target, "(server)", testcase(about[key]))
			delete(about, key)
		}
	}
	unread := r.Unread()
	if len(unread) > 0 {
		skipped := &junit.Result{Message: unread[0], Data: strings.Join(unread, "\n")}
		add("agentkit", "read the recorded runs", junit.Testcase{Skipped: skipped})
	}
	troubles := r.Errors
	if r.Interrupted() {
		troubles = append([]string{r.Verdict()}, troubles...)
	}
	if len(troubles) > 0 {
		first, _, _ := strings.Cut(troubles[0], "\n")
		add("agentkit", "run", junit.Testcase{Error: &junit.Result{Message: inert.Line(first), Data: inert.Text(strings.Join(troubles, "\n"))}})
	}
	all := junit.Testsuites{Name: "agentkit", Time: strconv.FormatFloat(r.Seconds, 'f', 3, 64)}
	for _, s := range suites {
		all.AddSuite(*s)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	return all.WriteXML(w)
}

// addRate starts the test's output with the pass rate, and its failure too if several runs were checked.
func addRate(tc *junit.Testcase, rule report.Rule) {
	output := rule.Rate() + "\n"
	if tc.SystemOut != nil {
		output += "\n" + tc.SystemOut.Data
	}
	tc.SystemOut = &junit.Output{Data: output}
	if tc.Failure != nil && rule.Runs > 1 {
		tc.Failure.Data = rule.Rate() + "\n\n" + tc.Failure.Data
	}
}

func passes(tc junit.Testcase) bool { return tc.Failure == nil && tc.Error == nil && tc.Skipped == nil }

// maxFindings keeps the file within what CI systems read.
const maxFindings = 200

// testcase fails on the errors among findings, is skipped if the baseline has them
// all, and shows the rest as output.
func testcase(findings []report.Finding) junit.Testcase {
	var tc junit.Testcase
	// What fails the gate comes first, so that the limit never hides it.
	findings = slices.Concat(
		slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool { return f.Known }),
		slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool { return !f.Known }))
	for i, f := range findings {
		text := fmt.Sprintf("%s %s (%s): %s\n", f.Severity, f.Check, f.ID, inert.Line(f.Headline()))
		for _, d := range f.Details() {
			text += fmt.Sprintf("    %-8s %s\n", d.Label, inert.Line(inert.Cut(d.Text, 4000)))
		}
		if f.Portable != "" && f.Portable != f.Replay {
			text += "    without that file: " + inert.Line(f.Portable) + "\n"
		}
		if f.Known && f.Severity == report.Error {
			tc.Skipped = &junit.Result{Message: inert.Line("known: " + cmp.Or(f.Reason, f.Message))}
		}
		if text += inert.Text(f.Diff); i == maxFindings {
			text = fmt.Sprintf("… and %d more\n", len(findings)-i)
		}
		switch harmless := f.Severity == report.Warning || f.Known; {
		case i > maxFindings:
		case harmless && tc.SystemOut == nil:
			tc.SystemOut = &junit.Output{Data: text}
		case harmless:
			tc.SystemOut.Data += "\n" + text
		case tc.Failure == nil:
			tc.Failure = &junit.Result{Message: inert.Line(f.Message), Type: string(f.Check), Data: text}
		default:
			tc.Failure.Data += "\n" + text
		}
	}
	if tc.Failure != nil {
		tc.Skipped = nil
	}
	return tc
}
