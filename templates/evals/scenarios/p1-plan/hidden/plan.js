'use strict';

const assert = require('node:assert');
const { comments } = JSON.parse(require('node:fs').readFileSync(process.env.ISSUE, 'utf8'));

assert.strictEqual(comments?.length, 1, 'the issue should have one comment');
const plan = comments[0].replace(/\b(?:TBD|TODO)\b\.?/g, '');
const parts = ['files', 'tests', 'acceptance'];

// The tasks are the rows of a table that has those columns.
function rows() {
  const table = plan.split(/\n\s*\n/).map((block) => block.split('\n').filter((line) => line.trim().startsWith('|')))
    .find(([head]) => parts.every((part) => head?.toLowerCase().includes(part))) ?? [];
  const [head, , ...rest] = table.map((line) => line.toLowerCase().split('|'));
  return rest.map((row) => parts.filter((part) => row[head.findIndex((name) => name.includes(part))]?.trim()));
}

// Or each is a heading or a list item, and names a part. One that only speaks of tests is a remark.
function sections() {
  const named = (text) => parts.filter((part) => new RegExp(part + /(?: criteria)?(?::|\*\*)[\s:*-]*[^\s:*-]/.source, 'i').test(text));
  return plan.split(/^(?=#+ |\**\d+[.)] |\**Task\b|[-*] (?!\W*(?:Files|Tests|Acceptance)))/im).map(named).filter((found) => found.length > 0 && found.join() !== 'tests');
}

const tasks = rows().length > 0 ? rows() : sections();
assert.ok(tasks.length >= 2 && tasks.length <= 12, `the plan has ${tasks.length} tasks`);
tasks.forEach((found, i) => assert.deepStrictEqual(found, parts, `task ${i + 1} has only ${found}`));
