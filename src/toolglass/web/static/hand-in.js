// Handing a run in to the teacher, under a name.

import { post } from "./api.js";
import { fill, h, problem } from "./dom.js";
import { say } from "./language.js";
import { tag } from "./steps.js";
import { studentName } from "./stored.js";

/** @param {string} path */
export function handInForm(path) {
  const label = say("Your name", "你的姓名");
  const name = h("input", { value: studentName.get(), maxlength: 60, placeholder: label, "aria-label": label });
  const errors = h("span");
  const form = h(
    "form",
    { class: "row" },
    name,
    h("button", { class: "small primary" }, say("Hand in", "提交")),
    errors,
  );
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await post(`${path}/hand-in`, { name: name.value });
      studentName.set(name.value);
      fill(form, h("span", { role: "status" }, tag(say("Handed in", "已提交"), "good")));
    } catch (error) {
      fill(errors, problem(error));
    }
  });
  queueMicrotask(() => name.focus());
  return form;
}
