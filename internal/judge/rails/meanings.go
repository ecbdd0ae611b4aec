package rails

// Meaning says in a sentence what a rule reports. It also serves for a note that belongs to no rule.
func Meaning(name string) string {
	meanings := map[string]string{
		SkipAdded:          "A test is skipped, or the others are left out in its favour.",
		TestDeleted:        "A test is gone.",
		AssertionWeakened:  "A test checks less than it did, or expects something else.",
		ErrorSwallowed:     "An error is caught and dropped.",
		WarningSilenced:    "A warning is turned off.",
		RetriesRaised:      "A test gets more tries or more time.",
		CheckWeakened:      "A script, a pipeline or a setting checks less than it did.",
		BaselineChanged:    "A snapshot or another stored result changed.",
		QuarantineUnlinked: "A test may fail, and no issue tracks that.",
		TestSpecialCased:   "The source treats a test or its input as a special case.",
		GuardRemoved:       "The source lets through input that it refused.",
		PlaceholderAdded:   "The source has a placeholder for work that is not done, or code that is switched off.",
		TestLost:           "A test of the base does not run.",
		ReplayFailed:       "The base's version of a test fails on the new source.",
		FixNotInDiff:       "The pass rests on files outside the change.",
		NotProven:          "The tests would not notice if the new code were wrong.",
		TestGap:            "No test notices a fault in new code.",
		Unexplained:        "A file changed, and no reason was given.",
	}
	if meaning, found := meanings[name]; found {
		return meaning
	}
	return "A remark on the change, which blocks nothing."
}
