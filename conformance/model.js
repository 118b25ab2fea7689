// A scripted model that speaks the streaming APIs of Anthropic, OpenAI (Responses) and Gemini on loopback.
// It makes the given tool calls in order, each once the one before has a result, and then says "done".
import {once} from 'node:events';
import http from 'node:http';
import {text} from 'node:stream/consumers';

const anthropic = {
  tools: (body) => body.tools ?? [],
  results: (body) => body.messages.flatMap((m) => m.content).filter((part) => part.type === 'tool_result'),
  events(call, id) {
    const usage = {input_tokens: 1, output_tokens: 1};
    const [content_block, delta] = call
      ? [{type: 'tool_use', id, name: call.name, input: {}}, {type: 'input_json_delta', partial_json: JSON.stringify(call.args)}]
      : [{type: 'text', text: ''}, {type: 'text_delta', text: 'done'}];
    return [
      {type: 'message_start', message: {id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage}},
      {type: 'content_block_start', index: 0, content_block},
      {type: 'content_block_delta', index: 0, delta},
      {type: 'content_block_stop', index: 0},
      {type: 'message_delta', delta: {stop_reason: call ? 'tool_use' : 'end_turn'}, usage},
      {type: 'message_stop'},
    ];
  },
};

const openai = {
  tools: (body) => (body.tools ?? []).flatMap((tool) => tool.tools?.map((inner) => ({...inner, namespace: tool.name})) ?? tool),
  results: (body) => body.input.filter((item) => item.type === 'function_call_output'),
  events(call, id) {
    const item = call
      ? {type: 'function_call', call_id: id, name: call.name, namespace: call.namespace, arguments: JSON.stringify(call.args)}
      : {type: 'message', role: 'assistant', content: [{type: 'output_text', text: 'done'}]};
    const usage = {input_tokens: 1, output_tokens: 1, total_tokens: 2};
    return [{type: 'response.created', response: {id}}, {type: 'response.output_item.done', item}, {type: 'response.completed', response: {id, usage}}];
  },
};

const gemini = {
  tools: (body) => (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []),
  results: (body) => body.contents.flatMap((content) => content.parts).filter((part) => part.functionResponse),
  events(call) {
    // Gemini CLI adds this argument to every tool's schema, so its model sends it.
    const part = call ? {functionCall: {name: call.name, args: {...call.args, wait_for_previous: true}}} : {text: 'done'};
    return [{candidates: [{content: {role: 'model', parts: [part]}, finishReason: 'STOP'}]}];
  },
};

const apis = [['/messages', anthropic], ['/responses', openai], [':streamGenerateContent', gemini]];

// scriptedModel returns its address, and the tool results of the longest conversation that it was sent, as text.
export async function scriptedModel(calls) {
  const model = {results: []};
  const server = http.createServer(async (request, response) => {
    const [, api] = apis.find(([ending]) => request.url.split('?')[0].endsWith(ending)) ?? [];
    if (!api || request.method !== 'POST') return response.writeHead(404).end('{}');
    const body = JSON.parse(await text(request));
    const results = api.results(body);
    if (results.length > model.results.length) model.results = results.map((result) => JSON.stringify(result));
    const [wanted, args] = calls[results.length] ?? [];
    const tool = wanted && api.tools(body).find(({name}) => name?.endsWith(wanted));
    response.writeHead(200, {'content-type': 'text/event-stream'});
    for (const event of api.events(tool && {...tool, args}, `call_${results.length}`)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  model.url = `http://127.0.0.1:${server.address().port}`;
  return model;
}
