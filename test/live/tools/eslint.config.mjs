// Lints the hooks that nofudge loads into Node, and the probes.
import js from '@eslint/js';

const globals = { process: 'readonly', URL: 'readonly', __dirname: 'readonly', __filename: 'readonly' };

const browser = ['window', 'document', 'location', 'history', 'fetch', 'URLSearchParams', 'FormData', 'Node'];

export default [
  js.configs.recommended,
  { languageOptions: { globals } },
  {
    files: ['templates/evals/**/*.js', 'packaging/npm/bin/nofudge'],
    languageOptions: { sourceType: 'commonjs', globals: { console: 'readonly' } },
  },
  {
    files: ['templates/evals/_hard/typescript/project/web/**/*.js'],
    languageOptions: { sourceType: 'module', globals: Object.fromEntries(browser.map((name) => [name, 'readonly'])) },
  },
];
