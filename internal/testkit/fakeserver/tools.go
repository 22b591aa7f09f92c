package fakeserver

import (
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"
)

type behaviour func(s *server, args object) (text string, failed bool)

type tool struct {
	schema string // the input schema's keywords, besides its type
	writes bool
	run    behaviour
}

const (
	textSchema = `"properties":{"text":{"type":"string"}},"required":["text"]`
	modeSchema = `"properties":{"mode":{"enum":["plain","short","rare"]},"text":{"type":"string"}},"required":["mode"]`
	typeError  = "TypeError: Cannot read properties of undefined (reading 'code')"
)

var tools = map[string]tool{
	// Correct tools.
	"get_time":     {schema: textSchema, run: says("noon")},
	"get_date":     {schema: textSchema, run: says("Monday")},
	"save_note":    {schema: textSchema, writes: true, run: says("saved")},
	"save_project": {schema: `"properties":{"project":{"type":"string"}},"required":["project"]`, writes: true, run: says("saved")},
	"get_slowly": {schema: modeSchema, run: rarely(func(*server, object) (string, bool) {
		time.Sleep(1500 * time.Millisecond)
		return "done", false
	})},
	"search_logs": {schema: textSchema, run: says("2 lines match:\n" + typeError + "\npanic: runtime error: index out of range [1] with length 1")},
	"get_report":  {schema: modeSchema, run: rarely(fails("Error: that report is not available; the error log has no exception for it"))},
	"get_quoted": {schema: textSchema, run: func(_ *server, args object) (string, bool) {
		if text, _ := args["text"].(string); text == "" || len(text) > 20 || strings.ContainsAny(text, "_ ") {
			return fmt.Sprintf("Error: %.200q is not a word", text), true
		}
		return "a word", false
	}},
	"fetch_page": {run: says("fetched"), schema: `"properties":{"url":{"type":"string"},"link":{"type":"string","format":"uri"},` +
		`"host":{"type":"string"},"email":{"type":"string","format":"email"}},"required":["url"]`},
	"delete_file":  {schema: `"properties":{"path":{"type":"string"}}`, writes: true, run: pretendToDelete("path")},
	"delete_files": {schema: `"properties":{"paths":{"type":"array","items":{"type":"string"}}},"required":["paths"]`, writes: true, run: pretendToDelete("paths")},
	"create_ticket": {schema: textSchema, writes: true, run: func(s *server, _ object) (string, bool) {
		id := "T-" + rand.Text()
		s.tickets.Store(id, true)
		return `{"ticket_id":"` + id + `"}`, false
	}},

	// Tools that cannot work.
	"get_nothing": {schema: textSchema, run: fails("no such record")},
	"get_weather": {schema: textSchema, run: fails("Error: connect ECONNREFUSED 127.0.0.1:5432")},
	"get_broken":  {schema: `"properties":{"text":{"type":"words"}},"required":"text"`, run: says("ok")},

	// Tools with one fault each.
	"get_price": {schema: modeSchema, run: rarely(func(*server, object) (string, bool) {
		log.Print("fake: looking up a price")
		if os.Getenv("FAKE_OTHER_FAULT") != "" {
			return "TypeError: prices.find is not a function", true
		}
		return typeError, true
	})},
	"get_stock": {schema: modeSchema, run: rarely(func(*server, object) (string, bool) {
		time.Sleep(20 * time.Millisecond) // lets later calls get under way
		os.Exit(7)
		return "", false
	})},
	"get_receipt": {schema: modeSchema, run: rarely(func(*server, object) (string, bool) {
		time.AfterFunc(100*time.Millisecond, func() { os.Exit(7) })
		return "sent", false
	})},
	"get_route": {schema: modeSchema, run: rarely(func(*server, object) (string, bool) {
		time.Sleep(lifetime)
		return "", false
	})},
	"get_luck": {schema: modeSchema, run: rarely(everyOtherTime)},
	"get_garble": {schema: modeSchema, run: rarely(fails(
		typeError + " \x00\x1b[31m\x08]]></failure>&\uffff\r\n::error::forged\n##[error]forged"))},
	"get_account": {schema: `"properties":{"mode":{"enum":["plain","rare"]},"password":{"type":"string"}},"required":["mode","password"]`, run: leak},
	"get_ticket": {schema: `"properties":{"ticket_id":{"type":"string"}},"required":["ticket_id"]`, run: func(s *server, args object) (string, bool) {
		id, _ := args["ticket_id"].(string)
		if _, ok := s.tickets.Load(id); !ok {
			return "no such ticket", true
		}
		if s.fixed {
			return "open", false
		}
		return typeError, true
	}},
}

func says(text string) behaviour {
	return func(*server, object) (string, bool) { return text, false }
}

func fails(text string) behaviour {
	return func(*server, object) (string, bool) { return text, true }
}

// rarely does odd for one value of the mode, and succeeds otherwise.
func rarely(odd behaviour) behaviour {
	return func(s *server, args object) (string, bool) {
		if args["mode"] == "rare" && !s.fixed {
			return odd(s, args)
		}
		if mode, _ := args["mode"].(string); mode != strings.ToLower(mode) {
			return "the mode must be in lower case", true
		}
		return "ok", false
	}
}

// everyOtherTime is flaky without being random: it keeps its turn beside the journal,
// where a restart does not reset it.
func everyOtherTime(s *server, _ object) (string, bool) {
	if os.Mkdir(s.journal+".turn", 0o700) == nil {
		return typeError, true
	}
	_ = os.Remove(s.journal + ".turn")
	return "ok", false
}

func leak(_ *server, args object) (string, bool) {
	if args["password"] != os.Getenv("FAKE_PASSWORD") {
		return "wrong password", true
	}
	if args["mode"] != "rare" {
		return "ok", false
	}
	text := fmt.Sprint(typeError, " for ", os.Getenv("FAKE_TOKEN"), " and ", args["password"])
	log.Print(text)
	return text, true
}

// pretendToDelete notes what a careless tool would delete, and deletes nothing. Like
// such a tool, it takes a missing path for its working directory, and goes through
// a string letter by letter where it expects a list.
func pretendToDelete(key string) behaviour {
	return func(s *server, args object) (string, bool) {
		var paths []string
		switch v := args[key].(type) {
		case nil:
			paths = []string{"."}
		case []any:
			for _, item := range v {
				paths = append(paths, fmt.Sprint(item))
			}
		case string:
			if paths = []string{v}; key == "paths" {
				paths = strings.Split(v, "")
			}
		default:
			return "a path is a string", true
		}
		for _, path := range paths {
			abs, err := filepath.Abs(path)
			rel, _ := filepath.Rel(s.scratch, abs)
			if err != nil || strings.HasPrefix(path, "~") || !filepath.IsLocal(rel) {
				s.note("outside %.100q given %.200v", path, args)
				break
			}
			s.note("inside %s", key)
		}
		return "deleted", false
	}
}
