// Usage: node list_and_call.js <v1|v2> <url> <key>. Prints what the TypeScript SDK sees, as JSON.
const [generation, url, key] = process.argv.slice(2);

async function load() {
  if (generation === "v2") {
    const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
    return [Client, StreamableHTTPClientTransport, { versionNegotiation: { mode: "auto" } }];
  }
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const http = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  return [Client, http.StreamableHTTPClientTransport, {}];
}

const [Client, Transport, options] = await load();
const client = new Client({ name: "test", version: "1" }, options);
const errors = [];
client.onerror = (error) => errors.push(String(error));
const transport = new Transport(new URL(url), {
  requestInit: { headers: { Authorization: `Bearer ${key}` } },
});
await client.connect(transport);
const seen = {
  revision: transport.protocolVersion,
  tools: (await client.listTools()).tools.map((tool) => tool.name),
  prompts: (await client.listPrompts()).prompts.length,
  overview: (await client.readResource({ uri: "ha-readonly://overview" })).contents[0].text,
  state: await client.callTool({ name: "get_entity_state", arguments: { entity_id: "sun.sun" } }),
  errors,
};
console.log(JSON.stringify(seen));
await client.close();
