package pipe

import (
	"maps"
	"slices"
	"strconv"

	"github.com/agentkit/agentkit/tool"
)

// AnsweredTwice describes a second response to a request.
const AnsweredTwice = "answered one request twice"

// Abandon says that nobody waits for a reply any longer.
func (c *Conn) Abandon(reply <-chan Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, waiting := range c.pending {
		if waiting == reply {
			delete(c.pending, id)
			c.abandoned[id] = true
		}
	}
}

// answer gives a reply to the request with this id.
func (c *Conn) answer(id int64, r Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.pending[id] != nil:
		c.settle(id, r)
	case c.abandoned[id]:
		delete(c.abandoned, id)
	case id >= 1 && id <= c.lastID:
		c.addStray(AnsweredTwice)
	default:
		c.addWrongID(Message{ID: strconv.AppendInt(nil, id, 10)}.WrongID())
	}
	c.matchWrongIDs()
}

// answerOldest gives a reply to the request that has waited longest.
func (c *Conn) answerOldest(r Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pending) > 0 {
		c.settle(slices.Min(slices.Collect(maps.Keys(c.pending))), r)
	}
	c.matchWrongIDs()
}

// answerUnknown takes an answer whose id no request has had.
func (c *Conn) answerUnknown(problem string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.addWrongID(problem)
	c.matchWrongIDs()
}

// The caller of each method below holds mu.

func (c *Conn) settle(id int64, r Reply) {
	c.pending[id] <- c.withNoise(r)
	delete(c.pending, id)
}

func (c *Conn) addWrongID(problem string) {
	if len(c.pending) == 0 {
		c.addStray("sent an answer while no request was open")
		return
	}
	c.wrongIDs = append(c.wrongIDs, problem)
}

// matchWrongIDs finds the requests that the answers with wrong ids were meant for: those
// that are left when all the others have been answered.
func (c *Conn) matchWrongIDs() {
	if len(c.wrongIDs) == 0 || len(c.wrongIDs) < len(c.pending) {
		return
	}
	for i, id := range slices.Sorted(maps.Keys(c.pending)) {
		c.settle(id, Reply{Status: tool.OK, Problem: c.wrongIDs[i]})
		c.abandoned[id] = true
	}
	c.wrongIDs = nil
}

func (c *Conn) addStray(what string) {
	if c.stray == "" {
		c.stray = what
		signal(c.noisy)
	}
}
