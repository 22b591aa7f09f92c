package proxy

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/agentkit/agentkit/guard"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/trace"
)

const (
	maxHeld     = 100
	approvalKey = "agentkit-approval"
)

// Question asks a person about the call. Large arguments are cut, and it says so.
func (e Event) Question() string {
	const most = 4000
	text := fmt.Sprintf("agentkit: allow the call to %s with %s?", inert.Cut(e.Tool, 100), inert.Cut(string(e.Arguments), most))
	if len(e.Arguments) > most {
		text += fmt.Sprintf(" Only the start of its %d bytes is shown.", len(e.Arguments))
	}
	return inert.Line(text)
}

// elicits reports whether a client's capabilities include asking its user with a form.
func elicits(capabilities value) bool {
	e := member(capabilities, "elicitation")
	return e.IsObject() && (member(e, "form").Exists() || !member(e, "url").Exists())
}

func elicitation(e Event) map[string]any {
	return map[string]any{"message": e.Question(), "requestedSchema": map[string]any{"type": "object", "properties": map[string]any{}}}
}

func accepts(result value) bool { return member(result, "action").Text() == "accept" }

func denial(why string) *guard.Notice {
	return &guard.Notice{Layer: "approval", Reason: "this tool needs a person's approval, and " + why + ". Do not try again unless the user asks you to."}
}

// hold asks everybody who can be asked. The first answer counts, and no answer means no.
func (l *link) hold(f *flight, c *conversation, e Event) routing {
	l.mu.Lock()
	elicit := l.Elicit && l.canElicit
	l.mu.Unlock()
	if l.Elicit && elicits(member(f.params, "_meta", metaPrefix+"clientCapabilities")) {
		return l.askInRounds(f, c, e)
	}
	return l.waiting(f, func(ctx context.Context, p port) routing {
		defer l.held.Add(-1)
		if l.held.Add(1) > maxHeld {
			return l.deny(f, e, denial("too many calls are waiting for it"))
		}
		asking, stop := context.WithTimeout(ctx, l.Patience)
		defer stop()
		defer context.AfterFunc(l.hungUp, stop)()
		approvers := l.Approvers
		if elicit {
			approvers = append(slices.Clip(approvers), l.askClient(p))
		}
		e.State = Held
		l.publish(e)
		e.Told = len(e.Warnings)
		p.holding()
		answers := make(chan [2]bool, len(approvers))
		for _, ask := range approvers {
			go func(e Event) {
				approved, answered := ask(asking, e)
				answers <- [2]bool{approved, answered}
			}(e)
		}
		why, approved := "there is nobody to ask", false
		for range approvers { // each returns soon after the asking ends
			if answer := <-answers; answer[1] && asking.Err() == nil {
				why, approved = "it was denied", answer[0]
				stop()
			}
		}
		switch {
		case ctx.Err() != nil || l.hungUp.Err() != nil:
			why = "it was cancelled"
		case approved:
			return l.decide(f, c, e, true) // anew, since other calls have gone on
		case asking.Err() == context.DeadlineExceeded:
			why = "nobody answered within " + l.Patience.String()
		}
		return l.deny(f, e, denial(why))
	})
}

func (l *link) askClient(p port) Approver {
	return func(ctx context.Context, e Event) (approved, answered bool) {
		request, answers, done := l.expect("elicitation/create", elicitation(e))
		defer done()
		p.tellClient(request.raw)
		select {
		case m := <-answers:
			return accepts(member(m.root, "result")), member(m.root, "result").Exists()
		case <-ctx.Done():
			p.tellClient(fmt.Appendf(nil, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%s}}`, request.id.Raw()))
			return false, false
		}
	}
}

// A parked is a call whose client is to send it again with more input, as the
// stateless revision has it: for the server if call is set, or else for the proxy.
type parked struct {
	in    *conversation
	sent  string // the tool and the arguments
	token string
	call  *call
	event Event
}

func identity(m *message) string {
	sent := callOf(m)
	args, _ := jsonval.Decode(sent.Arguments)
	return sent.Tool + "\n" + string(jsonval.Encode(args))
}

func (l *link) keep(p parked) {
	l.lock.Lock()
	l.parked = append(l.parked, p)
	l.lock.Unlock()
	time.AfterFunc(l.Patience, func() { l.giveUp(func(other parked) bool { return other.token == p.token }) })
}

func (c *catalog) unpark(matches func(parked) bool) (p parked, ok bool) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if i := slices.IndexFunc(c.parked, matches); i >= 0 {
		p, ok = c.parked[i], true
		c.parked = slices.Delete(c.parked, i, i+1)
	}
	return p, ok
}

func (l *link) giveUp(matches func(parked) bool) {
	for p, ok := l.unpark(matches); ok; p, ok = l.unpark(matches) {
		if p.call != nil {
			l.end(p.call, trace.Unknown, nil, 0)
		} else {
			l.block(p.event, denial("nobody answered"))
		}
	}
}

// park keeps a call open while its server waits for more input, so that its next round counts as the same call.
func (l *link) park(request, answer *message, c *call) {
	l.keep(parked{in: c.in, sent: identity(request) + member(answer.root, "result", "requestState").Text(), token: rand.Text(), call: c})
}

func (l *link) askInRounds(f *flight, c *conversation, e Event) routing {
	token := ownID + rand.Text()
	l.keep(parked{in: c, sent: identity(f.message), token: token, event: e})
	request := map[string]any{approvalKey: map[string]any{"method": "elicitation/create", "params": elicitation(e)}}
	return l.answer(f, f.result(fmt.Sprintf(`"resultType":"input_required","inputRequests":%s,"requestState":%q`, jsonval.Encode(request), token)))
}

// resume takes up a parked call, if this is its next round.
func (l *link) resume(f *flight, c *conversation) (r routing, resumed bool) {
	state, responses := member(f.params, "requestState"), member(f.params, "inputResponses")
	if !state.Exists() && !responses.Exists() {
		return r, false
	}
	sent := identity(f.message)
	p, ok := l.unpark(func(p parked) bool {
		return (p.in == c || !l.Guard.NeedsSessions()) && (p.call != nil && p.sent == sent+state.Text() || p.call == nil && p.sent == sent && p.token == state.Text())
	})
	switch {
	case !ok:
		return r, false
	case p.call != nil:
		raw := f.raw
		if arguments := member(f.params, "arguments"); p.call.stripped {
			raw = f.with(arguments, p.call.sent.Arguments)
		}
		return l.launch(f, p.call, raw), true
	case !accepts(member(responses, approvalKey)):
		return l.deny(f, p.event, denial("it was denied")), true
	}
	whole, _ := jsonval.Decode(f.raw)
	f.message = parse(jsonval.Encode(jsonval.Without(jsonval.Without(whole, jsonval.Path{"params", "requestState"}), jsonval.Path{"params", "inputResponses"})))
	return l.decide(f, c, p.event, true), true
}
