// The control for a call that waits: run it, edit its arguments, or refuse. Step mode and approvals share it.

import { button, field, fill, h, problem } from "./dom.js";
import { asText, parse, pretty } from "./json.js";
import { say } from "./language.js";

/** Characters that could hide or reorder what is being approved. */
const visible = (/** @type {string} */ text) =>
  text.replace(
    /[\u202a-\u202e\u2066-\u2069]|[^\P{Cc}\n\t]/gu,
    (odd) => `\\u${odd.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/**
 * @param {ToolCall} call
 * @param {string} heading
 * @param {(verdict: Verdict) => Promise<unknown>} decide
 */
export function approvalControl(call, heading, decide) {
  const errors = h("div");
  const editor = h("textarea", { class: "code", rows: 5, spellcheck: "false" }, pretty(call.arguments));
  const rows = Object.entries(call.arguments).map(([name, value]) => [
    h("dt", {}, name),
    h("dd", {}, visible(asText(value))),
  ]);
  const shown = h("div", {}, rows.length > 0 && h("dl", {}, rows));

  /** @param {boolean} allow */
  async function settle(allow) {
    try {
      await decide({ call_id: call.id, allow, arguments: allow && editor.isConnected ? edited() : undefined });
    } catch (error) {
      fill(errors, problem(error));
    }
  }

  function edited() {
    try {
      const value = parse(editor.value);
      if (value?.constructor === Object) return value;
    } catch {
      // Reported below.
    }
    throw new Error(
      say('The arguments must be a JSON object, such as {"name": 1}.', '参数必须是 JSON 对象，例如 {"name": 1}。'),
    );
  }

  const edit = button(say("Edit", "修改参数"), () => {
    fill(shown, field(say("Arguments, as JSON", "参数（JSON）"), editor));
    edit.remove();
    editor.focus();
  });
  const buttons = [
    button(say("Run it", "运行"), () => settle(true), "primary"),
    edit,
    button(say("Refuse", "拒绝"), () => settle(false)),
  ];
  return h(
    "div",
    { class: "approval", role: "group", "aria-label": heading, tabindex: -1 },
    h("strong", {}, heading),
    shown,
    h("div", { class: "row" }, buttons),
    errors,
  );
}
