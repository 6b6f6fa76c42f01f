// The first screen: a question box, examples, and the conversation below them.

import { Conversation } from "./conversation.js";
import { button, fill, h, problem } from "./dom.js";
import { lang, say } from "./language.js";
import { modelPanel } from "./model-panel.js";
import { tag } from "./steps.js";
import { descriptions, draft, modelChoice, toolsOff } from "./stored.js";

const NAMED_TOOLS = 5;

/**
 * @param {string} label
 * @param {string} action
 * @param {(question: string) => Promise<void>} ask
 */
function questionForm(label, action, ask) {
  const box = h("textarea", { rows: 1, placeholder: label, "aria-label": label });
  const submit = h("button", { class: "primary" }, action);
  const errors = h("div");
  const line = h("div", { class: "question" }, box, submit);
  const element = h("form", {}, line, errors);
  let sending = false;
  box.addEventListener("keydown", (event) => {
    // Enter also picks a candidate in Chinese input. Safari ends the composition first, and tells only by keyCode.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    element.requestSubmit();
  });
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (sending || submit.disabled) return;
    sending = true;
    fill(errors);
    await ask(box.value).catch((error) => fill(errors, problem(error)));
    sending = false;
  });
  return { element, box, submit };
}

function modeControls() {
  const remember = (/** @type {object} */ change) => draft.set({ ...draft.get(), ...change });
  const modes = [
    ["compare", say("Compare", "对比")],
    ["react", say("ReAct only", "仅 ReAct")],
  ].map(([mode, label]) =>
    h(
      "label",
      {},
      h("input", {
        type: "radio",
        name: "mode",
        checked: draft.get().mode === mode,
        onchange: () => remember({ mode }),
      }),
      label,
    ),
  );
  /** @type {HTMLInputElement} */
  const step = h("input", {
    type: "checkbox",
    checked: draft.get().step,
    onchange: () => remember({ step: step.checked }),
  });
  return [
    h("div", { class: "switch", role: "radiogroup", "aria-label": say("Mode", "模式") }, modes),
    h("label", { class: "check" }, step, say("Pause before each call", "每次调用前暂停")),
  ];
}

/** @param {ServerState} state */
export function askView(state) {
  const model = modelPanel(state);
  const examples = h("ul", { class: "examples", "aria-label": say("Example questions", "示例问题") });
  const toolNames = h("a", { class: "tool-names", href: "#tools" });
  /** @type {ToolInfo[]} */
  let tools = [];

  const conversation = new Conversation(state, refresh, (run) => {
    if (run.error_kind === "key") model.element.open = true;
  });

  /**
   * @param {string} question
   * @param {string} [after]
   */
  function ask(question, after) {
    const { mode, step } = draft.get();
    const arranged = { off: toolsOff.get(), descriptions: descriptions.get() };
    return conversation.ask({ question, after, mode, step, lang: lang(), ...modelChoice.get(), ...arranged });
  }

  const first = questionForm(say("Ask a question", "输入一个问题"), say("Run", "运行演示"), ask);
  first.box.value = draft.get().question;
  first.box.addEventListener("input", () => draft.set({ ...draft.get(), question: first.box.value }));
  const next = questionForm(say("Ask a follow-up", "继续追问"), say("Follow up", "追问"), async (question) => {
    await ask(question, conversation.id);
    next.box.value = "";
  });
  next.element.className = "follow-up";
  const stop = button(say("Stop", "停止"), conversation.stop, "stop");

  function refresh() {
    first.submit.disabled = next.submit.disabled = conversation.running;
    stop.hidden = !conversation.running;
    next.element.hidden = !conversation.id || conversation.running;
    const on = tools.filter(({ name }) => !toolsOff.get().includes(name));
    const reworded = (/** @type {ToolInfo} */ tool) =>
      Object.hasOwn(descriptions.get(), tool.name) ? say(" (reworded)", "（已改写）") : "";
    const names = on.slice(0, NAMED_TOOLS).map((tool) => tool.label + reworded(tool));
    if (on.length > NAMED_TOOLS) names.push(`+${on.length - NAMED_TOOLS}`);
    fill(toolNames, say("Tools: ", "工具："), names.join(say(", ", "、")) || say("none", "无"));
  }

  /** @param {Shelf} shelf */
  function showShelf(shelf) {
    tools = shelf.tools;
    const offered = shelf.examples.filter((example) => (example.lang ?? lang()) === lang());
    const chips = offered.map(({ question, needs_tool }) => {
      const choose = () => {
        first.box.value = question;
        first.box.dispatchEvent(new Event("input"));
        first.box.focus();
      };
      const label = needs_tool ? tag(say("needs a tool", "需要工具"), "tool") : tag(say("no tool needed", "无需工具"));
      return h("li", {}, h("button", { type: "button", onclick: choose }, question, needs_tool !== null && label));
    });
    fill(examples, chips);
    refresh();
  }

  const title = h(
    "h1",
    {},
    say(
      "A model only writes text. Tools let it calculate and look things up.",
      "模型只会写字。有了工具，它才能计算和查询。",
    ),
  );
  const options = h("div", { class: "options" }, modeControls(), toolNames, model.element);
  const composer = h("div", { class: "composer" }, first.element, options, model.loading);
  const element = h("div", { class: "ask" }, title, composer, examples, conversation.element, next.element, stop);
  refresh();
  return { element, conversation, showShelf, refresh, showState: model.update };
}
