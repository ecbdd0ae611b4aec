package audit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/catalog/tool"
	"github.com/nofudge/nofudge/internal/judge/stages"
)

// smoke judges whether something tries the product after it is deployed.
func (p *Project) smoke() Loop {
	tests := filter(p.Checks, p.isSmokeTest)
	for i, c := range tests {
		if c.Swallowed == nil && ignoresHTTPErrors(c) {
			tests[i].Swallowed = result.Say("curl-without-fail", "curl without --fail")
		}
	}
	withURL := filter(tests, func(c stages.Check) bool { return p.whyNoURL(c) == "" })
	switch {
	case len(withURL) > 0:
		return loopFrom(withURL, testsFirst)
	case len(tests) > 0:
		return loopOf(tests[0]).weak(p.whyNoURL(tests[0]))
	case slices.ContainsFunc(p.Checks, ships):
		return missing("nothing tries what was shipped")
	}
	return missing("no job deploys, and none tests a deployment")
}

// ignoresHTTPErrors reports whether a command is a curl that exits with 0 on an error page, in a job
// that does not look at the answer either.
func ignoresHTTPErrors(c stages.Check) bool {
	return c.Tool == "curl" && !matches(` -\w*f|--fail`, c.Command()) && !matches(`grep|http_code|jq `, c.Job.Text)
}

// isSmokeTest reports whether a command tries a deployment.
func (p *Project) isSmokeTest(c stages.Check) bool {
	const (
		smokeName = `(?i)smoke|health|post.?deploy|synthetic`
		// otherUseOfCurl matches a curl that sends something, fetches a tool, or tells Go's proxy of a release.
		otherUseOfCurl   = `POST|--data|-d |hook|download|\.(?:tar|zip|sh)\b|/@v/`
		undoesDeployment = `(?i)roll.?back|revert`
	)
	isOtherKind := ships(c) || isStatic(c) || c.Kind == tool.KindBuild || c.Kind == tool.KindAudit
	if c.Job == nil || isOtherKind || matches(undoesDeployment, c.Written) {
		return false
	}
	isNamedSo := matches(smokeName, c.Entry+" "+c.Written)
	if !p.followsDeployment(c) {
		return isNamedSo && matches(`(?i)deploy|smoke`, c.EntryFile)
	}
	loadsPage := c.Tool == "curl" && !matches(otherUseOfCurl, c.Command())
	return isNamedSo || loadsPage || isEndToEnd(c)
}

// followsDeployment reports whether an earlier job, or an earlier step of the same job, deploys.
func (p *Project) followsDeployment(c stages.Check) bool {
	return c.Job.FollowsDeploy || slices.ContainsFunc(p.Checks, func(other stages.Check) bool {
		inSameJob := other.EntryFile == c.EntryFile && other.Entry == c.Entry
		return ships(other) && inSameJob && other.File == c.File && other.Line < c.Line
	})
}

// whyNoURL says why a smoke test does not know where the deployment is, or returns "".
func (p *Project) whyNoURL(c stages.Check) string {
	if c.Job.Dangling != "" {
		return "it reads `" + c.Job.Dangling + "`, which no job or step declares, so its URL is empty"
	}
	if !matches(`(?i)https?://|\w*(?:url|host|domain|endpoint)\w*`, p.addressSources(c)) {
		return "nothing gives it the URL of the deployment"
	}
	return ""
}

// addressSources joins the texts that could give a smoke test its URL: its job, its command, the
// script that holds the command, and the settings at the top of the workflow.
func (p *Project) addressSources(c stages.Check) string {
	const (
		emptySetting  = `(?m)^\s*\w+: *(?:""|'')?$`
		filledSetting = `(?m)^ +\w+: \S.*`
		// localAddress matches "BASE_URL=http://localhost:3000", with the name of the variable.
		localAddress = `(?:\w+(?:: *|=)["']?)?https?://(?:localhost|127\.0\.0\.1)\S*`
		// curlWord is taken out because it ends in "url".
		curlWord = `\bcurl\b`
		variable = `\$\{?\w+`
	)
	sources := without(emptySetting, c.Job.Text) + c.Command()
	if c.File != c.EntryFile {
		sources += strings.Join(regexp.MustCompile(`https://\S+`).FindAllString(p.text(c.File), -1), " ")
	}
	aboveJobs, _, _ := strings.Cut(p.text(c.EntryFile), "\njobs:")
	sources += "\n" + strings.Join(regexp.MustCompile(filledSetting).FindAllString(aboveJobs, -1), "\n")
	sources = without(anyOf(curlWord, localAddress), sources)
	if strings.HasPrefix(c.EntryFile, ".github/") { // There a variable has a value only if the workflow gives it one.
		sources = without(variable, sources)
	}
	return sources
}
