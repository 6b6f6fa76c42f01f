// Choosing a model and entering a key, and how far the embedded model has loaded.

import { field, fill, h } from "./dom.js";
import { say } from "./language.js";
import { modelChoice } from "./stored.js";

const SUGGESTIONS = ["local", "qwen-plus", "qwen-turbo", "qwen3-max", "dashscope-intl:qwen-plus", "ollama:qwen3"];

/** @param {ServerState} first */
export function modelPanel(first) {
  let state = first;
  const student = state.role === "student";
  const summary = h("summary");
  const loading = h("div", { class: "loading", role: "status" });

  /**
   * @param {"model" | "base_url" | "api_key"} name
   * @param {Record<string, string>} attributes
   */
  function input(name, attributes) {
    const element = h("input", {
      ...attributes,
      value: modelChoice.get()[name],
      autocomplete: "off",
      spellcheck: "false",
    });
    element.addEventListener("input", () => {
      modelChoice.set({ ...modelChoice.get(), [name]: element.value.trim() });
      update(state);
    });
    return element;
  }

  const keyHint = say(
    "Kept in this tab only. The server uses it and never stores it.",
    "只保存在此标签页；服务器仅使用，不会存储。",
  );
  const fields = [
    (!student || state.takes_key) &&
      field(
        say("Model", "模型"),
        input("model", { list: "models", placeholder: state.model.name }),
        student
          ? say("Another model needs your own key.", "使用其他模型需要你自己的密钥。")
          : say("“local” is the embedded model, which needs no key.", "local 是内置模型，无需密钥。"),
      ),
    state.takes_key &&
      field(say("API key", "API 密钥"), input("api_key", { type: "password", placeholder: "sk-…" }), keyHint),
    !student &&
      field(
        say("Base URL", "接口地址"),
        input("base_url", { placeholder: state.model.origin || "https://…/v1" }),
        say("Only for another region or server.", "仅在使用其他地域或服务器时填写。"),
      ),
    !state.takes_key &&
      h(
        "p",
        { class: "note" },
        say("This connection is not encrypted, so no key is asked for.", "此连接未加密，因此不提供密钥输入。"),
      ),
    h(
      "datalist",
      { id: "models" },
      SUGGESTIONS.map((value) => h("option", { value })),
    ),
  ];
  const element = h("details", { class: "model" }, summary, h("div", { class: "fields" }, fields));
  element.open = state.model.lacks_key && !modelChoice.get().api_key;

  /** @param {ServerState} latest */
  function update(latest) {
    state = latest;
    const { model, api_key, base_url } = modelChoice.get();
    const hosted = state.model.engine && (api_key || base_url) ? "qwen-plus" : "";
    fill(summary, say("Model: ", "模型："), h("strong", {}, model || hosted || state.model.name));
    const engine = !hosted && (!model || model === "local") ? state.model.engine : undefined;
    if (!engine || engine.stage === "ready") return void fill(loading);
    const size = engine.total > 1e6 ? ` ${Math.round(engine.done / 1e6)} / ${Math.round(engine.total / 1e6)} MB` : "";
    const bar = h(
      "progress",
      size ? { value: engine.done, max: engine.total, "aria-label": engine.text } : { "aria-label": engine.text },
    );
    const failed = engine.stage === "failed";
    fill(
      loading,
      h("p", { class: failed ? "problem" : "note" }, engine.text, h("span", { "aria-hidden": "true" }, size)),
      !failed && bar,
    );
  }

  update(first);
  return { element, loading, update };
}
