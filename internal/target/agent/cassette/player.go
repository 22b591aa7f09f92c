package cassette

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentkit/agentkit/internal/target/agent/standin"
	"github.com/agentkit/agentkit/internal/text/lazy"
)

// A Player answers an agent's requests from a cassette, and from nowhere else.
type Player struct {
	cassette *Cassette
	parts    [][]part // of each exchange
	// Missed is closed when a request has differed.
	Missed chan struct{}

	mu        sync.Mutex
	concealer *concealer
	used      []bool
	played    []*Exchange
	swaps     map[swap]bool
	alike     map[[2]string]bool
	ids       map[string]string // of this run, by the recorded ones
	doubts    []doubt
	miss      *Difference
}

// A doubt is a swap that may be a change, with the request that first had it.
type doubt struct {
	swap
	recorded int
	asked    *Exchange
}

// NewPlayer returns a player for one run. hide is what the texts of the cassette have passed through.
func NewPlayer(c *Cassette, hide func(string) string) *Player {
	p := &Player{
		cassette: c, Missed: make(chan struct{}), concealer: newConcealer(hide), used: make([]bool, len(c.Exchanges)),
		swaps: map[swap]bool{}, alike: map[[2]string]bool{}, ids: map[string]string{},
	}
	for _, e := range c.Exchanges {
		p.parts = append(p.parts, e.parts())
	}
	return p
}

// Serve is the handler of a stand-in.
func (p *Player) Serve(w http.ResponseWriter, r *standin.Request) {
	asked, _ := newExchange(r)
	isRetry := !slices.Contains([]string{"", "0"}, r.Header.Get("X-Stainless-Retry-Count"))
	if !p.answer(asked, isRetry) {
		r.Refuse(w, http.StatusBadRequest, "agentkit: the cassette has no answer to this request")
		return
	}
	w.Header().Set("Retry-After-Ms", "1") // a recorded error needs no wait
	asked.send(w, r)
}

// answer gives a request its recorded answer, and reports whether there is one.
func (p *Player) answer(asked *Exchange, isRetry bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.miss != nil {
		return false
	}
	parts := asked.parts()
	i, c := p.find(asked, parts, false)
	isRepeat := i < 0 && isRetry
	if isRepeat {
		i, c = p.find(asked, parts, true)
	}
	if i < 0 {
		p.miss = p.describeMiss(asked)
		close(p.Missed)
		return false
	}
	p.used[i] = true
	p.learn(c, i, asked)
	recorded := p.cassette.Exchanges[i]
	asked.Status, asked.Type, asked.Answer, asked.answered = recorded.Status, recorded.Type, p.withOwnIDs(recorded.Answer, ""), time.Now()
	if !isRepeat {
		p.played = append(p.played, asked)
	}
	return true
}

func (p *Player) newComparison() *comparison {
	return &comparison{concealer: p.concealer, known: p.swaps, alike: p.alike}
}

// find returns the recorded request that is most like the one asked, or -1. Parallel requests
// come in any order, and may differ from each other only in an id.
func (p *Player) find(asked *Exchange, parts []part, used bool) (best int, _ *comparison) {
	var closest *comparison
	best = -1
	for i, e := range p.cassette.Exchanges {
		c := p.newComparison()
		isCandidate := p.used[i] == used && e.Provider == asked.Provider && e.Method == asked.Method && (!used || e.succeeded())
		if isCandidate && c.sameRequest(p.parts[i], parts) && (best < 0 || c.distance() < closest.distance()) {
			best, closest = i, c
		}
	}
	return best, closest
}

// distance is 0 for a request that differs in nothing new.
func (c *comparison) distance() (sum int) {
	const weightOfDoubt = 100
	for _, s := range c.swaps {
		sum++
		if s.change == doubtful {
			sum += weightOfDoubt
		}
	}
	return sum
}

func (p *Player) learn(c *comparison, recorded int, asked *Exchange) {
	for _, pair := range c.pairs {
		p.alike[pair] = true
	}
	for _, s := range c.swaps {
		p.swaps[s] = true
		if s.change != otherTime {
			p.ids[s.was] = s.now
		}
		if s.change == doubtful {
			p.doubts = append(p.doubts, doubt{s, recorded, asked})
		}
	}
}

// shortID matches an argument that is named as an id and has a short value, in the text of a call.
var shortID = lazy.Regexp(`(?i)(id"\s*:\s*"?)(\w{1,3})\b`)

// withOwnIDs returns a recorded answer with the ids that this run has produced. A short value
// such as 7 may also be a quantity, so it is replaced only where its key names an id.
func (p *Player) withOwnIDs(v any, key string) any {
	if len(p.ids) == 0 {
		return v
	}
	switch v := v.(type) {
	case object:
		members := object{}
		for name, member := range v {
			members[name] = p.withOwnIDs(member, name)
		}
		return members
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = p.withOwnIDs(item, key)
		}
		return items
	case json.Number:
		if own := p.ownID(string(v), key); json.Valid([]byte(own)) {
			return json.Number(own)
		}
	case string:
		v = shortID().ReplaceAllStringFunc(v, func(argument string) string {
			match := shortID().FindStringSubmatch(argument)
			return match[1] + p.ownID(match[2], "id")
		})
		return tokenPattern().ReplaceAllStringFunc(v, func(token string) string { return p.ownID(token, key) })
	}
	return v
}

func (p *Player) ownID(recorded, key string) string {
	own, isKnown := p.ids[recorded]
	if !isKnown || len(recorded) <= 3 && !strings.HasSuffix(strings.ToLower(key), "id") {
		return recorded
	}
	return own
}

// A Rerun is what a [Player] has seen.
type Rerun struct {
	Exchanges []*Exchange // of this run, not redacted
	// Difference is nil if the run was the same, as far as one run can tell.
	Difference *Difference
	// Times and IDs count those that have differed.
	Times, IDs int
	// Varying lists the other values that differ in each run, once [Player.Settle] has found them.
	Varying []string
}

// Finish returns what the run has shown.
func (p *Player) Finish() Rerun {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := Rerun{Exchanges: p.played, Difference: p.miss}
	for i, e := range p.cassette.Exchanges {
		if r.Difference == nil && !p.used[i] && e.succeeded() {
			r.Difference = &Difference{Message: fmt.Sprintf("the agent ended without making request %d of %d", i+1, len(p.used)), IsEarlyEnd: true}
		}
	}
	for s := range p.swaps {
		switch s.change {
		case otherTime:
			r.Times++
		case otherID:
			r.IDs++
		}
	}
	return r
}

// HasDoubts reports whether the run had numbers or codes in the place of recorded ones. It then
// takes a second run, the control, to tell a change from a generated value.
func (p *Player) HasDoubts() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.doubts) > 0
}

// Settle is [Player.Finish] for a run with doubts. A value that the control has too is a change.
func (p *Player) Settle(control *Player) Rerun {
	r := p.Finish()
	p.mu.Lock()
	defer p.mu.Unlock()
	control.mu.Lock()
	defer control.mu.Unlock()
	var changed []doubt
	for _, d := range p.doubts {
		if control.swaps[d.swap] || !control.used[d.recorded] {
			changed = append(changed, d)
			delete(p.swaps, d.swap)
		} else {
			r.Varying = append(r.Varying, d.now)
		}
	}
	if len(changed) > 0 {
		clear(p.alike)
		r.Difference = p.describe(changed[0].recorded, changed[0].asked, true)
	}
	return r
}
