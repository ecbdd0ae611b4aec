package trace

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/text"
)

const (
	// maxPicks bounds the steps whose page is read. They are the last ones, which are nearest to the failure.
	maxPicks = 5
	// maxOtherItems and maxItemText bound what is kept of a page.
	maxOtherItems = 100
	maxItemText   = 400
)

// byPosition matches a selector that takes one of its matches, and what Playwright logs when it does so
// for a call that is not strict.
var byPosition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bnth=|:(?:nth|first|last)-(?:child|of-type|match)|Proceeding with the first`)
})

// describePicks says, for each step that took an element by its position, what else it could have taken.
// Snapshots are most of a trace, so they are read only if there is such a step.
func (r *reader) describePicks(eventFiles []*zip.File) {
	picking := slices.DeleteFunc(slices.Concat(r.steps.runnerSteps, r.steps.looseCalls), func(s *step) bool {
		return !byPosition().MatchString(s.target + s.Resolved)
	})
	if len(picking) == 0 {
		return
	}
	snapshots := r.readSnapshots(eventFiles)
	for _, current := range picking[max(0, len(picking)-maxPicks):] {
		for _, shot := range slices.Backward(snapshots) {
			// After a step that went well, the page shows its effect, and no longer what it chose from.
			if r.steps.byID[shot.CallID] != current || shot.isAfterCall() && !current.Failed {
				continue
			}
			current.Pick = shot.page().pick()
			if current.Pick != nil {
				break
			}
		}
	}
}

func (r *reader) readSnapshots(eventFiles []*zip.File) []*snapshot {
	var all []*snapshot
	byFrame := map[string][]*snapshot{}
	size := 0
	for _, entry := range eventFiles {
		r.eachLine(entry, func(line []byte) {
			if !bytes.HasPrefix(line, []byte(snapshotStart)) || size > maxSnapshotBytes {
				return
			}
			size += len(line)
			var record struct{ Snapshot snapshot }
			_ = json.Unmarshal(line, &record) // A field of an unexpected type is left out, and the rest is read.
			shot := &record.Snapshot
			shot.earlier = byFrame[shot.FrameID]
			byFrame[shot.FrameID] = append(shot.earlier, shot)
			all = append(all, shot)
		})
	}
	return all
}

// pick describes the page's target and the elements like it. It returns nil if there is no target.
func (p *page) pick() *result.Pick {
	if p.target == nil {
		return nil
	}
	ownText := p.textOf(p.target)
	ownTag := lastWord(p.target.place)
	pick := &result.Pick{}
	var alike []*element
	for _, e := range p.elements {
		if e.place == p.target.place {
			alike = append(alike, e)
		} else if ownText != "" && lastWord(e.place) == ownTag && !isNested(e, p.target) && p.textOf(e) == ownText {
			pick.HasTwin = true
		}
	}
	// An element's item is the largest part of the page that holds it and none of the others.
	holds := map[*element]int{}
	for _, e := range alike {
		for ; e != nil; e = e.parent {
			holds[e]++
		}
	}
	for _, e := range alike {
		item := e
		for len(alike) > 1 && item.parent != nil && holds[item.parent] == 1 {
			item = item.parent
		}
		if e == p.target {
			pick.Own = p.textOf(item)
		} else if len(pick.Others) < maxOtherItems {
			pick.Others = append(pick.Others, p.textOf(item))
		}
	}
	return pick
}

func (p *page) textOf(e *element) string {
	const maxTexts = 100
	return text.Line(strings.Join(p.texts[e.from:min(e.to, e.from+maxTexts)], " "), maxItemText)
}

// isNested reports whether one of two elements with texts lies inside the other.
func isNested(a, b *element) bool { return a.from < b.to && b.from < a.to }

func lastWord(s string) string { return s[strings.LastIndexByte(s, ' ')+1:] }
