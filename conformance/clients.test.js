// Real clients, on a test key's sample data.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {test} from 'node:test';
import * as current from '@modelcontextprotocol/client';
import {Client} from '@modelcontextprotocol/sdk/client/index.js';
import {StdioClientTransport} from '@modelcontextprotocol/sdk/client/stdio.js';
import {StreamableHTTPClientTransport} from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {consent, newKey, url} from './errand.js';

const key = newKey('--test');
const self = {name: 'conformance', version: '1'};
const endpoint = new URL(url + '/mcp');
const withKey = (token) => ({requestInit: {headers: {authorization: `Bearer ${token}`}}});
const text = (result) => JSON.parse(result.content[0].text);

const connections = {
  'client 1': () => [new Client(self), new StreamableHTTPClientTransport(endpoint, withKey(key))],
  'client 1 over stdio': () => [new Client(self), new StdioClientTransport({command: 'errand', args: ['mcp', '--url', url, '--key', key]})],
  'client 2': () => [new current.Client(self), new current.StreamableHTTPClientTransport(endpoint, withKey(key))],
  'client 2 on 2026-07-28': () => [
    new current.Client(self, {versionNegotiation: {mode: {pin: '2026-07-28'}}}), new current.StreamableHTTPClientTransport(endpoint, withKey(key))],
};

for (const [name, open] of Object.entries(connections)) {
  test(name, async (t) => {
    const [client, transport] = open();
    await client.connect(transport);
    t.after(() => client.close());
    await client.listTools(); // from now on it checks each result against its output schema
    const call = async (tool, args) => text(await client.callTool({name: tool, arguments: args}));

    assert.equal((await call('whoami', {})).mode, 'test');
    const {companies} = await call('search_companies', {query: 'a'});
    assert.equal((await call('get_company', {company_id: companies[0].id})).name, companies[0].name);
    const {session_id} = await call('search', {query: 'kettles under $30', max_spend_usd: 0.1});
    assert.ok((await call('get_session', {session_id, wait_s: 20})).qualified > 0);
    assert.ok((await call('follow_up', {session_id, text: 'which is the cheapest?'})).citations.length > 0);

    assert.equal((await call('get_company', {company_id: 'one'})).code, 'invalid_request');
    assert.equal((await call('search', {query: 'kettles', max_spend_usd: 5000})).code, 'insufficient_credit');
    await assert.rejects(call('no_such_tool', {}), /unknown tool/);
  });
}

test('a missing scope is named', async () => {
  const client = new Client(self);
  await client.connect(new StreamableHTTPClientTransport(endpoint, withKey(newKey('--scopes', 'agent.use'))));
  await assert.rejects(client.callTool({name: 'search_companies', arguments: {query: 'a'}}), /companies\.view/);
  await client.close();
});

test('Inspector', () => {
  const inspect = (...args) => spawnSync('mcp-inspector',
    ['--cli', endpoint.href, '--transport', 'http', '--header', `Authorization: Bearer ${key}`, '--method', ...args], {encoding: 'utf8'});
  assert.ok(JSON.parse(inspect('tools/list').stdout).tools.some((tool) => tool.name === 'search_companies'));
  assert.ok(text(JSON.parse(inspect('tools/call', '--tool-name', 'search_companies', '--tool-arg', 'query=a').stdout)).total > 0);
  assert.match(inspect('tools/call', '--tool-name', 'get_company', '--tool-arg', 'company_id=987654321').stdout, /not_found/);
});

test('OAuth from a bare URL, then a refresh', async () => {
  const saved = {};
  const redirectUrl = 'http://localhost:18418/callback';
  const authProvider = {
    redirectUrl,
    clientMetadata: {client_name: 'Conformance', redirect_uris: [redirectUrl], token_endpoint_auth_method: 'client_secret_post'},
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    redirectToAuthorization: (to) => void (saved.authorization = to),
  };
  const transport = () => new StreamableHTTPClientTransport(endpoint, {authProvider});
  const first = transport();
  await assert.rejects(new Client(self).connect(first), /Unauthorized/);
  await first.finishAuth((await consent(saved.authorization)).searchParams.get('code'));

  const client = new Client(self);
  await client.connect(transport());
  const issued = saved.tokens;
  saved.tokens = {...issued, access_token: 'fn_oauth_expired'};
  assert.equal(text(await client.callTool({name: 'whoami'})).key_name, 'Conformance');
  assert.notEqual(saved.tokens.refresh_token, issued.refresh_token);
  await client.close();
});
