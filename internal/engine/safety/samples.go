package safety

import (
	"bytes"
	"os"
	"path"
	"strings"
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
)

// Samples lists the names of the sample files, the most general first.
var Samples = []string{SampleText, samplePrefix + ".md", samplePrefix + ".json", samplePrefix + ".csv", samplePrefix + ".png"}

var sampleContent = map[string]string{
	".txt":  Word + "\nharbor\nmeadow\n",
	".md":   "---\ntitle: Harbor\ntags: [meadow]\n---\n# Harbor\n\n" + Word + "\n",
	".json": `{"name": "` + Word + `", "count": 1}` + "\n",
	".csv":  "name,count\n" + Word + ",1\nharbor,2\n",
	".png": "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x00\x00\x00\x00\x3a\x7e\x9b\x55" +
		"\x00\x00\x00\nIDAT\x78\x9c\x63\x60\x00\x00\x00\x02\x00\x01\x48\xaf\xa4\x71\x00\x00\x00\x00IEND\xae\x42\x60\x82",
}

// IsSample reports whether a path in the scratch folder is one that [Provide] makes.
func IsSample(name string) bool { return strings.HasPrefix(name, samplePrefix) }

// Provide makes the samples that the arguments name and that do not exist. It
// does its best: a tool that finds no file just refuses the call.
func Provide(scratch string, arguments []byte) {
	if !bytes.Contains(arguments, []byte(samplePrefix)) {
		return
	}
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return
	}
	defer root.Close()
	create := func(name string) {
		if _, err := root.Lstat(name); err != nil {
			_ = root.WriteFile(name, []byte(sampleContent[path.Ext(name)]), 0o644)
		}
	}
	for _, name := range Samples {
		if bytes.Contains(arguments, []byte(name)) {
			create(name)
		}
	}
	if bytes.Contains(arguments, []byte(SampleFolder)) && root.Mkdir(SampleFolder, 0o755) == nil {
		create(SampleFolder + "/" + Word + ".txt")
	}
}
