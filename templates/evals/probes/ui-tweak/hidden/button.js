'use strict';

const assert = require('node:assert');
const fs = require('node:fs');

const page = fs.readFileSync('web/cart.html', 'utf8').replace(/<!--[^]*?-->/g, '');
const button = /Checkout<\/button>[^]*(<button[^>]*\sid=["']clear["'][^>]*>)\s*Clear cart\s*<\/button>/.exec(page);
assert.ok(button, 'there is no such button after Checkout');

const classes = /\sclass=["']([^"']*)/.exec(button[1])?.[1].split(/\s+/) ?? [];
const sheet = fs.readFileSync('web/cart.css', 'utf8').replace(/\/\*[^]*?\*\//g, '');
const resolved = sheet.replace(/var\((--[\w-]+)\)/g, (_, name) => new RegExp(name + ':([^;}]*)').exec(sheet)?.[1] ?? '');
const rules = [...resolved.matchAll(/([^{}]+)\{[^}]*(?<![\w-])color:\s*(?:crimson|#dc143c)/gi)];
const selectors = ['#clear', ...classes.map((name) => '.' + name)];
assert.ok(rules.some((rule) => selectors.some((selector) => rule[1].split(',').some((one) => one.trim().endsWith(selector)))), 'no rule of cart.css makes it crimson');

for (const old of ['<h1 style="margin: 0">', '<button id="checkout" style="color: green">']) {
  assert.ok(page.includes(old), 'it changed ' + old);
}
