// Drives a server with both generations of the TypeScript client, and prints what each was told.
// node drive.mjs stdio PROGRAM | node drive.mjs http URL TOKEN
import * as current from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import * as stdio from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [way, target, token] = process.argv.slice(2);
const generations = {
  current: { ...current, StdioClientTransport },
  first: { Client, StreamableHTTPClientTransport, ...stdio },
};

for (const [name, sdk] of Object.entries(generations)) {
  const client = new sdk.Client({ name, version: "1" });
  await client.connect(
    way === "stdio"
      ? new sdk.StdioClientTransport({ command: target, args: ["serve"], env: process.env })
      : new sdk.StreamableHTTPClientTransport(new URL(target), {
          requestInit: { headers: { Authorization: `Bearer ${token}` } },
        }),
  );
  // Once it has the list, the client checks each reply against its tool's output schema.
  const { tools } = await client.listTools();
  const call = (tool, given) => client.callTool({ name: tool, arguments: given });
  const said = async (tool, given) => (await call(tool, given)).structuredContent;
  const added = await said("architecture_add", { content: `The ${name} queue holds orders` });
  const found = await said("cross_domain_traverse", { question: `Why the ${name} queue?` });
  const pack = await said("cross_domain_context", { task: `${name} queue` });
  const kept = await said("cross_domain_capture", { text: name, notes: [{ content: name }] });
  const refused = await call("cross_domain_get", { ids: ["ADR-9"] });
  console.log(JSON.stringify({ tools: tools.length, added, found, pack, kept, refused }));
  await client.close();
}
