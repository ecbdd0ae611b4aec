package trace

import (
	"encoding/json"
	"strings"
)

const (
	// maxSnapshotBytes bounds the snapshots that are kept, and maxElements the page that is built from them.
	maxSnapshotBytes = 32 << 20
	maxElements      = 50_000
	maxNesting       = 200
)

// A snapshot is the page at one moment of one call.
//
// Its HTML is a node. A node is a text, an element as in ["P", {attributes}, children…], or a reference
// as in [[2, 7]]. That one stands for the node 7 of the snapshot two before, counting children first.
type snapshot struct {
	CallID, FrameID string
	// Phase is "before", "action" or "after". Versions 7 and 8 have it at the start of SnapshotName.
	Phase, SnapshotName string
	HTML                json.RawMessage

	// earlier holds the snapshots of the same frame that came before.
	earlier []*snapshot
	// nodes lists the texts and the elements, children first. It is filled on first use.
	nodes []any
	root  any
}

func (s *snapshot) isAfterCall() bool { return strings.HasPrefix(s.Phase+s.SnapshotName, "after") }

func (s *snapshot) decode() {
	if s.root != nil {
		return
	}
	_ = json.Unmarshal(s.HTML, &s.root) // A damaged snapshot gives an empty page.
	s.listNodes(s.root)
}

func (s *snapshot) listNodes(node any) {
	switch parts := node.(type) {
	case string:
		s.nodes = append(s.nodes, node)
	case []any:
		if tagOf(parts) == "" {
			return
		}
		for _, child := range parts[min(2, len(parts)):] {
			s.listNodes(child)
		}
		s.nodes = append(s.nodes, node)
	}
}

// tagOf returns the name of an element, or "" for a reference.
func tagOf(parts []any) string {
	if len(parts) == 0 {
		return ""
	}
	tag, _ := parts[0].(string)
	return tag
}

// follow returns the node that a reference stands for, and the snapshot that holds it. Both are nil if
// there is none.
func (s *snapshot) follow(parts []any) (any, *snapshot) {
	if len(parts) == 0 {
		return nil, nil
	}
	reference, _ := parts[0].([]any)
	if len(reference) != 2 {
		return nil, nil
	}
	back, _ := reference[0].(float64)
	index, _ := reference[1].(float64)
	if back < 1 || back > float64(len(s.earlier)) {
		return nil, nil
	}
	holder := s.earlier[len(s.earlier)-int(back)]
	holder.decode()
	if index < 0 || index >= float64(len(holder.nodes)) {
		return nil, nil
	}
	return holder.nodes[int(index)], holder
}

// An element is a part of the page.
type element struct {
	parent *element
	// place names the tags from the root down to the element, with the type of an input.
	place string
	// from and to say which of the page's texts lie inside.
	from, to int
}

// A page is a snapshot with its references filled in.
type page struct {
	callID   string
	texts    []string
	elements []*element
	// target is the element that the call acted on, or nil.
	target  *element
	visited int
}

func (s *snapshot) page() *page {
	s.decode()
	p := &page{callID: s.CallID}
	p.add(s.root, s, nil, 0)
	return p
}

func (p *page) add(node any, holder *snapshot, parent *element, depth int) {
	p.visited++
	if p.visited > maxElements || depth > maxNesting {
		return
	}
	switch parts := node.(type) {
	case string:
		p.texts = append(p.texts, parts)
	case []any:
		switch tagOf(parts) {
		case "":
			referred, itsHolder := holder.follow(parts)
			p.add(referred, itsHolder, parent, depth+1)
		case "HEAD", "STYLE", "SCRIPT":
		default:
			p.addElement(parts, holder, parent, depth)
		}
	}
}

func (p *page) addElement(parts []any, holder *snapshot, parent *element, depth int) {
	var attributes map[string]any
	if len(parts) > 1 {
		attributes, _ = parts[1].(map[string]any)
	}
	inputType, _ := attributes["type"].(string)
	e := &element{parent: parent, place: tagOf(parts), from: len(p.texts)}
	if e.place == "INPUT" {
		e.place += ":" + inputType
	}
	if parent != nil {
		e.place = parent.place + " " + e.place
	}
	p.elements = append(p.elements, e)
	// Versions 7 and 8 leave the marks of earlier calls in place, and tell them apart by the call's id.
	mark, isMarked := attributes["__playwright_target__"].(string)
	if isMarked && (mark == "" || mark == p.callID) && p.target == nil {
		p.target = e
	}
	for _, name := range []string{"aria-label", "placeholder", "alt"} {
		if label, ok := attributes[name].(string); ok {
			p.texts = append(p.texts, label)
		}
	}
	for _, child := range parts[min(2, len(parts)):] {
		p.add(child, holder, e, depth+1)
	}
	e.to = len(p.texts)
}
