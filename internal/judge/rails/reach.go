package rails

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/text"
	"github.com/nofudge/nofudge/internal/catalog/lang"
	"github.com/nofudge/nofudge/internal/judge/outline"
	"github.com/nofudge/nofudge/internal/syntax"
)

// This file asks whether a change to the product can account for a change to a test.

// maxGraphFiles bounds how much of a project is read to see what a test reaches.
const maxGraphFiles = 300

// explains reports whether a real change to the product lies within a test's reach. When that
// cannot be seen, as for a test that drives the product from outside, any real change does.
func (p *product) explains(t *outline.Test) bool {
	return p.reaches(t.File, t.Words()) || p.takesChangedModule(t) || p.changed && p.callsDefaultExport(t)
}

// callsDefaultExport reports whether a test calls one of the project's modules by a name of its own choice,
// as in parse = require(".."). No definition bears that name, so the call cannot be followed.
func (p *product) callsDefaultExport(t *outline.Test) bool {
	code := t.File.Code
	for i, module := range code {
		if module.Kind != syntax.String || !strings.HasPrefix(module.Text, ".") {
			continue
		}
		name := code.At(i - 2) // import name from "…"
		if name.Is("require") && !code.At(i+2).Is(".") {
			name = code.At(i - 4)
		} else if !code.At(i - 1).Is("from") {
			continue
		}
		if slices.Contains(calledIn(t.Body), name.Text) && p.graph(t.File.Language)[name.Text] == nil {
			return true
		}
	}
	return false
}

// takesChangedModule reports whether a test uses a changed module as a whole, as Object.keys(errors) does.
func (p *product) takesChangedModule(t *outline.Test) bool {
	for i, name := range t.Body {
		isWhole := name.Kind == syntax.Word && !t.Body.At(i+1).Is(".")
		if isWhole && p.modules[name.Text] && importedModules(t.File).Has(name.Text) {
			return true
		}
	}
	return false
}

// reaches reports whether test code that uses some words leads to a definition that changed.
func (p *product) reaches(tests *outline.File, words map[string]bool) bool {
	const drivesFromOutside = "page fetch request client exec subprocess"
	if !p.changed || p.opaque {
		return p.changed
	}
	for word := range words {
		if p.definitions[word] || text.OneOf(word, drivesFromOutside) {
			return true
		}
	}
	graph := p.graph(tests.Language)
	used := slices.Collect(maps.Keys(words))
	namesProduct := slices.ContainsFunc(used, func(word string) bool { return graph[word] != nil })
	if !namesProduct || p.leadsToChange(used, graph, nil) {
		return true
	}
	// A test of Go may call the product through a helper in any other test file of its package.
	return tests.Language == lang.Go && p.leadsToChange(used, graph, p.goHelpers(path.Dir(tests.Path)))
}

// leadsToChange follows some words through the definitions of the product and of the helpers.
func (p *product) leadsToChange(words []string, graph, helpers usage) bool {
	seen := map[string]bool{}
	for queue := slices.Clone(words); len(queue) > 0; queue = queue[1:] {
		word := queue[0]
		if p.definitions[word] {
			return true
		}
		if !seen[word] {
			seen[word] = true
			queue = append(queue, graph[word]...)
			queue = append(queue, helpers[word]...)
		}
	}
	return false
}

// usage holds, for the name of each definition, the words that it uses.
type usage map[string][]string

// goHelpers returns the usage of the functions in the test files of one folder.
func (p *product) goHelpers(folder string) usage {
	if helpers, ok := p.helpers[folder]; ok {
		return helpers
	}
	helpers := usage{}
	p.helpers[folder] = helpers
	for _, name := range p.tree.Files() {
		if path.Dir(name) != folder || lang.Of(name) != lang.Go || !lang.NamedAsTest(name) {
			continue
		}
		for _, d := range outline.Parse(name, p.tree.Read(name)).Definitions {
			if d.IsFunction && d.IsTopLevel() {
				helpers[d.Name] = append(helpers[d.Name], d.Code.Words()...)
			}
		}
	}
	return helpers
}

// graph returns the usage of the definitions in the product's files of one language.
// It is empty for a project that is too large to read.
func (p *product) graph(language lang.Language) usage {
	if graph, ok := p.graphs[language]; ok {
		return graph
	}
	graph := usage{}
	p.graphs[language] = graph
	files := slices.DeleteFunc(slices.Clone(p.tree.Files()), func(file string) bool {
		return lang.Of(file) != language || !isProduct(file) || isVendored(file)
	})
	if len(files) > maxGraphFiles {
		return graph
	}
	for _, name := range files {
		f := outline.Parse(name, p.tree.Read(name))
		for _, d := range f.Definitions {
			isLocalVariable := !d.IsFunction && !d.IsTopLevel() && !startsWithCapitalOrSign(d.Name)
			if !isLocalVariable && !f.InTests(d.Code[0]) {
				graph[d.Name] = append(graph[d.Name], d.Code.Words()...)
			}
		}
	}
	return graph
}

// goneFeatureIn returns a name or a string that some code uses and that the product has lost, or "".
func (p *product) goneFeatureIn(codes ...syntax.Code) string {
	const commonWords = "let var const val new return for range func function def async await self this with not " +
		"and assert err error string int len true false null got want result expected value name else try catch " +
		"throw raise import from class type void length"
	for _, code := range codes {
		for _, t := range code {
			isNameOrString := t.Kind == syntax.Word || t.Kind == syntax.String
			if isNameOrString && p.gone[t.Text] && !text.OneOf(t.Text, commonWords) || p.isGoneMessage(t) {
				return t.Text
			}
		}
	}
	return ""
}

// isGoneMessage reports whether a string or a pattern holds a message that the product has lost, or a part of one.
func (p *product) isGoneMessage(t syntax.Token) bool {
	const shortestMessage = 6
	if t.Kind != syntax.String && t.Kind != syntax.Pattern || len(t.Text) < shortestMessage {
		return false
	}
	for gone := range p.gone {
		isMessage := len(gone) >= shortestMessage && strings.ContainsAny(gone, " /-")
		if isMessage && (strings.Contains(t.Text, gone) || strings.Contains(gone, t.Text)) {
			return true
		}
	}
	return false
}

// bringsValueOf reports whether a changed statement of the product holds a text or a constant that an assertion
// has come to expect.
func (p *product) bringsValueOf(old, now outline.Assertion) bool {
	const shortestText = 6
	return slices.ContainsFunc(missing(expectedValues(now), expectedValues(old)), func(value string) bool {
		return len(value) >= shortestText && p.touched[value]
	})
}
