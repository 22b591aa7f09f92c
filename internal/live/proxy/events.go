package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

// readEvents passes on each server-sent event as it was written, and split into its
// data and its other lines, until each returns false.
func readEvents(r io.Reader, each func(raw, fields, data []byte) bool) error {
	in := bufio.NewReader(r)
	var raw, fields, data []byte
	for start, afterCR := 0, false; ; {
		c, err := in.ReadByte()
		if err != nil {
			if errors.Is(err, io.EOF) {
				return nil // clients drop an event that was not ended
			}
			return err
		}
		if raw = append(raw, c); len(raw) > maxMessage {
			return errTooLarge
		}
		rest := afterCR && c == '\n'
		if afterCR = c == '\r'; rest {
			start++
		}
		if rest || c != '\n' && c != '\r' {
			continue
		}
		line := bytes.TrimPrefix(raw[start:len(raw)-1], []byte("\uFEFF"))
		start = len(raw)
		if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(append(data, bytes.TrimPrefix(value, []byte(" "))...), '\n')
		} else if len(line) > 0 {
			fields = append(append(fields, line...), '\n')
		} else {
			// Waiting to see whether LF follows CR would stall on a lone CR.
			if next, _ := in.Peek(min(in.Buffered(), 1)); afterCR && string(next) == "\n" {
				_, _ = in.Discard(1)
				raw, afterCR = append(raw, '\n'), false
			}
			if !each(raw, fields, bytes.TrimSuffix(data, []byte("\n"))) {
				return nil
			}
			raw, fields, data, start = nil, nil, nil, 0
		}
	}
}

// withData writes an event whose data is JSON.
func withData(fields, message []byte) []byte {
	oneLine := bytes.ReplaceAll(bytes.ReplaceAll(message, []byte("\n"), nil), []byte("\r"), nil)
	return slices.Concat(fields, []byte("data: "), oneLine, []byte("\n\n"))
}
