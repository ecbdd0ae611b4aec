package locate

import (
	"cmp"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// crate is a Cargo package.
type crate struct{ dir, name, lib string }

func (p *Project) crates() []crate {
	if p.rust == nil {
		for _, file := range p.Named("Cargo.toml") {
			var manifest struct{ Package, Lib struct{ Name string } }
			if toml.Unmarshal(p.Read(file), &manifest) == nil && manifest.Package.Name != "" {
				p.rust = append(p.rust, crate{path.Dir(file), manifest.Package.Name, strings.ReplaceAll(cmp.Or(manifest.Lib.Name, manifest.Package.Name), "-", "_")})
			}
		}
	}
	return p.rust
}

// RustTarget returns the package and the flags that select the target which holds a file, as in
// "cart --test orders", and the modules that lead from the target's root to the file.
func (p *Project) RustTarget(file string) (target string, modules []string) {
	dir, _ := p.Nearest(file, "Cargo.toml")
	for _, c := range p.crates() {
		if c.dir != dir {
			continue
		}
		parts := strings.Split(strings.TrimSuffix(strings.TrimPrefix(file, dir+"/"), ".rs"), "/")
		switch kind := map[string]string{"tests": "test", "examples": "example", "benches": "bench"}[parts[0]]; {
		case kind != "" && len(parts) > 1:
			target, modules = "--"+kind+" "+parts[1], parts[2:]
		case len(parts) > 2 && parts[1] == "bin":
			target, modules = "--bin "+parts[2], parts[3:]
		case parts[len(parts)-1] == "main" || !p.Has(path.Join(dir, "src/lib.rs")):
			target, modules = "--bins", parts[1:]
		default:
			target, modules = "--lib", parts[1:]
		}
		if n := len(modules); n > 0 && (modules[n-1] == "mod" || n == 1 && (modules[0] == "lib" || modules[0] == "main")) {
			modules = modules[:n-1]
		}
		return c.name + " " + target, modules
	}
	return "", nil
}

// RustTest returns the file that declares a test, and its target. binary is as cargo test or nextest names it.
func (p *Project) RustTest(binary string, title []string) (file, target string) {
	name, root, fromCargo := strings.Cut(binary, " ")
	for _, c := range p.crates() {
		var roots []string
		switch own, kind, _ := strings.Cut(binary, "::"); {
		case root == "doc" && name == c.lib:
			file, _, _ = strings.Cut(title[0], " - ")
			return file, c.name + " --doc"
		case fromCargo && (name == c.lib || !strings.HasSuffix(root, "src/lib.rs") && root != "src/main.rs"):
			roots = []string{root}
		case own == c.name && kind == "":
			roots = []string{"src/lib.rs"}
		case own == c.name:
			stem := path.Base(kind)
			roots = []string{"tests/" + stem + ".rs", "tests/" + stem + "/main.rs", "src/bin/" + stem + ".rs", "src/main.rs"}
		}
		for _, each := range roots {
			if found := p.rustModule(path.Join(c.dir, each), title); found != "" && (file == "" || strings.Contains(string(p.Read(found)), "fn "+title[len(title)-1]+"(")) {
				file = found
				target, _ = p.RustTarget(path.Join(c.dir, each))
			}
		}
	}
	return file, target
}

// rustModule follows a test's modules from the root of its target, as far as they are files.
func (p *Project) rustModule(root string, title []string) string {
	if !p.Has(root) {
		return ""
	}
	file, dir := root, path.Dir(root)
	for _, module := range title[:len(title)-1] {
		dir = path.Join(dir, module)
		for _, candidate := range []string{dir + ".rs", dir + "/mod.rs"} {
			if p.Has(candidate) {
				file = candidate
			}
		}
	}
	return file
}
