package proxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/agentkit/agentkit/internal/target/proc"
)

// parting is how long a server gets to end by itself once its client has gone.
const parting = 5 * time.Second

var errTooLarge = fmt.Errorf("a message is larger than %d MiB", maxMessage>>20)

// A lineWriter keeps the lines of several goroutines apart.
type lineWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (w *lineWriter) write(raw []byte) {
	if len(raw) == 0 {
		return
	}
	if raw[len(raw)-1] != '\n' {
		raw = append(raw[:len(raw):len(raw)], '\n')
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _ = w.w.Write(raw) // a side that has gone shows as the end of its output
}

// readLines passes on each line with its ending, in memory of its own.
func readLines(r io.Reader, each func([]byte)) error {
	in := bufio.NewReaderSize(r, 64<<10)
	for line := []byte(nil); ; {
		part, err := in.ReadSlice('\n')
		if line = append(line, part...); len(line) > maxMessage {
			return errTooLarge
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line) > 0 {
			each(line)
		}
		if line = nil; err != nil {
			return nil
		}
	}
}

// A pipes is the two sides of a stdio connection, as one waiting request sees them.
type pipes struct {
	client, server *lineWriter
	afterSending
}

func (p *pipes) askServer(_ context.Context, request *message) { p.server.write(request.raw) }
func (p *pipes) tellClient(raw []byte)                         { p.client.write(raw) }

func (p *pipes) route(r routing) {
	p.server.write(r.forward)
	p.client.write(r.answer)
	p.holding()
}

// Stdio runs the server, and relays until it or the client is gone. An error says that
// the server went first.
func (p *Proxy) Stdio(ctx context.Context, spec proc.Spec, in io.Reader, out io.Writer) error {
	server, err := proc.Start(spec)
	if err != nil {
		return err
	}
	l, c := p.newLink(newCatalog()), p.newConversation()
	l.stderr = func() string { server.Stderr.Sync(); return server.Stderr.Since(0) }
	toClient, toServer := &lineWriter{w: out}, &lineWriter{w: server.Stdin}
	var waiting sync.WaitGroup
	listening, stopListening := context.WithCancel(ctx)
	defer stopListening()
	clientGone, serverGone := make(chan error, 1), make(chan error, 1)
	go func() {
		err := readLines(in, func(line []byte) {
			m, sides := parse(line), &pipes{client: toClient, server: toServer}
			// Python's servers also end a line at a carriage return.
			if p.Guard.Active() && bytes.IndexByte(bytes.TrimSpace(line), '\r') >= 0 {
				sides.route(l.refuse(m, c, "it has a carriage return inside"))
			} else if r := l.fromClient(m, c); r.wait == nil {
				sides.route(r)
			} else {
				waiting.Go(func() { sides.route(r.wait(listening, sides)) })
			}
		})
		// A client that has sent its last message may still read, but cannot approve.
		l.hangUp()
		waiting.Wait()
		_ = server.Stdin.Close()
		clientGone <- err
	}()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		serverGone <- readLines(server.Stdout, func(line []byte) { toClient.write(l.fromServer(line)) })
	}()

	asked := false
	select {
	case <-ctx.Done():
		asked = true
	case err = <-clientGone:
		asked = true
		select {
		case <-ctx.Done():
		case <-server.Exited():
		case <-l.quiet(server.Exited()):
		}
	case err = <-serverGone:
	case <-server.Exited():
	}
	// Its last words may still be in the pipe, which a child of its own can hold open.
	within := func(done <-chan struct{}) bool {
		select {
		case <-done:
			return true
		case <-time.After(200 * time.Millisecond):
			return false
		}
	}
	why, exited := "the server was stopped", ctx.Err() == nil && within(server.Exited())
	if exited {
		why = "the server ended (" + server.Status() + ")"
		for before := -1; !within(drained) && before != l.count(); {
			before = l.count()
		}
	}
	orphans := l.takeAll()
	for _, f := range orphans {
		toClient.write(l.orphan(f, why, exited && (!asked || server.Failed())))
	}
	l.giveUp(func(parked) bool { return true })
	asked = asked || l.hungUp.Err() != nil
	if err == nil && (exited && server.Failed() || !asked) {
		err = errors.New(why)
	}
	return errors.Join(err, server.Stop())
}

func (l *link) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.flights)
}

// quiet is closed once the server has had no request to work on for a while.
func (l *link) quiet(exited <-chan struct{}) <-chan struct{} {
	quiet := make(chan struct{})
	go func() {
		for rounds := 0; rounds == 0 || l.count() > 0 && rounds < 12; rounds++ {
			select {
			case <-time.After(parting):
			case <-exited:
				return
			}
		}
		close(quiet)
	}()
	return quiet
}
