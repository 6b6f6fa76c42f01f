// The name, the views, and the language and theme switches.

import { post } from "./api.js";
import { button, fill, h } from "./dom.js";
import { lang, say } from "./language.js";
import { chosenLang, studentName, theme } from "./stored.js";

export function applyTheme() {
  document.documentElement.dataset.theme = theme.get();
}

function switchTheme() {
  const dark = theme.get() ? theme.get() === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  theme.set(dark ? "light" : "dark");
  applyTheme();
}

function switchLang() {
  chosenLang.set(lang() === "zh" ? "en" : "zh");
  location.reload(); // the address names the run on screen, so it is rejoined
}

/** Whoever came by the link has not been asked for a name. @param {string} known */
function nameBox(known) {
  const label = say("Name, for the teacher", "姓名（老师可见）");
  const placeholder = say("Name", "姓名");
  const value = known || studentName.get();
  const box = h("input", { class: "name", value, maxlength: 60, placeholder, title: label, "aria-label": label });
  const tell = () => post("name", { name: box.value }).catch(() => {});
  box.addEventListener("change", () => {
    studentName.set(box.value);
    void tell();
  });
  if (value !== known) void tell();
  return box;
}

/** @param {ServerState["role"]} [role] Absent before joining. */
export function topBar(role, name = "") {
  const names = {
    ask: say("Ask", "演示"),
    tools: say("Tools", "工具"),
    history: say("History", "历史"),
    ...(role === "teacher" && { class: say("Class", "课堂") }),
  };
  const links = new Map(Object.entries(names).map(([view, name]) => [view, h("a", { href: `#${view}` }, name)]));
  const waiting = h("span");
  links.get("class")?.append(waiting);
  const shade = h(
    "button",
    { type: "button", class: "quiet", "aria-label": say("Light or dark", "浅色或深色"), onclick: switchTheme },
    "◐",
  );
  const brand = h("span", { class: "brand" }, h("img", { src: "static/icon.svg", alt: "" }), "toolglass");
  const switches = h("span", { class: "row" }, button(say("中文", "English"), switchLang, "quiet"), shade);
  fill(
    /** @type {HTMLElement} */ (document.getElementById("top")),
    brand,
    role && h("nav", {}, [...links.values()]),
    role === "student" && nameBox(name),
    switches,
  );
  return {
    /** @param {string} current */
    showCurrent: (current) =>
      links.forEach((link, view) => link.setAttribute("aria-current", view === current ? "page" : "false")),
    /** @param {number} number */
    showWaiting: (number) => fill(waiting, number > 0 && h("span", { class: "tag bad" }, String(number))),
  };
}
