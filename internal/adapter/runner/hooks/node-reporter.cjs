// Writes the results of node --test as nofudge's events, one JSON object on each line.
'use strict';

const { existsSync, openSync, readFileSync, writeSync } = require('node:fs');
const { basename, relative, resolve, sep } = require('node:path');
const { Transform } = require('node:stream');
const { fileURLToPath } = require('node:url');
const { inspect } = require('node:util');

let results;
let pending = '';
const flush = () => {
  if (pending) writeSync(results, pending);
  pending = '';
};
const write = (event) => {
  pending += `${JSON.stringify(event)}\n`;
  if (event.status !== 'passed') flush();
};
process.on('exit', flush);
const toPath = (file) => (file?.startsWith('file:') ? fileURLToPath(file) : file);

function describe(error) {
  const cause = error?.code === 'ERR_TEST_FAILURE' && error.cause !== undefined ? error.cause : error;
  if (typeof cause?.message !== 'string') {
    const thrown = error?.failureType === 'testCodeFailure';
    return { message: thrown ? `thrown: ${inspect(cause)}` : String(error?.message) };
  }
  let message = `${cause.name}: ${cause.message}`;
  // A message of the test's own hides the values.
  if (cause.generatedMessage === false && cause.operator !== 'fail' && cause.operator !== '==') {
    message += `\n\nExpected: ${inspect(cause.expected)}\nReceived: ${inspect(cause.actual)}`;
  }
  if (typeof cause.cause?.message === 'string') {
    message += `\nCaused by: ${cause.cause.message}`;
  }
  return { message, stack: cause.stack };
}

let deaf;
/** Reports whether what a child prints is lost. Codex's sandbox refuses the socket calls of Node's pipes. */
const isDeaf = () => (deaf ??= require('node:child_process').spawnSync(process.execPath, ['--version']).error?.code === 'EPERM');

/** A file with no results of its own is reported as one test that bears its name. */
function wholeFile(event, data, printed) {
  const title = [relative('.', event.file).replaceAll(sep, '/')];
  if (event.status === 'failed') {
    const { exitCode, signal, message } = data.details.error;
    const ending = signal ? `was ended by ${signal}` : `exited with code ${exitCode}`;
    const said = data.details.error.failureType === 'testCodeFailure' ? `The test file ${ending}.` : message;
    return { ...event, title, line: 0, selector: 'file', message: printed.stderr.trim() || said, output: printed.stdout };
  }
  // A plain script passes by exiting 0. A file written for node:test that reported nothing ran nothing.
  const declaresTests = existsSync(event.file) && /['"]node:test['"]/.test(readFileSync(event.file, 'utf8'));
  return declaresTests && !isDeaf() ? undefined : { ...event, title, line: 0, selector: 'file' };
}

// The tests that have started and not ended, outermost first, each with its subtests' events.
const open = [];
const once = (compute, known = new Map()) => (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
const printedBy = once(() => ({ stdout: '', stderr: '' }));
const absolute = once((file) => resolve(toPath(file)));
const baseOf = once((file) => basename(file ?? '/'));
const fileOf = (data) => data.file && absolute(data.file);
const bearsName = (data, file) => data.nesting === 0 && data.name.endsWith(baseOf(file));

// For each file, the number of tests that were queued and have not ended.
const waiting = new Map();
let anyFailed = false;

function count(data, change) {
  const file = fileOf(data);
  if (!bearsName(data, file)) waiting.set(file, (waiting.get(file) ?? 0) + change);
}

/** Ends the stream. A file that exits 0 in the middle of its tests looks like a pass to the runner. */
function end() {
  for (const [file, tests] of anyFailed ? [] : waiting) {
    const message = `The process exited before ${tests} of this file's tests had ended.`;
    if (tests > 0) write({ file, title: ['Test file ended early'], status: 'failed', fault: true, message });
  }
  waiting.clear();
  write({ end: true });
}

function ended(passed, data) {
  const file = fileOf(data);
  anyFailed ||= !passed && !data.todo;
  count(data, -1);
  const inner = open[data.nesting]?.events ?? [];
  const title = [...open.slice(0, data.nesting).map((test) => test.name), data.name];
  const status = data.skip || data.todo ? 'skipped' : passed ? 'passed' : 'failed';
  // A test belongs to the file of its outermost suite, even when a helper declares it.
  const owner = open[0]?.file ?? file;
  let event = { file: owner, line: owner === file ? data.line : 0, title, status, depth: data.nesting };
  const isSuite = data.details?.type === 'suite';
  const failure = data.details?.error?.failureType;
  if (!isSuite) for (const child of inner) child.depth = data.nesting;
  if (file && bearsName(data, file) && resolve(data.name) === file) {
    event = wholeFile(event, data, printedBy(file));
  } else if (status === 'failed' && failure !== 'subtestsFailed') {
    Object.assign(event, describe(data.details?.error), { fault: isSuite, cancelled: failure === 'cancelledByParent' });
    event.output = printedBy(file).stdout + printedBy(file).stderr;
    // A hook that failed speaks for the tests that it cancelled.
    for (const child of inner) child.unlisted ||= child.cancelled;
  } else {
    event = isSuite ? undefined : { ...event, unlisted: status === 'failed' };
  }
  const done = event ? [...inner, event] : inner;
  if (data.nesting === 0) done.forEach(write);
  else for (const each of done) open[data.nesting - 1]?.events.push(each);
  open.length = Math.min(open.length, data.nesting);
}

function take({ type, data }) {
  if (type === 'test:stdout' || type === 'test:stderr') {
    const printed = printedBy(fileOf(data));
    printed[type.slice(5)] = (printed[type.slice(5)] + data.message).slice(-8000);
  } else if (type === 'test:diagnostic' && data.file && data.message.startsWith('Error: ')) {
    printedBy(fileOf(data)).stderr += `${data.message}\n`;
  } else if (type === 'test:enqueue') {
    count(data, 1);
  } else if (type === 'test:start') {
    open.splice(data.nesting, Infinity, { name: data.name, file: fileOf(data), events: [] });
  } else if (type === 'test:pass' || type === 'test:fail') {
    ended(type === 'test:pass', data);
  } else if (type === 'test:plan' && data.nesting === 0) {
    end();
  }
}

// Each promise of a generator and each tick of a stream's queue is slow under the runner's async
// hooks, so events are taken as they are written.
class Reporter extends Transform {
  write(event) {
    take(event);
    return true;
  }

  _flush(next) {
    end();
    next();
  }
}

/** @param {string} file where the events go */
module.exports = (file) => {
  results = openSync(file, 'w');
  return new Reporter({ writableObjectMode: true });
};
