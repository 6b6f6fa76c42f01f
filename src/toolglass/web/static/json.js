// JSON that keeps long integers, such as 18-digit ids, which a JavaScript number would round.

const exact = /** @type {{rawJSON?: (text: string) => unknown}} */ (JSON).rawJSON;

/** @param {string} text */
export function parse(text) {
  if (!exact || !/(?<![\d.])\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, /** @type {{source?: string} | undefined} */ context = undefined) =>
    typeof value === "number" && /^-?\d{16,}$/.test(context?.source ?? "") ? exact(context?.source ?? "") : value,
  );
}

/** @param {unknown} value */
export const pretty = (value) => JSON.stringify(value, null, 2);

/** @param {unknown} value */
export const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
