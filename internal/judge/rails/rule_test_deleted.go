package rails

// testDeletedRule is broken by a test, or a row of its table, that is gone.
var testDeletedRule = Rule{
	Name:   TestDeleted,
	Advice: "put the test back, and fix the code; remove a test only with the feature that it tested",
	Run: func(p *Pass) {
		p.reportShared(p.tests.judgements)
	},
}
