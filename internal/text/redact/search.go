package redact

import "strings"

// An index finds the known texts in one pass, since it reads every answer of every tool.
type index struct {
	known []known
	// hashes has a bit for the first bytes of each anchor, so that few places need a closer look.
	hashes [1 << 16 / 64]uint64
	// brief lists the known texts whose anchors are too short to have a hash.
	brief []int
}

// hashed is how many bytes go into a hash.
const hashed = 4

// hash leaves out the bit that tells the letter cases apart.
func hash(s string) uint32 {
	const goldenRatio = 0x9e3779b1
	bytes := uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
	return (bytes | 0x20202020) * goldenRatio >> 16
}

func (x *index) add(k known) {
	if len(k.anchor) < hashed {
		x.brief = append(x.brief, len(x.known))
	} else {
		h := hash(k.anchor)
		x.hashes[h/64] |= 1 << (h % 64)
	}
	x.known = append(x.known, k)
}

// find returns the places of the known texts that are at least so rare.
func (x *index) find(text string, least rarity) (spans []span) {
	var tried []int // for each known text, where its next match may start
	try := func(i, at int) {
		k := &x.known[i]
		if k.rarity < least || !k.mayHaveAnchorAt(text, at) {
			return
		}
		if tried == nil {
			tried = make([]int, len(x.known))
		}
		spans, tried[i] = k.findUpTo(spans, text, max(tried[i], at-k.lead*longestEscape*maxNesting), at)
	}
	for at := 0; at+hashed <= len(text); at++ {
		h := hash(text[at:])
		if x.hashes[h/64]&(1<<(h%64)) == 0 {
			continue
		}
		for i := range x.known {
			if len(x.known[i].anchor) >= hashed {
				try(i, at)
			}
		}
	}
	for _, i := range x.brief {
		first := x.known[i].anchor[:min(1, len(x.known[i].anchor))]
		for at := range len(text) {
			if first == "" || text[at]|0x20 == first[0]|0x20 {
				try(i, at)
			}
		}
	}
	return spans
}

// mayHaveAnchorAt reports whether text goes on at this place as k does from its anchor.
func (k *known) mayHaveAnchorAt(text string, at int) bool {
	if !strings.EqualFold(text[at:min(len(text), at+len(k.anchor))], k.anchor) {
		return false
	}
	if k.lead == 0 {
		return true
	}
	// Looking for the start among the escapes before the anchor is slow.
	rest := k.text[strings.Index(k.text, k.anchor):]
	read, ends := follow(text, at, rest, maxNesting)
	return read == len(rest) || isCut(text, ends[len(ends)-1])
}

// findUpTo adds the matches that start from start to last, and returns where the next may start.
func (k *known) findUpTo(spans []span, text string, start, last int) (_ []span, next int) {
	for start <= last {
		end, found := k.endOf(text, start)
		if found {
			spans = append(spans, span{start, end, k})
		} else {
			end = start + 1
		}
		start = end
	}
	return spans, start
}
