package jsonindex

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	// MaxRecord is the size of the largest value that a Stream holds whole.
	MaxRecord = 512 << 20
	blockSize = 256 << 10
	// A crash can leave zeros behind what was written.
	blank = " \t\r\n\x00"
)

// A Record is a value at the top of a stream, or an item of an array there. The
// brackets of such an array are records too, with an absent Value.
type Record struct {
	Value
	Line    int
	Bracket byte
	// Prose says that the record is a line of text. Value is the object that ends it, if one does.
	Prose bool
}

// A Block holds some records. Reading into it again ends their life.
type Block struct {
	Records []Record
	index
}

// A SyntaxError says where and how a stream is not JSON.
type SyntaxError struct {
	Line   int
	Reason string
	// Cut says that the last line stops short, after others that were whole.
	Cut bool
	// Divided says that the first parts of the record have been given out.
	Divided bool
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

type place int

const (
	atTop place = iota
	afterBracket
	afterItem
	afterComma
)

// A Stream splits JSON Lines, concatenated documents and arrays into records.
type Stream struct {
	// Divisible, if not nil, lets a large record come in parts. It reports whether the
	// list that has this item, and is reached by these keys, may end after the item.
	// Each part has the same objects and lists around its items, but other members of
	// those objects are in one part only.
	Divisible func(keys []string, item Value) bool
	// Logs allows lines of text between the records.
	Logs bool

	r       io.Reader
	rest    []byte // read, but not yet a whole record
	line    int    // where rest starts
	place   place
	began   int  // the line where the present document starts
	whole   bool // a document has ended
	divided bool // rest continues a record of which a part has been given out
}

// NewStream returns a stream of the records in r.
func NewStream(r io.Reader) *Stream { return &Stream{r: r, line: 1} }

// Read fills b with the next records, if any. They count even if it returns an
// error, which at the end is io.EOF.
func (s *Stream) Read(b *Block) error {
	// Growing by a factor keeps it linear to parse a large record again and again.
	size := min(max(blockSize, 4*len(s.rest)), MaxRecord+1)
	b.data = append(slices.Grow(b.data[:0], size), s.rest...)
	b.Records, b.nodes, b.notJSON = b.Records[:0], b.nodes[:0], false
	b.repeated = nil
	n, err := io.ReadFull(s.r, b.data[len(b.data):size])
	b.data = b.data[:len(b.data)+n]
	last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if err != nil && !last {
		return err
	}

	from := s.split(b, last)
	short := len(bytes.TrimLeft(b.data[b.failedAt:], blank)) == 0
	if short && !last {
		if s.divide(b, from) {
			return nil
		}
		if s.rest = append(s.rest[:0], b.data[from:]...); len(s.rest) > MaxRecord {
			return fmt.Errorf("line %d: one value is larger than the limit of %d MiB; write the runs as JSON Lines, or as one array with nothing around it", s.line, MaxRecord>>20)
		}
		return nil
	}
	if from == len(b.data) && s.place == atTop {
		return io.EOF
	}
	failed := &SyntaxError{Line: s.line + lines(bytes.TrimRight(b.data[from:min(b.failedAt+1, len(b.data))], blank)), Reason: b.failure}
	failed.Cut, failed.Divided = short && s.whole && failed.Line == s.began, s.divided
	if failed.Line > s.line && !s.divided {
		failed.Reason += fmt.Sprintf(", in the value that starts on line %d", s.line)
	}
	return failed
}

func lines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }

// split takes records from b until one fails, and returns where that one starts.
func (s *Stream) split(b *Block, last bool) int {
	data := b.data
	for i, counted := 0, 0; ; {
		i = space(data, i)
		s.line, counted = s.line+lines(data[counted:i]), i
		if s.place == atTop && !s.divided {
			s.began = s.line
		}
		var c byte
		if i < len(data) {
			c = data[i]
		}
		switch {
		case s.place == atTop && bytes.HasPrefix(data[i:], []byte("\ufeff")):
			i += len("\ufeff") // left by joining files that each had one
		case s.place == atTop && c == '[':
			b.Records = append(b.Records, Record{Line: s.line, Bracket: c})
			s.place, i = afterBracket, i+1
		case (s.place == afterBracket || s.place == afterItem) && c == ']':
			b.Records = append(b.Records, Record{Line: s.line, Bracket: c})
			s.place, s.whole, i = atTop, true, i+1
		case s.place == atTop && s.Logs && startsText(c):
			end := s.logLine(b, i, last)
			if end < 0 {
				return i
			}
			i = end
		case s.place == afterItem && c == ',':
			s.place, i = afterComma, i+1
		case s.place == afterItem:
			b.expected(i, "',' or ']'")
			return i
		default:
			at := uint32(len(b.nodes))
			end := b.value(i, 0, 0, 0)
			if end == len(data) && !last { // a number may go on
				end = b.expected(end, "more")
			}
			if end < 0 {
				return i
			}
			b.Records = append(b.Records, Record{Value: Value{&b.index, at}, Line: s.line})
			i, s.divided = end, false
			if s.place == atTop {
				s.whole = true
			} else {
				s.place = afterItem
			}
		}
	}
}
