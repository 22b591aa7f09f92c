package jsonindex

import "bytes"

// startsText reports whether a line that starts with c is text, not whole or broken JSON.
func startsText(c byte) bool {
	return c > ' ' && bytes.IndexByte([]byte(`{}[],:"`), c) < 0
}

// logLine takes the line of text at i, and returns its end. If the line ends in a
// JSON object, as after a logger's time and level, that is the record. It returns -1
// if the line is not whole yet, or holds JSON that is broken.
func (s *Stream) logLine(b *Block, i int, last bool) int {
	line, _, whole := bytes.Cut(b.data[i:], []byte{'\n'})
	if !whole && !last {
		return b.expected(len(b.data), "more")
	}
	record := Record{Line: s.line, Prose: true}
	if brace := bytes.IndexByte(line, '{'); brace >= 0 && !bytes.Contains(line[:brace], []byte(`":`)) {
		record.Value = Parse(line[brace:])
	}
	if !record.Exists() && bytes.Contains(line, []byte(`":`)) && bytes.HasSuffix(bytes.TrimRight(line, blank+","), []byte("}")) {
		return b.expected(i, "a value")
	}
	b.Records = append(b.Records, record)
	return i + len(line)
}
