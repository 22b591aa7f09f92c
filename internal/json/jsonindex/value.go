package jsonindex

import (
	"bytes"
	"iter"
	"strconv"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// A Value is a place in indexed JSON. The zero Value is absent. Every method
// takes a value of any kind, and gives its zero result for the wrong one.
type Value struct {
	x  *index
	at uint32
}

func (v Value) first() byte {
	if v.x == nil {
		return 0
	}
	return v.x.data[v.x.nodes[v.at].start]
}

// Exists reports whether v is there, if only as null.
func (v Value) Exists() bool { return v.x != nil }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v.first() == '{' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v.first() == '[' }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.first() == '"' }

// IsNumber reports whether v is a finite number.
func (v Value) IsNumber() bool {
	raw := v.Raw()
	return len(raw) > 0 && raw[len(raw)-1]-'0' < 10
}

// Truthy reports whether v is there and is not null, false, 0 or empty.
func (v Value) Truthy() bool {
	switch v.first() {
	case 0, 'n', 'f':
		return false
	case '{', '[':
		return v.x.nodes[v.at].next > v.at+1
	}
	return string(v.Raw()) != `""` && string(v.Raw()) != "0"
}

// Field returns the member of that name, which may be null. The last of
// duplicates counts.
func (v Value) Field(key string) (found Value) {
	if v.x == nil || v.x.nodes[v.at].names&nameBit(key) == 0 {
		return found
	}
	nodes := v.x.nodes
	for i, end := v.at+1, nodes[v.at].next; i < end; i = nodes[i].next {
		if n := &nodes[i]; int(n.keyEnd-n.key) == len(key) && string(v.x.data[n.key:n.keyEnd]) == key {
			found = Value{v.x, i}
		}
	}
	return found
}

// Get returns the first of the named members that is there and not null.
func (v Value) Get(keys ...string) Value {
	if v.x == nil {
		return v
	}
	names := v.x.nodes[v.at].names
	for _, key := range keys {
		if names&nameBit(key) == 0 {
			continue
		}
		if member := v.Field(key); member.x != nil && member.first() != 'n' {
			return member
		}
	}
	return Value{}
}

// Has reports whether Get finds anything.
func (v Value) Has(keys ...string) bool { return v.Get(keys...).x != nil }

// Or returns v, or other if v is absent.
func (v Value) Or(other Value) Value {
	if v.x == nil {
		return other
	}
	return v
}

// Children yields the items of an array or the members of an object.
func (v Value) Children() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.x == nil {
			return
		}
		for i := v.at + 1; i < v.x.nodes[v.at].next && yield(Value{v.x, i}); {
			i = v.x.nodes[i].next
		}
	}
}

// Items yields the items of an array. Any other value stands for a list of one.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.x == nil {
			return
		}
		i := v.at
		if v.IsArray() {
			i++
		}
		for i < v.x.nodes[v.at].next && yield(Value{v.x, i}) {
			i = v.x.nodes[i].next
		}
	}
}

// First returns the first of the Children.
func (v Value) First() Value {
	if v.x == nil || v.x.nodes[v.at].next == v.at+1 {
		return Value{}
	}
	return Value{v.x, v.at + 1}
}

// Key returns the name of a member. It must not be changed.
func (v Value) Key() []byte {
	if v.x == nil {
		return nil
	}
	n := &v.x.nodes[v.at]
	return unescape(v.x.data[n.key:n.keyEnd])
}

// Raw returns v as it is written. It must not be changed.
func (v Value) Raw() []byte {
	if v.x == nil {
		return nil
	}
	n := &v.x.nodes[v.at]
	return v.x.data[n.start:n.end:n.end]
}

// JSON returns a copy of v that is valid JSON: null stands for NaN and Infinity.
func (v Value) JSON() []byte {
	if v.x == nil || !v.x.notJSON {
		return bytes.Clone(v.Raw())
	}
	var out []byte
	from := v.x.nodes[v.at].start
	for _, n := range v.x.nodes[v.at:v.x.nodes[v.at].next] {
		if last := v.x.data[n.end-1]; last == 'N' || last == 'y' {
			out, from = append(append(out, v.x.data[from:n.start]...), "null"...), n.end
		}
	}
	return append(out, v.x.data[from:v.x.nodes[v.at].end]...)
}

// Word returns what stands between the quotes of a string, escapes and all. It
// is for comparing with keywords, and must not be changed.
func (v Value) Word() []byte {
	if !v.IsString() {
		return nil
	}
	raw := v.Raw()
	return raw[1 : len(raw)-1]
}

// Is reports whether v is one of these keywords.
func (v Value) Is(keywords ...string) bool {
	word := v.Word()
	for _, keyword := range keywords {
		if string(word) == keyword {
			return word != nil
		}
	}
	return false
}

// Text returns the text of a string, or the digits of a number.
func (v Value) Text() string {
	if v.IsNumber() {
		return string(v.Raw())
	}
	return string(unescape(v.Word()))
}

// Float returns a number, also one written as a string.
func (v Value) Float() float64 {
	if v.x == nil {
		return 0
	}
	f, _ := strconv.ParseFloat(v.Text(), 64)
	return f
}

// Int returns Float without its fraction.
func (v Value) Int() int { return int(v.Float()) }

// Inner returns the JSON that a string holds. It is absent if there is none.
func (v Value) Inner() Value {
	if !v.IsString() {
		return Value{}
	}
	return Parse(unescape(v.Word()))
}

// spareIndexes serve to check a text whose index is not wanted.
var spareIndexes = sync.Pool{New: func() any { return new(index) }}

// InnerJSON returns, as valid JSON, a copy of the object or array that a string holds, or nil.
func (v Value) InnerJSON() []byte {
	x := spareIndexes.Get().(*index)
	defer spareIndexes.Put(x)
	*x = index{data: unescape(v.Word()), nodes: x.nodes[:0]}
	inner := x.parse()
	if !inner.IsObject() && !inner.IsArray() {
		return nil
	}
	return inner.JSON()
}

// Unwrapped returns the object or array that a string holds, or else v.
func (v Value) Unwrapped() Value {
	if word := bytes.TrimLeft(v.Word(), " "); len(word) > 0 && (word[0] == '{' || word[0] == '[') {
		return v.Inner().Or(v)
	}
	return v
}

// unescape decodes the inside of a string that the index has checked.
func unescape(s []byte) []byte {
	i := bytes.IndexByte(s, '\\')
	if i < 0 {
		return s
	}
	out := make([]byte, 0, len(s))
	for ; i >= 0; i = bytes.IndexByte(s, '\\') {
		out, s = append(out, s[:i]...), s[i:]
		if s[1] != 'u' {
			out, s = append(out, escapes[s[1]]), s[2:]
			continue
		}
		r := codeUnit(s)
		if s = s[6:]; utf16.IsSurrogate(r) && bytes.HasPrefix(s, []byte(`\u`)) {
			if r = utf16.DecodeRune(r, codeUnit(s)); r != utf8.RuneError {
				s = s[6:]
			}
		}
		out = utf8.AppendRune(out, r)
	}
	return append(out, s...)
}

func codeUnit(s []byte) rune {
	return hexDigit(s[2])<<12 | hexDigit(s[3])<<8 | hexDigit(s[4])<<4 | hexDigit(s[5])
}
