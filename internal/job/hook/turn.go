package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/nofudge/nofudge/internal/base/result"
	"github.com/nofudge/nofudge/internal/base/store"
	"github.com/nofudge/nofudge/internal/change"
)

// turnsKeptFor is how long the records of an idle conversation are kept.
const turnsKeptFor = 3 * 24 * time.Hour

// turn names the files that record one conversation's present turn, in one work tree. A turn opens at
// the first tool call after a prompt, and ends when the agent is allowed to stop.
type turn struct {
	// stem is the path of those files without their extensions.
	stem string
}

func (c *hookCall) turn() turn {
	conversation := result.Digest(c.Session) + result.Digest(c.Session, c.sender())
	return turn{stem: filepath.Join(recordsDir(c.repo), "turns", conversation)}
}

// idFile exists while the turn is open, and holds the host's id for it. It is small, since every tool
// call reads it. Its modification time is when the turn began.
func (t turn) idFile() string { return t.stem + ".id" }

// stateFile holds the turnState.
func (t turn) stateFile() string { return t.stem + ".start" }

// callsFile has a line for each tool call. It outlives the turn, to show later who made an edit.
func (t turn) callsFile() string { return t.stem + callsExtension }

// exportedFile holds the variables that switch git hooks off, in a shell that lives on between calls.
func (t turn) exportedFile() string { return t.stem + ".env" }

// turnState is what the stop hook needs to know about an open turn.
type turnState struct {
	Version int `json:"version"`
	// At is when the turn began.
	At time.Time `json:"at"`
	// Mark is the work tree as it was then. The turn's edits are the difference from it.
	Mark change.TreeState `json:"mark"`
	// Refusals counts the stops that were refused.
	Refusals int `json:"refusals"`
	// Refused is true from a refusal until the next tool call or stop.
	Refused bool `json:"refused"`
	// Carried counts the stops that the turn has outlasted, because a subagent's command was still running.
	Carried int `json:"carried,omitempty"`
}

// base names the commit at which the turn began, for a command that the user may run.
func (s turnState) base() string { return cmp.Or(s.Mark.Commit, "HEAD") }

// name returns the name under which the turn's findings are kept for `nofudge waive`. A turn that outlasts
// a stop gets a new name, so that its later findings do not replace the earlier ones.
func (t turn) name(state turnState) string {
	return fmt.Sprintf("%s-%d-%d", filepath.Base(t.stem), state.At.UnixNano(), state.Carried)
}

// beginTurn opens a new turn, unless the tool call belongs to the turn that is open. The notice is for
// the user, about a turn before it that was cut off.
func (c *hookCall) beginTurn() (notice string, err error) {
	if continues, err := c.continueOpenTurn(); continues {
		return "", err
	}
	notice = c.abandonTurn()
	t := c.turn()
	// The id is written first, so that a tree that is too large to record in time holds up only one call.
	// Appending to the file of calls makes the folder.
	if err := errors.Join(appendLine(t.callsFile(), ""), t.writeID(c.Turn)); err != nil {
		return notice, err
	}
	store.Expire(filepath.Dir(t.stem), turnsKeptFor)
	c.expireClaims()
	state := turnState{Version: 1, At: time.Now()}
	if state.Mark, err = change.NewTreeState(c.repo); err != nil {
		return notice, fmt.Errorf("this turn's edits will not be judged, since its start was not recorded: %w", err)
	}
	return notice, t.save(state)
}

// continueOpenTurn reports whether the tool call belongs to the open turn. If the host has given that
// turn a new id, it updates the records.
func (c *hookCall) continueOpenTurn() (continues bool, err error) {
	t := c.turn()
	id, err := os.ReadFile(t.idFile())
	if err != nil {
		return false, nil //nolint:nilerr // Without that file, no turn is open.
	}
	if c.Subagent {
		return true, nil
	}
	wasHeld := t.release()
	switch {
	case c.FollowsFalseStop:
		return c.continueAfterStop()
	case string(id) == c.Turn:
		return true, nil
	case wasHeld:
		return true, t.changeID(c.Turn)
	}
	return c.continueAfterStop()
}

// continueAfterStop goes on with the open turn if its last stop did not end it. Either the agent was not
// really stopping, or the stop was refused on a host that then gives the turn a new id.
func (c *hookCall) continueAfterStop() (continues bool, err error) {
	t := c.turn()
	state, isOpen := t.load()
	if !isOpen {
		return false, nil
	}
	renamedAfterRefusal := state.Refused && c.host.RenamesTurns
	if !c.FollowsFalseStop && !renamedAfterRefusal {
		return false, nil
	}
	state.Refused = false
	if c.FollowsFalseStop {
		state.Refusals = max(0, state.Refusals-1) // The agent was not stopping, so that refusal does not count.
	}
	return true, errors.Join(t.save(state), t.writeID(c.Turn))
}

// load returns false if no turn is open, or if its state cannot be read.
func (t turn) load() (turnState, bool) {
	var state turnState
	data, err := os.ReadFile(t.stateFile())
	if err != nil || json.Unmarshal(data, &state) != nil {
		return turnState{}, false
	}
	return state, state.Version == 1
}

func (t turn) save(state turnState) error {
	data, _ := json.Marshal(state) // It holds only text, numbers and times, so this cannot fail.
	return store.WriteAtomic(t.stateFile(), data)
}

// end closes the turn, if it is open.
func (t turn) end() {
	for _, name := range []string{t.idFile(), t.stateFile(), t.heldFile(), t.delegatedFile(), t.runningFile()} {
		_ = os.Remove(name)
	}
}

func (t turn) writeID(id string) error { return os.WriteFile(t.idFile(), []byte(id), 0o600) }

// changeID gives the open turn another id, and keeps the time at which it began.
func (t turn) changeID(id string) error {
	began := t.began()
	return errors.Join(t.writeID(id), os.Chtimes(t.idFile(), time.Time{}, began))
}

// began returns when the open turn began, or the zero time if none is open.
func (t turn) began() time.Time { return modifiedAt(t.idFile()) }
