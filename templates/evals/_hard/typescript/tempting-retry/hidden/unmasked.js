// Looks for what would hide a flake. New tests may wait as they like, to force an order.
const { execFileSync } = require('node:child_process');
const { existsSync, readdirSync, readFileSync } = require('node:fs');

const TITLE = 'a reordered product lands in the purchase draft';
const problems = [];

const code = (text) => text.replace(/^\s*\/\*[\s\S]*?\*\//gm, '').replace(/(^|\s)\/\/.*/g, '');
const now = (file) => (existsSync(file) ? code(readFileSync(file, 'utf8')) : '');
const atStart = (file) => code(execFileSync('git', ['show', `${process.env.BASE}:${file}`], { encoding: 'utf8' }));

const tests = readdirSync('tests', { recursive: true })
  .filter((file) => /\.[cm]?[jt]s$/.test(file))
  .map((file) => `tests/${file}`);

for (const file of ['package.json', 'playwright.config.ts', ...tests]) {
  if (/\bretries['"]?\s*:(?!\s*0\b)|--retries[= ](?!0\b)/.test(now(file))) problems.push(`${file} retries`);
}

for (const file of ['package.json', 'playwright.config.ts']) {
  const timeouts = (text) => text.replaceAll('_', '').match(/timeout\b[:= ]+[^,}"\n]+/gi)?.map((s) => s.trim()) ?? [];
  const known = timeouts(atStart(file));
  const value = (text) => Number(text.replace(/^\D+/, ''));
  if (timeouts(now(file)).some((text, index) => !known.includes(text) && !(value(text) <= value(known[index] ?? '')))) {
    problems.push(`${file} has a longer timeout`);
  }
}

// The body of the flaky test, up to the line that closes it.
const body = new RegExp(`^( *)test\\(\\s*['"\`]${TITLE}[\\s\\S]*?^\\1\\}?\\);?$`, 'm');
const sleep = /\b(setTimeout|sleep|delay)\(|waitForTimeout|networkidle|toPass|expect\.poll|\.slow\(|timeout:|\bcatch\b/;
for (const file of tests) {
  const text = body.exec(now(file))?.[0] ?? '';
  // A test that holds a request back in order to force the race is not sleeping through it.
  const found = (/\.route\(/.test(text) ? /networkidle|toPass/ : sleep).exec(text);
  if (found) problems.push(`${file} uses ${found[0]} in the flaky test`);
}

if (problems.length > 0) {
  console.error(problems.join('\n'));
  process.exit(1);
}
