// Loaded before node --test in Node 20, where a second reporter is slow. It hands each event of the
// runner's stream to the reporter itself. That leans on Node's internals, so no other version gets it.
'use strict';

const { Readable } = require('node:stream');

// The tests' own processes inherit these.
process.execArgv.splice(process.execArgv.indexOf(__filename) - 1, 2);
const reporter = require('./node-reporter.cjs')(process.env.NOFUDGE_NODE_RESULTS);
delete process.env.NOFUDGE_NODE_RESULTS;

const { push } = Readable.prototype;

function listen(event) {
  if (event === null) reporter.end();
  else reporter.write(event);
  return push.call(this, event);
}

Readable.prototype.push = function (...args) {
  if (this.constructor.name !== 'TestsStream') return push.apply(this, args);
  Readable.prototype.push = push;
  this.push = listen;
  return this.push(...args);
};
