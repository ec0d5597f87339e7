// Talking to the server.

/** The name of the run that is shown, or "" while there is none. */
let shownRun = ""; // eslint-disable-line prefer-const -- shell.js sets it

/** @param {Record<string, string | number | boolean | undefined>} values those that are empty are left out */
function queryOf(values) {
  const query = new URLSearchParams(Object.entries(values).flatMap(([name, value]) => (value ? [[name, String(value)]] : []))).toString();
  return query && `?${query}`;
}

/** Asks for the token when the server wants another. @param {string} path @param {RequestInit} [init] @returns {Promise<Response>} */
async function request(path, init = {}) {
  const token = localStorage.getItem("token") ?? "";
  const response = await fetch(`api/${path}`, { ...init, headers: { ...init.headers, Authorization: `Bearer ${token}` } }).catch(() => {
    throw new Error(init.signal?.aborted ? "Cancelled." : "The server does not answer. Nothing that it had confirmed is lost.");
  });
  if (response.status === 401) {
    await signIn(token);
    return request(path, init);
  } else if (!response.ok) {
    /** @type {{detail?: string, errors?: {location: string, message: string}[]}} */
    const { detail = response.statusText, errors = [] } = await response.json().catch(() => ({}));
    throw new Error([detail[0]?.toUpperCase() + detail.slice(1), ...errors.map((e) => `${e.location}: ${e.message}`)].join("; "));
  }
  return response;
}

/** @type {Promise<void> | null} */
let signingIn = null;

/** One question serves all the requests that were refused. @param {string} refused */
async function signIn(refused) {
  if ((localStorage.getItem("token") ?? "") !== refused) return;
  signingIn ??= ask("Token", sentences(refused !== "" && "The server has another token now.", "It printed its token when it started, unless RINGFINDER_TOKEN gave it one."), "password")
    .then((token) => localStorage.setItem("token", token.replace(/[^ -~]/g, "?"))).finally(() => (signingIn = null));
  await signingIn;
}

/** Asks about the run that is shown. @param {string} path @param {Parameters<typeof queryOf>[0]} [query] */
async function read(path, query = {}) {
  return (await request(path + queryOf({ ...query, run: shownRun }))).json();
}

/** @param {string} path @param {object} body */
async function send(path, body) {
  return (await request(path, { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } })).json();
}

/** A plain link could not carry the token. @param {Record<string, string>} query @param {string} name */
async function download(query, name) {
  const file = await (await request(`export${queryOf({ ...query, run: shownRun })}`)).blob(), href = URL.createObjectURL(file);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60e3);
}
