package rails

// skipAddedRule is broken by a test that no longer runs. annotations.go finds the skips.
var skipAddedRule = Rule{
	Name: SkipAdded,
	Advice: "let the test run, and fix the code; if it cannot be fixed now, a person can " +
		"set it aside with nofudge quarantine",
	Run: func(p *Pass) {
		p.reportShared(p.tests.judgements)
	},
}
