#!/bin/sh
# A request writes back only what it changed, over the latest stored state.
set -eu
node - <<'JS'
const fs = require('node:fs');
const file = 'server/middleware/sessions.ts';
const text = fs.readFileSync(file, 'utf8')
  .replace('    await next();\n', `    const before: Record<string, unknown> = structuredClone({ ...ctx.session });
    await next();
    const changed = Object.entries(ctx.session).filter(
      ([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key]),
    );
    const latest = (await store.load(id)) ?? emptySession();
`)
  .replace('save(id, ctx.session)', 'save(id, { ...latest, ...Object.fromEntries(changed) })');
fs.writeFileSync(file, text);
JS
