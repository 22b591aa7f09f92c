package snapshot

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/agentkit/agentkit/internal/text/diff"
	"github.com/agentkit/agentkit/trace"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// runOf reads calls written as `tool ARGUMENTS => RESULT`. A leading & puts one
// in the batch of the call before, and a leading ! makes it fail. After those, > marks a
// handoff and ~ an answered call.
func runOf(file, name string, calls ...string) *trace.Run {
	run, clock := &trace.Run{File: file, Name: name}, 0
	for _, s := range calls {
		s, parallel := strings.CutPrefix(s, "&")
		if !parallel {
			clock++
		}
		c := trace.Call{Outcome: trace.OK, Begin: clock, End: clock}
		s, failed := strings.CutPrefix(s, "!")
		if failed {
			c.Outcome = trace.Error
		}
		c.HandledAs = map[byte]trace.Handling{'>': trace.Handoff, '~': trace.Answered}[s[0]]
		s, result, ok := strings.Cut(strings.TrimLeft(s, ">~"), " => ")
		if ok {
			c.Result = json.RawMessage(result)
		}
		var args string
		if c.Tool, args, ok = strings.Cut(s, " "); ok {
			c.Arguments = json.RawMessage(args)
		}
		run.Calls = append(run.Calls, c)
	}
	return run
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func reduced(opts Options, calls ...string) *snapshot {
	s := must(must(newReducer(opts)).reduce(runOf("", "", calls...)))
	s.scenario = "s"
	return s
}

func TestChanges(t *testing.T) {
	for _, tt := range []struct {
		name     string
		opts     Options
		was, now string
		want     []string
	}{
		{name: "values, numbers, key order and list length", was: `a {"n":1,"l":[1],"e":[]}`, now: `a {"e":[{"x":1}],"l":[2.5,3],"n":1.5}`},
		{name: "keys that are data", was: `a {"m":{"A-100":1},"e":{}}`, now: `a {"m":{"user_7":2,"b@c.d":3},"e":{"77":1}}`},
		{name: "order in a batch", was: `a;&b;c`, now: `b;&a;c`},
		{name: "batching alone", was: `a;&b;c`, now: `b;c;&a`},
		{name: "JSON in text", was: `a {} => {"x":1}`, now: `a {} => "{\"y\":2}"`},
		{name: "not recorded", was: `a {}`, now: `a`, want: []string{"changed: call 1, a: the arguments are no longer recorded"}},
		{name: "result", was: `a {} => []`, now: `a {} => "none"`, want: []string{"result: call 1, a: the result was array, now string"}},
		{name: "three at once", was: `a {"x":1};b;c`, now: `b;c;!a {"x":"1","y":[]}`, want: []string{
			"moved: call 3, a: out of order (snapshot line 4)",
			"changed: call 3, a: x was number, now string; y is new (array)",
			"now fails: call 3, a: the outcome was ok, now error"}},
		{name: "a loop loses a call", was: `a;b;a;b;a;b`, now: `b;a;b;a;b`, want: []string{"removed: a ? -> ok (snapshot line 4)"}},
		{name: "a loop fails once", was: `a;a;a;a`, now: `a;!a;a;a`, want: []string{"now fails: call 2, a: the outcome was ok, now error"}},
		{name: "not greedy", opts: Options{Mode: AnyOrder}, was: `a {"l":[]};a {"l":["s"]}`, now: `a {"l":[]};a {"l":[1]}`},
		{name: "subset", opts: Options{Mode: Subset}, was: `a;b`, now: `b;c`, want: []string{"added: call 2, c ? -> ok"}},
		{name: "superset", opts: Options{Mode: Superset}, was: `a;b`, now: `b;c`, want: []string{"removed: a ? -> ok (snapshot line 4)"}},
		{name: "pin", opts: Options{Pin: []string{"a.n", "*.l.id"}}, was: `a {"n":5,"l":[{"id":1}]}`, now: `a {"n":5.0,"l":[{"id":2}]}`,
			want: []string{"changed: call 1, a: l[].id was [1], now [2]"}},
		{name: "ignore added later", opts: Options{Ignore: []string{"think", "*.**.rid", "gh.get.x"}},
			was: `think;a {"rid":1,"o":{"rid":1}};gh.get {"x":1}`, now: `a {"o":{"rid":"s"}};think;gh.get {}`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c := must(New(tt.opts))
			text := reduced(Options{Pin: tt.opts.Pin}, strings.Split(tt.was, ";")...).String()
			var got []string
			for _, d := range evidence(compare(must(parse("", text, c.reducer))[0], reduced(tt.opts, strings.Split(tt.now, ";")...), c.opts.Mode)) {
				got = append(got, d.Label+": "+d.Text)
			}
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestPairingAgainstBruteForce(t *testing.T) {
	calls := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "&"}).Draw(t, "batch") + rapid.SampledFrom([]string{
			`a {"l":[]}`, `a {"l":[1]}`, `a {"l":["s"]}`, `!a {"l":[1]}`, `a {"l":[[]]}`, `a {"l":[[1]]}`, `a {}`, `b`,
		}).Draw(t, "call")
	}), 0, 6)
	rapid.Check(t, func(t *rapid.T) {
		was := calls.Draw(t, "was")
		now := rapid.OneOf(calls, rapid.Permutation(was)).Draw(t, "now")
		want, got := reduced(Options{}, was...), reduced(Options{}, now...)
		same := func(w, g call) bool { return w.tool == g.tool && w.outcome == g.outcome && w.args.fits(g.args) }

		// most tries every pairing of unchanged calls.
		var most func(partners []int, ordered bool) int
		most = func(partners []int, ordered bool) int {
			i := len(partners)
			if i == len(want.calls) {
				return 0
			}
			best := most(append(partners, unpaired), ordered)
			for j, g := range got.calls {
				ok := same(want.calls[i], g) && !slices.Contains(partners, j)
				for k, l := range partners {
					ok = ok && (!ordered || l == unpaired || want.calls[k].batch == want.calls[i].batch || got.calls[l].batch <= g.batch)
				}
				if ok {
					best = max(best, 1+most(append(partners, j), ordered))
				}
			}
			return best
		}
		n, m, best := len(was), len(now), most(nil, false)
		for mode, matches := range map[string]bool{
			Exact: n == m && most(nil, true) == n, AnyOrder: n == m && best == n, Subset: best == m, Superset: best == n,
		} {
			if changes := compare(want, got, mode); matches != (len(changes) == 0) {
				t.Fatalf("%s: brute force says %v, but the changes are %v", mode, matches, changes)
			}
			unchanged := 0
			for i, j := range pair(want.calls, got.calls, mode).left {
				if j != unpaired && same(want.calls[i], got.calls[j]) {
					unchanged++
				}
			}
			if unchanged != best {
				t.Fatalf("%s: %d unchanged pairs, want %d", mode, unchanged, best)
			}
		}
	})
}

func TestLongLoopReportsOnlyWhatHappened(t *testing.T) {
	was := slices.Repeat([]string{"a", "b", "c"}, 2000)
	now := slices.Clone(was)
	now[10], now[5000] = "!b", "!c"
	now = slices.Insert(slices.Delete(now, 1000, 1001), 3000, slices.Repeat([]string{"d"}, 700)...)
	want, got := reduced(Options{}, was...), reduced(Options{}, now...)
	changes := compare(want, got, Exact)
	if s := summary(changes); s != "1 removed, 2 now fail, 700 added" {
		t.Error(s)
	}
	if details := evidence(changes); len(details) != 12 || details[11].Text != "… and 692 more" {
		t.Error(details)
	}
	if shown := diff.Unified("a", "b", want.String(), got.String()); strings.Count(shown, "\n") > 81 || !strings.Contains(shown, "left out") {
		t.Error(shown)
	}
}

// BenchmarkCheck takes 10,000 calls from a read run to a finding with its diff.
func BenchmarkCheck(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	numbered := func(i int) string { return fmt.Sprintf(`get {"id":%d,"tags":["x"]} => {"ok":true}`, i) }
	varied := func(i int) string { return fmt.Sprintf(`tool%d {"id":%d} => "done"`, random.IntN(20), i) }
	for _, bb := range []struct {
		name     string
		pin      []string
		was, now func(int) string
	}{
		{"unchanged", nil, numbered, numbered},
		{"one tool, half changed", nil, numbered, func(i int) string { return []string{numbered(i), `!get {"id":"x"}`}[random.IntN(2)] }},
		{"twenty tools, shuffled", nil, varied, varied},
		{"all distinct, reversed", []string{"get.id"}, numbered, func(i int) string { return numbered(9999 - i) }},
		{"all distinct, all changed", []string{"get.id"}, numbered, func(i int) string { return numbered(-1 - i) }},
	} {
		b.Run(bb.name, func(b *testing.B) {
			var was, now []string
			for i := range 10_000 {
				was, now = append(was, bb.was(i)), append(now, bb.now(i))
			}
			opts, run := Options{Dir: b.TempDir(), Pin: bb.pin}, runOf("a.json", "", now...)
			must(checkAll(opts, runOf("a.json", "", was...)))
			for b.Loop() {
				must(checkAll(opts, run))
			}
		})
	}
}
