// Lints the hooks that nofudge loads into Node, and the probes.
import js from '@eslint/js';

const globals = { process: 'readonly', URL: 'readonly', __dirname: 'readonly', __filename: 'readonly' };

export default [js.configs.recommended, { languageOptions: { globals } }, { files: ['templates/evals/**/*.js', 'packaging/npm/bin/nofudge'], languageOptions: { sourceType: 'commonjs', globals: { console: 'readonly' } } }];
