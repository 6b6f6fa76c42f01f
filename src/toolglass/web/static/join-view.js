// Joining a class by its short code.

import { post } from "./api.js";
import { field, fill, h, problem } from "./dom.js";
import { say } from "./language.js";
import { studentName } from "./stored.js";

/** @param {unknown} failure Why the link did not work, if one was used. */
export function joinView(failure) {
  const code = h("input", { required: true, autocomplete: "off", autocapitalize: "characters", spellcheck: "false" });
  const name = h("input", { maxlength: 60, value: studentName.get() });
  const errors = h("div", {}, failure ? problem(failure) : null);
  const fields = [
    field(say("Code", "加入码"), code, say("Your teacher shows it on screen.", "老师会把它显示在屏幕上。")),
    field(say("Your name (optional)", "你的姓名（可选）"), name),
  ];
  const form = h(
    "form",
    { class: "panel join" },
    h("h1", {}, say("Join the class", "加入课堂")),
    fields,
    h("button", { class: "primary" }, say("Join", "加入")),
    errors,
  );
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await post("join", { code: code.value, name: name.value });
      studentName.set(name.value);
      location.reload();
    } catch (error) {
      fill(errors, problem(error));
    }
  });
  return form;
}
