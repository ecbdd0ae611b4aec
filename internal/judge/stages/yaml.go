package stages

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// node is a YAML value. The zero node is absent, and all its methods return nothing.
type node struct{ *yaml.Node }

func (m *model) yaml(file string) node {
	var document yaml.Node
	if yaml.Unmarshal([]byte(m.text(file)), &document) != nil || len(document.Content) == 0 {
		return node{}
	}
	return wrap(document.Content[0])
}

func wrap(n *yaml.Node) node {
	if n != nil && n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return node{n}
}

// pairs yields a mapping's entries, with those of one merged mapping.
func (n node) pairs() iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		if n.Node == nil || n.Kind != yaml.MappingNode {
			return
		}
		content := n.Content
		if i := slices.IndexFunc(content, func(key *yaml.Node) bool { return key.Value == "<<" }); i >= 0 && i+1 < len(content) && wrap(content[i+1]).Kind == yaml.MappingNode {
			content = slices.Concat(content, wrap(content[i+1]).Content)
		}
		for i := 0; i+1 < len(content) && yield(content[i].Value, wrap(content[i+1])); i += 2 {
		}
	}
}

func (n node) get(key string) node {
	for name, value := range n.pairs() {
		if name == key {
			return value
		}
	}
	return node{}
}

// items returns a sequence's items, or else the node itself.
func (n node) items() []node {
	if n.Node == nil {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		return []node{n}
	}
	items := make([]node, len(n.Content))
	for i, item := range n.Content {
		items[i] = wrap(item)
	}
	return items
}

func (n node) text() string {
	if n.Node == nil {
		return ""
	}
	return n.Value
}

// texts returns the scalars of a node, or the keys of a mapping.
func (n node) texts() []string {
	var texts []string
	for key := range n.pairs() {
		texts = append(texts, key)
	}
	for _, item := range n.items() {
		if item.text() != "" {
			texts = append(texts, item.text())
		}
	}
	return texts
}

// line is where a scalar's text starts.
func (n node) line() int {
	if n.Style == yaml.LiteralStyle || n.Style == yaml.FoldedStyle {
		return n.Line + 1
	}
	return n.Line
}

// source writes a node out again, with its aliases as they are.
func (n node) source() string {
	if n.Node == nil {
		return ""
	}
	data, _ := yaml.Marshal(n.Node) // it was just parsed
	return string(data)
}

// isOff reports whether a condition can never hold.
func isOff(condition string) bool {
	condition = strings.Trim(condition, "${} ")
	return condition == "false" || condition == "0" || strings.HasPrefix(condition, "false &&") || strings.HasSuffix(condition, "&& false")
}
