package mcp

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"time"

	"github.com/agentkit/agentkit/internal/target/web"
)

// A stream reads server-sent events, and keeps what is needed to resume.
type stream struct {
	lastID string
	retry  time.Duration
}

// resumable reports whether the server has given an id to go on from.
func (s *stream) resumable() bool {
	return s.lastID != "" && web.ValidHeader("Last-Event-Id", s.lastID)
}

// messages passes on the data of each event that is a message, until r ends.
func (s *stream) messages(r io.Reader, each func(data []byte)) error {
	return s.read(r, func(event string, data []byte) bool {
		if event == "" || event == "message" {
			each(data)
		}
		return true
	})
}

// read passes on each event that has data, until each returns false or r ends.
func (s *stream) read(r io.Reader, each func(event string, data []byte) bool) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, 2*web.MaxBody) // the body's own limit comes first
	// A line ends in CR, LF or both. Waiting to see which would stall on a lone CR.
	afterCR, searched := false, 0
	lines.Split(func(data []byte, _ bool) (int, []byte, error) {
		start := 0
		if afterCR && len(data) > 0 && data[0] == '\n' {
			start = 1
		}
		from := max(start, searched)
		i := bytes.IndexAny(data[from:], "\r\n")
		if i < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		afterCR, searched = data[from+i] == '\r', 0
		return from + i + 1, data[start : from+i], nil
	})
	var event string
	var data []byte
	for lines.Scan() {
		line := bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF"))
		if len(line) == 0 {
			if data != nil && !each(event, data[:len(data)-1]) {
				return nil
			}
			event, data = "", nil
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		switch value = bytes.TrimPrefix(value, []byte(" ")); string(field) {
		case "data":
			data = append(append(data, value...), '\n')
		case "event":
			event = string(value)
		case "id":
			s.lastID = string(value)
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 31); err == nil {
				// A long delay would be taken for a hang.
				s.retry = min(time.Duration(ms)*time.Millisecond, 200*time.Millisecond)
			}
		}
	}
	return lines.Err()
}
