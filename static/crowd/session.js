// A worker's talk with the server. An answer stays in the browser until it is acknowledged.
import { Refusal } from "../common/server.js";
import { Shelf } from "../common/storage.js";

const PATIENCE = 40_000;
const LONGEST_WAIT = 15_000;
const FAULT = { error: "Something went wrong on the server." };
const IDS = ["prolific_pid", "workerid"];
const OF_THE_PLATFORM = [...IDS, "session_id"];
const MOST_PASSES = 30; // as many fit into a request

export class Session {
  #parameters = Object.fromEntries(
    [...new URLSearchParams(location.search)]
      .map(([name, value]) => [name.toLowerCase(), value])
      .filter(([name]) => OF_THE_PLATFORM.includes(name)),
  );
  // Two people may share a phone.
  #shelf = new Shelf(JSON.stringify(IDS.map((name) => this.#parameters[name] ?? "")));
  // Whatever the id, so that an excluded worker cannot join under another.
  #device = new Shelf("device");
  #onTrouble;

  /** `onTrouble` gets what to tell the worker, and nothing once it is over. */
  constructor(onTrouble) {
    this.#onTrouble = onTrouble;
  }

  get hasJoined() {
    return Boolean(this.#shelf.get("pass"));
  }

  keep(lease, marks) {
    this.#shelf.put("answer", { lease, marks });
  }

  /** Sends the answer that is kept, if any, and returns what comes next. */
  async next() {
    const passes = this.#device.get("passes") ?? [];
    if (!this.hasJoined) this.#shelf.put("pass", (await this.#post("join/", { parameters: this.#parameters, passes })).worker);
    const [worker, answer] = [this.#shelf.get("pass"), this.#shelf.get("answer")];
    this.#device.put("passes", [...new Set([worker, ...passes])].slice(0, MOST_PASSES));
    try {
      const step = await this.#post("work/", { worker, ...answer });
      // Another tab may have put a later answer there.
      if (answer && this.#shelf.get("answer")?.lease === answer.lease) this.#shelf.remove("answer");
      return step;
    } catch (error) {
      if (error.status === 403) this.#shelf.remove("pass");
      // Behind a new link, the answer can still be delivered.
      if (!answer || error.status === 404) throw error;
      this.#shelf.remove("answer");
      return { ...(await this.next()), refusal: `Your last answer was not taken. ${error.message}` };
    }
  }

  /** Tries until the server answers or refuses. It takes each answer once, however often it comes. */
  async #post(path, body) {
    for (let wait = 1000; ; wait = Math.min(2 * wait, LONGEST_WAIT)) {
      const [status, answer] = await fetch(path, {
        method: "POST",
        headers: { Accept: "application/json", "Content-Type": "application/json" },
        body: JSON.stringify(body),
        credentials: "omit",
        signal: AbortSignal.timeout(PATIENCE),
      })
        .then(async (response) => [response.status, response.status === 500 ? FAULT : await response.json()])
        .catch(() => [503, {}]);
      if (status < 500 && status !== 429) {
        this.#onTrouble();
        if (status === 200) return answer;
        throw new Refusal(status, answer);
      }
      const cause = answer.error ?? "There is no connection.";
      this.#onTrouble(`${cause} ${body.lease ? "Your answer is kept, and will be sent again." : "Trying again…"}`);
      await new Promise((resume) => {
        setTimeout(resume, wait);
        window.ononline = resume;
      });
    }
  }
}
