import { h } from '../lib/dom.js';
import { records } from '../records.js';

export async function render() {
  const links = Object.entries(records).map(([path, title]) => h('li', {}, h('a', { href: `/${path}` }, title)));
  return [h('h1', {}, 'Records'), h('ul', {}, ...links)];
}
