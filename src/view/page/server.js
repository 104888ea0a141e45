// Asks `otfmill view` for things, and shows in the header what is awaited and what has failed.

import { find } from "./dom.js";

/** With it, the server drops a request that this page has replaced. */
const PAGE_ID = Math.random().toString(36).slice(2);
const STATUS_NOT_YET = 202;

/** @type {Map<string, AbortController>} By the name of the request. */
const awaited = new Map();
/** @type {Map<string, string>} */
const failures = new Map();

function showStatus() {
  const [failure] = failures.values();
  const status = find("#status");
  status.classList.toggle("warning", failure !== undefined);
  status.textContent = failure ?? (awaited.size > 0 ? `Reading: ${[...awaited.keys()].join(", ")}…` : "");
}

/** @param {string} name */
export function cancelRequest(name) {
  awaited.get(name)?.abort();
  awaited.delete(name);
  failures.delete(name);
  showStatus();
}

/**
 * Replaces the earlier request of this name.
 * @param {string} name
 * @param {Record<string, string>} parameters
 * @param {(answer: any) => void} use It is not called if the request fails or is replaced.
 * @param {number} delayMs Lets a gesture go on before anything is asked.
 */
export async function request(name, parameters, use, delayMs = 0) {
  cancelRequest(name);
  const controller = new AbortController();
  const { signal } = controller;
  awaited.set(name, controller);
  showStatus();
  const address = `${name}?${new URLSearchParams({ ...parameters, page: PAGE_ID })}`;
  let answer;
  try {
    await new Promise((resume) => setTimeout(resume, delayMs));
    let response;
    do response = await fetch(address, { signal });
    while (response.status === STATUS_NOT_YET);
    if (response.ok) answer = await response.json();
    else failures.set(name, await response.text());
  } catch {
    if (!signal.aborted) failures.set(name, "otfmill view does not answer. Has it ended, or has the tunnel closed?");
  }
  if (signal.aborted) return;
  awaited.delete(name);
  if (answer) use(answer);
  showStatus();
}
