// What went over the wire in one round, and when everything happened.

import { disclosure, h } from "./dom.js";
import { pretty } from "./json.js";
import { count, say, seconds } from "./language.js";
import { longText, tag } from "./steps.js";

/**
 * @param {Wire} wire
 * @param {number} number
 */
export function roundView(wire, number) {
  const round = wire.rounds[number - 1];
  const { origin, fields } = wire.setups[round.setup];
  const { tools, grammar, ...rest } = fields;
  const before = new Set(wire.rounds[number - 2]?.sent);
  const messages = round.sent.map((index) => {
    const gained = number > 1 && !before.has(index);
    const message = wire.messages[index];
    const head = [tag(message.role), gained && tag(say("new in this round", "本轮新增"), "good")];
    return h("li", { class: gained ? "gained" : "" }, head, longText(pretty(message), "code"));
  });
  const whole = () =>
    longText(pretty({ ...fields, messages: round.sent.map((index) => wire.messages[index]) }), "code");
  return [
    h("p", { class: "wire-head" }, say(`Request to ${origin}`, `发往 ${origin} 的请求`)),
    h("div", { class: "code" }, JSON.stringify(rest)),
    tools && disclosure(`tools (${tools.length})`, () => longText(pretty(tools), "code")),
    grammar && disclosure("grammar", () => longText(grammar, "code")),
    h("p", { class: "note" }, `messages (${messages.length})`),
    h("ol", { class: "messages" }, messages),
    disclosure(say("The whole request, as one document", "完整的请求正文"), whole),
    h(
      "p",
      { class: "note" },
      say("A key travels in a header, and is never shown or saved.", "密钥在请求头中发送，从不显示或保存。"),
    ),
    h("p", { class: "wire-head" }, say("Reply, joined from its stream", "回复（由流式片段拼成）")),
    round.retries.length > 0 &&
      h(
        "p",
        { class: "note" },
        say("After ", "此前有 ") + count(round.retries.length, "failed attempt", "次失败的尝试"),
      ),
    round.reply
      ? longText(pretty(withoutBlanks(round.reply)), "code")
      : h("p", { class: "note" }, say("None so far.", "暂无回复。")),
  ];
}

/** @param {object} record */
function withoutBlanks(record) {
  const blank = (/** @type {unknown} */ value) =>
    value == null || (typeof value !== "number" && !Object.keys(value).length);
  return Object.fromEntries(Object.entries(record).filter(([name, value]) => name === "content" || !blank(value)));
}

/** @param {Run} run */
export function timeline(run) {
  const asked = run.rounds.map((round) => ({
    ...round,
    kind: "thought",
    name: say(`Model, round ${round.number}`, `模型 · 第 ${round.number} 轮`),
  }));
  const called = run.steps.flatMap((step) =>
    step.kind === "observation" ? [{ ...step, kind: step.ok ? "observation" : "failed", name: step.tool }] : [],
  );
  const spans = [...asked, ...called].sort((one, other) => one.started - other.started);
  const total = spans.reduce((end, span) => Math.max(end, span.started + span.duration), 0.001);
  const rows = spans.map(({ name, kind, started, duration }) => {
    const bar = h("span", { class: `bar ${kind}` });
    bar.style.left = `${(99 * started) / total}%`;
    bar.style.width = `${(99 * duration) / total}%`;
    const when = say(`from ${seconds(started)}`, `始于 ${seconds(started)}`);
    return h(
      "li",
      {},
      h("span", {}, name),
      h("span", { class: "track", role: "img", "aria-label": when, title: when }, bar),
      h("span", { class: "time" }, seconds(duration)),
    );
  });
  return h("ol", { class: "timeline" }, rows);
}
