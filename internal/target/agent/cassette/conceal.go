package cassette

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/redact"
)

// ProjectFolder stands for the project's folder, which differs between machines.
const ProjectFolder = "${project.folder}"

const mask = "[redacted]"

var hidden = lazy.Regexp(redact.PlaceholderPattern + `|` + regexp.QuoteMeta(mask))

// A concealer takes what must not be kept out of texts. Each such value gets a placeholder of
// its own, so that a rerun can put this run's value back where the model repeats it.
type concealer struct {
	// hide replaces secrets and paths with placeholders, or with the mask.
	hide     func(string) string
	values   map[string]string // by placeholder
	numbered map[string]string // the placeholders in place of the mask, by value
	done     map[string]string
}

func newConcealer(hide func(string) string) *concealer {
	return &concealer{hide: hide, values: map[string]string{}, numbered: map[string]string{}, done: map[string]string{}}
}

func (c *concealer) conceal(text string) string {
	concealed, isKnown := c.done[text]
	if !isKnown {
		concealed = c.name(c.hide(text), text)
		c.done[text] = concealed
	}
	return concealed
}

// name learns what each placeholder in a concealed text stands for, and numbers its masks.
func (c *concealer) name(concealed, text string) string {
	if concealed == text {
		return text
	}
	values := hiddenValues(concealed, text)
	return hidden().ReplaceAllStringFunc(concealed, func(placeholder string) string {
		if len(values) == 0 {
			return placeholder
		}
		value := values[0]
		values = values[1:]
		if placeholder == mask && value != mask {
			if c.numbered[value] == "" {
				c.numbered[value] = fmt.Sprintf("${secret.%d}", len(c.numbered)+1)
			}
			placeholder = c.numbered[value]
		}
		c.values[placeholder] = value
		return placeholder
	})
}

// hiddenValues returns what text has in the place of each placeholder of concealed.
func hiddenValues(concealed, text string) (values []string) {
	between := hidden().Split(concealed, -1)
	text = strings.TrimPrefix(text, between[0])
	for i, next := range between[1:] {
		end := len(text) - len(next)
		if i < len(between)-2 {
			end = strings.Index(text[min(1, len(text)):], next) + 1
		}
		if end < 1 || end+len(next) > len(text) {
			return nil
		}
		values, text = append(values, text[:end]), text[end+len(next):]
	}
	return values
}
