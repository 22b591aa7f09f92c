package pipe

import (
	"fmt"
	"strings"
	"testing"
)

// unconnected returns a connection with no process, and n requests open on it.
func unconnected(n int) (*Conn, []<-chan Reply) {
	c := &Conn{pending: map[int64]chan Reply{}, abandoned: map[int64]bool{}}
	var replies []<-chan Reply
	for range n {
		replies = append(replies, c.Request("m", []byte("{}")))
	}
	return c, replies
}

func (c *Conn) receive(ids ...string) {
	for _, id := range ids {
		c.dispatch(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{}}`, id))
	}
}

func settled(t *testing.T, reply <-chan Reply) Reply {
	t.Helper()
	if len(reply) == 0 {
		t.Fatal("the request has no reply")
	}
	return <-reply
}

func TestWrongIDFallsToTheRequestThatIsLeft(t *testing.T) {
	for _, wrong := range []string{"99", `"2x"`, "null"} {
		c, replies := unconnected(3)
		c.receive("1", wrong)
		if len(replies[1])+len(replies[2]) > 0 {
			t.Fatalf("%s: a request was blamed while two were open", wrong)
		}
		c.receive("3")
		for i, reply := range replies {
			problem := settled(t, reply).Problem
			if strings.Contains(problem, "wrong id, "+wrong) != (i == 1) {
				t.Errorf("%s: request %d has the problem %q", wrong, i+1, problem)
			}
		}
	}
}

func TestSecondAnswerIsStray(t *testing.T) {
	c, replies := unconnected(2)
	c.receive("1", "1", "2")
	first, second := settled(t, replies[0]), settled(t, replies[1])
	if first.Stray != "" || second.Stray != AnsweredTwice || second.Problem != "" {
		t.Errorf("got %+v and %+v", first, second)
	}
}

func TestLateAnswerToAnAbandonedRequestIsNoFault(t *testing.T) {
	c, replies := unconnected(2)
	c.Abandon(replies[0])
	c.receive("1", `"2"`)
	r := settled(t, replies[1])
	if r.Stray != "" || r.Problem != "" {
		t.Errorf("got %+v", r)
	}
}
