package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/mattn/go-shellwords"
)

// SplitCommand splits a command line into words as a POSIX shell would. It
// expands nothing, so ${...} stays in one piece, and it keeps the backslashes of
// a Windows path. What only a shell can do, such as a pipe, is an error.
func SplitCommand(line string) ([]string, error) {
	// Stand-ins carry past the splitter what it must not touch. No argument can
	// hold a NUL, so they cannot collide with the user's text.
	if strings.ContainsRune(line, 0) {
		return nil, errors.New("the command has a NUL character; remove it")
	}
	var standIns []string
	protected := regexp.MustCompile(`\$\{(?:[^{}]|\{[^{}]*\})*\}|\\\r?\n|\\[\\\pL\pN_.@]`)
	line = protected.ReplaceAllStringFunc(line, func(part string) string {
		switch part {
		case `\\`:
			return part
		case "\\\n", "\\\r\n":
			return ""
		}
		standIn := fmt.Sprintf("\x00%d\x00", len(standIns))
		standIns = append(standIns, standIn, part)
		return standIn
	})

	parser := &shellwords.Parser{}
	words, err := parser.Parse(line)
	switch {
	case err != nil:
		return nil, errors.New("the command has an unclosed quote, or brackets that need quoting; fix that, or write it as a list of words")
	case parser.Position >= 0:
		return nil, errors.New(`the command has one of ; & | < >, but no shell runs it; quote the character, or write [sh, -c, "..."]`)
	case len(words) == 0:
		return nil, errors.New("the command is empty; give one such as `node server.js`")
	}
	if strings.ContainsRune(words[0], '\u00a0') {
		return nil, errors.New("the command has a no-break space, as text copied from a web page may; retype it as a plain one")
	}
	if name := regexp.MustCompile(`^(\w+)=`).FindStringSubmatch(words[0]); name != nil {
		return nil, fmt.Errorf("the command starts by setting %s, but no shell runs it; set the variable under env", name[1])
	}
	restore := strings.NewReplacer(standIns...)
	for i, word := range words {
		words[i] = restore.Replace(word)
	}
	return words, nil
}
