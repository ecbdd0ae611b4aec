package fix

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nofudge/nofudge/internal/adapter/bundle"
	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/base/text"
)

const logName = "debug-loop.log.md"

func (d *driver) logPath() string { return cmp.Or(d.FeatureLog, d.dir()+"/"+logName) }

// reportPath is "" for a run that writes no report.
func (d *driver) reportPath() string {
	if d.Bundle == nil || !*cmp.Or(d.Bundle.ExportRunReport, new(true)) {
		return ""
	}
	return d.Bundle.Path(bundle.ReportFile)
}

// write stores a file of the run. Only a bundle or a chunk that the user named can lie outside the tree.
func (d *driver) write(name, content string) error {
	if !filepath.IsLocal(name) {
		return store.Replace(filepath.Join(d.repo.Root, name), []byte(content))
	}
	return d.session.Runs.Write(name, strings.NewReader(content))
}

// writeViews rewrites the files that show the journal.
func (d *driver) writeViews() error {
	log := renderLog(d.journal.Entries)
	err := d.write(d.dir()+"/"+logName, log)
	if d.FeatureLog != "" { // it holds the feature's earlier runs too
		marker := "<!-- run " + d.name + " -->\n"
		earlier, _ := d.session.Runs.Read(d.FeatureLog) // there may be none
		kept, _, found := strings.Cut(string(earlier), marker)
		if !found && kept != "" {
			kept += "\n"
		}
		err = errors.Join(err, store.Replace(filepath.Join(d.repo.Root, d.FeatureLog), []byte(kept+marker+log)))
	}
	if d.Chunk != "" {
		d.writeChunk()
	}
	if end := d.journal.Entries[len(d.journal.Entries)-1].End; end != nil && d.Bundle != nil {
		if d.reportPath() != "" {
			err = errors.Join(err, d.write(d.reportPath(), d.renderReport(*end)))
		}
		if *cmp.Or(d.Bundle.ExportPack, new(true)) {
			_, exportErr := d.export(*end)
			err = errors.Join(err, exportErr)
		}
	}
	return err
}

// renderReport writes run-report.md.
func (d *driver) renderReport(end Report) string {
	var b strings.Builder
	entries := d.journal.Entries
	fmt.Fprintf(&b, "# Run report\n\n- Started: %s\n- Took: %s\n- Worker: %s\n- Used: %s\n", entries[0].At.Format(time.RFC3339),
		text.Duration(entries[len(entries)-1].Elapsed), text.Code(entries[0].Start.Worker), end.Usage)
	for _, e := range entries {
		if p := e.Prepare; p != nil {
			fmt.Fprintf(&b, "- The %s, %s, exited %d; its output is in %s\n", p.Action, text.Code(p.Command), p.ExitCode, text.Code(p.Log))
		}
	}
	if writeResult(&b, &end); end.Iterations > 0 {
		b.WriteString("\n## Attempts\n")
	}
	for _, it := range iterations(entries) {
		a := it.attempt
		fmt.Fprintf(&b, "\n%d. %s\n", a.Number, text.Prose(it.outcome()))
		for _, fact := range [][2]string{{"Role", a.Role}, {"Model", a.Model}, {"Effort", a.Effort}, {"Hypothesis", a.Hypothesis}, {"Changed", text.Plural(len(a.Changed), "file")}} {
			if fact[1] != "" {
				fmt.Fprintf(&b, "   - %s: %s\n", fact[0], text.Prose(fact[1]))
			}
		}
		if it.measured != nil {
			fmt.Fprintf(&b, "   - Measured: %s\n", figure(it.measured.Value))
		}
		if a.Usage.Tokens != nil {
			fmt.Fprintf(&b, "   - Used: %s\n", a.Usage)
		}
	}
	if d.Bundle != nil {
		fmt.Fprintf(&b, "\n## Goal\n\n%s", text.Fence("markdown", text.Clip(d.Bundle.Goal, 2000)))
	}
	return d.session.Mask.Text(b.String())
}

// export writes what can be committed of a run: no secret, and no path of this machine.
func (d *driver) export(end Report) (files []string, err error) {
	meta, _ := json.MarshalIndent(map[string]any{ // it holds only text and numbers
		"v": 1, "loopRel": cmp.Or(d.Bundle, &bundle.Bundle{}).Dir, "complete": end.Verdict == result.Green, "status": end.Verdict,
		"completionReason": end.Reason, "iterations": end.Iterations, "exportedAt": time.Now().UTC().Truncate(time.Second),
	}, "", "  ")
	paths := []string{d.repo.Root, "."}
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		paths = append(paths, home, "~")
	}
	for _, file := range [][2]string{{"meta.json", string(meta) + "\n"}, {bundle.ReportFile, d.renderReport(end)}, {logName, renderLog(d.journal.Entries)}} {
		files = append(files, d.exportDir(d.name)+"/"+file[0])
		err = errors.Join(err, d.write(files[len(files)-1], strings.NewReplacer(paths...).Replace(d.session.Mask.Text(file[1]))))
	}
	return files, err
}

// Export writes the export of the last run, and returns the paths of its files.
func Export(request Request) ([]string, error) {
	repo, err := request.repo()
	if err != nil {
		return nil, err
	}
	r, err := lastRun(repo, true)
	if err = cmp.Or(err, r.missing("export")); err != nil {
		return nil, err
	}
	unlock, err := r.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	if ending(r.entries) == nil {
		return nil, errors.New("the last run has not ended; nofudge loop status shows where it stands")
	}
	d, err := r.reopen(request)
	defer d.close()
	if err != nil {
		return nil, err
	}
	files, err := d.export(*ending(r.entries))
	for i := range files {
		files[i] = relative(repo.Root, r.repo.Root, files[i])
	}
	return files, err
}
