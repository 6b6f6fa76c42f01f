// One question with its sides, their figures compared, and what can be done with it afterwards.

import { button, fill, h, problem } from "./dom.js";
import { moment, say } from "./language.js";
import { replay } from "./replay.js";
import { Side } from "./side.js";
import { tag } from "./steps.js";

const SLACK_PIXELS = 160; // text that streams in moves the end down between steps

export class Turn {
  /**
   * @param {string} question
   * @param {Mode[]} modes
   * @param {Backend} backend
   */
  constructor(question, modes, backend) {
    this.backend = backend;
    this.sides = new Map(modes.map((mode) => [mode, new Side(mode, backend)]));
    /** @type {Map<Mode, Finished>} */
    this.endings = new Map();
    this.banner = h("div", { class: "banner" });
    this.pairs = h("div", { class: "pairs" });
    this.foot = h("div", { class: "turn-foot" });
    this.skipReplay = () => {};
    const sides = h(
      "div",
      { class: "sides" },
      [...this.sides.values()].map((side) => side.element),
    );
    this.element = h(
      "article",
      { class: "turn" },
      h("h2", { class: "unseen" }, question.slice(0, 200)),
      this.banner,
      this.pairs,
      sides,
      this.foot,
    );
  }

  /** @param {SideEvent & {side: Mode}} event */
  apply(event) {
    this.draw(event.side, event);
    if (event.type !== "finished") return;
    this.endings.set(event.side, event);
    if (event.pairs) fill(this.pairs, event.pairs.map(pairView));
    if (event.unsaved) fill(this.banner, problem(event.unsaved));
    if (this.endings.size < this.sides.size) return;
    const replays = [
      button(say("Replay", "回放"), () => this.replay(false), "small"),
      button(say("Step by step", "逐步回放"), () => this.replay(true), "small"),
    ];
    fill(
      this.foot,
      h("span", { class: "note" }, `${event.run.model} · ${moment(event.run.started_at)}`),
      h("span", { class: "row" }, replays, this.backend.actions),
    );
  }

  /**
   * Keeps the newest step in sight, unless the reader has scrolled away from it.
   * @param {Mode} mode
   * @param {SideEvent} event
   */
  draw(mode, event) {
    const hidden = () => this.element.getBoundingClientRect().bottom - innerHeight;
    const follows = event.type === "step" && hidden() <= SLACK_PIXELS;
    this.sides.get(mode)?.apply(event);
    if (follows && hidden() > 0) scrollBy(0, hidden());
  }

  /** @param {EntryView} view */
  showSaved({ entry, trees, pairs }) {
    const tags = [
      tag(say("Saved run", "已保存的记录")),
      entry.handed_in_as && tag(say(`Handed in by ${entry.handed_in_as}`, `提交人：${entry.handed_in_as}`)),
      entry.imported && tag(say("Imported", "导入的记录")),
    ];
    fill(this.banner, h("p", { class: "row" }, tags));
    for (const run of entry.runs) this.apply({ type: "finished", side: run.mode, run, tree: trees[run.mode], pairs });
  }

  /** @param {boolean} stepwise */
  replay(stepwise) {
    this.skipReplay();
    this.skipReplay = replay(this, stepwise);
    this.element.scrollIntoView();
  }
}

/** @param {Pair} pair */
function pairView({ bare, tool, agree }) {
  const figure = (/** @type {string} */ label, /** @type {string} */ text) =>
    h("span", { class: "paired" }, h("small", {}, label), h("strong", {}, text));
  const sign = h(
    "span",
    { class: "sign", role: "img", "aria-label": agree ? say("agrees with", "等于") : say("differs from", "不等于") },
    agree ? "=" : "≠",
  );
  return h(
    "p",
    { class: agree ? "pair agree" : "pair differ" },
    figure(say("Bare model", "纯模型"), bare),
    sign,
    figure(say("Tool", "工具"), tool),
  );
}
