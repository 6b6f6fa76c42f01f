// What this browser remembers. The key and the draft last only as long as the tab.

/**
 * @template T
 * @param {"localStorage" | "sessionStorage"} place
 * @param {string} name
 * @param {T} initial
 */
function stored(place, name, initial) {
  let value = initial;
  try {
    value = JSON.parse(window[place].getItem(`toolglass.${name}`) ?? "null") ?? initial;
  } catch {
    // Storage is blocked, so the value lasts until the page closes.
  }
  return {
    get: () => value,
    /** @param {T} changed */
    set(changed) {
      value = changed;
      try {
        window[place].setItem(`toolglass.${name}`, JSON.stringify(changed));
      } catch {
        // As above.
      }
    },
  };
}

export const chosenLang = stored("localStorage", "lang", "");
export const theme = stored("localStorage", "theme", "");
export const studentName = stored("localStorage", "name", "");
export const toolsOff = stored("localStorage", "off", /** @type {string[]} */ ([]));
export const descriptions = stored("localStorage", "descriptions", /** @type {Record<string, string>} */ ({}));
export const modelChoice = stored("sessionStorage", "model", { model: "", base_url: "", api_key: "" });
export const draft = stored("sessionStorage", "draft", { question: "", mode: "compare", step: false });
