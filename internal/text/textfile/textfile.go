// Package textfile reads text as UTF-8, also where an editor or PowerShell
// saved it with a byte order mark or as UTF-16.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns r's text without a byte order mark, converted to UTF-8 if
// the mark says UTF-16. Other bytes pass unchanged, so that a parser can refuse
// invalid text instead of reading replacement characters.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Read returns the text of the file at path, as NewReader gives it. It refuses
// a file of more than limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()

	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a file", path)
	case info.Size() > limit:
		return nil, tooLarge(path, limit)
	}
	return ReadFrom(file, path, limit)
}

// ReadFrom is Read for a stream, which has no size to check beforehand. path names it in errors.
func ReadFrom(r io.Reader, path string, limit int64) ([]byte, error) {
	limited := &io.LimitedReader{R: r, N: max(limit, limit+1)}
	text, err := io.ReadAll(NewReader(limited))
	if limited.N == 0 {
		return nil, tooLarge(path, limit)
	}
	return text, err
}

func tooLarge(path string, limit int64) error {
	size := fmt.Sprintf("%d bytes", limit)
	if limit >= 1<<20 && limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	}
	return fmt.Errorf("%s is larger than the limit of %s; check that it is the right file", path, size)
}
