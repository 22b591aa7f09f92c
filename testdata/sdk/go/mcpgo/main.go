// Command mcpgo is a help desk server on mcp-go, which recovers from a panic in a tool.
// It has the faults listed in ../../servers.json unless it is given --fixed.
package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/mail"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

type object = map[string]any

type ticket struct {
	Subject  string `json:"subject"`
	Assignee *struct {
		Name string `json:"name"`
	} `json:"assignee"`
}

type comment struct {
	Replies []comment `json:"replies"`
}

func (c comment) count() int {
	n := 1
	for _, reply := range c.Replies {
		n += reply.count()
	}
	return n
}

type desk struct {
	fixed bool

	mu      sync.Mutex
	tickets map[string]ticket
	queue   string
}

func (d *desk) createTicket(in ticket) (object, error) {
	id := rand.Text()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tickets[id] = in
	return object{"ticket_id": id}, nil
}

func (d *desk) getTicket(in struct {
	TicketID string `json:"ticket_id"`
}) (object, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	t, ok := d.tickets[in.TicketID]
	if !ok {
		return nil, errors.New("ticket not found")
	}
	if d.fixed && t.Assignee == nil {
		return object{"subject": t.Subject}, nil
	}
	return object{"subject": t.Subject, "assignee": t.Assignee.Name}, nil
}

func (d *desk) medianWait(in struct {
	Minutes []float64 `json:"minutes"`
}) (object, error) {
	if d.fixed && len(in.Minutes) == 0 {
		return nil, errors.New("give at least one waiting time")
	}
	slices.Sort(in.Minutes)
	return object{"median": in.Minutes[len(in.Minutes)/2]}, nil
}

func (d *desk) avatarColour(in struct {
	Name string `json:"name"`
}) (object, error) {
	var colours [unicode.MaxASCII + 1]string
	for i := range colours {
		colours[i] = []string{"red", "green", "blue"}[i%3]
	}
	sum := 0
	for _, r := range in.Name {
		if d.fixed {
			r %= rune(len(colours))
		}
		sum += len(colours[r])
	}
	return object{"colour": colours[sum%len(colours)]}, nil
}

func (d *desk) responseTarget(in struct {
	Priority string `json:"priority"`
}) (object, error) {
	if in.Priority == "urgent" && !d.fixed {
		return object{"minutes": "15"}, nil
	}
	return object{"minutes": map[string]int{"low": 2880, "normal": 480, "urgent": 15}[in.Priority]}, nil
}

func (d *desk) countComments(in struct {
	Thread comment `json:"thread"`
}) (object, error) {
	return object{"comments": in.Thread.count()}, nil
}

func (d *desk) parseSender(in struct {
	From string `json:"from"`
}) (object, error) {
	address, err := mail.ParseAddress(in.From)
	if err != nil {
		return nil, err
	}
	return object{"name": address.Name, "address": address.Address}, nil
}

func (d *desk) auditLog(in struct {
	Scope string `json:"scope"`
}) (object, error) {
	total := 20
	if in.Scope == "all" {
		total = 12_000
	}
	shown := total
	if d.fixed {
		shown = min(total, 100)
	}
	var entries strings.Builder
	for i := range shown {
		fmt.Fprintf(&entries, "entry %d: an agent signed in\n", i+1)
	}
	return object{"total": total, "entries": entries.String()}, nil
}

func (d *desk) ticketsPerAgent(in struct {
	Tickets int `json:"tickets"`
	Agents  int `json:"agents"`
}) (object, error) {
	if d.fixed && in.Agents == 0 {
		return nil, errors.New("there must be at least one agent")
	}
	return object{"each": in.Tickets / in.Agents}, nil
}

func (d *desk) selectQueue(in struct {
	Queue string `json:"queue"`
}) (object, error) {
	if in.Queue == "archive" {
		if d.fixed {
			return nil, errors.New("the archive takes no new tickets")
		}
		log.Fatal("cannot select the archive")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.queue = in.Queue
	return object{"queue": d.queue}, nil
}

func add[In any](s *server.MCPServer, name string, run func(In) (object, error), description string, options ...mcp.ToolOption) {
	tool := mcp.NewTool(name, append(options, mcp.WithDescription(description))...)
	s.AddTool(tool, func(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var in In
		if err := request.BindArguments(&in); err != nil {
			return mcp.NewToolResultErrorFromErr("invalid arguments", err), nil
		}
		out, err := run(in)
		if err != nil {
			return mcp.NewToolResultErrorFromErr(name, err), nil
		}
		return mcp.NewToolResultJSON(out)
	})
}

func main() {
	d := &desk{tickets: map[string]ticket{}}
	flag.BoolVar(&d.fixed, "fixed", false, "run without the planted faults")
	flag.Parse()

	s := server.NewMCPServer("helpdesk", "1.0.0", server.WithRecovery(), server.WithInputSchemaValidation())
	reads := func(t *mcp.Tool) {
		mcp.WithReadOnlyHintAnnotation(true)(t)
		mcp.WithDestructiveHintAnnotation(false)(t)
	}
	threadSchema := func(t *mcp.Tool) {
		ref := object{"$ref": "#/$defs/comment"}
		t.InputSchema.Properties["thread"] = ref
		t.InputSchema.Required = []string{"thread"}
		t.InputSchema.Defs = object{"comment": object{"type": "object", "properties": object{
			"text":    object{"type": "string"},
			"replies": object{"type": "array", "items": ref},
		}}}
	}

	add(s, "create_ticket", d.createTicket, "Open a ticket. Returns its id.",
		mcp.WithString("subject", mcp.Required(), mcp.MaxLength(120)),
		mcp.WithObject("assignee", mcp.AdditionalProperties(false), mcp.Properties(object{"name": object{"type": "string", "maxLength": 60}})))
	add(s, "get_ticket", d.getTicket, "Show a ticket.", reads,
		mcp.WithString("ticket_id", mcp.Required(), mcp.Description("An id from create_ticket")))
	add(s, "median_wait", d.medianWait, "Find the middle one of some waiting times.", reads,
		mcp.WithArray("minutes", mcp.Required(), mcp.WithNumberItems(mcp.Min(0))))
	add(s, "avatar_colour", d.avatarColour, "Pick the colour of a customer's avatar.", reads,
		mcp.WithString("name", mcp.Required()))
	add(s, "response_target", d.responseTarget, "Say how soon a ticket must be answered.", reads,
		mcp.WithString("priority", mcp.Required(), mcp.Enum("low", "normal", "urgent")),
		mcp.WithRawOutputSchema(json.RawMessage(`{"type": "object", "required": ["minutes"], "properties": {"minutes": {"type": "integer"}}}`)))
	add(s, "count_comments", d.countComments, "Count the comments in a thread.", reads, threadSchema)
	add(s, "parse_sender", d.parseSender, "Split a From header into a name and an email address.", reads,
		mcp.WithString("from", mcp.Required(), mcp.MaxLength(300), mcp.DefaultString("Ada <ada@mail.invalid>")))
	add(s, "audit_log", d.auditLog, "Read the audit log.", reads,
		mcp.WithString("scope", mcp.Enum("today", "all"), mcp.DefaultString("today")))
	add(s, "tickets_per_agent", d.ticketsPerAgent, "Share a backlog between agents.", reads,
		mcp.WithInteger("tickets", mcp.Required(), mcp.Min(0), mcp.Max(100_000)),
		mcp.WithInteger("agents", mcp.Required(), mcp.Min(0), mcp.Max(500)))
	add(s, "select_queue", d.selectQueue, "Choose the queue that new tickets join.",
		mcp.WithString("queue", mcp.Required(), mcp.Enum("support", "billing", "archive")))

	if err := server.ServeStdio(s); err != nil {
		log.Fatal(err)
	}
}
