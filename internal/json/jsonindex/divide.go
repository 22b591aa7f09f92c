package jsonindex

import (
	"bytes"
	"slices"
)

// unfinished is the end of a node in which the text stopped.
const unfinished = ^uint32(0)

// divide gives out the whole items of a record that fills b alone and goes on, and keeps
// the rest as a record of the same shape. It reports whether the record could be divided.
func (s *Stream) divide(b *Block, from int) bool {
	if s.Divisible == nil || len(b.Records) > 0 {
		return false
	}
	path, next := s.findDivision(b)
	if path == nil {
		return false
	}
	var opening, closing []byte
	for depth, at := range path {
		n := b.nodes[at]
		if depth > 0 && b.data[b.nodes[path[depth-1]].start] == '{' {
			opening = append(opening, b.data[n.key-1:n.keyEnd+1]...)
			opening = append(opening, ':')
		}
		bracket := b.data[n.start]
		opening = append(opening, bracket)
		closing = append(closing, closerOf[bracket])
	}
	slices.Reverse(closing)

	// The comma before the next item is dropped, and the lines stay as they are.
	nextStart := int(b.nodes[next].start)
	comma := bytes.LastIndexByte(b.data[:nextStart], ',')
	s.rest = append(append(s.rest[:0], opening...), b.data[comma+1:]...)
	line := s.line
	s.line += lines(b.data[from:comma])
	s.divided = true

	b.data, b.nodes = append(b.data[:comma], closing...), b.nodes[:0]
	b.repeated = nil
	b.value(from, 0, 0, 0)
	b.Records = append(b.Records, Record{Value: Value{&b.index, 0}, Line: line})
	return true
}

var closerOf = map[byte]byte{'{': '}', '[': ']'}

// findDivision returns the nodes from the root of an unfinished record down to the deepest
// list that can be divided, and the item with which its next part starts.
func (s *Stream) findDivision(b *Block) (path []uint32, next uint32) {
	if len(b.nodes) == 0 {
		return nil, 0
	}
	var above []uint32
	var keys []string
	for open := (Value{&b.index, 0}); open.Exists() && b.nodes[open.at].end == unfinished; {
		above = append(above, open.at)
		if key := open.Key(); len(key) > 0 {
			keys = append(keys, string(key))
		}
		var previous, last Value
		for child := range open.Children() {
			previous, last = last, child
		}
		if open.IsArray() && previous.Exists() && s.Divisible(keys, previous) {
			path, next = above, last.at
		}
		open = last
	}
	return path, next
}
