package report

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// The reasons for skipping a tool that other code acts on.
const (
	ReasonWrites    = "may write"
	ReasonElsewhere = "in another shard"
)

// A Shard is one part of a run that is split over several machines. The zero value
// is the whole run.
type Shard struct {
	Index int `json:"index"` // from 1
	Count int `json:"count"`
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Has reports whether the nth piece of work falls to this shard.
func (s Shard) Has(n int) bool { return s.Count <= 1 || n%s.Count == s.Index-1 }

// Owns is Has for work that has a name and no place in an order.
func (s Shard) Owns(name string) bool { return s.Has(int(crc32.ChecksumIEEE([]byte(name)) >> 1)) }

// An Origin places a finding among all that a whole run would see.
type Origin struct {
	// Order decides which of several findings with one cause is kept: the lowest.
	Order []int `json:"order,omitempty"`
	// Group is shared by findings in different tools that may have one cause.
	Group string `json:"group,omitempty"`
	// Quorum is how many tools must have a finding of the group for them to become one.
	Quorum int `json:"quorum,omitempty"`
}

// GroupUnchecked is the group of the tools that crash because they check none of their arguments.
const GroupUnchecked = "unchecked"

func (f Finding) origin() Origin { return *cmp.Or(f.Origin, &Origin{}) }

// Consolidate keeps one finding for each cause. A shard leaves that to [Merge],
// since another shard may have seen the same cause through another tool.
func (r *Results) Consolidate() {
	r.Findings = append(r.Findings, r.unevaluated()...) // only now are all of their judgements counted
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return slices.Compare(a.origin().Order, b.origin().Order) })
	var kept []Finding
	breaches := make([]Finding, 0, len(r.Findings))
	for _, f := range r.Findings {
		if f.isBreach() { // each is a run of its own
			breaches = append(breaches, f)
		} else if i := slices.IndexFunc(kept, func(first Finding) bool { return first.covers(f) }); i >= 0 {
			kept[i].Times += f.Times
			if f.ID != kept[i].ID && f.Tool == kept[i].Tool {
				kept[i].Also = slices.Concat(kept[i].Also, []Affected{{ID: f.ID, Tool: f.Tool}}, f.Also)
			}
		} else {
			kept = append(kept, f)
		}
	}
	kept = mergeShared(kept)
	r.Findings = breaches
	for _, f := range kept {
		explains := func(o Finding) bool {
			return slices.Contains(o.units(), f.unit()) && o.Severity == Error && !o.InvalidInput
		}
		if f.Origin = nil; f.Check != NoSuccess || !slices.ContainsFunc(kept, explains) {
			r.Findings = append(r.Findings, f)
		}
	}
}

// covers reports whether a later finding has the same cause: the same id, or the
// same line of code.
func (f Finding) covers(later Finding) bool {
	class, _, _ := strings.Cut(later.Message, ":")
	switch {
	case f.ID == later.ID:
		return true
	case f.Kind != KindFuzz || f.Target != later.Target || f.Check != later.Check:
		return false
	case f.Tool != later.Tool:
		return f.Check != StdoutNoise && f.origin().Quorum == 0 && f.origin().Group != "" && f.origin().Group == later.origin().Group
	case later.Flaky && later.Excused: // seen once
		return true
	}
	return f.Location != "" && f.Location == later.Location &&
		(f.InvalidInput == later.InvalidInput || later.InvalidInput && strings.HasPrefix(f.Message, class+":"))
}

// mergeShared keeps one finding for a cause that several tools share, such as one logger
// that writes to stdout, and lists the others in it.
func mergeShared(findings []Finding) []Finding {
	type group struct {
		target, name string
		check        Check
		severity     Severity
	}
	members := map[group][]int{}
	for i, f := range findings {
		key := group{f.Target, f.origin().Group, f.Check, f.Severity}
		if key.name == GroupUnchecked {
			key.check = Exception // a wrong type may also come out the other end
		}
		if key.name != "" {
			members[key] = append(members[key], i)
		}
	}
	for key, indexes := range members {
		first := &findings[indexes[0]]
		if len(indexes) < cmp.Or(first.origin().Quorum, 4) {
			continue
		}
		for _, i := range indexes[1:] {
			other := &findings[i]
			first.Also = slices.Concat(first.Also, []Affected{{other.ID, other.Tool, other.Message}}, other.Also)
			other.ID = ""
		}
		if key.name == GroupUnchecked {
			first.Note = "These tools check none of their arguments. Checking them against the schema, in one place, fixes them all."
		} else if first.Tool == "" {
			first.Note = fmt.Sprintf("Lines like it come from %d other tools.", len(indexes)-1)
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.ID == "" })
}

// Merge joins all the shards of one run, or whole runs that tested different things.
// names has the file of each part, for errors. The result is not yet concluded.
func Merge(parts []*Results, names []string) (*Results, error) {
	if len(parts) == 1 && parts[0].Shard.Count <= 1 {
		return parts[0], nil
	}
	if err := checkShards(parts, names); err != nil {
		return nil, err
	}
	r := &Results{Seed: parts[0].Seed}
	for i, part := range parts {
		r.Add(part)
		if part.Interrupted() {
			r.Notes = append(r.Notes, "The run that wrote "+names[i]+" was interrupted; run it again.")
		}
		r.MinScore, r.Seconds = cmp.Or(r.MinScore, part.MinScore), max(r.Seconds, part.Seconds)
		accepted := ids(r.Baseline)
		r.Baseline = append(r.Baseline, slices.DeleteFunc(slices.Clone(part.Baseline), func(k Known) bool { return accepted[k.ID] })...)
	}
	sharded := parts[0].Shard.Count > 1
	if err := r.joinTools(); err != nil {
		return nil, err
	}
	r.joinRules()
	r.joinProperties()
	r.Advice, r.Errors, r.Notes = distinct(r.Advice), distinct(r.Errors), distinct(r.Notes)
	slices.SortStableFunc(r.Timelines, func(a, b Timeline) int { return cmp.Or(cmp.Compare(a.Trace, b.Trace), a.Run-b.Run) })
	r.Timelines = slices.CompactFunc(r.Timelines, func(a, b Timeline) bool { return a.Trace == b.Trace && a.Run == b.Run })
	r.Consolidate()
	if !sharded || !r.finished() {
		return r, nil
	}
	// No single shard could tell.
	if len(r.Tools) > 0 && !slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Succeeded > 0 }) {
		r.Errors = append(r.Errors, "no call to any tool succeeded in any shard; run agentkit without --shard to see what to change")
	}
	if len(r.Rules) > 0 && !slices.ContainsFunc(r.Rules, func(rule Rule) bool { return rule.Runs > 0 }) {
		r.Errors = append(r.Errors, "nothing was checked: the runs do not record what the rules need")
	}
	return r, nil
}

func checkShards(parts []*Results, names []string) error {
	first, holder := parts[0], map[int]string{}
	for i, part := range parts {
		switch s := part.Shard; {
		case max(s.Count, 1) != max(first.Shard.Count, 1):
			return fmt.Errorf("%s and %s are not shards of one run: they were split %d and %d ways", names[0], names[i], max(first.Shard.Count, 1), max(s.Count, 1))
		case s.Count <= 1 && slices.Index(names, names[i]) < i:
			return fmt.Errorf("%s is named twice; give each file once", names[i])
		case s.Count <= 1:
		case part.Seed != first.Seed:
			return fmt.Errorf("%s has the seed %d, and %s has %d; run all shards with the same one", names[0], first.Seed, names[i], part.Seed)
		case holder[s.Index] != "":
			return fmt.Errorf("shard %s is repeated, in %s and %s; give each shard once", s, holder[s.Index], names[i])
		default:
			holder[s.Index] = names[i]
		}
	}
	var missing []string
	for i := 1; first.Shard.Count > 1 && i <= first.Shard.Count && len(missing) < 20; i++ {
		if holder[i] == "" {
			missing = append(missing, Shard{i, first.Shard.Count}.String())
		}
	}
	if missing != nil {
		return errors.New("missing shard " + strings.Join(missing, ", ") + "; give the results of all shards, and rerun a job that left none")
	}
	return nil
}

// joinTools keeps, for each tool, the row of the part that tested it.
func (r *Results) joinTools() error {
	var rows []Tool
	at := map[unit]int{}
	for _, t := range r.Tools {
		i, listed := at[t.unit()]
		switch {
		case !listed:
			at[t.unit()], rows = len(rows), append(rows, t)
		case t.Status != Skipped && rows[i].Status != Skipped:
			return fmt.Errorf("two of the files tested %s; merge the shards of one run, or runs that test different tools", subject(t.Target, t.Name))
		case t.Status != Skipped || rows[i].Reason == ReasonElsewhere:
			rows[i] = t
		}
	}
	for i, t := range rows {
		switch {
		case t.Reason != ReasonElsewhere:
		case r.Interrupted():
			rows[i].Reason = "its shard was interrupted"
		case len(r.Errors) == 0:
			return fmt.Errorf("no shard tested %s; run all shards on the same commit, with the same flags", subject(t.Target, t.Name))
		}
	}
	r.Tools = rows
	return nil
}

func (r *Results) joinRules() {
	var rows []Rule
	at := map[ruleKey]int{}
	for _, rule := range r.Rules {
		if i, listed := at[rule.key()]; listed {
			rows[i].Runs += rule.Runs
		} else {
			at[rule.key()], rows = len(rows), append(rows, rule)
		}
	}
	// Golden rules keep the config's order, and snapshots follow by name.
	key := func(rule Rule) string { return map[string]string{KindSnapshot: " " + rule.Name}[rule.Kind] }
	slices.SortStableFunc(rows, func(a, b Rule) int { return cmp.Compare(key(a), key(b)) })
	r.Rules = rows
}

func distinct(texts []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		again := seen[text]
		seen[text] = true
		return again
	})
}
