package trace

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/textfile"
)

// foreign lists the kinds of file that hold traces but are not JSON, by how they start.
var foreign = []struct{ start, name, advice string }{
	{"PK\x03\x04", "a zip archive", "unpack it"},
	{"\x28\xb5\x2f\xfd", "compressed with Zstandard", "unpack it, or pipe it from zstdcat"},
	{"\xfd7zXZ", "compressed with xz", "unpack it, or pipe it from xzcat"},
	{"BZh", "compressed with bzip2", "unpack it, or pipe it from bzcat"},
	{"PAR1", "a Parquet file", "export it as JSON Lines"},
	{"SQLite format 3", "an SQLite database", "export it as JSON Lines"},
}

var yamlCassette = lazy.Regexp(`(?m)\A(\s*(---|#.*|version:.*)\r?\n)*\s*(http_)?interactions:`)

// plainText returns the text in r, without gzip and a byte order mark around it.
func plainText(r io.Reader) (io.Reader, error) {
	const headSize = 256
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(headSize)
	if bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, gzipError(err)
		}
		buffered = bufio.NewReader(gzipText{unpacked})
		head, _ = buffered.Peek(headSize)
	}
	for _, kind := range foreign {
		if bytes.HasPrefix(head, []byte(kind.start)) {
			return nil, fmt.Errorf("it is %s, which agentkit does not read; %s", kind.name, kind.advice)
		}
	}
	if yamlCassette().Match(bytes.TrimPrefix(head, []byte("\ufeff"))) {
		return nil, errors.New("it is a VCR cassette in YAML, which agentkit does not read; record it with VCR's JSON serializer")
	}
	// Text without a byte order mark is spared the decoder's small reads.
	if len(head) > 0 && head[0] < 0x80 {
		return buffered, nil
	}
	return textfile.NewReader(buffered), nil
}

// gzipText keeps a gzip stream that stops short from passing for the end of the text.
type gzipText struct{ io.Reader }

func (g gzipText) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = gzipError(err)
	}
	return n, err
}

func gzipError(err error) error {
	return errors.New("its gzip data is damaged or cut short (" + err.Error() + "); copy or compress the trace again")
}
