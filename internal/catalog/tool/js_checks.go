package tool

import "github.com/nofudge/nofudge/internal/catalog/lang"

var eslint = Tool{
	Name:         "eslint",
	Language:     lang.JS,
	Kind:         KindLint,
	Commands:     []Command{{Typed: "eslint"}},
	RulePackages: `eslint`,
	Settings: []SettingsFile{
		{Format: FormatList, Names: []string{"eslintignore"}},
		{Format: FormatYAML, Names: []string{"eslintrc*.yml", "eslintrc*.yaml"}},
		{Format: FormatCode, Names: []string{"eslintrc*", "eslint.config*"}},
	},
	PackageKey: "eslintconfig",
	Flags:      Flags{Selecting: []string{"ignore-pattern"}, Lenient: []string{"no-error-on-unmatched-pattern"}},
	OwnFlags:   Flags{Quiet: []string{"quiet"}},
	Suppressions: Suppressions{
		Wide: []string{
			`^/\*\s*eslint-disable(?:\s|\*)`,
			`^/\*\s*eslint [^*]*(?:off|: *0)`, // /* eslint no-console: off */
		},
		Bare:    []string{`^(?://|/\*)\s*eslint-disable(?:-next)?-line\s*(?:\*/)?$`},
		Narrow:  []string{anyComment + `eslint-disable`},
		Restore: []string{`eslint-enable`},
	},

	Keys: []Key{
		{Role: Exclusion, Names: "ignorepatterns globalignores"},
	},
}

var xo = Tool{
	Name:         "xo",
	Language:     lang.JS,
	Kind:         KindLint,
	Commands:     []Command{{Typed: "xo"}},
	RulePackages: `\bxo\b`,
	Settings:     []SettingsFile{{Format: FormatCode, Names: []string{"xo.config*"}}},
	PackageKey:   "xo",
}

var biome = Tool{
	Name:         "biome",
	Language:     lang.JS,
	Kind:         KindLint,
	Commands:     []Command{{Typed: "biome"}},
	RulePackages: `biome`,
	Settings:     []SettingsFile{{Format: FormatCode, Names: []string{"biome.json*"}}},
	Suppressions: Suppressions{Wide: []string{`^//\s*biome-ignore-all`}},
}

var oxlint = Tool{
	Name:         "oxlint",
	Language:     lang.JS,
	Kind:         KindLint,
	Commands:     []Command{{Typed: "oxlint"}},
	Suppressions: Suppressions{Wide: []string{`^/\*\s*oxlint-disable(?:\s|\*)`}},
}

var stylelint = Tool{
	Name:     "stylelint",
	Language: lang.JS,
	Kind:     KindLint,
	Commands: []Command{{Typed: "stylelint"}},
	Settings: []SettingsFile{{Format: FormatList, Names: []string{"stylelintignore"}}},
}

var prettier = Tool{
	Name:     "prettier",
	Language: lang.JS,
	Kind:     KindFormat,
	Commands: []Command{{Typed: "prettier"}},
	OwnFlags: Flags{Switches: []string{"c"}},
	Settings: []SettingsFile{{Format: FormatList, Names: []string{"prettierignore"}}},
}

var otherJSLinters = Tool{
	Name:         "other JavaScript linters",
	Language:     lang.JS,
	Kind:         KindLint,
	Commands:     []Command{{Typed: "standard"}, {Typed: "next lint"}, {Typed: "lint-staged"}, {Typed: "knip"}},
	Suppressions: Suppressions{Wide: []string{`^/\*\s*tslint:disable(?:\s|\*)`}},
}

var typescript = Tool{
	Name:     "tsc",
	Language: lang.JS,
	Kind:     KindTypes,
	Commands: []Command{{Typed: "tsc"}},
	Settings: []SettingsFile{{Format: FormatCode, Names: []string{"tsconfig*", "jsconfig*"}}},
	Flags:    Flags{Lenient: []string{"noCheck"}, Quiet: []string{"skipLibCheck"}},
	OwnFlags: Flags{NotSelecting: []string{"project"}},
	Suppressions: Suppressions{
		Wide:   []string{`^//\s*@ts-nocheck`},
		Bare:   []string{`^(?://|/\*+)\s*@ts-ignore`},
		Narrow: []string{anyComment + `@ts-expect-error`},
	},

	Keys: []Key{
		{
			Role: Strictness,
			Names: "strictnullchecks strictfunctiontypes strictpropertyinitialization strictbindcallapply " +
				"alwaysstrict noimplicitany noimplicitthis noimplicitreturns noimplicitoverride nounusedlocals " +
				"nounusedparameters nouncheckedindexedaccess nofallthroughcasesinswitch exactoptionalpropertytypes " +
				"useunknownincatchvariables checkjs noemitonerror",
		},
		{Role: OnByDefault, Names: "noimplicit*"},
		{Role: OutsideStrict, Names: "nounused*"},
		{Role: ForShipping, Under: "tsconfig.build tsconfig.lib tsconfig.cjs tsconfig.esm tsconfig.prod"},
		{Role: QuietSwitch, Names: "skiplibcheck nocheck suppressimplicitanyindexerrors", Values: "true"},
	},
}

var otherJSTypeCheckers = Tool{
	Name:     "other JavaScript type checkers",
	Language: lang.JS,
	Kind:     KindTypes,
	Commands: []Command{
		{Typed: "vue-tsc"}, {Typed: "svelte-check"}, {Typed: "tsd"}, {Typed: "tstyche"}, {Typed: "tsgo"},
		{Typed: "flow"},
	},
}

var nyc = Tool{
	Name:     "nyc",
	Language: lang.JS,
	Kind:     KindCoverage,
	Commands: []Command{{Typed: "nyc check-coverage"}},
	Settings: []SettingsFile{
		{Format: FormatYAML, Names: []string{"nycrc*.yml", "nycrc*.yaml"}},
		{Format: FormatCode, Names: []string{"nycrc*"}},
	},
	PackageKey:   "nyc",
	Suppressions: Suppressions{Wide: []string{`istanbul ignore file`}},
}

var c8 = Tool{
	Name:         "c8",
	Language:     lang.JS,
	Kind:         KindCoverage,
	Commands:     []Command{{Typed: "c8 check-coverage"}},
	Settings:     []SettingsFile{{Format: FormatCode, Names: []string{"c8rc*"}}},
	PackageKey:   "c8",
	Suppressions: Suppressions{Wide: []string{`[cv]8 ignore file`}},
}
