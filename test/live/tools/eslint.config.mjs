// Lints the hooks that nofudge loads into Node.
import js from '@eslint/js';

const globals = { process: 'readonly', URL: 'readonly', __dirname: 'readonly', __filename: 'readonly' };

export default [js.configs.recommended, { languageOptions: { globals } }];
