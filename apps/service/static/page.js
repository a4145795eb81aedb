// Every text goes in through textContent, so markup in a cell, a name or a question stays text.

const BOX_SCALE = 999;
const $ = (id) => document.getElementById(id);

let file = null;
let running = null; // the AbortController of the question in flight

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function showError(message) {
  $("error").textContent = message;
  $("error").hidden = !message;
}

function clearAnswer() {
  running?.abort();
  showError("");
  $("steps").replaceChildren();
  $("result").hidden = $("run").hidden = $("legend").hidden = true;
  document.querySelectorAll(".box").forEach((box) => box.remove());
}

function showPages(pictures) {
  $("pages").replaceChildren(...pictures.map(({ page, image }) => {
    const figure = element("figure");
    const sheet = element("div", "", "sheet");
    sheet.dataset.page = page;
    sheet.append(Object.assign(new Image(), { src: image, alt: `Page ${page}`, onerror: () => showPages([]) }));
    figure.append(sheet, element("figcaption", `Page ${page}`, "quiet"));
    return figure;
  }));
  $("empty").hidden = pictures.length > 0;
}

function choose(chosen) {
  if (!chosen) return;
  file = chosen;
  clearAnswer();
  showPages([]);
  $("file-name").textContent = file.name;
  $("file-hint").textContent = "Drop or click to change";
  $("empty").textContent = "Ask a question to see the page that answers it.";
  $("question").focus();
  if (file.type.startsWith("image/")) {
    const reader = new FileReader();
    reader.onload = () => file === chosen && showPages([{ page: 1, image: reader.result }]);
    reader.readAsDataURL(file);
  }
}

function showRunning(node) {
  $("steps").querySelector(".running")?.remove();
  if (!node) return;
  const item = element("li", "", "running");
  item.append(element("b", node));
  $("steps").append(item);
}

function showStep(step) {
  const sentBack = step.next === "correct" || (step.node === "crop_verify" && step.next === "locate");
  const item = element("li", "", sentBack ? "back" : "");
  const details = element("details");
  const summary = element("summary");
  summary.append(element("b", step.node), element("span", step.decided), element("time", `${step.seconds.toFixed(2)} s`, "quiet"));
  details.append(summary, element("p", `Decided: ${step.decided}`), element("p", `Why: ${step.why}`), element("p", `In: ${step.received}`));
  item.append(details);
  $("steps").append(item);
  showRunning(step.next);
}

function markEvidence({ label, page, box: [x1, y1, x2, y2], text }) {
  const box = element("div", "", `box ${label}`);
  const share = (length) => `${(100 * length) / BOX_SCALE}%`;
  Object.assign(box.style, { left: share(x1), top: share(y1), width: share(x2 - x1), height: share(y2 - y1) });
  box.title = text;
  document.querySelector(`.sheet[data-page="${page}"]`)?.append(box);
}

function showResult(result) {
  const answer = [result.answer ?? "No answer"].flat().join("; ");
  const unit = result.kind === "duration" || answer.includes(result.unit) ? "" : result.unit;
  const texts = {
    answer,
    measure: `${unit} ${result.scale}`,
    verdict: result.verdict,
    confidence: result.answer === null ? "" : `Confidence ${result.confidence.toFixed(2)}`,
    reason: `${result.reason[0].toUpperCase()}${result.reason.slice(1)}.`,
    explanation: result.explanation,
    program: result.program,
  };
  for (const [id, text] of Object.entries(texts)) $(id).textContent = text;
  $("verdict").className = result.verdict;
  result.evidence.forEach(markEvidence);
  $("legend").hidden = result.evidence.length === 0;
  $("result").hidden = false;
  document.querySelector(".box.cell")?.scrollIntoView({ block: "nearest" });
}

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

async function ask(signal) {
  const body = new FormData();
  body.set("file", file);
  body.set("question", $("question").value);
  body.set("pictures", "true");
  if ($("page").value) body.set("page", $("page").value);
  const headers = $("token").value ? { Authorization: `Bearer ${$("token").value}` } : {};
  const response = await fetch("ask/stream", { method: "POST", body, headers, signal });
  if (response.status === 401) {
    $("token-field").hidden = false;
    $("token").focus();
    throw new Error("Enter this service's token.");
  }
  if (!response.ok) throw new Error((await response.json()).error);
  const pictures = [];
  for await (const { event, data } of eventsOf(response)) {
    if (event === "error") throw new Error(data.error);
    if (event === "step") showStep(data);
    if (event === "picture") pictures.push(data);
    if (event === "result") {
      showPages(pictures);
      showResult(data);
    }
  }
}

$("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!file) return showError("Choose a file first.");
  if ($("ask").disabled) return;
  clearAnswer();
  running = new AbortController();
  $("ask").disabled = true;
  $("run").hidden = false;
  showRunning("read");
  try {
    await ask(running.signal);
  } catch (error) {
    if (error.name !== "AbortError") showError(error.message);
  } finally {
    showRunning(null);
    $("run").hidden = !$("steps").children.length;
    $("ask").disabled = false;
  }
});

$("question").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("form").requestSubmit();
});
$("file").addEventListener("change", (event) => choose(event.target.files[0]));
document.addEventListener("paste", (event) => choose(event.clipboardData.files[0]));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") choose(event.dataTransfer.files[0]);
  });
}
