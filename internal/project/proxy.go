package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentkit/agentkit/guard"
	"github.com/agentkit/agentkit/internal/live/dashboard"
	"github.com/agentkit/agentkit/internal/live/proxy"
	"github.com/agentkit/agentkit/internal/project/config"
	"github.com/agentkit/agentkit/internal/project/scaffold"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/target/web"
	"github.com/agentkit/agentkit/internal/text/atomicfile"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/redact"
)

// Proxying says how to run the proxy.
type Proxying struct {
	Record, Name      string
	Listen, Dashboard string // addresses
	DryRun            bool
}

func (p *Project) newGuard(opts guard.Options, withRules bool) (*guard.Guard, error) {
	rules := p.rules
	if !withRules {
		rules = nil
	}
	g, err := guard.New(opts, rules, p.home)
	var mistake *guard.OptionError
	if errors.As(err, &mistake) {
		err = p.config.Errorf("guard."+mistake.Key, "guard.%v", err)
	}
	return g, err
}

// Proxy stands before the one target until ctx ends or, over stdio, the client or the server does.
func (p *Project) Proxy(ctx context.Context, how Proxying, in io.Reader, out, log io.Writer) (err error) {
	if len(p.config.Targets) != 1 || p.config.Targets[0].IsModule() || p.config.Targets[0].OpenAPI != "" {
		return errors.New("name one MCP server: its command after --, its URL, or a target of agentkit.yaml, as in: agentkit proxy -- node server.js")
	}
	t := p.config.Targets[0]
	resolved, err := t.Resolve(p.config.Dir, os.LookupEnv)
	if err != nil {
		return err
	}
	switch {
	case t.URL != "" && t.Command != nil:
		return errors.New("over HTTP the proxy starts no service; start it yourself, and give the URL alone")
	case t.URL == "" && how.Listen != "":
		return errors.New("--listen goes with a URL; for a command, the proxy speaks on its own stdin and stdout")
	}
	c := p.config.Proxy
	px := &proxy.Proxy{Secrets: redact.New(resolved.Secrets), Patience: cmp.Or(c.ApprovalTimeout, 2*time.Minute), SessionHeader: c.SessionHeader}
	if px.Guard, err = p.newGuard(p.config.Guard, *cmp.Or(c.Golden, new(true))); err != nil {
		return err
	}
	px.Guard.DryRun = how.DryRun
	w, err := p.newWatcher(t.Name, px.Secrets, log)
	if err != nil {
		return err
	}
	defer w.close()
	px.Watch, px.Crashed = w.watch, w.crashes.Add
	var once sync.Once
	px.Listed = func(tools []string) {
		once.Do(func() {
			for _, line := range p.slips(tools) {
				w.say(line)
			}
		})
	}
	if how.Record == "" && !px.Guard.Active() && how.Dashboard == "" { // recording is all there is to do
		how.Record = p.inProject(filepath.Join(runsDir, scaffold.TargetName([]string{t.Name})+".jsonl"))
		if err := atomicfile.IgnoreInGit(filepath.Dir(how.Record)); err != nil {
			return fmt.Errorf("cannot record: %w; give --record a file that can be written", err)
		}
		w.say("recording to " + how.Record)
	}
	if how.Record != "" {
		recorder, err := proxy.NewRecorder(how.Record, cmp.Or(how.Name, t.Name), w.say)
		if err != nil {
			return err
		}
		defer recorder.Close()
		px.Record = recorder.Record
	}
	if how.Dashboard != "" {
		w.board = dashboard.New(t.Name)
		address, stop, err := serve("--dashboard", how.Dashboard, true, w.board)
		if err != nil {
			return err
		}
		defer stop()
		w.say(fmt.Sprintf("the dashboard is at %s/?token=%s", address, w.board.Token))
	}
	if err := p.chooseApprovers(px, w); err != nil {
		return err
	}
	if t.URL == "" {
		return px.Stdio(ctx, proc.Spec{Command: resolved.Command, Env: resolved.Env, Dir: resolved.Dir, Fixtures: resolved.Fixtures, Echo: log}, in, out)
	}
	upstream, err := web.Parse(resolved.URL)
	if err != nil {
		return err
	}
	header := http.Header{}
	for _, name := range slices.Sorted(maps.Keys(resolved.Headers)) {
		header.Set(name, strings.TrimSpace(resolved.Headers[name]))
	}
	address, stop, err := serve("--listen", cmp.Or(how.Listen, "0"), false, px.HTTP(upstream, header))
	if err != nil {
		return err
	}
	defer stop()
	w.say("listening on " + address + upstream.EscapedPath())
	<-ctx.Done()
	return nil
}

func (p *Project) chooseApprovers(px *proxy.Proxy, w *watcher) error {
	ways := p.config.Proxy.ApproveVia
	if ways == nil { // a client such as a coding agent has the terminal for itself
		ways = []string{"elicitation", "dashboard"}
	}
	for _, way := range ways {
		switch strings.ToLower(way) {
		case "elicitation":
			px.Elicit = true
		case "dashboard":
			if w.board != nil {
				px.Approvers = append(px.Approvers, w.board.Approve)
			}
		case "terminal":
			names := map[bool][2]string{false: {"/dev/tty", "/dev/tty"}, true: {"CONIN$", "CONOUT$"}}[runtime.GOOS == "windows"]
			in, err := os.Open(names[0])
			out, err2 := os.OpenFile(names[1], os.O_WRONLY, 0)
			if err != nil || err2 != nil {
				w.say("there is no terminal to ask for approval on")
			} else {
				px.Approvers = append(px.Approvers, proxy.Terminal(in, out))
			}
		default:
			return p.config.Errorf("proxy.approve_via", "proxy.approve_via has %q; write elicitation, dashboard or terminal", way)
		}
	}
	return nil
}

// serve listens on an address, or on a port of loopback. There it answers no web page of another site.
func serve(flag, address string, private bool, handler http.Handler) (base string, stop func(), err error) {
	if address = strings.TrimPrefix(address, ":"); !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	local := web.Loopback(&url.URL{Host: address})
	if private && !local {
		return "", nil, fmt.Errorf("%s serves loopback only; give it a port, as in %[1]s=8377", flag)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w; give another port", flag, err)
	}
	var serving sync.RWMutex // stopping waits for the requests that it cut off, so that their calls are recorded
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if local && !web.FromLoopback(r) {
			http.Error(w, "this address is only for programs on this machine", http.StatusForbidden)
			return
		}
		serving.RLock()
		defer serving.RUnlock()
		handler.ServeHTTP(w, r)
	})}
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String(), func() { _ = server.Close(); serving.Lock() }, nil
}

// expand puts the environment's values in place of the variables in text.
func (p *Project) expand(text string) (string, error) {
	resolved, err := (&config.Target{Command: []string{"unused"}, Env: map[string]string{"value": text}}).Resolve(p.home, os.LookupEnv)
	if err != nil {
		return "", errors.New(strings.TrimPrefix(inert.Line(err.Error()), "env.value "))
	}
	return strings.TrimPrefix(resolved.Env[0], "value="), nil
}
