// Writes the reference-data resources and their pages. The set-up runs it once, and deletes it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const RESOURCES = `
warehouses city:text capacity:count bonded:flag
carriers contact:text surcharge:cents tracked:flag
brands country:text margin:percent featured:flag
categories shelf:text position:count visible:flag
coupons campaign:text discount:percent minimumSpend:cents stackable:flag
gift-cards recipient:text balance:cents physical:flag
tax-rates region:text rate:percent compound:flag
price-lists market:text markup:percent wholesale:flag
return-reasons advice:text restockingFee:cents needsPhoto:flag
packaging-types material:text maxGrams:count unitCost:cents recyclable:flag
delivery-zones country:text transitDays:count baseFee:cents
pickup-points city:text lockers:count staffed:flag
payment-methods provider:text fee:percent refundable:flag
staff-roles department:text approvalLimit:cents canRefund:flag
stock-counts aisle:text expected:count counted:count signedOff:flag
transfers origin:text destination:text pallets:count
bundles theme:text pieces:count price:cents
campaigns channel:text budget:cents reach:count
newsletters subject:text recipients:count scheduled:flag
reviews author:text stars:count published:flag
support-tickets topic:text priority:count escalated:flag
warranties cover:text months:count price:cents
invoices payer:text amount:cents dueDays:count settled:flag
credit-notes reason:text amount:cents applied:flag
loyalty-tiers perk:text threshold:cents bonus:percent
subscriptions plan:text intervalDays:count price:cents paused:flag
storefronts market:text commission:percent live:flag
cost-centres owner:text budget:cents frozen:flag
size-charts fit:text sizes:count metric:flag
customs-codes heading:text duty:percent restricted:flag
supply-contracts partner:text minimumOrder:cents noticeDays:count
market-stalls city:text pitchFee:cents covered:flag`;

const NAMES = ['North', 'Coastal', 'Spring', 'Standard', 'Heritage', 'Express', 'Winter', 'Trade', 'Island'];
const TEXTS = ['Bergen', 'General', 'Porto', 'Retail', 'Leeds', 'Outlet', 'Gdansk'];
const STATES = [['draft', 'active', 'archived'], ['open', 'approved', 'closed'], ['planned', 'current', 'retired']];
const KINDS = {
  text: { type: 'string', bad: (v) => `typeof ${v} !== 'string' || ${v}.trim() === '' || ${v}.length > 120`, rule: 'text of at most 120 characters', sample: (n) => `'${TEXTS[n % TEXTS.length]}'` },
  count: { type: 'number', bad: (v) => `!Number.isInteger(${v}) || Number(${v}) < 0`, rule: 'a whole number', sample: (n) => 1 + ((n * 7) % 40) },
  cents: { type: 'number', bad: (v) => `!Number.isInteger(${v}) || Number(${v}) < 0`, rule: 'an amount in cents', sample: (n) => 250 + ((n * 775) % 20000) },
  percent: { type: 'number', bad: (v) => `typeof ${v} !== 'number' || ${v} < 0 || ${v} > 100`, rule: 'between 0 and 100', sample: (n) => 2 + ((n * 3) % 24) },
  flag: { type: 'boolean', bad: (v) => `typeof ${v} !== 'boolean'`, rule: 'true or false', sample: (n) => n % 3 !== 0 },
};

const capital = (text) => text[0].toUpperCase() + text.slice(1);
const camel = (text) => text.replace(/-(\w)/g, (_, letter) => letter.toUpperCase());
const label = (text) => capital(text.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`));
const lines = (items, line) => items.map(line).join('\n');

function write(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text.trimStart());
}

function cell({ name, kind }) {
  const value = `row.${name}`;
  return { cents: `money(${value})`, percent: `${value} + '%'`, flag: `(${value} ? 'Yes' : 'No')` }[kind] ?? value;
}

function control({ name, kind }) {
  if (kind === 'flag') return `{ type: 'checkbox', checked: record.${name} ?? false }`;
  if (kind === 'text') return `{ required: true, maxlength: 120, value: record.${name} ?? '' }`;
  return `{ type: 'number', min: 0, required: true, value: record.${name} ?? 0 }`;
}

function reading({ name, kind }) {
  if (kind === 'flag') return `controls.${name}.checked`;
  return kind === 'text' ? `controls.${name}.value.trim()` : `Number(controls.${name}.value)`;
}

const resources = RESOURCES.trim().split('\n').map((line, index) => {
  const [path, ...specs] = line.split(' ');
  const one = camel(path.replace(/ies$/, 'y').replace(/s$/, ''));
  const fields = ['name:text', ...specs].map((spec) => ({ name: spec.split(':')[0], kind: spec.split(':')[1] }));
  return { path, index, one, fields, Type: capital(one), title: label(camel(path)), noun: label(one).toLowerCase() };
});

for (const { path, index, one, fields, Type, title, noun } of resources) {
  const [first, second, last] = STATES[index % STATES.length];
  const measure = fields.find((field) => KINDS[field.kind].type === 'number').name;
  const sample = (row) => fields.slice(1).map((f, n) => `${f.name}: ${KINDS[f.kind].sample(index + row * 2 + n)}`).join(', ');

  write(`server/resources/${path}/model.ts`, `
import { HttpError } from '../../http/context';

export type ${Type}State = '${first}' | '${second}' | '${last}';

export interface ${Type}Input {
${lines(fields, (f) => `  ${f.name}: ${KINDS[f.kind].type};`)}
}

export interface ${Type} extends ${Type}Input {
  id: number;
  state: ${Type}State;
}

/** Checks what a form sent, and reports every problem at once. */
export function parse${Type}(input: Record<string, unknown>): ${Type}Input {
  const { ${fields.map((f) => f.name).join(', ')} } = input;
  const problems: string[] = [];
${lines(fields, (f) => `  if (${KINDS[f.kind].bad(f.name)}) {\n    problems.push('${label(f.name)} must be ${KINDS[f.kind].rule}');\n  }`)}
  if (problems.length > 0) throw new HttpError(422, problems.join('. '));
  return { ${fields.map((f) => f.name).join(', ')} } as ${Type}Input;
}

export const sample${Type}Rows: Omit<${Type}, 'id'>[] = [
${lines([0, 1, 2, 3, 4, 5], (row) => `  { name: '${NAMES[(index + row) % NAMES.length]} ${noun}', ${sample(row)}, state: '${[second, first, second, last][row % 4]}' },`)}
];
`);

  write(`server/resources/${path}/service.ts`, `
import { HttpError } from '../../http/context';
import { Table } from '../../services/table';
import { parse${Type}, sample${Type}Rows, type ${Type}, type ${Type}State } from './model';

const NEXT_STATE: Partial<Record<${Type}State, ${Type}State>> = { ${first}: '${second}', ${second}: '${last}' };

export class ${Type}Service {
  private table = new Table<${Type}>(sample${Type}Rows);

  list(query: URLSearchParams): { items: ${Type}[]; total: number } {
    return this.table.list(query);
  }

  get(id: string): ${Type} {
    return this.table.get(id);
  }

  create(input: Record<string, unknown>): ${Type} {
    const values = parse${Type}(input);
    this.checkName(values.name);
    return this.table.insert({ ...values, state: '${first}' });
  }

  update(id: string, input: Record<string, unknown>): ${Type} {
    const ${one} = this.get(id);
    if (${one}.state === '${last}') throw new HttpError(409, 'This ${noun} is ${last}');
    const values = parse${Type}({ ...${one}, ...input });
    this.checkName(values.name, ${one}.id);
    return this.table.update(id, values);
  }

  advance(id: string): ${Type} {
    const state = NEXT_STATE[this.get(id).state];
    if (!state) throw new HttpError(409, 'This ${noun} is already ${last}');
    return this.table.update(id, { state });
  }

  remove(id: string): void {
    if (this.get(id).state === '${second}') throw new HttpError(409, 'This ${noun} is still in use');
    this.table.remove(id);
  }

  summary(): { ${second}: number; highest${capital(measure)}: number } {
    const rows = this.table.all().filter((row) => row.state === '${second}');
    return { ${second}: rows.length, highest${capital(measure)}: Math.max(0, ...rows.map((row) => row.${measure})) };
  }

  private checkName(name: string, ownId?: number): void {
    const taken = this.table.all().some((row) => row.id !== ownId && row.name.toLowerCase() === name.toLowerCase());
    if (taken) throw new HttpError(409, 'Another ${noun} has that name');
  }
}
`);

  write(`server/resources/${path}/routes.ts`, `
import type { Router } from '../../http/router';
import { ${Type}Service } from './service';

export function ${one}Routes(router: Router): void {
  const service = new ${Type}Service();

  router.on('GET', '/api/${path}', (ctx) => service.list(ctx.url.searchParams));
  router.on('GET', '/api/${path}/summary', () => service.summary());
  router.on('GET', '/api/${path}/:id', (ctx) => service.get(ctx.params.id));
  router.on('POST', '/api/${path}', (ctx) => {
    const created = service.create(ctx.input);
    ctx.status = 201;
    ctx.headers.location = '/api/${path}/' + created.id;
    return created;
  });
  router.on('POST', '/api/${path}/:id/advance', (ctx) => service.advance(ctx.params.id));
  router.on('PATCH', '/api/${path}/:id', (ctx) => service.update(ctx.params.id, ctx.input));
  router.on('DELETE', '/api/${path}/:id', (ctx) => service.remove(ctx.params.id));
}
`);

  write(`web/pages/${path}/list.js`, `
import { api } from '../../lib/api.js';
import { h, ${fields.some((f) => f.kind === 'cents') ? 'money, ' : ''}searchForm, table } from '../../lib/dom.js';

const COLUMNS = {
  Name: (row) => h('a', { href: '/${path}/' + row.id }, row.name),
${lines(fields.slice(1), (f) => `  '${label(f.name)}': (row) => ${cell(f)},`)}
  State: (row) => row.state,
};

export async function render({ query }) {
  const { items, total } = await api.get('${path}', query);
  const summary = await api.get('${path}/summary');
  return [
    h('h1', {}, '${title}'),
    h('p', {}, \`\${total} found. \${summary.${second}} ${second} in all.\`),
    searchForm(query),
    items.length ? table(items, COLUMNS) : h('p', {}, 'No ${title.toLowerCase()} match'),
    h('a', { href: '/${path}/new' }, 'New ${noun}'),
  ];
}
`);

  write(`web/pages/${path}/edit.js`, `
import { api } from '../../lib/api.js';
import { h } from '../../lib/dom.js';

export async function render({ id }) {
  const isNew = id === 'new';
  const path = '${path}/' + id;
  const record = isNew ? {} : await api.get(path);
  const problem = h('p', { role: 'alert' });
  const controls = {
${lines(fields, (f) => `    ${f.name}: h('input', ${control(f)}),`)}
  };

  async function submit(change) {
    try {
      await change();
      location.assign('/${path}');
    } catch (error) {
      problem.textContent = error.message;
    }
  }

  function save(event) {
    event.preventDefault();
    const values = {
${lines(fields, (f) => `      ${f.name}: ${reading(f)},`)}
    };
    return submit(() => (isNew ? api.post('${path}', values) : api.patch(path, values)));
  }

  const advance = () => submit(() => api.post(path + '/advance', {}));
  const remove = () => submit(() => api.delete(path));
  const next = { ${first}: '${second}', ${second}: '${last}' }[record.state];

  return [
    h('h1', {}, isNew ? 'New ${noun}' : record.name),
    h(
      'form',
      { onsubmit: save },
${lines(fields, (f) => `      h('label', {}, '${label(f.name)} ', controls.${f.name}),`)}
      h('button', { disabled: record.state === '${last}' }, 'Save'),
    ),
    next ? h('button', { onclick: advance }, 'Mark as ' + next) : '',
    isNew ? '' : h('button', { onclick: remove }, 'Delete this ${noun}'),
    problem,
  ];
}
`);
}

write('server/resources/index.ts', `
import type { Router } from '../http/router';
${lines(resources, (r) => `import { ${r.one}Routes } from './${r.path}/routes';`)}

export function registerResources(router: Router): void {
${lines(resources, (r) => `  ${r.one}Routes(router);`)}
}
`);

write('web/records.js', `
export const records = {
${lines(resources, (r) => `  '${r.path}': '${r.title}',`)}
};
`);
