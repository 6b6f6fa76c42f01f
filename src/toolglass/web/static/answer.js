// An answer, built from the server's Markdown tree, with each figure linked to what supports it.

import { h, outsideLink } from "./dom.js";
import { say } from "./language.js";

const TAGS = new Set("p em strong s code pre blockquote ul ol li br hr table thead tbody tr th td".split(" "));

/**
 * @param {Tree} tree
 * @param {Figure[]} figures
 * @param {(figure: Figure) => void} showSource
 */
export function answerBody(tree, figures, showSource) {
  /** @type {(node: TreeNode) => Child} */
  const build = (node) => {
    if (typeof node === "string") return node;
    const [tag, attributes, ...rest] = node;
    const children = rest.map(build);
    if (tag === "figure") return figureMark(figures[attributes.number], children, showSource);
    if (tag === "a") return outsideLink(attributes.href, children);
    if (/^h\d$/.test(tag)) return h("p", {}, h("strong", {}, children));
    return h(TAGS.has(tag) ? /** @type {"p"} */ (tag) : "span", { start: attributes.start }, children);
  };
  return [h("div", { class: "prose" }, tree.map(build)), legend(figures)];
}

/** @param {Figure} figure */
function assumption(figure) {
  const inputs = figure.assumed.join(", ");
  return say(`${figure.text} assumes ${inputs}, which is not traced`, `${figure.text} 基于假设的 ${inputs}（未溯源）`);
}

/**
 * @param {Figure} figure
 * @param {Child} text
 * @param {(figure: Figure) => void} showSource
 */
function figureMark(figure, text, showSource) {
  if (!figure.source) return h("span", { class: "figure untraced", title: say("Not traced", "未溯源") }, text);
  const asked = figure.source === "question";
  const kind = figure.assumed.length ? "assumed" : asked ? "asked" : "traced";
  const from = asked ? say("From the question", "来自问题") : say("From a tool's result", "来自工具结果");
  const title = figure.assumed.length ? assumption(figure) : from;
  return h("button", { type: "button", class: `figure ${kind}`, title, onclick: () => showSource(figure) }, text);
}

/** @param {Figure[]} figures */
function legend(figures) {
  const untraced = [...new Set(figures.filter((figure) => !figure.source).map((figure) => figure.text))];
  const listed = untraced.slice(0, 8).join(say("; ", "；")) + (untraced.length > 8 ? " …" : "");
  const notes = [
    figures.some((figure) => figure.source && figure.source !== "question" && !figure.assumed.length) &&
      h(
        "li",
        { class: "traced" },
        say("From a tool. Select a figure to see its source", "来自工具，点击数字可查看出处"),
      ),
    [...new Set(figures.filter((figure) => figure.assumed.length).map(assumption))]
      .slice(0, 8)
      .map((text) => h("li", { class: "assumed" }, text)),
    listed && h("li", { class: "untraced" }, say(`Not traced: ${listed}`, `未溯源：${listed}`)),
  ];
  return h("ul", { class: "legend" }, notes);
}
