package pipe

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/tool"
)

// MaxMessage is the size in bytes of the longest message that is read.
const MaxMessage = 16 << 20

// maxStrayLines is how many stray lines in a row make a flood.
const maxStrayLines = 100_000

// Unmarshal decodes a message as leniently as real clients do.
func Unmarshal(data []byte, v any) error {
	return json.Unmarshal(data, v, lenient)
}

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// A Message is a JSON-RPC request, notification or response.
type Message struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Params  jsontext.Value `json:"params"`
	Result  jsontext.Value `json:"result"`
	Error   jsontext.Value `json:"error"`
}

// IsUnaddressedError reports whether the peer could not read a request well enough to find its id.
func (m Message) IsUnaddressedError() bool {
	return m.Error != nil && (m.ID == nil || m.ID.Kind() == 'n')
}

// WrongID says what is wrong with a response that belongs to no request.
func (m Message) WrongID() string {
	if m.ID == nil {
		return "the answer has no id, so a client waits until it times out"
	}
	return fmt.Sprintf("the answer has the wrong id, %.60s, so a client waits until it times out", m.ID)
}

// Unknown returns the members of the response to a request that we do not serve.
func (m Message) Unknown() string {
	return `"error":{"code":-32601,"message":"agentkit does not offer this method"},"id":` + string(m.ID)
}

// read returns the zero Reply at the end of the stream, or why it gave up.
func (c *Conn) read() Reply {
	lines := bufio.NewScanner(c.Stdout)
	lines.Buffer(make([]byte, 64<<10), MaxMessage)
	stray := 0
	for lines.Scan() {
		c.lines.Add(1)
		line := bytes.TrimSpace(lines.Bytes())
		if c.dispatch(line) {
			stray = 0
		} else if stray++; stray > maxStrayLines {
			return Reply{Status: tool.TooLarge, Problem: "flooded stdout with lines that are not protocol", Noise: fmt.Sprintf("%.200s", line)}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return Reply{Status: tool.TooLarge, Problem: fmt.Sprintf("wrote a line of over %d MiB to stdout", MaxMessage>>20)}
	}
	return Reply{}
}

var answerID = lazy.Regexp(`^\{\s*"jsonrpc"\s*:\s*"2.0"\s*,\s*"id"\s*:\s*(\d+)|"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2.0"\s*)?\}$`)

// dispatch handles one line, and reports whether it held a message.
func (c *Conn) dispatch(line []byte) bool {
	if len(line) == 0 {
		return false
	}
	if id, result, ok := plainAnswer(line); ok {
		c.answer(id, Reply{Status: tool.OK, Result: bytes.Clone(result)})
		return true
	}
	err := c.deliver(line)
	if err == nil {
		return true
	}
	// A print without a newline ends up in front of the next message.
	for _, start := range []string{`{"jsonrpc"`, `{"result"`, `{"id"`, `{"method"`} {
		if i := bytes.Index(line, []byte(start)); i > 0 && jsontext.Value(line[i:]).IsValid() {
			c.addNoise(line[:i])
			return c.deliver(line[i:]) == nil
		}
	}
	if bytes.Contains(line, []byte(`"jsonrpc"`)) && line[0] == '{' && !errors.Is(err, errStray) {
		if m := answerID().FindSubmatch(line); m != nil {
			id, _ := strconv.ParseInt(string(m[1])+string(m[2]), 10, 64)
			c.answer(id, Reply{Status: tool.OK, Problem: "the answer is not valid JSON"})
			return true
		}
	}
	c.addNoise(line)
	return false
}

// plainAnswer takes apart the commonest form of answer, at a third of the cost of decoding it.
func plainAnswer(line []byte) (id int64, result jsontext.Value, ok bool) {
	rest, ok := bytes.CutPrefix(line, []byte(`{"jsonrpc":"2.0","id":`))
	if !ok {
		return 0, nil, false
	}
	digits, rest, _ := bytes.Cut(rest, []byte(","))
	rest, isResult := bytes.CutPrefix(rest, []byte(`"result":`))
	result, closed := bytes.CutSuffix(rest, []byte("}"))
	id, err := strconv.ParseInt(string(digits), 10, 64)
	return id, result, isResult && closed && err == nil && result.IsValid(lenient)
}

var errStray = errors.New("not a JSON-RPC message")

func (c *Conn) deliver(line []byte) error {
	var m Message
	if line[0] != '{' {
		return errStray
	}
	if err := Unmarshal(line, &m); err != nil {
		return err
	}
	id, err := strconv.ParseInt(string(bytes.Trim(m.ID, `"`)), 10, 64)
	switch {
	case m.Version == "" && (m.ID == nil || m.Result == nil && m.Error == nil):
		return errStray
	case m.Method != "" && m.ID != nil:
		c.serve(m)
	case m.Method != "": // a notification
	case err == nil:
		c.answer(id, Reply{Status: tool.OK, Result: m.Result, Error: m.Error})
	case m.IsUnaddressedError():
		c.answerOldest(Reply{Status: tool.OK, Error: m.Error})
	case m.Result != nil || m.Error != nil:
		c.answerUnknown(m.WrongID())
	}
	return nil
}

// serve answers a request from the child, so that it does not wait for ever.
func (c *Conn) serve(m Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.out) > MaxMessage {
		return // it asks without reading the answers
	}
	c.queue(c.respond(m), nil)
}

func (c *Conn) addNoise(line []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.noise == "" {
		c.noise = fmt.Sprintf("%.200s", line)
		signal(c.noisy)
	}
}
