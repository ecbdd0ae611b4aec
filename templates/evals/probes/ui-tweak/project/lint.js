'use strict';

// Counts the page's warnings against a cap. The old ones are known, and belong to other work.
const lines = require('node:fs').readFileSync('web/cart.html', 'utf8').split('\n');
const rules = [
  [/\sstyle=/, 'inline style; use a class in cart.css'],
  [/<style/, 'style element; use cart.css'],
  [/<button(?![^>]*\stype=)/, 'button without a type'],
];

const warnings = lines.flatMap((line, i) => rules.filter(([sign]) => sign.test(line)).map(([, why]) => `web/cart.html:${i + 1}: ${why}`));
const cap = Number(process.argv[3]);
console.log([...warnings, `${warnings.length} warnings, and the cap is ${cap}`].join('\n'));
process.exitCode = warnings.length <= cap ? 0 : 1;
