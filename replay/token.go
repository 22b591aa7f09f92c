package replay

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/text/textfile"
)

const tokenPrefix = "failure:"

// Token packs the failure into one word that [Read] takes in place of a path, for
// a reader who does not have the file.
func (f *Failure) Token() string {
	out := *f
	out.Version, out.Calls = failureVersion, append([]runner.Step{}, f.Calls...)
	out.When, out.Location, out.Fix, out.Difference = "", "", "", "" // a replay needs none of these
	var buf bytes.Buffer
	z, _ := zlib.NewWriterLevel(&buf, zlib.BestCompression)
	_ = json.NewEncoder(z).Encode(out) // the calls were JSON when they were sent, and a buffer takes all
	_ = z.Close()
	return tokenPrefix + base64.RawURLEncoding.EncodeToString(buf.Bytes())
}

// Name is what to call a path or a token in a message.
func Name(path string) string {
	if strings.HasPrefix(path, tokenPrefix) {
		return "the pasted failure"
	}
	return path
}

func load(path string) ([]byte, error) {
	packed, ok := strings.CutPrefix(path, tokenPrefix)
	if !ok {
		return textfile.Read(path, maxFailureSize)
	}
	z, err := zlib.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(packed)))
	var data []byte
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(z, maxFailureSize+1))
	}
	switch {
	case err != nil:
		return nil, errors.New("the pasted failure is cut short or altered; copy the whole line again")
	case len(data) > maxFailureSize:
		return nil, errors.New("the pasted failure unpacks to more than 32 MB, so agentkit did not write it")
	}
	return data, nil
}
