package redact

import "strings"

// An index finds the known texts in one pass, since it reads every answer of every tool.
type index struct {
	known []known
	// starts has a bit for each pair of bytes that an anchor begins with.
	starts [1 << 16 / 64]uint64
}

// pair numbers two bytes, without the bit that tells the letter cases apart.
func pair(a, b byte) uint16 { return uint16(a|0x20)<<8 | uint16(b|0x20) }

func (x *index) add(k known) {
	x.known = append(x.known, k)
	mark := func(p uint16) { x.starts[p/64] |= 1 << (p % 64) }
	switch len(k.anchor) {
	case 0:
		for p := range 1 << 16 {
			mark(uint16(p))
		}
	case 1:
		for b := range 1 << 8 {
			mark(pair(k.anchor[0], byte(b)))
		}
	default:
		mark(pair(k.anchor[0], k.anchor[1]))
	}
}

// find returns the places of the known texts that are at least so rare.
func (x *index) find(text string, least rarity) (spans []span) {
	var tried []int // for each known text, where its next match may start
	for at := range len(text) {
		p := pair(text[at], text[min(at+1, len(text)-1)])
		if x.starts[p/64]&(1<<(p%64)) == 0 {
			continue
		}
		for i := range x.known {
			k := &x.known[i]
			if k.rarity < least || !hasAnchor(text[at:], k.anchor) {
				continue
			}
			if tried == nil {
				tried = make([]int, len(x.known))
			}
			start := max(tried[i], at-k.lead*longestEscape*maxNesting)
			for start <= at {
				end, found := k.endOf(text, start)
				if found {
					spans = append(spans, span{start, end, k})
				} else {
					end = start + 1
				}
				start = end
			}
			tried[i] = start
		}
	}
	return spans
}

func hasAnchor(text, anchor string) bool {
	if anchor == "" {
		return true
	}
	return text[0]|0x20 == anchor[0]|0x20 && strings.EqualFold(text[:min(len(text), len(anchor))], anchor)
}
