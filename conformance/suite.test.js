// The conformance scenarios that need no fixture tools, resources or prompts.
import assert from 'node:assert/strict';
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {test} from 'node:test';
import {consent, keyed, newKey, post, url} from './errand.js';

async function conformance(args, onOutput = () => {}) {
  const suite = spawn('conformance', args);
  let output = '';
  for (const stream of [suite.stdout, suite.stderr]) stream.on('data', (text) => onOutput(output += text));
  const [status] = await once(suite, 'close');
  const faults = output.match(/Error: .*/g) ?? [];
  const lacksFixtureTool = faults.length > 0 && faults.every((fault) => fault.includes('does not list the diagnostic tool'));
  assert.ok(status === 0 || lacksFixtureTool, faults.join('\n') || output);
}

const scenarios = {
  '2025-11-25': ['server-initialize', 'server-session-lifecycle', 'ping', 'tools-list', 'server-sse-multiple-streams', 'dns-rebinding-protection'],
  '2026-07-28': ['server-stateless', 'tools-list', 'server-sse-multiple-streams', 'dns-rebinding-protection', 'caching', 'http-header-validation'],
};
const endpoint = await keyed(newKey('--test')) + '/mcp';
for (const [revision, names] of Object.entries(scenarios)) {
  for (const name of names) {
    test(`${name} ${revision}`, () => conformance(['server', '--url', endpoint, '--scenario', name, '--spec-version', revision]));
  }
}

test('authorization server', async () => {
  const port = '18419';
  const {client_id} = await post('/oauth/register', {redirect_uris: [`http://127.0.0.1:${port}/callback`]});
  let visit;
  await conformance(['authorization', '--url', url, '--client-id', client_id, '--port', port, '--resource', url + '/mcp'], (output) => {
    const asked = output.match(/(http:\S+\/oauth\/authorize\?\S+)\s/);
    if (asked) visit ??= consent(asked[1]).then(fetch);
  });
  assert.ok(await visit);
});
