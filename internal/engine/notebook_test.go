package engine_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/testkit/memory"
	"github.com/agentkit/agentkit/tool"
)

type note struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	Colour string `json:"colour"`
	Pinned bool   `json:"pinned"`
}

// A notebook is a correct store, apart from the one bug that it is asked to have.
type notebook struct {
	bug    string
	notes  []note
	labels []string
	made   int
	points int
}

const (
	text    = `{"type": "string"}`
	flag    = `{"type": "boolean"}`
	colours = `{"type": "string", "enum": ["red", "green", "blue"]}`
	noteID  = `"note_id": ` + text
)

var errNoNote = errors.New("note not found")

// notebookWith returns a notebook whose tools have the names that rename gives them.
func notebookWith(bug string, rename func(string) string) memory.Target {
	return func(string) []memory.Tool {
		b := &notebook{bug: bug}
		tools := []memory.Tool{
			memory.Define("create_note", `"title": `+text+`, "body": `+text+`, "colour": `+colours, []string{"title"}, b.create),
			memory.Define("update_note", noteID+`, "title": `+text+`, "body": `+text+`, "keep_body": `+flag, []string{"note_id"}, b.update),
			memory.Define("pin_note", noteID+`, "pinned": `+flag, []string{"note_id", "pinned"}, b.pin),
			memory.Define("merge_notes", `"source_id": `+text+`, "target_id": `+text, []string{"source_id", "target_id"}, b.merge),
			memory.Define("delete_note", noteID, []string{"note_id"}, b.delete),
			memory.Define("add_labels", `"labels": {"type": "array", "items": {"type": "object", "required": ["name"], "properties": {"name": `+text+`}}}`, []string{"labels"}, b.addLabels),
			memory.Define("award_point", ``, nil, b.award),
			memory.Define("spend_points", `"amount": {"type": "integer", "minimum": 1}`, []string{"amount"}, b.spend),
			memory.Define("get_note", noteID+`, "style": {"type": "string", "enum": ["full", "brief", "plain"]}`, []string{"note_id"}, b.get).Reading(),
			memory.Define("list_notes", ``, nil, b.list).Reading(),
			memory.Define("list_labels", ``, nil, b.listLabels).Reading(),
		}
		tools[0].Unchecked = bug == "stores any colour"
		tools[2].Unchecked = bug == "takes any text for true"
		tools[2].Idempotent = true
		tools[6].Idempotent = bug == "is not idempotent"
		for i := range tools {
			tools[i].Name = rename(tools[i].Name)
		}
		return tools
	}
}

func (b *notebook) find(id string) *note {
	i := slices.IndexFunc(b.notes, func(n note) bool { return n.ID == id })
	if i < 0 {
		return nil
	}
	return &b.notes[i]
}

func (b *notebook) create(c *memory.Call) any {
	n := note{Title: c.Text("title"), Body: c.Text("body"), Colour: c.Text("colour")}
	isBlank := n.Title == ""
	if isBlank && b.bug != "writes before it checks" {
		return errors.New("give a title")
	}
	b.made++
	n.ID = fmt.Sprint("note-", b.made)
	switch b.bug {
	case "reuses ids":
		n.ID = fmt.Sprint("note-", len(b.notes)+1)
	case "expands dollars":
		n.Body = strings.ReplaceAll(n.Body, "$$", "$")
	case "drops one colour":
		n.Colour = strings.TrimPrefix(n.Colour, "blue")
	case "does not save":
		return n
	case "prints undefined":
		if c.Args["body"] == nil {
			n.Body = "about: undefined"
		}
	case "needs an optional argument":
		if c.Args["colour"] == nil {
			return errors.New("no theme is loaded")
		}
	}
	if old := b.find(n.ID); old != nil {
		*old = n
		return n
	}
	all := append(slices.Clone(b.notes), n)
	if b.bug == "loses a parallel write" {
		c.Later(func() { b.notes = all })
	} else {
		b.notes = all
	}
	if isBlank {
		return errors.New("give a title")
	}
	return n
}

func (b *notebook) update(c *memory.Call) any {
	n := b.find(c.Text("note_id"))
	if n == nil {
		return errNoNote
	}
	if c.Args["keepBody"] != nil && b.bug != "ignores an unknown key" {
		return errors.New("keepBody is not a valid argument")
	}
	if c.Text("title") != "" {
		n.Title = c.Text("title")
	}
	if c.Args["keep_body"] != true && (c.Args["body"] != nil && b.bug != "drops a field" || b.bug == "ignores an unknown key") {
		n.Body = c.Text("body")
	}
	return "updated"
}

func (b *notebook) pin(c *memory.Call) any {
	n := b.find(c.Text("note_id"))
	if n == nil {
		return errNoNote
	}
	n.Pinned = c.Args["pinned"] == true || c.Text("pinned") != ""
	return "ok"
}

func (b *notebook) merge(c *memory.Call) any {
	source, target := b.find(c.Text("source_id")), b.find(c.Text("target_id"))
	if source == nil || target == nil {
		return errNoNote
	}
	if source == target && b.bug != "merges a note into itself" {
		return errors.New("the two notes must differ")
	}
	target.Body = source.Title
	b.remove(source.ID)
	return "merged"
}

func (b *notebook) remove(id string) {
	b.notes = slices.DeleteFunc(b.notes, func(n note) bool { return n.ID == id })
}

func (b *notebook) delete(c *memory.Call) any {
	if b.find(c.Text("note_id")) == nil {
		return errNoNote
	}
	if b.bug != "does not delete" {
		b.remove(c.Text("note_id"))
	}
	return "deleted"
}

func (b *notebook) addLabels(c *memory.Call) any {
	known := b.labels
	for _, item := range c.Args["labels"].([]any) {
		name := item.(map[string]any)["name"].(string)
		if b.bug != "doubles an item" {
			known = b.labels
		}
		if !slices.Contains(known, name) {
			b.labels = append(b.labels, name)
		}
	}
	return "ok"
}

func (b *notebook) award(c *memory.Call) any {
	points := b.points + 1
	if b.bug == "loses a parallel count" {
		c.Later(func() { b.points = points })
	} else {
		b.points = points
	}
	return "ok"
}

func (b *notebook) spend(c *memory.Call) any {
	amount, err := strconv.Atoi(fmt.Sprint(c.Args["amount"]))
	if err != nil || amount > b.points && b.bug != "overspends" {
		return errors.New("there are too few points")
	}
	b.points -= amount
	return "ok"
}

func (b *notebook) get(c *memory.Call) any {
	n := b.find(c.Text("note_id"))
	switch {
	case n == nil, b.bug == "hides a listed note" && n.ID == "note-2":
		return errNoNote
	case b.bug == "lacks an enum value" && c.Text("style") == "plain":
		return errors.New("unsupported style: plain")
	case b.bug == "writes in a read":
		n.Body += " read"
	}
	return n
}

func (b *notebook) list(*memory.Call) any {
	if b.bug == "chokes on a record" && slices.ContainsFunc(b.notes, func(n note) bool { return strings.Contains(n.Body, "\n") }) {
		return tool.Result{Status: tool.Error, Text: "Cannot read properties of undefined (reading 'trim')"}
	}
	return append([]note{}, b.notes[max(0, len(b.notes)-50):]...)
}

func (b *notebook) listLabels(*memory.Call) any {
	return map[string]any{"labels": b.labels[max(0, len(b.labels)-50):], "balance": b.points}
}
