package tool

import "github.com/nofudge/nofudge/internal/catalog/lang"

// These runners of JavaScript give nofudge no result for each test.

var ava = Tool{
	Name:       "ava",
	Language:   lang.JS,
	Kind:       KindTests,
	Commands:   []Command{{Typed: "ava"}},
	StandsIn:   true,
	Settings:   []SettingsFile{{Format: FormatCode, Names: []string{"ava.config*"}}},
	PackageKey: "ava",
}

var tap = Tool{Name: "tap", Language: lang.JS, Kind: KindTests, Commands: []Command{{Typed: "tap"}}}

var tape = Tool{Name: "tape", Language: lang.JS, Kind: KindTests, Commands: []Command{{Typed: "tape"}}}

var jasmine = Tool{Name: "jasmine", Language: lang.JS, Kind: KindTests, Commands: []Command{{Typed: "jasmine"}}}

var karma = Tool{
	Name:     "karma",
	Language: lang.JS,
	Kind:     KindTests,
	Commands: []Command{{Typed: "karma"}},
	Settings: []SettingsFile{{Format: FormatCode, Names: []string{"karma.conf*"}}},
}

var reactScripts = Tool{
	Name:     "react-scripts",
	Language: lang.JS,
	Kind:     KindTests,
	Commands: []Command{{Typed: "react-scripts test"}},
}

var angular = Tool{
	Name:     "angular",
	Language: lang.JS,
	Kind:     KindTests,
	Commands: []Command{{Typed: "ng test", AuditedAsProgram: true, WordForWord: true}},
	OwnFlags: Flags{Selecting: []string{"include"}},
}

var cypress = Tool{
	Name:     "cypress",
	Language: lang.JS,
	Kind:     KindTests,
	Commands: []Command{{Typed: "cypress run"}},
	Actions:  []Action{{Uses: "cypress-io/github-action", Command: "cypress run"}},
	EndToEnd: true,
	Settings: []SettingsFile{{Format: FormatCode, Names: []string{"cypress.config*"}}},
	Signs:    Signs{Detects: []string{`window \. Cypress`}},

	Keys: []Key{
		{Role: RetryCount, Names: "runmode"},
		{Role: Inclusion, Names: "specpattern"},
		{Role: Exclusion, Names: "excludespecpattern"},
	},
}

var webdriverIO = Tool{
	Name:     "wdio",
	Language: lang.JS,
	Kind:     KindTests,
	Commands: []Command{{Typed: "wdio", WordForWord: true}},
	EndToEnd: true,
}

var testCafe = Tool{
	Name:     "testcafe",
	Language: lang.JS,
	Kind:     KindTests,
	Commands: []Command{{Typed: "testcafe", WordForWord: true}},
	EndToEnd: true,
}

var nightwatch = Tool{
	Name:     "nightwatch",
	Language: lang.JS,
	Kind:     KindTests,
	Commands: []Command{{Typed: "nightwatch", WordForWord: true}},
	EndToEnd: true,
}

var detox = Tool{
	Name:     "detox",
	Language: lang.JS,
	Kind:     KindTests,
	Commands: []Command{{Typed: "detox test", Name: "detox", AuditedAsProgram: true, WordForWord: true}},
	EndToEnd: true,
}
