package triage

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/nofudge/nofudge/internal/adapter/forge"
	"github.com/nofudge/nofudge/internal/base/proc"
	"github.com/nofudge/nofudge/internal/base/store"
)

const codeQualityReport = store.RunsDir + "/gl-code-quality-report.json"

// Publish gives the failures and findings to the CI job that this process is part of, with the
// command's output as text. printed says that the job reads its annotations from the output. What
// could not be written is a warning, and leaves the verdict as it is.
func (in Input) Publish(root string, output func() string) (printed bool, warnings []error) {
	warn := func(what string, err error) {
		if err != nil {
			warnings = append(warnings, fmt.Errorf("%s was not written: %w", what, err))
		}
	}
	if forge.InGitLabJob() {
		warn("the code quality report", in.writeCodeQuality(root))
	}
	if printed = forge.InGitHubJob() && !proc.InWorker(); printed {
		warn("the job summary", forge.AddToSummary(output()))
	}
	return printed, warnings
}

func (in Input) writeCodeQuality(root string) error {
	runs, err := store.OpenRuns(root)
	if err != nil {
		return err
	}
	defer runs.Close()
	data, _ := json.Marshal(forge.CodeQuality(in.Annotate())) // it holds only text and numbers
	return runs.Write(codeQualityReport, bytes.NewReader(data))
}
