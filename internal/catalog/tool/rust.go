package tool

import "github.com/nofudge/nofudge/internal/catalog/lang"

// rustcFlags count on every tool of Rust, since each passes them on to the compiler.
var rustcFlags = Flags{Joined: []string{"D"}, Valued: []string{"deny"}}

var cargo = Tool{
	Name:     Cargo,
	Language: lang.Rust,
	Kind:     KindTests,
	Commands: []Command{
		{Typed: "cargo test"},
		{Typed: "cargo t", Name: Cargo},
		{Typed: "cargo hack test", WordForWord: true},
		{Typed: "cargo insta test", WordForWord: true},
		{Typed: "cargo make test", WordForWord: true},
		{Typed: "cargo miri test", WordForWord: true},
		{Typed: "cargo xtask test", WordForWord: true},
	},
	PerTest:   true,
	StandsIn:  true,
	Manifests: []string{"Cargo.toml"},

	Settings: []SettingsFile{{Format: FormatTOML, Names: []string{"Cargo*.toml"}}},

	Flags: Flags{
		Lenient:  []string{"no-run", "lib"},
		Thorough: []string{"all-targets", "all-features"},
	},
	Filters:  []string{"-p", "--package", "--lib", "--bin", "--test", "--doc", "--exclude", "--no-run"},
	Operands: NameFilters,

	Signs: Signs{
		Detects: []string{`cfg ! test `, `cfg not test `},
		Patches: []string{`macro_rules ! assert(?:_eq|_ne)? `},
	},

	Keys: []Key{
		{Role: Download, Under: "cargo net"},
		{Role: Inclusion, Names: "defaultmembers"},
	},
}

var nextest = Tool{
	Name:     Nextest,
	Language: lang.Rust,
	Kind:     KindTests,
	Commands: []Command{{Typed: "cargo nextest"}},
	PerTest:  true,
	StandsIn: true,
	Settings: []SettingsFile{{Format: FormatTOML, Names: []string{"nextest*.toml"}}},

	Keys: []Key{
		{Role: Exclusion, Names: "defaultfilter"},
	},
}

var rustCoverage = Tool{
	Name:     "Rust coverage",
	Language: lang.Rust,
	Kind:     KindCoverage,
	Commands: []Command{{Typed: "cargo tarpaulin", AlsoTests: true}, {Typed: "cargo llvm-cov", AlsoTests: true}},
	StandsIn: true,
	Flags:    Flags{Floor: []string{"fail-under-lines"}},
}

var clippy = Tool{
	Name:     "clippy",
	Language: lang.Rust,
	Kind:     KindLint,
	Commands: []Command{{Typed: "cargo clippy"}},
	Settings: []SettingsFile{{Format: FormatTOML, Names: []string{"clippy*.toml"}}},
	Flags:    Flags{Quiet: []string{"A", "cap-lints"}, Strict: []string{"D"}},
	OwnFlags: Flags{Switches: []string{"tests"}},
	Suppressions: Suppressions{
		Code: []string{
			`^# ! \[ allow `, // #![allow(dead_code)]
			`^# \[ allow (?:\w+ )*(?:warnings|unused|clippy :: (?:all|pedantic)) `,
		},
		CodeWords: []string{"allow"},
	},
}

var otherRustChecks = Tool{
	Name:     "other Rust checks",
	Language: lang.Rust,
	Commands: []Command{
		{Typed: "cargo check", Kind: KindTypes},
		{Typed: "cargo fmt", Kind: KindFormat},
		{Typed: "cargo build", Kind: KindBuild},
		{Typed: "cargo audit", Kind: KindAudit},
		{Typed: "cargo deny", Kind: KindAudit},
	},
	Actions: []Action{{Uses: "rustsec/audit-check", Command: "cargo audit"}},
}
