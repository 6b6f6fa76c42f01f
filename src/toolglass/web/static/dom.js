// Building elements. Strings always become text nodes: nothing on this page is ever parsed as HTML.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} attributes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  return fill(element, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  /** @param {Child} child */
  const add = (child) => (Array.isArray(child) ? child.forEach(add) : child && element.append(child));
  add(children);
  return element;
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function button(label, onclick, kind = "") {
  return h("button", { type: "button", class: kind, onclick }, label);
}

/**
 * A disclosure whose content is built each time that it opens.
 * @param {string} label
 * @param {() => Child | Promise<Child>} build
 */
export function disclosure(label, build, kind = "") {
  const body = h("div");
  const element = h("details", { class: kind }, h("summary", {}, label), body);
  element.addEventListener("toggle", async () => {
    try {
      fill(body, element.open && (await build()));
    } catch (error) {
      fill(body, problem(error));
    }
  });
  return element;
}

/** @param {unknown} error */
export function problem(error) {
  return h("p", { class: "problem", role: "alert" }, error instanceof Error ? error.message : String(error));
}

/**
 * An address from a model or a tool is a link only if it is an ordinary one.
 * @param {string} url
 * @param {...Child} children
 */
export function outsideLink(url, ...children) {
  if (!/^(https?:\/\/|mailto:)/i.test(url)) return h("span", {}, children);
  return h("a", { href: url, title: url, target: "_blank", rel: "noopener noreferrer" }, children);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control, hint = "") {
  return h("label", { class: "field" }, h("span", {}, label), control, hint && h("small", {}, hint));
}

/**
 * @param {string[]} columns
 * @param {Child[][]} rows
 */
export function table(columns, rows) {
  const head = h(
    "tr",
    {},
    columns.map((name) => h("th", { scope: "col" }, name)),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      row.map((cell) => h("td", {}, cell)),
    ),
  );
  return h("div", { class: "scrolls", tabindex: 0 }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
