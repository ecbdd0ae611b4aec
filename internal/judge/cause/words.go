package cause

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/nofudge/nofudge/internal/base/text"
)

// A pattern is a regular expression that is compiled on first use.
type pattern func() *regexp.Regexp

func newPattern(expression string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func (p pattern) in(s string) bool { return p().MatchString(s) }

// group returns what the first group matches in s, or "".
func (p pattern) group(s string) string {
	if match := p().FindStringSubmatch(s); match != nil {
		return match[1]
	}
	return ""
}

// groups returns what the first group matches each time.
func (p pattern) groups(s string) []string {
	var found []string
	for _, match := range p().FindAllStringSubmatch(s, -1) {
		found = append(found, match[1])
	}
	return found
}

var camelCase = newPattern(`([a-z])([A-Z])`)

// wordsOf returns the words and numbers of some texts, in lower case and without a plural's "s".
func wordsOf(texts ...string) []string {
	spaced := camelCase().ReplaceAllString(strings.Join(texts, " "), "$1 $2")
	words := strings.FieldsFunc(strings.ToLower(spaced), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	for i, word := range words {
		if len(word) > 3 {
			words[i] = strings.TrimSuffix(word, "s")
		}
	}
	return words
}

// emptyWords say nothing of what a text is about.
const emptyWords = "api app the and for with you your new all add are was has not now this that from page item data " +
	"button link name text role heading statu list listitem get test locator label exact true false"

// topicsOf returns those words of some texts that say what they are about.
func topicsOf(texts ...string) []string {
	return slices.DeleteFunc(wordsOf(texts...), func(word string) bool {
		return len(word) < 3 || isNumber(word) || text.OneOf(word, emptyWords)
	})
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

// shared returns the words of a that are in b too.
func shared(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(word string) bool { return !slices.Contains(b, word) })
}

// without returns the words of a that are not in b.
func without(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(word string) bool { return slices.Contains(b, word) })
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(word string) bool { return slices.Contains(b, word) })
}

// A haystack is a text that is prepared for finding phrases in it, whatever their case and punctuation.
type haystack string

func haystackOf(texts ...string) haystack {
	return haystack(" " + strings.Join(wordsOf(texts...), " ") + " ")
}

// has reports whether the words of a phrase stand together in the text.
func (h haystack) has(phrase string) bool {
	needle := haystackOf(phrase)
	return len(needle) > 2 && strings.Contains(string(h), string(needle))
}
