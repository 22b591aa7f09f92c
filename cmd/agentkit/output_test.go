package main

import (
	"encoding/xml"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestJUnitNamesAreStableAndHostileTextIsInert(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	outcomes := func(codes []int, flags string) map[string]string {
		stdout, stderr := w.run(codes, words("fuzz --junit - "+flags+" get_garble get_time save_note")...)
		if bad := regexp.MustCompile(`(?m)[\x00\x08\x1b\r]|^\s*::|##\[`).FindString(stderr); bad != "" {
			t.Errorf("%q reached the log:\n%q", bad, stderr)
		}
		var doc struct {
			Cases []struct {
				Name    string    `xml:"name,attr"`
				Class   string    `xml:"classname,attr"`
				Failure *struct{} `xml:"failure"`
				Skipped *struct{} `xml:"skipped"`
			} `xml:"testsuite>testcase"`
		}
		must(t, xml.Unmarshal([]byte(stdout), &doc))
		got := map[string]string{}
		for _, c := range doc.Cases {
			outcome := "passed"
			if c.Failure != nil {
				outcome = "failed"
			} else if c.Skipped != nil {
				outcome = "skipped"
			}
			got[c.Class+" "+c.Name] += outcome
		}
		return got
	}
	want := map[string]string{"agentkit.fake get_garble": "failed", "agentkit.fake get_time": "passed", "agentkit.fake save_note": "skipped"}
	if diff := cmp.Diff(want, outcomes(fails, "-- fake")); diff != "" {
		t.Errorf("with the fault (-want +got):\n%s", diff)
	}
	want["agentkit.fake get_garble"] = "passed"
	if diff := cmp.Diff(want, outcomes(passes, "--seed 2 -- fake -fixed")); diff != "" {
		t.Errorf("without it (-want +got):\n%s", diff)
	}
}
