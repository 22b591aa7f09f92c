package safety

import (
	"bytes"
	"os"
	"path"
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

// Word is the text that a string gets when nothing suggests another. Tools then
// agree on it: what one stores, the next one finds. It names no usual file or command.
const Word = "walnut"

// The sample files. Each is made in the scratch folder when a call names it, so
// that a tool which needs an existing file gets one, and a saved failure needs
// no attachments.
const (
	samplePrefix = "agentkit-sample"
	SampleText   = samplePrefix + ".txt"
	SampleFolder = samplePrefix + "-folder"
	// SampleLatin1 starts the names of the samples that are not UTF-8.
	SampleLatin1 = samplePrefix + "-latin1"
)

// Samples lists the names of the ordinary sample files, the most general first.
var Samples = []string{SampleText, samplePrefix + ".md", samplePrefix + ".json", samplePrefix + ".csv", samplePrefix + ".png"}

var sampleContent = map[string]string{
	".txt":  Word + "\nharbor\nmeadow\n",
	".md":   "---\ntitle: Harbor\ntags: [meadow]\n---\n# Harbor\n\n" + Word + "\n",
	".json": `{"name": "` + Word + `", "count": 1}` + "\n",
	".csv":  "name,count\n" + Word + ",1\nharbor,2\n",
	".png": "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x00\x00\x00\x00\x3a\x7e\x9b\x55" +
		"\x00\x00\x00\nIDAT\x78\x9c\x63\x60\x00\x00\x00\x02\x00\x01\x48\xaf\xa4\x71\x00\x00\x00\x00IEND\xae\x42\x60\x82",
}

// awkward gives, by the end of a sample's name, how its content differs from the ordinary one.
var awkward = map[string]func(content string) string{
	"":        func(content string) string { return content },
	"-empty":  func(string) string { return "" },
	"-crlf":   func(content string) string { return strings.ReplaceAll(content, "\n", "\r\n") },
	"-latin1": func(content string) string { return strings.Replace(content, Word, Word+" caf\xe9", 1) },
	// Characters of three bytes, enough to straddle the end of a small buffer.
	"-wide": func(content string) string {
		return strings.Replace(content, Word, Word+strings.Repeat("字", 3000), 1)
	},
}

// AwkwardSamples lists the names of the samples that are empty, have CRLF, are Latin-1
// or have wide characters, with the extension of a path.
func AwkwardSamples(like string) []string {
	ext := path.Ext(like)
	return []string{samplePrefix + "-wide" + ext, samplePrefix + "-empty" + ext, samplePrefix + "-crlf" + ext, SampleLatin1 + ext}
}

// IsSample reports whether a path in the scratch folder is one that [Provide] makes.
func IsSample(name string) bool { return strings.HasPrefix(name, samplePrefix) }

var sampleName = lazy.Regexp(samplePrefix + `(-empty|-crlf|-latin1|-wide)?(\.[a-z0-9]{1,5})\b`)

// Provide makes the samples that the arguments name and that do not exist, and reports
// whether it made any. It does its best: a tool that finds no file just refuses the call.
func Provide(scratch string, arguments []byte) (made bool) {
	if !bytes.Contains(arguments, []byte(samplePrefix)) {
		return false
	}
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return false
	}
	defer root.Close()
	create := func(name, content string) {
		if _, err := root.Lstat(name); err != nil {
			made = root.WriteFile(name, []byte(content), 0o644) == nil || made
		}
	}
	for _, m := range sampleName().FindAllStringSubmatch(string(arguments), 40) {
		content, known := sampleContent[m[2]]
		if !known {
			content = sampleContent[".txt"]
		}
		create(m[0], awkward[m[1]](content))
	}
	if bytes.Contains(arguments, []byte(SampleFolder)) && root.Mkdir(SampleFolder, 0o755) == nil {
		create(SampleFolder+"/"+Word+".txt", sampleContent[".txt"])
	}
	return made
}
