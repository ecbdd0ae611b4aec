// Package skills holds the skill pack.
package skills

import "embed"

// Pack has a folder for each skill.
//
//go:embed */SKILL.md */references
var Pack embed.FS
