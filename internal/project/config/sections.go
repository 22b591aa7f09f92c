package config

import (
	"slices"

	"go.yaml.in/yaml/v4"
)

// joinGolden makes one golden section of several, since the output of `agentkit golden --infer`
// is appended to configs that have one already. What cannot be joined stays a duplicate key.
func joinGolden(root *yaml.Node) {
	if root.Kind != yaml.MappingNode {
		return
	}
	var kept []*yaml.Node
	for pair := range slices.Chunk(root.Content, 2) {
		first := member(kept, "golden")
		if pair[0].Value != "golden" || first == nil || !join(first, pair[1]) {
			kept = append(kept, pair...)
		}
	}
	root.Content = kept
}

// member returns the value of a key in a mapping's content, or nil.
func member(content []*yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

// join adds the items or the entries of later to first, and reports whether it could.
func join(first, later *yaml.Node) bool {
	switch {
	case isNull(later):
	case isNull(first):
		*first = *later
	case first.Kind == yaml.MappingNode && later.Kind == yaml.SequenceNode: // a list of one, without its brackets
		only := *first
		*first = *later
		first.Content = append([]*yaml.Node{&only}, later.Content...)
	case first.Kind == yaml.SequenceNode && later.Kind == yaml.SequenceNode:
		first.Content = append(first.Content, later.Content...)
	case first.Kind == yaml.MappingNode && later.Kind == yaml.MappingNode:
		joinEntries(first, later)
	default:
		return false
	}
	return true
}

func joinEntries(first, later *yaml.Node) {
	for pair := range slices.Chunk(later.Content, 2) {
		earlier := member(first.Content, pair[0].Value)
		joinable := pair[0].Value == "rules" || pair[0].Value == "groups"
		if earlier == nil || !joinable || !join(earlier, pair[1]) {
			first.Content = append(first.Content, pair...)
		}
	}
}
