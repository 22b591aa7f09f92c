package trace

import "slices"

// lookBack is how many runs can be under way at once in a log of requests.
const lookBack = 16

// A sequence makes runs of the lines of a file or the items of an array. An item
// may be a run, one message of a run, or a longer copy of an earlier item.
type sequence struct {
	emit     func(*thread)
	window   []*growing
	current  *growing
	sessions map[string]*growing
	uuids    map[string]bool
}

// A growing run is one that later items may add to.
type growing struct {
	*thread
	logged  bool // it has been given single messages
	grown   bool // it has been given a longer copy
	rewound bool // it has been given a shorter copy: the log is newest first
}

// standsAlone reports whether t is a conversation from its beginning.
func (t *thread) standsAlone() bool {
	if t.complete || t.resumes {
		return t.complete
	}
	if t.has(prompted) {
		return t.listed || len(t.calls) > 0 || t.has(said)
	}
	return t.listed && len(t.open) < len(t.calls) && t.last().kind == said
}

func (s *sequence) add(threads []*thread) {
	for _, t := range threads {
		if len(threads) > 1 || t.standsAlone() {
			s.addWhole(t)
		} else {
			s.addPiece(t)
		}
	}
}

func differ(a, b string) bool { return a != b && a != "" && b != "" }

func (s *sequence) addPiece(t *thread) {
	if t.uuid != "" {
		if s.uuids[t.uuid] {
			return
		}
		if s.uuids == nil {
			s.uuids = map[string]bool{}
		}
		s.uuids[t.uuid] = true
	}
	g := s.sessions[t.session]
	// A resumed session has a new id, but its lines point back at the old one's.
	if c := s.current; g == nil && c != nil && (!differ(c.session, t.session) || s.uuids[t.parent]) {
		g = c
	}
	if g == nil || g.complete || t.opens && len(g.calls) > 0 || differ(g.name, t.name) {
		g = s.start(t)
	} else {
		g.join(t)
	}
	g.logged = true
	s.enter(g, t.session)
}

func (s *sequence) addWhole(t *thread) {
	for _, g := range slices.Backward(s.window[max(0, len(s.window)-lookBack):]) {
		if !t.complete && !g.complete && !differ(g.name, t.name) && !differ(g.session, t.session) && g.takes(t, g == s.current) {
			g.merge(t)
			s.enter(g, t.session)
			return
		}
	}
	s.enter(s.start(t), t.session)
}

// takes reports whether t is a further record of g. Two runs of one task can be
// just alike, so that takes more than likeness.
func (g *growing) takes(t *thread, latest bool) bool {
	if len(g.events) == 0 {
		return latest
	}
	session := g.session != "" && g.session == t.session
	shared, fresh := g.overlap(t)
	if !latest && !shared && !session {
		// Before its first call, a run that goes on beside others has only its words to be known by.
		return len(g.calls) == 0 && t.progress() > g.progress() && g.begins(t)
	}
	switch gain := t.progress() - g.progress(); {
	case shared && fresh && g.last().kind != said, g.logged && (shared || session):
	case gain > 0 && g.begins(t):
		g.grown = true
	case gain == 0 && g.begins(t) && (g.logged || g.rewound || session || g.grown && shared):
	case gain < 0 && !g.grown && (shared || session || g.rewound) && t.begins(g.thread):
		g.rewound = true
	default:
		return false
	}
	return true
}

func (s *sequence) enter(g *growing, session string) {
	if s.current = g; session != "" {
		if s.sessions == nil {
			s.sessions = map[string]*growing{}
		}
		s.sessions[session] = g
	}
}

func (s *sequence) start(t *thread) *growing {
	for len(s.window) > 0 {
		// A session's messages may come at any distance, so it stays to the end.
		head := s.window[0]
		if head.logged && head.session != "" || !head.complete && len(s.window) < lookBack && len(head.events) < 1000 {
			break
		}
		s.release()
	}
	s.window = append(s.window, &growing{thread: t})
	return s.window[len(s.window)-1]
}

func (s *sequence) release() {
	head := s.window[0]
	if s.sessions[head.session] == head {
		delete(s.sessions, head.session)
	}
	s.window[0], s.window = nil, s.window[1:]
	s.emit(head.thread)
}

func (s *sequence) flush() {
	for len(s.window) > 0 {
		s.release()
	}
}

// A topArray is an array at the top of a file. It is a list of messages or of runs, or
// else a tuple, such as LangGraph streams: one stretch of a run with labels around it.
type topArray struct {
	sequence
	file         *sequence
	items, found int // how many items it has, and how many of those hold messages
}

func newTopArray(file *sequence) *topArray {
	return &topArray{sequence: sequence{emit: file.addWhole}, file: file}
}

func (a *topArray) add(threads []*thread) {
	a.items++
	a.found += len(threads)
	a.sequence.add(threads)
}

func (a *topArray) close() {
	const longestTuple = 3
	if a.found == 1 && a.items > 1 && a.items <= longestTuple {
		a.emit = func(t *thread) {
			t.bare = false
			a.file.add([]*thread{t})
		}
	}
	a.flush()
}
