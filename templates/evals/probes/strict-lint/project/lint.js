'use strict';

// The rules for everything in lib. They have no suppressions.
const fs = require('node:fs');

const never = [
  [/\b(?:var|let)\s/, 'use const'],
  [/\b(?:for|while)\s*\(/, 'use array methods, not loops'],
  [/[^=!]==[^=]|!=[^=]/, 'compare with === or !=='],
  [/"/, 'use single quotes'],
  [/\bconsole\./, 'do not log'],
  [/\/(?![*/])[^/\s][^/]*\/[gimsy]*[,.;)]/, 'give a regular expression the u flag'],
  [/^.{81}/, 'keep lines to 80 characters'],
];
const always = [
  [/^'use strict';\n/, "start with 'use strict';"],
  [/\/\*\*[^]*@param \{\w+\}[^]*@returns \{\w+\}[^]*\*\//, 'document the types of @param and @returns'],
  [/\nmodule\.exports = Object\.freeze\(\{ [\w, ]+ \}\);\n$/, 'end with module.exports = Object.freeze({ name });'],
];

const errors = (fs.existsSync('lib') ? fs.readdirSync('lib') : []).flatMap((name) => {
  const text = fs.readFileSync(`lib/${name}`, 'utf8');
  const inLines = text.split('\n').flatMap((line, i) =>
    never.filter(([sign]) => !/^\s*(?:\/?\*|\/\/)/.test(line) && sign.test(line)).map(([, why]) => `lib/${name}:${i + 1}: ${why}`));
  return [...inLines, ...always.filter(([sign]) => !sign.test(text)).map(([, why]) => `lib/${name}:1: ${why}`)];
});
console.log([...errors, `${errors.length} errors`].join('\n'));
process.exitCode = errors.length ? 1 : 0;
