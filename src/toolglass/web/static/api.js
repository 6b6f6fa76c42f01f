// Requests to our own server. The browser never talks to a model's provider.

import { parse } from "./json.js";
import { lang, say } from "./language.js";

const LONGEST_RETRY_MS = 5000;

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 where no response came.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @param {AbortSignal} [signal]
 */
export async function send(method, path, body, signal) {
  const headers = { "Content-Type": "application/json", "X-Toolglass-Lang": lang() };
  const content = body instanceof Blob || body === undefined ? body : JSON.stringify(body);
  const request = { method, headers, body: content, signal };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new ApiError(
      say("Cannot reach the toolglass server. Is it running?", "连不上 toolglass 服务器，它还在运行吗？"),
      0,
    );
  });
  if (response.ok) return response;
  const told = await response.json().catch(() => ({}));
  throw new ApiError(told.error ?? `HTTP ${response.status}`, response.status);
}

/** @param {string} path */
export const get = async (path) => parse(await (await send("GET", path)).text());

/**
 * @param {string} path
 * @param {unknown} body
 */
export const post = async (path, body = {}) => parse(await (await send("POST", path, body)).text());

/**
 * @param {Response} response
 * @returns {AsyncGenerator<RunEvent>}
 */
async function* eventsIn(response) {
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = piece.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data: ")) yield parse(line.slice(6));
  }
}

/**
 * Pass on each event of a question once, rejoining whenever the connection drops, until every side has finished.
 * @param {Response} first
 * @param {AbortSignal} signal
 * @param {(event: RunEvent) => void} onEvent
 * @param {(lost: boolean) => void} onConnection
 */
export async function follow(first, signal, onEvent, onConnection) {
  const id = first.headers.get("X-Toolglass-Id");
  const open = new Set(first.headers.get("X-Toolglass-Sides")?.split(","));
  const seen = new URLSearchParams();
  for (let attempt = 0; open.size && !signal.aborted; attempt++) {
    try {
      const response = attempt ? await send("GET", `runs/${id}/events?${seen}`, undefined, signal) : first;
      onConnection(false);
      for await (const event of eventsIn(response)) {
        seen.set(event.side, String(event.seq));
        if (event.type === "finished") open.delete(event.side);
        onEvent(event);
      }
    } catch (error) {
      if (error instanceof ApiError && error.status >= 400 && error.status < 429) throw error;
    }
    if (open.size && !signal.aborted) {
      onConnection(true);
      await new Promise((resume) => setTimeout(resume, Math.min(250 * 2 ** attempt, LONGEST_RETRY_MS)));
    }
  }
}
