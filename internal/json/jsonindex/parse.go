// Package jsonindex reads JSON as an index over its bytes. Nothing is decoded
// until it is asked for, which makes it several times faster than a decoder
// where most of the text is not wanted.
package jsonindex

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 1000

// A node is one value. Those inside it follow it directly.
type node struct {
	start, end  uint32
	key, keyEnd uint32 // its name in its object, without the quotes
	next        uint32 // the first node that is not inside it
	names       uint32 // of an object: a bit for each key, so that most misses need no search
}

type index struct {
	data  []byte
	nodes []node
	// notJSON says that the text has NaN or Infinity, which Python writes.
	notJSON bool

	// repeated is the first long string. A log has the same system prompt on every line,
	// and comparing is many times faster than checking.
	repeated []byte

	failedAt int
	failure  string
}

// Parse indexes data if it is exactly one JSON value, and otherwise returns the
// absent Value.
func Parse(data []byte) Value {
	nodes := 4 + len(data)/24
	if len(data) > 0 && data[0] == '"' {
		nodes = 1
	}
	x := &index{data: data, nodes: make([]node, 0, nodes)}
	return x.parse()
}

func (x *index) parse() Value {
	end := x.value(space(x.data, 0), 0, 0, 0)
	if end < 0 || space(x.data, end) < len(x.data) {
		return Value{}
	}
	return Value{x, 0}
}

func nameBit[T string | []byte](key T) uint32 {
	if len(key) == 0 {
		return 1
	}
	return 1 << ((uint(len(key))*5 + uint(key[0])*3 + uint(key[len(key)-1])) & 31)
}

func space(data []byte, i int) int {
	for i < len(data) && data[i] <= ' ' && (data[i] == ' ' || data[i] == '\n' || data[i] == '\r' || data[i] == '\t') {
		i++
	}
	return i
}

func (x *index) expected(i int, what string) int {
	x.failedAt, x.failure = min(i, len(x.data)), "the text ends where "+what+" should be"
	if i < len(x.data) {
		r, _ := utf8.DecodeRune(x.data[i:])
		x.failure = fmt.Sprintf("found %q where %s should be", r, what)
	}
	return -1
}

// value indexes the value at i and returns its end, or -1.
func (x *index) value(i, depth, key, keyEnd int) int {
	if i >= len(x.data) {
		return x.expected(i, "a value")
	}
	at := len(x.nodes)
	x.nodes = append(x.nodes, node{start: uint32(i), key: uint32(key), keyEnd: uint32(keyEnd)})
	var names uint32
	switch c := x.data[i]; {
	case c == '"':
		i = x.textValue(i)
	case c != '{' && c != '[':
		i = x.scalar(i)
	case depth == MaxDepth:
		x.failedAt, x.failure = i, fmt.Sprintf("it nests deeper than the limit of %d", MaxDepth)
		return -1
	case c == '{':
		i, names = x.object(i, depth+1)
	default:
		i = x.array(i, depth+1)
	}
	n := &x.nodes[at]
	n.end, n.next, n.names = uint32(i), uint32(len(x.nodes)), names
	return i
}

func (x *index) object(i, depth int) (end int, names uint32) {
	data := x.data
	if i = space(data, i+1); i < len(data) && data[i] == '}' {
		return i + 1, 0
	}
	for {
		if i >= len(data) || data[i] != '"' {
			return x.expected(i, "a key in double quotes"), 0
		}
		key := i + 1
		if i = x.text(i); i < 0 {
			return -1, 0
		}
		keyEnd := i - 1
		names |= nameBit(data[key:keyEnd])
		if i = space(data, i); i >= len(data) || data[i] != ':' {
			return x.expected(i, "':'"), 0
		}
		if i = x.value(space(data, i+1), depth, key, keyEnd); i < 0 {
			return -1, 0
		}
		if i = space(data, i); i < len(data) && data[i] == '}' {
			return i + 1, names
		}
		if i >= len(data) || data[i] != ',' {
			return x.expected(i, "',' or '}'"), 0
		}
		i = space(data, i+1)
	}
}

func (x *index) array(i, depth int) int {
	data := x.data
	if i = space(data, i+1); i < len(data) && data[i] == ']' {
		return i + 1
	}
	for {
		if i = x.value(i, depth, 0, 0); i < 0 {
			return -1
		}
		if i = space(data, i); i < len(data) && data[i] == ']' {
			return i + 1
		}
		if i >= len(data) || data[i] != ',' {
			return x.expected(i, "',' or ']'")
		}
		i = space(data, i+1)
	}
}

// escapes gives the byte that each short escape stands for.
var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// textValue passes over the string at i, which is no key.
func (x *index) textValue(i int) int {
	const long = 2 << 10
	if x.repeated != nil && bytes.HasPrefix(x.data[i:], x.repeated) {
		return i + len(x.repeated)
	}
	end := x.text(i)
	if x.repeated == nil && end-i >= long {
		x.repeated = x.data[i:end]
	}
	return end
}

// text passes over the string at i. Nearly all of a trace is in strings, so it
// looks for quotes, backslashes and control characters eight bytes at a time.
func (x *index) text(i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	data := x.data
	for i++; ; {
		for i+8 <= len(data) {
			w := binary.LittleEndian.Uint64(data[i : i+8])
			// Flipping bit 1 moves the quote to 0x20, just above the control characters.
			if stops := (((w ^ ones*2) - ones*0x21) | ((w ^ ones*'\\') - ones)) &^ w & highs; stops != 0 {
				i += bits.TrailingZeros64(stops) >> 3
				break
			}
			i += 8
		}
		if i >= len(data) {
			return x.expected(i, "a closing quote")
		}
		switch c := data[i]; {
		case c == '"':
			return i + 1
		case c < ' ':
			return x.expected(i, "a closing quote")
		case c != '\\':
			i++
		case i+1 < len(data) && escapes[data[i+1]] != 0:
			i += 2
		case i+1 < len(data) && data[i+1] == 'u':
			end := i + 6
			for i += 2; i < end; i++ {
				if i >= len(data) || hexDigit(data[i]) < 0 {
					return x.expected(i, "a hex digit")
				}
			}
		default:
			return x.expected(i+1, "an escape")
		}
	}
}

func hexDigit(c byte) rune {
	switch {
	case c-'0' < 10:
		return rune(c - '0')
	case (c|0x20)-'a' < 6:
		return rune((c|0x20)-'a') + 10
	}
	return -1
}

var words = [][]byte{[]byte("null"), []byte("true"), []byte("false"), []byte("NaN"), []byte("Infinity"), []byte("-Infinity")}

func (x *index) scalar(i int) int {
	data := x.data
	if data[i]-'0' > 9 {
		for n, word := range words {
			if bytes.HasPrefix(data[i:], word) {
				x.notJSON = x.notJSON || n > 2
				return i + len(word)
			}
		}
		if data[i] != '-' || bytes.HasPrefix(data[i:], []byte("-I")) {
			rest := bytes.TrimRight(data[i:], blank)
			if slices.ContainsFunc(words, func(word []byte) bool { return bytes.HasPrefix(word, rest) }) {
				return x.expected(len(data), "the rest of a value")
			}
			return x.expected(i, "a value")
		}
		i++
	}
	if i < len(data) && data[i] == '0' {
		i++
	} else {
		i = x.digits(i)
	}
	if i >= 0 && i < len(data) && data[i] == '.' {
		i = x.digits(i + 1)
	}
	if i >= 0 && i < len(data) && data[i]|0x20 == 'e' {
		if i++; i < len(data) && (data[i] == '+' || data[i] == '-') {
			i++
		}
		i = x.digits(i)
	}
	return i
}

func (x *index) digits(start int) int {
	i := start
	for i < len(x.data) && x.data[i]-'0' < 10 {
		i++
	}
	if i == start {
		return x.expected(i, "a digit")
	}
	return i
}
