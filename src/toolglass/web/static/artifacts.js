// Tables, images and files that a tool made for people.

import { button, download, h, table } from "./dom.js";
import { asText } from "./json.js";
import { say } from "./language.js";

const SHOWN_ROWS = 200;

/** @param {unknown} cell */
function csvCell(cell) {
  const text = asText(cell ?? "");
  // A spreadsheet would run such text as a formula.
  const formula = typeof cell === "string" && /^\s*[=+\-@\t\r]/.test(text) && !/^-?\d+(\.\d+)?$/.test(text);
  return `"${formula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** @param {Artifact} artifact */
export function artifactView({ kind, name, media_type = "", data = "", columns = [], rows = [] }) {
  const save = () => {
    if (kind !== "table")
      return download(
        name,
        Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0)),
      );
    const lines = [columns, ...rows].map((row) => row.map(csvCell).join(","));
    download(`${name.replace(/\.csv$/i, "")}.csv`, `\ufeff${lines.join("\r\n")}\r\n`); // Excel needs the BOM
  };
  const cells = rows.slice(0, SHOWN_ROWS).map((row) => row.map((cell) => asText(cell ?? "")));
  const cut =
    rows.length > SHOWN_ROWS &&
    say(` (${SHOWN_ROWS} of ${rows.length} rows)`, `（共 ${rows.length} 行，显示前 ${SHOWN_ROWS} 行）`);
  const picture = kind === "image" && /^image\/[\w.+-]+$/.test(media_type);
  return h(
    "figure",
    { class: "artifact" },
    kind === "table" && table(columns, cells),
    picture && h("img", { src: `data:${media_type};base64,${data}`, alt: name }),
    h("figcaption", {}, h("span", {}, name, cut), button(say("Download", "下载"), save, "small")),
  );
}
