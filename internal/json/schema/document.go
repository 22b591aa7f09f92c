package schema

import (
	"crypto/sha256"
	"sync"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// maxViewSize bounds the nodes of one document, each counted with its properties and the
// merges that made it.
// Intersections within a recursion can make new ones without end.
const maxViewSize = 60_000

// A document holds the nodes of one whole schema. Equal parts share their nodes, so a
// recursive schema is a small graph and not an endless tree.
type document struct {
	root any

	mu      sync.Mutex
	known   map[[sha256.Size]byte][]*Node
	size    int
	partial bool
}

// A Schema is a choice of nodes.
type Schema struct {
	// Options lists the alternatives, null last. There is at least one.
	Options func() []*Node

	doc *document
}

// Read returns the view of a whole schema document.
func Read(doc any) *Schema {
	d := &document{root: doc, known: map[[sha256.Size]byte][]*Node{}}
	return d.schema(doc)
}

// Partial reports whether the view of the document has left out some alternatives so far.
func (s *Schema) Partial() bool {
	s.doc.mu.Lock()
	defer s.doc.mu.Unlock()
	return s.doc.partial
}

// Exhausted reports whether the view has grown too large, so that it takes the parts
// which it has not yet read for values of any type.
func (s *Schema) Exhausted() bool {
	s.doc.mu.Lock()
	defer s.doc.mu.Unlock()
	return s.doc.size > maxViewSize
}

func (d *document) schema(raw any) *Schema {
	return &Schema{doc: d, Options: sync.OnceValue(func() []*Node { return d.options(raw) })}
}

func (d *document) options(raw any) []*Node {
	d.mu.Lock()
	defer d.mu.Unlock()
	key := sha256.Sum256(jsonval.Encode(raw))
	if d.known[key] == nil && d.size > maxViewSize {
		raw, key = nil, [sha256.Size]byte{}
	}
	if d.known[key] == nil {
		d.known[key] = d.read(raw)
	}
	return d.known[key]
}

func (d *document) read(raw any) []*Node {
	var nodes, nulls []*Node
	f := flattener{root: d.root}
	for _, flat := range f.flatten(raw, 0) {
		for _, typ := range types(flat) {
			n := newNode(d, flat, typ)
			d.size += 2 + len(n.Names) + n.Tuple
			if typ == "null" {
				nulls = []*Node{n}
			} else if len(n.Enum) > 0 || flat["enum"] == nil {
				nodes = append(nodes, n)
			}
		}
	}
	d.size += f.merges
	d.partial = d.partial || f.partial
	nodes = append(nodes, nulls...)
	if len(nodes) == 0 {
		return []*Node{newNode(d, nil, "")}
	}
	return nodes
}
