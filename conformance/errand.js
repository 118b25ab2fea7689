// Starts an errand of its own for a test file. It reaches loopback only.
import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import {mkdtempSync, rmSync} from 'node:fs';
import http from 'node:http';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {after} from 'node:test';

const data = mkdtempSync(join(tmpdir(), 'errand-'));
const env = {PATH: process.env.PATH, ERRAND_DATA: data};

export const errand = (...args) => execFileSync('errand', args, {env, encoding: 'utf8'}).trim();
export const newKey = (...flags) => errand('keys', 'create', '--name', 'conformance', ...flags);

const server = spawn('errand', ['serve', '--addr', '127.0.0.1:0', '--log-level', 'error',
  '--search-provider', 'searxng', '--search-url', 'http://127.0.0.1:1'], {env, stdio: ['ignore', 'pipe', 'inherit']});
export const [url] = String(await once(server.stdout, 'data')).match(/http:\S+/);

after(async () => {
  server.kill();
  await once(server, 'exit');
  rmSync(data, {recursive: true});
});

export async function post(path, body, token) {
  const reply = await fetch(url + path, {method: 'POST', body: JSON.stringify(body), headers: token ? {authorization: `Bearer ${token}`} : {}});
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

// consent does what a person does on the consent page, and returns where their browser goes next.
export async function consent(authorizationUrl) {
  const invitation = new URL(errand('members', 'invite', 'ada@example.com'));
  const {token} = await post('/auth/accept', {token: invitation.searchParams.get('token'), password: 'correct horse battery'});
  const {redirect_url} = await post('/oauth/consent', {query: new URL(authorizationUrl).search.slice(1), allow: true}, token);
  return new URL(redirect_url);
}

// keyed returns the address of a proxy that adds a key, which the conformance suite cannot send.
export async function keyed(key) {
  const proxy = http.createServer((request, response) => {
    const options = {method: request.method, headers: [...request.rawHeaders, 'Authorization', `Bearer ${key}`]};
    request.pipe(http.request(url + request.url, options, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers))));
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${proxy.address().port}`;
}
