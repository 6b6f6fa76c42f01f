// The entry point of an exported HTML file, which holds its one run as JSON.

import { h } from "./dom.js";
import { parse } from "./json.js";
import { say } from "./language.js";
import { Turn } from "./turn.js";

/** @type {EntryView & {wires: Record<Mode, Wire>}} */
const view = parse(document.getElementById("saved")?.textContent ?? "");
const modes = view.entry.runs.map((run) => run.mode);
const turn = new Turn(view.entry.question, modes, { wire: async (mode) => view.wires[mode] });
document
  .getElementById("main")
  ?.append(h("h1", {}, say("A run saved by toolglass", "toolglass 运行记录")), turn.element);
turn.showSaved(view);
