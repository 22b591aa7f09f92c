// Package effect guesses from a tool's name whether it changes anything. It is for
// recorded runs, where no tool can be called to find out.
package effect

import (
	"github.com/agentkit/agentkit/internal/text/glob"
	"github.com/agentkit/agentkit/internal/text/words"
)

const (
	// These mean the same after a prefix, as in github_list_issues or web_search.
	lookupVerbs = "get list read search find fetch lookup retrieve describe grep glob ls"
	// These are nouns as often as verbs, so they count only as the first word.
	openingVerbs = "show view query count inspect browse peek recall look check think calculate calculator compute estimate compare"
	changeVerbs  = "add append cancel clear create delete drop edit insert mark move put rebuild remove rename replace reset save send set update write"
)

// NamedLikeRead reports whether the name says that a tool only looks something up, works
// something out, or hands the conversation over. Any other tool may write.
func NamedLikeRead(tool string) bool {
	name := words.Split(glob.Served(tool))
	switch {
	case len(name) == 0:
		return false
	case words.OneOf(name, "and or then"): // get_or_create
		return false
	case name[0] == "check" && words.OneOf(name, "in out"):
		return false
	case words.OneOf(name[:1], lookupVerbs+" "+openingVerbs):
		return !words.OneOf(words.Last(name), changeVerbs) // list_append
	case isHandoff(tool):
		return true
	}
	return words.OneOf(name, lookupVerbs) && !words.OneOf(name, changeVerbs)
}

// isHandoff knows the names that frameworks give to handoffs, such as transfer_to_agent.
// transfer_to_savings is none.
func isHandoff(tool string) bool {
	name := words.Stems(glob.Served(tool))
	if len(name) < 3 || !words.OneOf(name[:1], "transfer handoff") {
		return false
	}
	return words.OneOf(name[1:2], "to back") && words.OneOf(words.Last(name), "agent assistant human supervisor")
}
