// Writes the part of Playwright's JSON report that nofudge reads. The built-in reporter cannot be
// used: pointing it at a file would also move the project's own JSON report.
'use strict';

const fs = require('fs');
const path = require('path');

const chunks = (list) => list.filter((chunk) => typeof chunk === 'string').slice(-200).map((text) => ({ text }));
const error = (e) => ({ message: e.message, stack: e.stack, value: e.value, location: e.location });
const start = ({ status, startTime }) => ({ status, startTime });
const attempt = (result) => ({
  ...start(result),
  error: result.error && error(result.error),
  errors: result.errors.map(error),
  stdout: chunks(result.stdout),
  stderr: chunks(result.stderr),
  attachments: result.attachments.map(({ name, contentType, path: file }) => ({ name, contentType, path: file })),
});

// The values of a project's headers may be secrets, so only their names are written.
function project({ name, use }) {
  const { timezoneId, locale, viewport } = use;
  const headers = Object.keys(use.extraHTTPHeaders ?? {}).map((header) => [header, '']);
  return { name, use: { timezoneId, locale, viewport, extraHTTPHeaders: Object.fromEntries(headers) } };
}

function spec(test, rootDir) {
  const status = test.outcome();
  const red = status === 'unexpected' || status === 'flaky';
  const traced = test.results.some((result) => result.attachments.some(({ name }) => name === 'trace'));
  // Even a plain pass has its start, since it may have left something behind for a later test.
  const results = test.results.map(red || traced ? attempt : start);
  const { expectedStatus, annotations } = test;
  return {
    title: test.title,
    file: path.relative(rootDir, test.location.file),
    line: test.location.line,
    tags: test.tags,
    tests: [{ projectName: test.parent.project().name, expectedStatus, annotations, status, results }],
  };
}

function suite(node, rootDir) {
  return { title: node.title, specs: node.tests.map((test) => spec(test, rootDir)), suites: node.suites.map((inner) => suite(inner, rootDir)) };
}

module.exports = class {
  errors = [];

  constructor() {
    delete process.env.PW_TEST_REPORTER;
  }

  printsToStdio() {
    return false;
  }

  onBegin(config, root) {
    this.config = config;
    this.root = root;
  }

  onError(e) {
    this.errors.push(error(e));
  }

  onEnd() {
    const { configFile, rootDir, webServer, projects = [] } = this.config ?? {};
    const files = this.root ? this.root.suites.flatMap((project) => project.suites) : [];
    const config = { configFile, rootDir, webServer, filteredProjects: projects.map(project) };
    const report = { config, suites: files.map((file) => suite(file, rootDir)), errors: this.errors };
    fs.writeFileSync(globalThis[Symbol.for('nofudge')].results, JSON.stringify(report));
  }
};
