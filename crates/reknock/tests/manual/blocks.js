// The fenced blocks of a page. The words after a block's language tell the tests what a reader does with it:
//
//   sh                  runs it in the terminal for commands, which keeps its variables
//   sh terminal=NAME    presses Ctrl-C in that terminal, and runs it there
//   sh stop=NAME        presses Ctrl-C in that terminal first
//   sh until            runs it again until its output is as shown
//   sh manual           is not run, since it installs something
//   text                is part of the output of the block before it
//   text terminal=NAME  appears in that terminal
//   any other           is saved in the file that its first line names
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../../../clients/typescript/test/support/processes.js";

export const FENCED = /^ *```(\w*)(.*)\n([^]*?)^ *```$/gm;

export function blocksOf(page) {
  const markdown = readFileSync(join(ROOT, page), "utf8");
  return [...markdown.matchAll(FENCED)].map(([, language, words, text]) => {
    const options = words.split(" ").filter(Boolean).map((word) => word.split("="));
    const file = text.match(/^(?:\/\/|#) (\w+\.\w+)\n/)?.[1];
    return { language, text, file, ...Object.fromEntries(options.map(([name, value = true]) => [name, value])) };
  });
}
