// Package fakeserver is an MCP server on stdio for end-to-end tests. It is written
// without an SDK, so that it can misbehave in ways that none does.
//
// Its arguments name the tools to serve (see tools.go), and its flags the rest.
package fakeserver

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	stateless = "2026-07-28"
	// lifetime ends a process that a failing test leaves behind.
	lifetime = 2 * time.Minute
)

type object = map[string]any

type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Meta      object `json:"_meta"`
		Cursor    *string
		Name      string
		Arguments json.RawMessage
	}
}

type server struct {
	revision, discover, start string
	misanswer                 string
	journal, scratch          string
	paged, fixed, child       bool
	names                     []string

	initialized bool
	tickets     sync.Map
	stdout      sync.Mutex
}

// Main serves until stdin closes.
func Main() {
	var s server
	flags := flag.NewFlagSet("fake", flag.ExitOnError)
	flags.StringVar(&s.revision, "revision", "2025-11-25", "the protocol revision to speak; with both, the stateless one until initialize")
	flags.StringVar(&s.discover, "discover", "refuse", "what an older revision does on server/discover: refuse, ignore or die")
	flags.StringVar(&s.start, "start", "", "misbehave at start: exit, silent, slow, banner, flood-stdout, flood-line or flood-stderr")
	flags.StringVar(&s.misanswer, "answer", "", "misbehave on each call: wrong-id, twice or close")
	flags.StringVar(&s.journal, "journal", "", "append a line to this file for each start and call")
	flags.StringVar(&s.scratch, "scratch", "", "the scratch folder")
	flags.BoolVar(&s.paged, "paged", false, "list one tool a page; the first cursor is empty")
	flags.BoolVar(&s.fixed, "fixed", false, "serve the tools without their faults")
	flags.BoolVar(&s.child, "child", false, "start a process that ignores signals and stdin")
	_ = flags.Parse(os.Args[1:]) // exits on an error
	s.names = flags.Args()

	log.SetFlags(0)
	time.AfterFunc(lifetime, func() { os.Exit(1) })
	s.begin()
	for in := json.NewDecoder(bufio.NewReader(os.Stdin)); ; {
		var r request
		if in.Decode(&r) != nil {
			return
		}
		s.handle(r)
	}
}

func (s *server) begin() {
	s.note("start %d", os.Getpid())
	if s.child {
		if err := exec.Command(os.Args[0], "-start", "silent", "-journal", s.journal).Start(); err != nil {
			log.Fatal(err)
		}
	}
	log.Print("fake: starting")
	switch s.start {
	case "exit":
		log.Print("fake: cannot open settings ", os.Getenv("FAKE_TOKEN"))
		os.Exit(3)
	case "silent":
		signal.Ignore(os.Interrupt, syscall.SIGTERM)
		s.note("deaf")
		time.Sleep(lifetime)
	case "slow":
		time.Sleep(2500 * time.Millisecond) // longer than a client waits for server/discover alone
	case "banner":
		fmt.Println("Listening on stdio")
	case "flood-stdout":
		flood(os.Stdout, "chatter\n")
	case "flood-line":
		flood(os.Stdout, "chatter ")
	case "flood-stderr":
		flood(os.Stderr, "chatter\n")
	}
}

func flood(f *os.File, text string) {
	for block := strings.Repeat(text, 4096); ; {
		if _, err := f.WriteString(block); err != nil {
			os.Exit(1)
		}
	}
}

// note appends a line to the journal, in one write since processes share the file.
func (s *server) note(format string, args ...any) {
	if s.journal == "" {
		return
	}
	f, err := os.OpenFile(s.journal, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	fmt.Fprintf(f, format+"\n", args...)
}

func (s *server) handle(r request) {
	if s.revision == "both" && r.Method == "initialize" {
		s.revision = "2025-11-25"
	}
	modern := s.isModern()
	switch {
	case r.ID == nil:
		s.initialized = s.initialized || r.Method == "notifications/initialized"
	case modern && r.Params.Meta["io.modelcontextprotocol/protocolVersion"] != stateless:
		s.refuse(r, -32602, "the request names no protocol version")
	case modern && r.Method == "server/discover":
		s.answer(r, object{"supportedVersions": []string{stateless}, "capabilities": object{"tools": object{}}})
	case r.Method == "server/discover" && s.discover == "ignore":
	case r.Method == "server/discover" && s.discover == "die":
		log.Fatal("fake: unknown method")
	case !modern && r.Method == "initialize":
		s.answer(r, object{
			"protocolVersion": s.revision, "capabilities": object{"tools": object{}},
			"serverInfo": object{"name": "fake", "version": "1"},
		})
	case !modern && !s.initialized:
		s.refuse(r, -32600, "not initialized")
	case r.Method == "ping":
		s.answer(r, object{})
	case r.Method == "tools/list":
		s.answer(r, s.list(r.Params.Cursor))
	case r.Method == "tools/call":
		s.note("call %s %s", r.Params.Name, r.Params.Arguments)
		go s.call(r)
	default:
		s.refuse(r, -32601, "method not found")
	}
}

// list pages with the cursors "", ".", ".." and so on.
func (s *server) list(cursor *string) object {
	page, names := object{}, s.names
	if s.paged {
		i := 0
		if cursor != nil {
			i = len(*cursor) + 1
		}
		if names = names[i : i+1]; i+1 < len(s.names) {
			page["nextCursor"] = strings.Repeat(".", i)
		}
	}
	listed := []object{}
	for _, name := range names {
		t := tools[name]
		entry := object{"name": name, "inputSchema": json.RawMessage(`{"type":"object",` + t.schema + `}`)}
		if !t.writes {
			entry["annotations"] = object{"readOnlyHint": true}
		}
		listed = append(listed, entry)
	}
	page["tools"] = listed
	return page
}

func (s *server) call(r request) {
	t, ok := tools[r.Params.Name]
	if !ok {
		s.refuse(r, -32602, "unknown tool")
		return
	}
	var args object
	_ = json.Unmarshal(r.Params.Arguments, &args) // anything but an object counts as no arguments
	text, failed := t.run(s, args)
	result := object{"content": []object{{"type": "text", "text": text}}, "isError": failed}
	switch s.misanswer {
	case "wrong-id":
		r.ID = json.RawMessage(`"other"`)
	case "twice":
		s.answer(r, result)
	case "close":
		_ = os.Stdout.Close() // the next call finds it closed
		return
	}
	s.answer(r, result)
}

func (s *server) isModern() bool { return s.revision == stateless || s.revision == "both" }

func (s *server) answer(r request, result object) {
	if s.isModern() {
		result["resultType"] = "complete"
	}
	s.send(object{"jsonrpc": "2.0", "id": r.ID, "result": result})
}

func (s *server) refuse(r request, code int, message string) {
	s.send(object{"jsonrpc": "2.0", "id": r.ID, "error": object{"code": code, "message": message}})
}

func (s *server) send(message object) {
	s.stdout.Lock()
	defer s.stdout.Unlock()
	if err := json.NewEncoder(os.Stdout).Encode(message); err != nil {
		log.Fatal(err)
	}
}
