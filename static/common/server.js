const { projectUrl, csrfCookie } = document.body.dataset;
const PATIENCE = 40_000;

export class Refusal extends Error {
  constructor(status, answer) {
    super(answer.error ?? `The server answered with status ${status}.`);
    Object.assign(this, { status, answer });
  }
}

/** Read each time: logging in again, in any tab, changes it. */
export function csrfToken() {
  const cookie = document.cookie.split("; ").find((pair) => pair.startsWith(`${csrfCookie}=`));
  return cookie?.split("=")[1] ?? "";
}

/** GET, or POST if there is a body, below the project's address. */
export async function ask(path, body) {
  const response = await fetch(projectUrl + path, {
    method: body ? "POST" : "GET",
    headers: { Accept: "application/json", "X-CSRFToken": csrfToken() },
    body,
    signal: AbortSignal.timeout(PATIENCE),
  });
  if (!response.ok) throw new Refusal(response.status, await response.json().catch(() => ({})));
  return response.json();
}

export function explain(error) {
  if (error.status === 404) return "That has gone, or you are no longer a member of this project. Reload the page.";
  return error instanceof Refusal ? error.message : "Frameloom cannot be reached. Is it running?";
}
