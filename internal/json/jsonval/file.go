package jsonval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// Indented encodes v as a file for people to read.
func Indented(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(v)
	return buf.Bytes(), err
}

// Unmarshal decodes the content of a file. Its errors give the file and the line.
func Unmarshal(file string, data []byte, v any) error {
	err := json.Unmarshal(data, v)
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &syntax) && syntax.Error() == "unexpected end of JSON input":
		return fmt.Errorf("%s:%d: the JSON ends too early, so the file is truncated", file, line(syntax.Offset))
	case errors.As(err, &syntax):
		return fmt.Errorf("%s:%d: not valid JSON: %w", file, line(syntax.Offset), err)
	case errors.As(err, &mismatch) && mismatch.Field != "":
		return fmt.Errorf("%s:%d: %q cannot be a JSON %s", file, line(mismatch.Offset), mismatch.Field, mismatch.Value)
	case errors.As(err, &mismatch):
		return fmt.Errorf("%s:1: the file holds a JSON %s, not an object", file, mismatch.Value)
	}
	return fmt.Errorf("%s: %w", file, err)
}
