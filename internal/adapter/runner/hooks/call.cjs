// Records that a test runner starts in this process. It mirrors begin and leave in shim.go.
'use strict';

const fs = require('fs');
const path = require('path');

const capture = path.dirname(__dirname);
const ours = (dir) => dir.includes('nofudge-run-');

function setOrUnset(name, value) {
  if (value) process.env[name] = value;
  else delete process.env[name];
}

function forgetPreload() {
  setOrUnset('NODE_OPTIONS', (process.env.NODE_OPTIONS || '').replace(/ ?--require "[^"]*nofudge-run-[^"]*"/g, ''));
}

/** Gives the user's own environment back, for the runner and all that it starts. */
function leave() {
  for (const name of ['PATH', 'PYTHONPATH']) {
    const dirs = (process.env[name] || '').split(path.delimiter);
    if (dirs.some(ours)) setOrUnset(name, dirs.filter((dir) => !ours(dir)).join(path.delimiter));
  }
  forgetPreload();
  delete process.env.NOFUDGE_SHIM_TRIED;
}

/**
 * Records the call, and applies the plan of a narrowed run.
 * @param {string} runner
 * @param {{version?: string, program?: string[]}} about
 * @returns {{args: string[], results: string}} the arguments to run with, and where the results go
 */
function begin(runner, about) {
  leave();
  const dir = fs.realpathSync(process.cwd());
  const asked = process.argv.slice(2);
  const planFile = path.join(capture, 'plan.json');
  const plan = fs.existsSync(planFile) ? JSON.parse(fs.readFileSync(planFile, 'utf8')) : [];
  const step = plan.find((s) => s.runner === runner && s.dir === dir && JSON.stringify(s.args || []) === JSON.stringify(asked));
  if (step && !step.with) process.exit(0);

  const name = path.join(capture, 'calls', `${Date.now()}-${process.pid}`);
  const env = Object.entries(process.env).map(([key, value]) => `${key}=${value}`);
  fs.writeFileSync(`${name}.call`, JSON.stringify({ runner, dir, args: asked, env, ...about }));
  if (fs.existsSync(path.join(capture, 'probe'))) process.exit(0);
  return { args: step ? step.with : asked, results: `${name}.results` };
}

/**
 * Finds an option, written as one word or two.
 * @param {string[]} args
 * @param {string[]} names
 * @returns {{value: string, others: string[]} | undefined} its value, and the arguments without it
 */
function findOption(args, names) {
  const at = args.findIndex((arg) => names.includes(arg.split('=')[0]));
  if (at < 0) return undefined;
  const joined = args[at].includes('=');
  return {
    value: joined ? args[at].slice(args[at].indexOf('=') + 1) : args[at + 1],
    others: [...args.slice(0, at), ...args.slice(at + (joined ? 1 : 2))],
  };
}

/** Sets the process's arguments, with the added ones after the given ones but before any "--". */
function runWith(args, added) {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  process.argv.splice(2, Infinity, ...args.slice(0, end), ...added, ...args.slice(end));
}

module.exports = { capture, forgetPreload, leave, begin, findOption, runWith };
