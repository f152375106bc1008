// The daemon's commands. Addresses are relative, so that a proxy may add a prefix.

const PATIENCE = 60_000;

// `code` is the daemon's, or OFFLINE if no daemon answered.
class ApiError extends Error {
  constructor({ code, message, hint }) {
    super(message);
    Object.assign(this, { code, hint });
  }
}

// Whether asking again later may work.
export const isPassing = ({ code }) =>
  ["OFFLINE", "NOT_SIGNED_IN", "TOO_MANY_REQUESTS"].includes(code);

const answers = new EventTarget();

// Resolves, with nothing, when any call next succeeds.
export const nextAnswer = () =>
  new Promise((resolve) => answers.addEventListener("answer", () => resolve(), { once: true }));

export async function post(path, args = {}) {
  let reply;
  try {
    const response = await fetch(path, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(args),
      signal: AbortSignal.timeout(PATIENCE),
    });
    reply = await response.json();
  } catch {
    throw new ApiError({ code: "OFFLINE", message: "The daemon does not answer." });
  }
  if (!reply.ok) throw new ApiError(reply.error);
  answers.dispatchEvent(new Event("answer"));
  return reply.result;
}

export const call = (command, args) => post(`api/${command}`, args);

export async function allDatabases() {
  const databases = [];
  let after;
  do {
    const page = await call("databases", { brief: true, after });
    databases.push(...page.databases);
    after = page.next;
  } while (after);
  return databases;
}
