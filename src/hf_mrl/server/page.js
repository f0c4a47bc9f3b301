// Sends the text to /analyze, and shows the library's own HTML view of it.
const form = document.querySelector("form");
const [text, model, login, token, notice, result] = ["text", "model", "login", "token", "status", "result"].map(
  (id) => document.getElementById(id),
);

async function ask(path, body) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: token.value ? { Authorization: `Bearer ${token.value}` } : {},
    body: JSON.stringify(body),
  });
  if (response.status === 401) {
    login.hidden = false;
    throw new Error(token.value ? "That is not this server's token." : "This server needs its token.");
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

async function listModels() {
  if (model.length) return;
  const { models, default_model } = await ask("models");
  model.replaceChildren(...Object.keys(models).map((name) => new Option(name)));
  model.value = default_model;
}

async function analyse() {
  result.replaceChildren();
  await listModels();
  const { documents } = await ask("analyze", { texts: [text.value], model: model.value, output: "html" });
  const view = new DOMParser().parseFromString(documents[0], "text/html");
  result.replaceChildren(...view.head.querySelectorAll("style"), ...view.body.childNodes);
}

async function report(work, message) {
  notice.className = "";
  notice.textContent = message;
  try {
    await work();
    notice.textContent = "";
  } catch (error) {
    notice.className = "failed";
    notice.textContent = error.message;
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = form.querySelector("button");
  button.disabled = true;
  await report(analyse, "Analysing…");
  button.disabled = false;
});
text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.querySelector("button").click();
});
token.addEventListener("change", () => report(listModels, ""));
report(listModels, "");
