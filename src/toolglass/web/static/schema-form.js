// A form for a tool's arguments, made from its schema. The server reads the text by that schema, as it does a model's.

import { field, h } from "./dom.js";
import { asText } from "./json.js";
import { say } from "./language.js";

/**
 * @param {Schema} schema
 * @param {boolean} required
 * @returns {{control: HTMLElement, read: () => unknown}}
 */
function controlFor(schema, required) {
  const plain = schema.anyOf?.find((option) => option.type !== "null") ?? schema;
  const fallback = schema.default == null ? "" : asText(schema.default);
  const choices = plain.enum ?? (plain.type === "boolean" ? [true, false] : null);
  if (choices) {
    const blank =
      !required && h("option", { value: "" }, fallback && say(`default (${fallback})`, `默认（${fallback}）`));
    const control = h(
      "select",
      {},
      blank,
      choices.map((choice, index) => h("option", { value: index }, asText(choice))),
    );
    return { control, read: () => (control.value ? choices[Number(control.value)] : undefined) };
  }
  const short = plain.type === "number" || plain.type === "integer";
  const placeholder = fallback || { array: '["…"]', object: '{"…": "…"}' }[String(plain.type)];
  const control = short ? h("input", { placeholder, inputmode: "decimal" }) : h("textarea", { placeholder, rows: 1 });
  return { control, read: () => control.value || undefined };
}

/** @param {Schema} parameters */
export function schemaFields(parameters) {
  const entries = Object.entries(parameters.properties ?? {}).map(([name, schema]) => {
    const required = parameters.required?.includes(name) ?? false;
    const { control, read } = controlFor(schema, required);
    return {
      name,
      read,
      element: field(required ? name : name + say(" (optional)", "（可选）"), control, schema.description),
    };
  });
  return {
    elements: entries.map((entry) => entry.element),
    values: () => Object.fromEntries(entries.map(({ name, read }) => [name, read()])),
  };
}
