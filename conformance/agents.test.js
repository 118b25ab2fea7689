// The coding agents' own programs, each calling a built-in tool and a function for a scripted model.
import assert from 'node:assert/strict';
import {execFile} from 'node:child_process';
import {mkdirSync, mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {dirname, join} from 'node:path';
import {test} from 'node:test';
import {promisify} from 'node:util';
import {newKey, url} from './errand.js';
import {scriptedModel} from './model.js';

const key = newKey('--test');
const headers = {Authorization: `Bearer ${key}`};
const {agents: [agent]} = await (await fetch(url + '/agents', {headers})).json();
const servers = {errand: `${url}/mcp`, shop: `${url}/agents/${agent.id}/mcp`};
const eachServer = (describe) => Object.fromEntries(Object.entries(servers).map(([name, address]) => [name, describe(address)]));

// Each has its telemetry and updates off, and a dead proxy for any host but loopback.
const deadProxy = 'http://127.0.0.1:1';
const offline = {HTTP_PROXY: deadProxy, HTTPS_PROXY: deadProxy, NO_PROXY: '127.0.0.1'};

const programs = {
  claude: (model) => ({
    args: ['-p', 'Look it up.', '--mcp-config', 'mcp.json', '--strict-mcp-config', '--allowedTools', 'mcp__errand,mcp__shop'],
    env: {ANTHROPIC_BASE_URL: model, ANTHROPIC_API_KEY: 'scripted', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1', ENABLE_TOOL_SEARCH: 'false'},
    files: {'mcp.json': JSON.stringify({mcpServers: eachServer((url) => ({type: 'http', url, headers}))})},
  }),
  codex: (model) => ({
    args: ['exec', '--skip-git-repo-check', 'Look it up.'],
    env: {ERRAND_KEY: key},
    files: {'.codex/config.toml': `
      model = "scripted"
      model_provider = "scripted"
      check_for_update_on_startup = false
      analytics.enabled = false
      features.plugins = false
      model_providers.scripted = {name = "scripted", base_url = "${model}/v1", wire_api = "responses"}
      ${Object.entries(servers).map(([name, url]) => `mcp_servers.${name} = {url = "${url}", bearer_token_env_var = "ERRAND_KEY", required = true}`).join('\n')}`},
  }),
  gemini: (model) => ({
    args: ['-p', 'Look it up.', '-m', 'gemini-2.5-flash'],
    env: {GOOGLE_GEMINI_BASE_URL: model, GEMINI_API_KEY: 'scripted', GEMINI_CLI_TRUST_WORKSPACE: 'true'},
    files: {'.gemini/settings.json': JSON.stringify({
      general: {enableAutoUpdate: false, enableAutoUpdateNotification: false},
      privacy: {usageStatisticsEnabled: false},
      telemetry: {enabled: false},
      security: {auth: {selectedType: 'gemini-api-key'}},
      mcpServers: eachServer((httpUrl) => ({httpUrl, headers, trust: true})),
    })},
  }),
};

for (const [program, setUp] of Object.entries(programs)) {
  test(program, async (t) => {
    const model = await scriptedModel([['search_companies', {query: 'a'}], ['check_order_status', {order_id: 'ORD-1001'}]]);
    const {args, env, files} = setUp(model.url);
    const home = mkdtempSync(join(tmpdir(), 'errand-agent-'));
    t.after(() => rmSync(home, {recursive: true, maxRetries: 5}));
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(home, name)), {recursive: true});
      writeFileSync(join(home, name), content);
    }
    const running = promisify(execFile)(program, args, {cwd: home, timeout: 180_000, env: {PATH: process.env.PATH, HOME: home, ...offline, ...env}});
    running.child.stdin.end();
    const {stdout, stderr} = await running;

    assert.match(stdout, /done/);
    assert.equal(model.results.length, 2, stderr);
    assert.match(model.results[0], /prospecting_stage/);
    assert.match(model.results[1], /shipped/i);
  });
}
