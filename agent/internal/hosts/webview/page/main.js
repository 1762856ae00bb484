import { listen, Refused } from "./api.js";
import { offer, start } from "./composer.js";
import { byId, element, show } from "./dom.js";
import { add, asking } from "./transcript.js";

const main = document.querySelector("main");

function connection(state, text) {
  document.body.dataset.state = state;
  show("connection", text);
  byId("line").disabled = byId("send").disabled = state === "over";
  document.title = `${state === "asking" ? "● " : ""}audit chat`;
}

function greet({ text, commands = [] }) {
  add({ type: "clear" });
  show("workspace", text);
  offer(commands);
}

function draw({ items, live }) {
  const following = main.scrollHeight - main.scrollTop - main.clientHeight < 80;
  let toRead; // the last of the new items that is read from its start
  for (const item of items) {
    const made = (item.type === "hello" ? greet : add)(item);
    if (item.type === "user") toRead = undefined;
    if (["confirm", "choose", "diff", "output"].includes(item.type)) toRead = made;
  }
  if (live.offer) start(live.offer);
  show("running", live.output.trimEnd());
  show("draft", live.draft);
  show("status", live.busy && !asking() ? live.status || "Working" : "");
  show("footer", live.footer);
  byId("queue").replaceChildren(...(live.queue ?? []).map((text) => element("p", "user queued", text)));
  byId("stop").hidden = !live.busy;
  byId("welcome").hidden = live.ended || Boolean(document.querySelector(".user"));
  if (asking()) connection("asking", "Needs you");
  else if (live.busy) connection("busy", "Working");
  else connection("ready", "Ready");
  if (!following) return;
  main.scrollTop = main.scrollHeight;
  if (toRead?.isConnected && toRead.offsetHeight > main.clientHeight - 80) toRead.scrollIntoView({ block: "start" });
}

// follow returns the reason for which there is nothing more to follow.
async function follow() {
  for (;;) {
    try {
      let ended = false;
      await listen((frame) => {
        draw(frame);
        ended = frame.live.ended;
      });
      if (ended) return "The session has ended";
    } catch (error) {
      if (error instanceof Refused) {
        show("problem", `To connect, ${error.message}`);
        return "Not connected";
      }
      console.error(error);
    }
    connection("lost", "Reconnecting");
    await new Promise((resolve) => setTimeout(resolve, 1500));
  }
}

connection("over", await follow());
