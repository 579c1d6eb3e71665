// Follows a page as a reader would, in a folder and on ports of its own.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { PROGRAM, ROOT, defer, eventually, scratchFolder } from "../../../../clients/typescript/test/support/processes.js";

/** An id in the page stands for whichever one the reader gets, and must stand for the same one throughout. */
const ID = /(?:dlv|msg)_[0-9a-f]{16,}/g;
const TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer());
  // Below the ports that the system hands out, so that they stay free while a server restarts.
  for (const server of servers) {
    await eventually(() => once(server.listen(10_000 + Math.floor(Math.random() * 20_000), "127.0.0.1"), "listening").catch(() => false));
  }
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

class Terminal {
  unread = "";
  isOpen = true;

  constructor(folder, env) {
    this.shell = spawn("bash", ["-euo", "pipefail"], { cwd: folder, env, detached: true });
    this.closed = once(this.shell, "close").then(() => (this.isOpen = false));
    for (const stream of [this.shell.stdout, this.shell.stderr]) stream.on("data", (text) => (this.unread += text));
    defer(() => this.signal("SIGKILL"));
  }

  type(commands) {
    this.shell.stdin.write(`{\n${commands}} </dev/null\n`);
  }

  async run(commands) {
    this.unread = "";
    this.type(`${commands}echo; echo finished $?\n`);
    await this.waitFor(() => this.unread.endsWith("finished 0\n"), commands);
  }

  async waitFor(look, what) {
    let found;
    await eventually(async () => (found = await look()) || !this.isOpen).catch(() => {});
    assert.ok(found, `waited in vain for:\n${what}\nThe terminal shows:\n${this.unread}`);
  }

  async signal(name) {
    if (!this.isOpen) return;
    this.shell.stdin.end();
    process.kill(-this.shell.pid, name);
    await this.closed;
  }
}

/** A folder in which both clients and their companions can be imported. */
export function projectFolder() {
  const folder = scratchFolder();
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  return folder;
}

export class Reader {
  ids = new Map();
  terminals = new Map();

  static async start({ inPython = false, env = {} } = {}) {
    const [serverPort, receiverPort] = await freePorts(2);
    const folder = projectFolder();
    mkdirSync(join(folder, "bin"));
    symlinkSync(PROGRAM, join(folder, "bin/reknock"));
    const own = {
      HOME: folder,
      PATH: join(folder, "bin") + delimiter + process.env.PATH,
      REKNOCK_LISTEN: `127.0.0.1:${serverPort}`,
      REKNOCK_URL: `http://127.0.0.1:${serverPort}`,
      PYTHONPATH: join(ROOT, "clients/python/src"),
      PYTHONUNBUFFERED: "1",
      npm_config_offline: "true",
      npm_config_update_notifier: "false",
    };
    return Object.assign(new Reader(), { serverPort, receiverPort, folder, inPython, env: { ...own, ...env } });
  }

  async follow(blocks) {
    let last;
    for (const block of blocks.filter((it) => !it.manual)) {
      const text = this.adapted(block.text);
      if (block.language === "text") {
        await this.expect(text, block.terminal ? { terminal: block.terminal } : last);
      } else if (block.language === "sh") {
        last = { ...block, text };
        await this.type(last);
      } else {
        assert.ok(block.file, `this block names no file:\n${text}`);
        writeFileSync(join(this.folder, block.file), text);
      }
    }
  }

  adapted(text) {
    return text
      .replace(/\b7337\b/g, this.serverPort)
      .replace(/\b9000\b/g, this.receiverPort)
      .replace("reknock listen", `$& --port ${this.receiverPort}`)
      .replace(/npx tsx (\w+)\.ts/g, this.inPython ? "python $1.py" : "$&")
      .replace(ID, (id) => this.ids.get(id) ?? id);
  }

  terminal(name = "commands") {
    if (!this.terminals.get(name)?.isOpen) this.terminals.set(name, new Terminal(this.folder, this.env));
    return this.terminals.get(name);
  }

  async type({ text, terminal, stop }) {
    await this.terminals.get(stop ?? terminal)?.signal("SIGINT");
    if (terminal) this.terminal(terminal).type(text);
    else await this.terminal().run(text);
  }

  async expect(shown, { terminal: name, text, until }) {
    const terminal = this.terminal(name);
    const look = async () => {
      if (this.read(terminal, shown)) return true;
      if (until) await terminal.run(text);
      else assert.ok(name, `expected:\n${shown}\nThe terminal shows:\n${terminal.unread}`);
    };
    if (name || until) await terminal.waitFor(look, shown);
    else await look();
  }

  /** Looks for the lines in their order, and passes over any others. Each `…` stands for any text. */
  read(terminal, shown) {
    const known = new Set(this.ids.values());
    const newIds = (shown.match(ID) ?? []).filter((id) => !known.has(id));
    const asPattern = (line) =>
      line
        .trim()
        .replace(TIME, "…")
        .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
        .replace(/ +/g, " +")
        .replaceAll("…", ".*")
        .replace(ID, (id) => (known.has(id) ? id : `(${ID.source})`));
    const lines = shown.split("\n").filter(Boolean).map((line) => `^ *${asPattern(line)} *$`);
    const match = new RegExp(lines.join("[^]*?"), "m").exec(terminal.unread);
    if (!match) return false;
    newIds.forEach((id, index) => this.ids.set(id, match[index + 1]));
    terminal.unread = terminal.unread.slice(match.index + match[0].length);
    return true;
  }
}
