package locate

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

type declaration struct {
	file string
	line int
}

// GoPackage returns the folder of a Go package that belongs to one of the project's modules.
func (p *Project) GoPackage(importPath string) (string, bool) {
	if p.modules == nil {
		p.modules = map[string]string{}
		for _, file := range p.Named("go.mod") {
			for line := range strings.Lines(string(p.Read(file))) {
				if fields := strings.Fields(strings.TrimPrefix(line, "\ufeff")); len(fields) >= 2 && fields[0] == "module" {
					name, dir := strings.Trim(fields[1], `"`), path.Dir(file)
					if other, taken := p.modules[name]; !taken || len(dir) < len(other) {
						p.modules[name] = dir
					}
					break
				}
			}
		}
	}
	for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
		if dir, ok := p.modules[module]; ok {
			return path.Join(dir, strings.TrimPrefix(importPath, module)), true
		}
	}
	return "", false
}

// GoImportPath returns the import path of the package in a folder, or "".
func (p *Project) GoImportPath(dir string) string {
	p.GoPackage("") // it reads the modules
	root, _ := p.Nearest(path.Join(dir, "x"), "go.mod")
	for module, at := range p.modules {
		if at == root {
			return path.Join(module, strings.TrimPrefix("/"+dir+"/", "/"+root+"/"))
		}
	}
	return ""
}

// GoTest returns where the package in dir declares a test function.
func (p *Project) GoTest(dir, name string) (file string, line int) {
	if p.declared[dir] == nil {
		p.declared[dir] = map[string]declaration{}
		entries, _ := os.ReadDir(filepath.Join(p.Root, dir)) // a missing folder declares nothing
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), "_test.go") {
				continue
			}
			file, n := path.Join(dir, entry.Name()), 0
			for text := range strings.Lines(string(p.Read(file))) {
				n++
				if rest, ok := strings.CutPrefix(text, "func "); ok {
					function, _, _ := strings.Cut(rest, "(")
					p.declared[dir][function] = declaration{file, n}
				}
			}
		}
	}
	found := p.declared[dir][name]
	return found.file, found.line
}
