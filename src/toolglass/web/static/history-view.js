// Saved runs: search, open, delete and import.

import { get, post, send } from "./api.js";
import { button, fill, h, problem } from "./dom.js";
import { count, moment, say } from "./language.js";
import { endings } from "./side.js";
import { tag } from "./steps.js";

const PAGE = 50;
const TYPING_MS = 150;

/**
 * @param {Summary} run
 * @param {boolean} live
 * @param {boolean} deletable
 */
function row(run, live, deletable) {
  const ending = live ? say("Running", "运行中") : endings()[run.stop_reason];
  const facts = [moment(run.started_at), run.model, count(run.tool_calls, "tool call", "次工具调用")].join(" · ");
  const tags = [
    run.handed_in_as && tag(run.handed_in_as, "good"),
    run.imported && tag(say("Imported", "导入的记录")),
    ending && tag(ending, live ? "" : "bad"),
  ];
  const remove = button(
    say("Delete", "删除"),
    async () => {
      if (!confirm(say("Delete this run for good?", "永久删除这条记录？"))) return;
      await send("DELETE", `runs/${encodeURIComponent(run.id)}`).then(
        () => item.remove(),
        (error) => item.append(problem(error)),
      );
    },
    "small",
  );
  const link = h("a", { href: `#run=${encodeURIComponent(run.id)}` }, run.question);
  const item = h("li", {}, h("div", {}, link, h("p", { class: "row note" }, facts, tags)), deletable && remove);
  return item;
}

/** A list that loads a page at a time, however long the history is. */
export function runList(handedIn = false) {
  const element = h("div");
  let latest = 0;

  async function load(search = "", list = h("ul", { class: "runs" }), before = "") {
    const request = ++latest;
    const query = new URLSearchParams({
      search,
      ...(before ? { before } : {}),
      ...(handedIn ? { handed_in: "1" } : {}),
    });
    try {
      /** @type {{runs: Summary[], live: string[]}} */
      const { runs, live } = await get(`runs?${query}`);
      if (request !== latest) return;
      list.append(...runs.map((run) => row(run, live.includes(run.id), !handedIn)));
      const more =
        runs.length >= PAGE &&
        button(say("Show more", "显示更多"), () => load(search, list, String(runs.at(-1)?.started_at)));
      fill(element, list.children.length ? list : h("p", { class: "note" }, say("No runs here.", "没有记录。")), more);
    } catch (error) {
      fill(element, problem(error));
    }
  }

  void load();
  return { element, load };
}

export function historyView() {
  const list = runList();
  const errors = h("div");
  let timer = 0;
  const label = say("Search questions and answers", "搜索问题和回答");
  const search = h("input", { type: "search", placeholder: label, "aria-label": label });
  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => list.load(search.value), TYPING_MS);
  });
  const file = h("input", { type: "file", accept: ".json", hidden: true });
  file.addEventListener("change", async () => {
    try {
      location.hash = `run=${(await post("import", file.files?.[0])).id}`;
    } catch (error) {
      fill(errors, problem(error));
    }
    file.value = "";
  });
  const bar = h(
    "div",
    { class: "question" },
    search,
    button(say("Import JSON", "导入 JSON"), () => file.click()),
    file,
  );
  return [h("h1", {}, say("History", "历史记录")), bar, errors, list.element];
}
