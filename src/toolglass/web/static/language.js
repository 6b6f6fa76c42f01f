// The page's language. As in the library, both wordings stand side by side so that neither goes stale.

export const lang = () => (document.documentElement.lang.startsWith("zh") ? "zh" : "en");

/** @param {string} name */
export function setLang(name) {
  document.documentElement.lang = name.startsWith("zh") ? "zh-CN" : "en";
}

/**
 * @param {string} en
 * @param {string} zh
 */
export const say = (en, zh) => (lang() === "zh" ? zh : en);

/**
 * @param {number} number
 * @param {string} en
 * @param {string} zh
 */
export const count = (number, en, zh) => say(`${number} ${en}${number === 1 ? "" : "s"}`, `${number} ${zh}`);

/** @param {number} time */
export const seconds = (time) => (time < 1 ? `${Math.round(time * 1000)} ms` : `${time.toFixed(1)} s`);

/** @param {number} unixTime */
export const moment = (unixTime) =>
  new Date(unixTime * 1000).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
